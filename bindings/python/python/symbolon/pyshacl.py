"""pySHACL's `validate`, on Symbolon's validator. It needs rdflib.

    from symbolon.pyshacl import validate

An option that Symbolon lacks raises `UnsupportedOptionError`, unless it is off.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rdflib import RDF, SH, BNode, Dataset, Graph, Literal
from rdflib.term import Node

from ._documents import Document, Source, document
from ._errors import Error, InputError, UndecidedError
from ._rdflib import report_graph
from ._validation import Options, Report, compile_shapes

__all__ = ["ReportableRuntimeError", "UnsupportedOptionError", "ValidationFailure", "validate"]

_log = logging.getLogger("symbolon")

_KEYWORDS = (
    "data_graph_format",
    "shacl_graph_format",
    "ont_graph_format",
    "iterate_rules",
    "serialize_report_graph",
    "abort_on_error",
    "debug",
)
# rdflib reads these, and Symbolon's own reader does not.
_RDFLIB_FORMATS = ("n3", "hext", "trix")
_LINES = {
    "Severity": SH.resultSeverity,
    "Source Shape": SH.sourceShape,
    "Focus Node": SH.focusNode,
    "Value Node": SH.value,
    "Result Path": SH.resultPath,
    "Source Constraint": SH.sourceConstraint,
}


class ReportableRuntimeError(Error, RuntimeError):
    """A document or a shape cannot be used."""

    @property
    def message(self) -> str:
        return str(self)


class UnsupportedOptionError(ReportableRuntimeError):
    """An option of pySHACL's that Symbolon lacks was turned on."""


class ValidationFailure(ReportableRuntimeError):
    """There is no verdict. As in pySHACL, it is returned in place of the report's graph."""


class _Form(NamedTuple):
    """What the options ask of the report."""

    has_one_result: bool
    syntax: str | bool | None
    is_verbose: bool
    has_shapes_graph: bool
    """Whether the shapes are a graph of the caller's, in which the report's blank shapes can be looked up."""
    graphs: list[Graph]
    """The caller's graphs, from which the report describes the blank nodes that it names."""


def validate(
    data_graph: Source | Sequence[Source],
    *args: object,
    shacl_graph: Source | None = None,
    ont_graph: Source | None = None,
    advanced: bool | None = False,
    inference: str | None = None,
    inplace: bool | None = False,
    abort_on_first: bool | None = False,
    allow_infos: bool | None = False,
    allow_warnings: bool | None = False,
    max_validation_depth: int | None = None,
    sparql_mode: bool | None = False,
    focus_nodes: Sequence[str] | None = None,
    use_shapes: Sequence[str] | None = None,
    multi_data_graphs_mode: str | None = None,
    **kwargs: Any,
) -> Any:
    """Gives `(conforms, report_graph, report_text)`, or under `validate_each` a dict of those by position."""
    if args:
        raise UnsupportedOptionError("pySHACL ignores a second positional argument; pass the shapes as shacl_graph=")
    sources: list[Any] = list(data_graph) if _is_several(data_graph) else [data_graph]  # type: ignore[arg-type]
    inference, mode = inference or "none", (multi_data_graphs_mode or "combine").lower()
    adds_triples = advanced or inference != "none" or ont_graph is not None
    lacking = {
        # It matters only where pySHACL would add to the caller's own graph.
        "inplace": inplace and adds_triples and any(isinstance(source, Graph) for source in sources),
        f"inference={inference!r}": inference not in ("none", "rdfs"),
        f"multi_data_graphs_mode={mode!r}": mode not in ("combine", "validate_each"),
        "max_validation_depth": max_validation_depth,
        "sparql_mode": sparql_mode,
        "focus_nodes": focus_nodes,
        "use_shapes": use_shapes,
        **{name: value for name, value in kwargs.items() if name not in _KEYWORDS},
    }
    if names := [name for name, is_on in lacking.items() if is_on]:
        raise UnsupportedOptionError(f"Symbolon does not support pySHACL's {', '.join(names)}")
    if not sources:
        raise ReportableRuntimeError("no data graph was given")

    options: Options = {
        "lenient": True,
        "advanced": bool(advanced),
        "iterate_rules": bool(advanced and kwargs.get("iterate_rules")),
        "inference": "rdfs" if inference == "rdfs" else "none",
        "fail_on": "violation" if allow_warnings else "warning" if allow_infos else "info",
    }
    form = _Form(
        has_one_result=bool(abort_on_first or kwargs.get("abort_on_error")),
        syntax=kwargs.get("serialize_report_graph"),
        is_verbose=bool(kwargs.get("debug")),
        has_shapes_graph=isinstance(data_graph if shacl_graph is None else shacl_graph, Graph),
        graphs=[source for source in (*sources, shacl_graph) if isinstance(source, Graph)],
    )
    try:
        data = _documents(sources, "data_graph", kwargs)
        shapes = _documents([shacl_graph], "shacl_graph", kwargs) if shacl_graph is not None else None
        ontology = _documents([ont_graph], "ont_graph", kwargs) if ont_graph is not None else []
        if mode == "validate_each" and _is_several(data_graph):
            return {at: _run([one], shapes, ontology, options, form) for at, one in enumerate(data)}
        return _run(data, shapes, ontology, options, form)
    except InputError as error:
        raise ReportableRuntimeError(str(error)) from error


