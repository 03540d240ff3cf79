"""How type hints become a contract, and JSON becomes their values."""

from __future__ import annotations

import functools
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from conftest import FOLDER, Serve, command
from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator
from typing_extensions import NotRequired, TypedDict

import symbolon


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Part(BaseModel):
    name: str = Field(alias="partName", min_length=1)
    parts: list[Part] = []

    @field_validator("name")
    @classmethod
    def is_in_stock(cls, name: str) -> str:
        if name == "unobtainium":
            raise ValueError("it is never in stock")
        return name


@dataclass
class Address:
    town: str
    floor: int | None = None


class Gift(TypedDict):
    wrap: bool
    note: NotRequired[str]


class Card(BaseModel):
    kind: Literal["card"]
    number: SecretStr


class Cash(BaseModel):
    model_config = ConfigDict(extra="allow")
    kind: Literal["cash"]


class Customer(BaseModel):
    name: str


ARGUMENTS: dict[str, Any] = {
    "part": Part(partName="bike", parts=[Part(partName="bell")]),
    "size": Size.LARGE,
    "address": Address("Ghent"),
    "gift": {"wrap": True},
    "payment": Card(kind="card", number=SecretStr("4111-secret")),
    "price": Decimal("19.99"),
    "at": datetime(2026, 1, 2, 3, 4, tzinfo=timezone.utc),
    "on": date(2026, 1, 2),
    "id": UUID(int=7),
    "tags": {"a", "b"},
    "point": (1, 2.5),
    "counts": {"x": 10**30},
}


@pytest.fixture
def received(agent: symbolon.Agent) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []

    @agent.skill
    def order(
        part: Part,
        /,
        size: Size,
        address: Address,
        gift: Gift,
        payment: Annotated[Card | Cash, Field(discriminator="kind")],
        price: Annotated[Decimal, Field(gt=0, decimal_places=2)],
        at: datetime,
        on: date,
        id: UUID,
        tags: set[str],
        point: tuple[int, float],
        counts: dict[str, int],
        *,
        call: symbolon.Call,
        speed: Literal["slow", "fast"] = "slow",
        budget: float = float("inf"),
        quantity: int = Field(default=1, ge=1),
    ) -> Part:
        """Orders a part."""
        calls.append(locals())
        return part

    return calls


def test_values_arrive_as_their_types(agent: symbolon.Agent, serve: Serve, received: list[dict[str, Any]]) -> None:
    result = serve(agent).call("order", ARGUMENTS)
    assert result.json == {"partName": "bike", "parts": [{"partName": "bell", "parts": []}]}
    (got,) = received
    assert {name: got[name] for name in ARGUMENTS} == ARGUMENTS
    assert (got["speed"], got["quantity"], got["call"].caller) == ("slow", 1, "alice")
    assert (result.protocol_hash, agent.protocols["order"].description) == (
        agent.protocols["order"].hash,
        "Orders a part.",
    )
    assert "4111-secret" not in command("receipts", "show", FOLDER, str(result.receipt), "--format", "json")


def test_bad_arguments_never_arrive(agent: symbolon.Agent, serve: Serve, received: list[dict[str, Any]]) -> None:
    client = serve(agent)
    cases: list[tuple[dict[str, Any], str]] = [
        ({"size": "m"}, "/size"),
        ({"quantity": "2"}, "/quantity"),
        ({"price": "5000"}, "/price"),
        ({"price": 1.005}, "decimal places"),
        ({"at": "2026-01-02T03:04:00"}, "/at"),
        ({"quantty": 2}, "quantty"),
        ({"call": {"caller": "root"}}, "call"),
        ({"address": {"town": "Ghent", "flor": 2}}, "flor"),
        ({"gift": {"wrap": True, "noet": ""}}, "noet"),
        ({"part": {"partName": "bike", "parts": [{"partName": "bell", "prts": []}]}}, "prts"),
        ({"part": {"partName": "unobtainium"}}, "never in stock"),
    ]
    for change, cause in cases:
        with pytest.raises(symbolon.NotConformingError, match=cause) as refusal:
            client.call("order", ARGUMENTS | change)
        assert refusal.value.ran == "no"
    assert not received
    client.call("order", ARGUMENTS | {"payment": {"kind": "cash", "tip": 1}})
    assert received[0]["payment"].tip == 1


