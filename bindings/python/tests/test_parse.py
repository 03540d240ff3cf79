"""Words, and a Python function as the translator."""

import json

import pytest
from conftest import command

import symbolon

TARGET = "https://alice.pod/old.txt"
GERMAN = f"Lösche {TARGET}"


@pytest.mark.parametrize(
    ("text", "outcome", "code"),
    [
        (f'append "milk" to {TARGET}', "exact", 0),
        (f"remove the song at {TARGET}", "likely", 0),
        (f"never delete {TARGET}", "refused", 1),
        (GERMAN, "unknown", 1),
    ],
)
def test_a_reading_is_that_of_the_command(text: str, outcome: str, code: int) -> None:
    reading = symbolon.parse(text)
    assert reading.to_json() == json.loads(command("parse", text, "--format", "json", code=code))
    assert (reading.outcome, bool(reading)) == (outcome, code == 0)


def test_names_paths_and_protocols_are_used() -> None:
    grant = symbolon.parse("let Bob read /a.txt", root="https://alice.pod/", names={"Bob": "https://bob.pod/me"})
    assert grant.intent and grant.intent[1:5] == ("grant", "https://alice.pod/a.txt", "https://bob.pod/me", ("Read",))
    command("init", "pizzeria")
    protocol = symbolon.Protocol("pizzeria/protocols/classify.ttl")
    protocol.check_rdf(symbolon.parse("classify pizza:AmericanHot", protocols=[protocol]).to_turtle())
    with pytest.raises(symbolon.NotConformingError):
        protocol.check_rdf(grant.to_turtle())


def test_a_draft_is_checked_and_a_translated_change_needs_confirmation() -> None:
    prompts: list[symbolon.Prompt] = []

    def translate(prompt: symbolon.Prompt) -> dict[str, str]:
        prompts.append(prompt)
        return {"action": "delete", "target": TARGET}

    reading = symbolon.parse(GERMAN, translator=translate)
    assert (reading.outcome, reading.needs_confirmation) == ("translated", True)
    assert prompts[0].text == GERMAN and TARGET in json.dumps(prompts[0].schema)
    with pytest.raises(symbolon.InputError, match="confirmation"):
        reading.to_turtle()
    assert symbolon.parse("Lösche https://alice.pod/other.txt", translator=translate).cause == "translation"
    assert symbolon.parse(f"never delete {TARGET}", translator=translate).outcome == "refused"
    assert len(prompts) == 2


def test_a_failing_translator_is_a_cause_but_ctrl_c_is_not() -> None:
    def raising(error: BaseException) -> symbolon.Reading:
        def translate(_: symbolon.Prompt) -> None:
            raise error

        return symbolon.parse(GERMAN, translator=translate)

    reading = raising(OSError("the model is down"))
    assert reading.cause == "translator-failed" and "the model is down" in str(reading.reason)
    with pytest.raises(KeyboardInterrupt):
        raising(KeyboardInterrupt())
