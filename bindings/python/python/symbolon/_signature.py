"""A function's type hints: its schemas, and the way between JSON and its values."""

import inspect
import json
import math
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic_core import PydanticSerializationError

from . import _json
from ._schema import ContractSchema


@dataclass(frozen=True)
class Call:
    """What is known of a call beside its arguments. A function gets it in a parameter of this type."""

    caller: str | None
    """The name or WebID of who asks, or `None` if they are anonymous."""
    idempotency_key: str | None
    """The same for a message and its retries, and for no other, to pass on to a service."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> NoReturn:
        # As part of an argument, it would let a caller say who it is.
        raise TypeError("symbolon.Call can only be the whole type of a parameter")


class Signature:
    """The arguments are one JSON object, with a member for each parameter."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not inspect.isroutine(inspect.unwrap(function)):
            # Its repr would show whatever data is bound to it.
            raise TypeError(f"a {type(function).__name__} cannot be a skill; call it from a function with type hints")
        self._name = function.__name__
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{self._name} is a generator, and a skill has one result")
        try:
            hints = typing.get_type_hints(function, include_extras=True)
            self._result: TypeAdapter[Any] = TypeAdapter(hints.pop("return", Any))
            self._parameters = list(inspect.signature(function).parameters.values())
            self._call_parameters = [name for name, hint in hints.items() if hint in (Call, Call | None)]
            self._arguments = self._adapter(hints)
            self.request_schema = self._arguments.json_schema(schema_generator=ContractSchema)
            self.response_schema = self._result.json_schema(mode="serialization", schema_generator=ContractSchema)
        except (NameError, PydanticUndefinedAnnotation, PydanticUserError) as error:
            raise TypeError(f"the type hints of {self._name} have no JSON Schema: {error}") from error
        self._has_decimals = "decimal" in _types_in(self._arguments.core_schema)

    def _adapter(self, hints: dict[str, Any]) -> TypeAdapter[dict[str, Any]]:
        """pydantic checks arguments by calling a function, so it is given one that only hands them back."""

        def arguments(**values: Any) -> dict[str, Any]:
            return values

        given = [parameter for parameter in self._parameters if parameter.name not in self._call_parameters]
        for parameter in given:
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise TypeError(f"{self._name} takes {parameter}, and a skill names each of its arguments")
            if parameter.name not in hints:
                raise TypeError(f"the parameter {parameter.name} of {self._name} has no type hint")
        named = [it.replace(kind=it.KEYWORD_ONLY, annotation=hints[it.name]) for it in given]
        vars(arguments)["__signature__"] = inspect.Signature(named)
        arguments.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
        return TypeAdapter(typing.cast(Any, arguments))

    def check_fits(self, other: Callable[..., Any]) -> None:
        """Raises `TypeError` unless another function can take the same arguments."""
        positional, named = self._split({parameter.name: None for parameter in self._parameters})
        try:
            inspect.signature(other).bind(*positional, **named)
        except TypeError as error:
            raise TypeError(f"the dry run of {self._name} must take the same arguments: {error}") from None

    def bind(self, text: str, call: Call) -> tuple[list[Any], dict[str, Any]]:
        """The function's positional and named arguments. Raises `ValueError` if the JSON cannot be these."""
        if self._has_decimals:
            # pydantic reads a number as a float before it makes a Decimal of it.
            json.loads(text, parse_float=lambda digits: _json.number(Decimal(digits)))
        return self._split(self._arguments.validate_json(text) | dict.fromkeys(self._call_parameters, call))

    def describe_defaults(self, text: str) -> str:
        """A sentence on the arguments that this JSON leaves out, or nothing if it has all."""
        given = json.loads(text, parse_int=str)
        left_out = [
            f"{name} {json.dumps(schema['default']) if 'default' in schema else '(chosen when it runs)'}"
            for name, schema in self.request_schema.get("properties", {}).items()
            if name not in given
        ]
        return f" By default: {', '.join(left_out)}." if left_out else ""

    def _split(self, named: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        return [named.pop(it.name) for it in self._parameters if it.kind is it.POSITIONAL_ONLY], named

    def write(self, result: object) -> bytes:
        """The result as JSON, with only what its type declares."""
        try:
            written = self._result.dump_json(result, by_alias=True, warnings="error")
        except PydanticSerializationError:
            # A dict, or a row of a database, may stand for the model.
            result = self._result.validate_python(result, from_attributes=True)
            written = self._result.dump_json(result, by_alias=True, warnings="error")
        # pydantic writes null in their place.
        if b"null" in written and not _is_finite(self._result.dump_python(result)):
            raise ValueError("the result has NaN or an infinity, which JSON cannot hold")
        return written


def _is_finite(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)


def _types_in(schema: object) -> Iterator[object]:
    if isinstance(schema, dict):
        yield schema.get("type")
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for member in schema:
            yield from _types_in(member)