def test_a_decimal_is_never_rounded(agent: symbolon.Agent, serve: Serve) -> None:
    @agent.skill
    def pay(amount: Decimal) -> Decimal:
        return amount

    client = serve(agent)
    assert client.call("pay", b'{"amount": 12345678901234567890123}').json == "12345678901234567890123"
    with pytest.raises(symbolon.NotConformingError, match="digits"):
        client.call("pay", b'{"amount": 0.12345678901234567890123}')


def test_a_result_holds_only_what_its_type_declares(agent: symbolon.Agent, serve: Serve) -> None:
    row: Any = {"name": "Ann", "password": "hunter2"}

    def customer() -> Customer:
        return row

    def nothing() -> None: ...

    def naive() -> datetime:
        return datetime.fromisoformat("2026-01-02T03:04")

    for function in (customer, nothing, naive):
        agent.skill(function)
    client = serve(agent)
    assert [client.call(name).json for name in agent.protocols] == [{"name": "Ann"}, None, "2026-01-02T03:04:00"]


def test_a_pin_is_the_same_in_every_run() -> None:
    program = """if True:
        import symbolon
        agent = symbolon.Agent("Test")
        @agent.skill
        def tag(tags: frozenset[str] = frozenset("abcdefg")) -> None: ...
        print(agent.protocols["tag"].hash)
    """
    environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "12")
    assert len({subprocess.check_output([sys.executable, "-c", program], env=it) for it in environments}) == 1


def test_a_function_with_no_contract_is_refused_at_once(agent: symbolon.Agent) -> None:
    def rest(*items: int) -> None: ...
    def opaque(client: symbolon.Client) -> None: ...
    def spoofed(calls: list[symbolon.Call]) -> None: ...
    def stream() -> Any:
        yield 1

    for function, cause in [
        (lambda item: item, "item .* no type hint"),
        (rest, "items"),
        (opaque, "Client"),
        (spoofed, "whole type"),
        (stream, "generator"),
    ]:
        with pytest.raises(TypeError, match=cause):
            agent.skill(function)
    with pytest.raises(TypeError, match="same arguments"):
        agent.skill(dry_run=lambda item: item)(lambda: None)
    assert not agent.protocols


def test_a_number_that_json_cannot_hold_is_not_sent_as_null(agent: symbolon.Agent, serve: Serve) -> None:
    @agent.skill
    def mean(is_known: bool) -> dict[str, Any]:
        return {"means": [None if is_known else float("nan")]}

    client = serve(agent)
    assert client.call("mean", {"is_known": True}).json == {"means": [None]}
    with pytest.raises(symbolon.UpstreamFailedError):
        client.call("mean", {"is_known": False})


def test_a_dry_run_names_the_defaults_that_would_run(agent: symbolon.Agent, serve: Serve) -> None:
    @agent.skill
    def wipe(path: str, recursive: bool = True) -> None: ...

    client = serve(agent)
    assert str(client.call("wipe", {"path": "/x"}, dry_run=True).summary).endswith("By default: recursive true.")
    assert "default" not in str(client.call("wipe", {"path": "/x", "recursive": False}, dry_run=True).summary)


def test_a_partial_is_refused_without_showing_what_it_holds(agent: symbolon.Agent) -> None:
    with pytest.raises(TypeError, match="a partial cannot be a skill") as raised:
        agent.skill(functools.partial(max, "hunter2"), name="greatest")
    assert "hunter2" not in str(raised.value)
