"""Protocol Documents: contracts that are pinned by their hash."""

import json
from collections.abc import Mapping
from typing import Any

from . import _json, _native
from ._documents import Source, document


class Protocol:
    """A Protocol Document. Two are equal if they have one hash."""

    def __init__(self, source: Source, *, pin: str | None = None, format: str | None = None) -> None:
        """Reads a document. With `pin`, it raises `PinMismatchError` unless that is the document's hash."""
        self._native = _native.Protocol(document(source, "protocol", format), pin)

    @classmethod
    def from_json_schema(
        cls,
        id: str,
        request: Mapping[str, Any],
        response: Mapping[str, Any] | None = None,
        *,
        skill: str | None = None,
        name: str | None = None,
        description: str | None = None,
        version: str | None = None,
        action_type: str | None = None,
        allow_unchecked: bool = False,
    ) -> "Protocol":
        """Makes the document with the IRI `id`, as `symbolon protocol new --json-schema` does."""
        texts = {"id": id, "skill": skill, "name": name, "description": description, "version": version}
        schemas = {"request": request, "response": response, "allow_unchecked": allow_unchecked}
        return cls._of(_native.Protocol.from_json_schema(_json.dumps({**texts, **schemas, "action_type": action_type})))

    @classmethod
    def _of(cls, native: _native.Protocol) -> "Protocol":
        protocol = cls.__new__(cls)
        protocol._native = native
        return protocol

    @property
    def hash(self) -> str:
        """Its pin."""
        return self._native.hash()

    @property
    def id(self) -> str | None:
        """Its IRI."""
        return self._native.id()

    @property
    def name(self) -> str | None:
        """Its title."""
        return self._native.name()

    @property
    def description(self) -> str | None:
        """What it is for."""
        return self._native.description()

    @property
    def skill(self) -> str | None:
        """The name by which callers and rules know its action."""
        return self._native.skill()

    @property
    def unchecked(self) -> tuple[str, ...]:
        """What its schemas ask for and the gate cannot check."""
        return tuple(self._native.unchecked())

    @property
    def request_schema(self) -> Any:
        """The JSON Schema of its requests."""
        return json.loads(self._native.request_schema())

    @property
    def response_schema(self) -> Any:
        """The JSON Schema of its replies, or `None` if it says nothing of them."""
        return json.loads(self._native.response_schema())

    def check(self, value: object, *, response: bool = False) -> None:
        """Puts a JSON request, or a reply, through the gate. Raises `NotConformingError` unless it is admitted."""
        self._native.check_json(_json.dumps(value), response)

    def check_rdf(self, message: Source, *, response: bool = False, format: str | None = None) -> None:
        """The same for a message in RDF."""
        self._native.check_rdf(document(message, "message", format), response)

    def diff(self, new: "Protocol") -> dict[str, Any]:
        """Whether `new` breaks this one's callers, as `symbolon protocol diff --format json` prints it."""
        found: dict[str, Any] = json.loads(self._native.diff(new._native))
        return found

    def to_turtle(self) -> str:
        """The document."""
        return self._native.turtle()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Protocol) and self.hash == other.hash

    def __hash__(self) -> int:
        return hash(self.hash)

    def __repr__(self) -> str:
        return f"<Protocol {self.skill or self.id} {self.hash}>"