def _is_several(data_graph: object) -> bool:
    return isinstance(data_graph, Sequence | set | frozenset) and not isinstance(data_graph, str | bytes)


def _documents(sources: list[Any], name: str, kwargs: dict[str, Any]) -> list[Document]:
    syntax = kwargs.get(f"{name}_format")
    return [_document(source, name, None if syntax == "auto" else syntax) for source in sources]


def _document(source: Any, name: str, syntax: str | None) -> Document:
    if isinstance(source, str) and source.startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    # pySHACL reads an open file from its start.
    if hasattr(source, "seekable") and source.seekable():
        source.seek(0)
    given = document(source, name, syntax)
    if given.content is None and not os.path.exists(given.path):
        raise FileNotFoundError(f"{name}: there is no file {given.path!r}")
    syntax = given.syntax or os.path.splitext(given.path)[1].lstrip(".")
    if syntax not in _RDFLIB_FORMATS:
        return given
    graph = Graph() if syntax == "n3" else Dataset()
    graph.parse(given.path if given.content is None else None, data=given.content, format=syntax)
    return document(graph, name)


def _run(
    data: list[Document], shapes: list[Document] | None, ontology: list[Document], options: Options, form: _Form
) -> tuple[bool, Graph | bytes | ValidationFailure, str]:
    try:
        report = Report(compile_shapes(shapes or data, ontology, options, data).validate(data))
    except UndecidedError as error:
        return False, ValidationFailure(str(error)), f"Validation Failure - {error}"
    # pySHACL's result has no place for these.
    for warning in report.warnings:
        _log.log(logging.WARNING if report.checks_not_run or form.is_verbose else logging.INFO, "%s", warning)
    graph = report_graph(report._native, form.has_shapes_graph)
    (root,) = graph.subjects(RDF.type, SH.ValidationReport)
    if form.has_one_result:
        graph = _with_worst_result(graph, root)
    graph.set((root, SH.conforms, Literal(report.passes)))
    _describe_blank_nodes(graph, form.graphs)
    results = sorted("".join(_describe(graph, result)) for result in graph.objects(root, SH.result))
    count = f"Results ({len(results)}):\n" if results else ""
    text = f"Validation Report\nConforms: {report.passes}\n{count}{''.join(results)}"
    if form.syntax:
        syntax = form.syntax if isinstance(form.syntax, str) else "turtle"
        return report.passes, graph.serialize(format=syntax).encode(), text
    return report.passes, graph, text


def _describe_blank_nodes(report: Graph, sources: list[Graph]) -> None:
    named = (node for predicate in _LINES.values() for node in report.objects(None, predicate))
    for node in {node for node in named if isinstance(node, BNode)}:
        for source in sources:
            source.cbd(node, target_graph=report, include_reifications=False)


def _with_worst_result(graph: Graph, root: Node) -> Graph:
    """The one result that is kept must be one that explains the verdict."""

    def rank(result: Node) -> tuple[bool, bool, str]:
        severity = graph.value(result, SH.resultSeverity)
        return severity == SH.Info, severity == SH.Warning, "".join(_describe(graph, result))

    for result in sorted(graph.objects(root, SH.result), key=rank)[1:]:
        graph.remove((root, SH.result, result))
    return graph.cbd(root, target_graph=Graph(namespace_manager=graph.namespace_manager))


def _describe(graph: Graph, result: Node) -> Iterator[str]:
    """The lines of one result, laid out as pySHACL's are, since programs search that text."""
    component = str(graph.value(result, SH.sourceConstraintComponent))
    kind = "Constraint Violation" if (result, SH.resultSeverity, SH.Violation) in graph else "Validation Result"
    yield f"{kind} in {component.rpartition('#')[2]} ({component}):\n"
    for label, predicate in _LINES.items():
        for node in graph.objects(result, predicate):
            yield f"\t{label}: {_show(graph, node)}\n"
    for message in sorted(map(str, graph.objects(result, SH.resultMessage))):
        yield f"\tMessage: {message}\n"


def _show(graph: Graph, node: Node) -> str:
    if isinstance(node, Literal):
        datatype = f", datatype={_show(graph, node.datatype)}" if node.datatype else ""
        language = f", lang={node.language}" if node.language else ""
        return f'Literal("{node}"{language}{datatype})'
    if isinstance(node, BNode):
        pairs = graph.predicate_objects(node)
        shown = (f"{_show(graph, key)} {'[…]' if isinstance(it, BNode) else _show(graph, it)}" for key, it in pairs)
        return f"[ {' ; '.join(sorted(shown))} ]" if (node, None, None) in graph else node.n3()
    try:
        prefix, _, name = graph.namespace_manager.compute_qname(str(node), generate=False)
    except (KeyError, ValueError):
        return f"<{node}>"
    return f"{prefix}:{name}"
