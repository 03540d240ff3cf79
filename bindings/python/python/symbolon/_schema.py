"""How types become JSON Schemas that a caller and a rule can rely on."""

import json
from decimal import Decimal
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


class ContractSchema(GenerateJsonSchema):
    """pydantic's schemas, changed where they would admit what is then dropped, or promise what is not sent."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return self._closed(super().model_schema(schema))

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        return self._closed(super().dataclass_schema(schema))

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return self._closed(super().typed_dict_schema(schema))

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        made = super().decimal_schema(schema)
        # JSON Schema's bounds pass over a string, so "5000" would get past a rule's `maximum` of 100.
        numbers = (option for option in made.get("anyOf", ()) if option.get("type") == "number")
        return next(numbers, made) if self.mode == "validation" else made

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        made, zone = super().datetime_schema(schema), schema.get("tz_constraint")
        # `date-time` needs an offset, which a plain `datetime` that a function returns may lack.
        if zone == "naive" or zone is None and self.mode == "serialization":
            made.pop("format", None)
        return made

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        made = super().default_schema(schema)
        try:
            json.dumps(made.get("default"), allow_nan=False)
        except ValueError:
            # JSON cannot say a default such as infinity, and the function still gets it.
            del made["default"]
        return made

    def encode_default(self, dft: Any) -> Any:
        if isinstance(dft, Decimal) and self.mode == "validation":
            return float(dft)
        encoded = super().encode_default(dft)
        # A set's order differs from run to run, and the pin must not.
        return sorted(encoded, key=repr) if isinstance(dft, set | frozenset) else encoded

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def _closed(self, made: JsonSchemaValue) -> JsonSchemaValue:
        """By default pydantic drops a member that it does not know, such as a misspelt `dry_run`."""
        if self.mode == "validation" and "properties" in made:
            made.setdefault("additionalProperties", False)
        return made
