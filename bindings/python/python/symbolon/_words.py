"""Turning an English request into an intent."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._errors import InputError
from ._protocol import Protocol


class Prompt(NamedTuple):
    """What a translator is told."""

    text: str
    """The request, exactly as it was written."""
    schema: dict[str, Any]
    """A JSON Schema for the answer."""
    vocabulary: str
    """A line for each action, with a request that means it."""
    addresses: str
    """A line for each IRI that the request gives by a name or a path."""


Translator: TypeAlias = Callable[[Prompt], Mapping[str, Any] | str | None]


class Intent(NamedTuple):
    """What a request asks for."""

    id: str
    action: str
    target: str | None
    recipient: str | None
    modes: tuple[str, ...]
    parameters: tuple[tuple[str, str], ...]
    agent: str | None


class Reading:
    """How words were read. It is true if they resolved."""

    def __init__(self, fields: dict[str, Any], turtle: str | None) -> None:
        self._fields, self._turtle = fields, turtle
        self.outcome: Literal["exact", "likely", "translated", "refused", "unknown"] = _outcome(fields)
        self.intent: Intent | None = _intent(fields["intent"]) if fields["resolved"] else None
        self.needs_confirmation: bool = fields.get("needsConfirmation", False)
        """Whether it is a change that rests on a guess, which a person must see first."""
        self.guesses: tuple[str, ...] = tuple(guess["message"] for guess in fields.get("guesses", ()))
        self.cause: str | None = fields.get("cause")
        """Why it was declined, as a word such as `negation`."""
        self.reason: str | None = fields.get("reason")
        """The same as a sentence."""
        self.suggestion: str | None = fields.get("suggestion")
        """The nearest sentence that is read exactly, for a person to weigh."""

    def to_json(self) -> dict[str, Any]:
        """The reading as `symbolon parse --format json` prints it."""
        return self._fields

    def to_turtle(self) -> str:
        """The intent as RDF. That cannot say that a change needs confirmation, so such a change has none."""
        if self._turtle is None:
            raise InputError(self.reason or "this change rests on a guess, and needs confirmation")
        return self._turtle

    def __bool__(self) -> bool:
        return self.intent is not None

    def __repr__(self) -> str:
        return f"<Reading {self.outcome}: {self.intent or self.reason}>"


def _outcome(fields: dict[str, Any]) -> Any:
    if fields.get("source") == "translated":
        return "translated"
    return fields.get("outcome") or fields.get("grade", "exact")


def _intent(fields: dict[str, Any]) -> Intent:
    return Intent(
        id=fields["id"],
        action=fields["action"],
        target=fields.get("target"),
        recipient=fields.get("recipient"),
        modes=tuple(fields.get("modes", ())),
        parameters=tuple((pair["key"], pair["value"]) for pair in fields.get("parameters", ())),
        agent=fields.get("agent"),
    )


def parse(
    text: str,
    *,
    protocols: Iterable[Protocol] = (),
    root: str | None = None,
    names: Mapping[str, str] | None = None,
    base: str | None = None,
    translator: Translator | None = None,
) -> Reading:
    """Reads an English request, as `symbolon parse` does.

    `translator` is asked only about words that the grammar does not know. It gives a draft that fits `Prompt.schema`,
    as a dict or as JSON, or else `None`. The draft is checked against the words. If the translator raises, the
    reading's cause is `translator-failed`.
    """
    interrupts: list[BaseException] = []

    def translate(prompt: str) -> str:
        try:
            draft = translator(Prompt(**json.loads(prompt))) if translator else None
        except (KeyboardInterrupt, SystemExit) as interrupt:
            interrupts.append(interrupt)
            raise
        return draft if isinstance(draft, str) else json.dumps(dict(draft) if isinstance(draft, Mapping) else draft)

    loaded, pairs = [protocol._native for protocol in protocols], list((names or {}).items())
    fields, turtle = _native.parse(text, loaded, root, pairs, base, translate if translator else None)
    if interrupts:
        raise interrupts[0]
    return Reading(json.loads(fields), turtle)
