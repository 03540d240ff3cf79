"""SHACL validation."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _native
from ._documents import Document, Source, StrPath, document, documents, read_options
from ._errors import InputError

if TYPE_CHECKING:
    from rdflib import Graph
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """The flags of `symbolon validate`."""

    ontology: Source | Iterable[Source]
    inference: Literal["none", "rdfs"]
    advanced: bool
    iterate_rules: bool
    lenient: bool
    fail_on: Literal["info", "warning", "violation"]
    deny_warnings: bool
    max_steps: int | None
    base: str | None
    contexts: Mapping[str, StrPath]
    catalogs: StrPath | Iterable[StrPath]


class ValidationResult(NamedTuple):
    """One finding. Terms are bare strings: an IRI, a literal's lexical form, or `_:` and a label."""

    focus_node: str
    path: str | None
    value: str | None
    value_datatype: str | None
    value_language: str | None
    message: str
    severity: str
    source_constraint_component: str
    source_shape: str
    details: tuple["ValidationResult", ...]


def _result(fields: dict[str, Any]) -> ValidationResult:
    return ValidationResult(
        focus_node=fields["focusNode"],
        path=fields["path"],
        value=fields["value"],
        value_datatype=fields.get("valueDatatype"),
        value_language=fields.get("valueLanguage"),
        message=fields["message"],
        severity=fields["severity"],
        source_constraint_component=fields["sourceConstraintComponent"],
        source_shape=fields["sourceShape"],
        details=tuple(map(_result, fields["details"])),
    )


class Report:
    """The outcome of a validation. It is true if it `passes`, and `str` gives the command's text."""

    def __init__(self, native: _native.Report) -> None:
        self._native = native

    @property
    def conforms(self) -> bool:
        """Whether there is no result, of any severity."""
        return self._native.conforms()

    @property
    def passes(self) -> bool:
        """Whether it is good enough for `fail_on` and `deny_warnings`."""
        return self._native.passes()

    @cached_property
    def results(self) -> tuple[ValidationResult, ...]:
        """Every finding."""
        return tuple(map(_result, self._fields["results"]))

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons why less may have been checked than was meant."""
        return tuple(self._fields["warnings"])

    @property
    def focus_nodes(self) -> int:
        """How many distinct nodes the shapes targeted."""
        return int(self._fields["focusNodes"])

    @property
    def checks_not_run(self) -> int:
        """How many constraints, targets and rules were left out. The warnings name them."""
        return int(self._fields["checksNotRun"])

    def to_json(self) -> dict[str, Any]:
        """The report as `--format json` prints it."""
        fields: dict[str, Any] = json.loads(self._native.json())
        return fields

    def to_turtle(self) -> str:
        """The W3C report graph."""
        return self._native.turtle()

    def to_graph(self) -> "Graph":
        """The same as an rdflib graph, in which the data's blank nodes keep their labels."""
        from ._rdflib import report_graph

        return report_graph(self._native)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_json()

    def __bool__(self) -> bool:
        return self.passes

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<Report conforms={self.conforms} passes={self.passes} results={len(self.results)}>"


def compile_shapes(
    shapes: Sequence[Document], ontology: Sequence[Document], options: Options, data: Sequence[Document]
) -> _native.Shapes:
    """If the shapes are refused, `data` shows whether leniency would help."""
    flags: dict[str, Any] = dict(options)
    if unknown := flags.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; there are: {', '.join(Options.__annotations__)}")
    # No shapes, as from a pattern that matched no file, would pass everything.
    if not shapes:
        raise InputError("no shapes were given")
    if flags.get("iterate_rules") and not flags.get("advanced"):
        raise InputError("iterate_rules needs advanced=True")
    flags.pop("ontology", None)
    reading = read_options(flags.pop("base", None), flags.pop("contexts", None), flags.pop("catalogs", ()))
    max_steps = flags.pop("max_steps", None)
    return _native.Shapes(shapes, ontology, json.dumps(flags), max_steps, reading, data)


def _compile(shapes: Source | Iterable[Source], options: Options, data: Sequence[Document]) -> _native.Shapes:
    return compile_shapes(
        documents(shapes, "shapes"), documents(options.get("ontology", ()), "ontology"), options, data
    )


class Shapes:
    """Shapes that are compiled once, to validate any number of documents, from any thread."""

    def __init__(self, shapes: Source | Iterable[Source], **options: "Unpack[Options]") -> None:
        self._native = _compile(shapes, options, ())

    @property
    def warnings(self) -> tuple[str, ...]:
        """What compiling warned of. Each report has these too."""
        return tuple(self._native.warnings())

    def validate(self, data: Source, *, format: str | None = None) -> Report:
        """Validates one document. `format` is its syntax, which is otherwise detected."""
        return Report(self._native.validate([document(data, "data", format)]))


def validate(
    data: Source, shapes: Source | Iterable[Source], *, format: str | None = None, **options: "Unpack[Options]"
) -> Report:
    """Validates a document against SHACL shapes, as `symbolon validate` does. Nothing is fetched.

    Raises `InputError` for a document or a shape that cannot be used, and `UndecidedError` if there is no verdict.
    """
    given = [document(data, "data", format)]
    return Report(_compile(shapes, options, given).validate(given))
