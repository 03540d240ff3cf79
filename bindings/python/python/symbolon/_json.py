"""Python values as JSON text, with nothing changed on the way."""

import json
from collections.abc import Mapping
from decimal import Decimal

from ._errors import InputError


def dumps(value: object) -> str:
    """`bytes` are JSON text already."""
    try:
        return value.decode() if isinstance(value, bytes) else json.dumps(value, allow_nan=False, default=_simplify)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"this cannot be written as JSON: {error}") from error


def number(value: Decimal) -> int | float:
    """The same number as `json` writes it. Raises `ValueError` if that would round it."""
    if value.is_finite() and value.as_tuple().exponent == 0:
        return int(value)
    if Decimal(repr(float(value))) != value:
        raise ValueError("a number has more digits than a float holds")
    return float(value)


def _simplify(value: object) -> object:
    from dataclasses import fields, is_dataclass

    from pydantic import BaseModel
    from pydantic_core import to_jsonable_python

    if isinstance(value, Decimal):
        return number(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True, round_trip=True)
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    # A retry from another process must give the same text, and a set's order differs there.
    if isinstance(value, set | frozenset):
        return sorted(value, key=_text_of)
    # pydantic would write asterisks in its place.
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    return to_jsonable_python(value)


def _text_of(member: object) -> str:
    return json.dumps(member, default=_simplify)
