"""`symbolon.pyshacl`, beside pySHACL itself."""

import inspect
from pathlib import Path
from typing import Any

import pyshacl
import pytest
from rdflib import SH, Graph
from test_validate import BAD, PREFIXES, SHAPES, write

from symbolon.pyshacl import ReportableRuntimeError, UnsupportedOptionError, ValidationFailure, validate

RUSH = PREFIXES + ":r a :Rush ; :quantity -1 ."
FIELDS = (SH.focusNode, SH.resultPath, SH.value, SH.resultSeverity, SH.sourceShape, SH.sourceConstraintComponent)


def findings(outcome: Any) -> Any:
    conforms, graph, text = outcome
    results = {tuple(graph.value(result, field) for field in FIELDS) for result in graph.objects(None, SH.result)}
    lines = [line for line in text.splitlines() if not line.startswith(("\tMessage:", "\tSource Shape:"))]
    return conforms, list(graph.objects(None, SH.conforms)), results, lines


def test_the_signature_is_pyshacls() -> None:
    ours, theirs = (inspect.signature(it).parameters.values() for it in (validate, pyshacl.validate))
    assert [(it.name, it.kind, it.default) for it in ours] == [(it.name, it.kind, it.default) for it in theirs]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (BAD, {"shacl_graph": SHAPES}),
        (RUSH, {"shacl_graph": SHAPES}),
        (BAD + SHAPES, {}),
        (BAD, {"shacl_graph": SHAPES, "abort_on_first": False, "meta_shacl": False, "js": False, "debug": False}),
        (RUSH, {"shacl_graph": SHAPES, "ont_graph": PREFIXES + ":Rush rdfs:subClassOf :Order ."}),
        (RUSH + ":quantity rdfs:domain :Order .", {"shacl_graph": SHAPES, "inference": "rdfs"}),
        (BAD, {"shacl_graph": SHAPES + ":P sh:severity sh:Warning .", "allow_warnings": True}),
        (BAD, {"shacl_graph": SHAPES + ":P sh:severity sh:Warning .", "allow_infos": True}),
        (BAD, {"shacl_graph": SHAPES + ":P sh:severity sh:Info .", "allow_infos": True}),
        ([RUSH, PREFIXES + ":r a :Order ."], {"shacl_graph": SHAPES}),
    ],
)
def test_the_result_is_pyshacls(data: Any, options: dict[str, Any]) -> None:
    def as_file(value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [as_file(member, f"{name}{at}") for at, member in enumerate(value)]
        return str(write(f"{name}.ttl", value)) if isinstance(value, str) and "PREFIX" in value else value

    data, options = as_file(data, "data"), {name: as_file(value, name) for name, value in options.items()}
    assert findings(validate(data, **options)) == findings(pyshacl.validate(data, **options))


def test_abort_on_first_keeps_the_result_that_fails() -> None:
    shapes = SHAPES + ":S sh:property [ sh:path :note ; sh:minCount 1 ; sh:severity sh:Warning ] ."
    conforms, graph, text = validate(BAD, shacl_graph=shapes, abort_on_first=True, allow_warnings=True)
    assert (conforms, list(graph.objects(None, SH.resultSeverity))) == (False, [SH.Violation])
    assert "Results (1)" in text


def test_blank_nodes_are_those_of_the_callers_graphs_and_are_described() -> None:
    data = Graph().parse(data=PREFIXES + "[] a :Order ; :note 'hello'@en .")
    shapes = Graph().parse(
        data=PREFIXES + ":S sh:targetClass :Order ; sh:property [ sh:path :note ; sh:maxLength 1 ] ."
    )
    ours, theirs = (function(data, shacl_graph=shapes) for function in (validate, pyshacl.validate))
    assert findings(ours) == findings(theirs)
    assert (ours[1].value(next(ours[1].objects(None, SH.result)), SH.sourceShape), SH.maxLength, None) in ours[1]


def test_it_takes_what_pyshacl_takes() -> None:
    path, shapes = write("data.ttl", BAD), Graph().parse(data=SHAPES)
    with path.open("rb") as file:
        file.read()
        for data in (
            Graph().parse(path),
            path.absolute().as_uri(),
            file,
            BAD.encode(),
            str(write("data.n3", Graph().parse(path).serialize(format="n3"))),
        ):
            assert validate(data, shacl_graph=shapes)[0] is False
    each = validate([BAD, RUSH], shacl_graph=shapes, multi_data_graphs_mode="validate_each", data_graph_format="turtle")
    assert {at: outcome[0] for at, outcome in each.items()} == {0: False, 1: True}
    written = validate(BAD, shacl_graph=shapes, serialize_report_graph="xml")[1]
    assert (None, SH.result, None) in Graph().parse(data=written, format="xml")


@pytest.mark.parametrize(
    "option",
    [
        {"inference": "owlrl"},
        {"inplace": True, "advanced": True},
        {"meta_shacl": True},
        {"js": True},
        {"do_owl_imports": True},
        {"sparql_mode": True},
        {"focus_nodes": ["urn:a"]},
        {"use_shapes": ["urn:a"]},
        {"max_validation_depth": 5},
        {"shapes_graph": SHAPES},
    ],
)
def test_an_option_that_it_lacks_is_refused_by_name(option: dict[str, Any]) -> None:
    with pytest.raises(UnsupportedOptionError, match=next(iter(option))):
        validate(Graph().parse(data=BAD), shacl_graph=SHAPES, **option)


def test_faults_are_raised_and_a_failure_is_returned() -> None:
    with pytest.raises(UnsupportedOptionError, match="shacl_graph="):
        validate(BAD, SHAPES)
    with pytest.raises(FileNotFoundError):
        validate(Path("missing.ttl"), shacl_graph=SHAPES)
    with pytest.raises(ReportableRuntimeError, match="nothing is fetched"):
        validate("https://example.org/data.ttl", shacl_graph=SHAPES)
    failing = SHAPES + ':S sh:sparql [ sh:select "SELECT $this (true AS ?failure) {}" ] .'
    conforms, failure, text = validate(BAD, shacl_graph=failing)
    assert conforms is False and isinstance(failure, ValidationFailure) and text.startswith("Validation Failure")
