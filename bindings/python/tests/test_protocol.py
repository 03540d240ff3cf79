"""Protocol Documents and their gate."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import command

import symbolon

ID = "https://shop.example/order"
REQUEST = {"type": "object", "properties": {"quantity": {"type": "integer", "minimum": 1}}, "required": ["quantity"]}


def test_a_pin_is_that_of_the_command() -> None:
    Path("request.json").write_text(json.dumps(REQUEST))
    written = command("protocol", "new", "--id", ID, "--skill", "order", "--json-schema", "request.json")
    protocol = symbolon.Protocol.from_json_schema(ID, REQUEST, skill="order")
    assert protocol == symbolon.Protocol(written) == symbolon.Protocol(protocol.to_turtle(), pin=protocol.hash)
    assert (protocol.id, protocol.skill, protocol.response_schema) == (ID, "order", None)
    assert REQUEST.items() <= protocol.request_schema.items()
    with pytest.raises(symbolon.PinMismatchError):
        symbolon.Protocol(written, pin=symbolon.hash("<urn:a> <urn:b> <urn:c> ."))


def test_the_gate_says_where_a_request_or_a_reply_is_wrong() -> None:
    protocol = symbolon.Protocol.from_json_schema(ID, REQUEST, {"type": "string"})
    protocol.check({"quantity": Decimal(2)})
    protocol.check("placed", response=True)
    with pytest.raises(symbolon.NotConformingError) as refusal:
        protocol.check({"quantity": 0})
    assert [result["pointer"] for result in refusal.value.results] == ["/quantity"]
    with pytest.raises(symbolon.NotConformingError):
        protocol.check(7, response=True)


@pytest.mark.parametrize("value", [float("nan"), object(), Decimal("0.12345678901234567890123"), b"{", b"\xff"])
def test_what_is_not_json_is_refused(value: object) -> None:
    with pytest.raises(symbolon.InputError):
        symbolon.Protocol.from_json_schema(ID, {}).check(value)


def test_an_unchecked_keyword_is_named() -> None:
    with pytest.raises(symbolon.InputError, match="uniqueItems"):
        symbolon.Protocol.from_json_schema(ID, {"uniqueItems": True})
    assert symbolon.Protocol.from_json_schema(ID, {"uniqueItems": True}, allow_unchecked=True).unchecked


def test_a_diff_finds_a_breaking_change() -> None:
    loose, strict = (symbolon.Protocol.from_json_schema(ID, it) for it in ({"type": "object"}, REQUEST))
    assert (loose.diff(strict)["verdict"], strict.diff(loose)["verdict"]) == ("breaking", "compatible")
