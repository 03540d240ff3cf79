"""`validate`, `Shapes` and `hash`, beside the command."""

import io
import json
import os
import threading
from pathlib import Path
from typing import Any

import pytest
from conftest import command
from rdflib import RDF, SH, BNode, Dataset, Graph, Literal, Namespace

import symbolon

EX = Namespace("http://example.org/")
PREFIXES = f"PREFIX : <{EX}> PREFIX sh: <{SH}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
SHAPES = PREFIXES + ":S sh:targetClass :Order ; sh:property :P . :P sh:path :quantity ; sh:minInclusive 1 ."
BAD = PREFIXES + ":o a :Order ; :quantity 0 ."


def write(name: str, text: str) -> Path:
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def test_every_kind_of_source_gets_the_report_of_the_command() -> None:
    data, shapes = write("data.ttl", BAD), write("shapes.ttl", SHAPES)
    arguments = ("validate", "data.ttl", "--shapes", "shapes.ttl")
    expected = json.loads(command(*arguments, "--format", "json", code=1))
    sources: list[Any] = [data, "data.ttl", BAD, BAD.encode(), io.StringIO(BAD), Graph().parse(data)]
    sources.append(Dataset().parse(data=PREFIXES + ":g { :o a :Order ; :quantity 0 }", format="trig"))
    for source in sources:
        assert symbolon.validate(source, shapes).to_json()["results"] == expected["results"]
    report = symbolon.validate(data, [Graph().parse(shapes)])
    assert (bool(report), report.conforms, report.focus_nodes) == (False, False, 1)
    assert (report.results[0].focus_node, report.results[0].value) == (str(EX.o), "0")
    assert f"{symbolon.validate(data, shapes)}\n" == command(*arguments, code=1)
    assert (None, SH.focusNode, EX.o) in Graph().parse(data=report.to_turtle())


def test_a_report_names_the_blank_nodes_of_the_callers_graph() -> None:
    data, order = Graph(), BNode()
    data.add((order, RDF.type, EX.Order)).add((order, EX.quantity, Literal(0)))
    assert list(symbolon.validate(data, SHAPES).to_graph().objects(None, SH.focusNode)) == [order]


def test_options_change_the_verdict() -> None:
    special = PREFIXES + ":o a :Rush ; :quantity 0 ."
    assert not symbolon.validate(special, SHAPES, ontology=PREFIXES + ":Rush rdfs:subClassOf :Order .")
    assert symbolon.validate(special, SHAPES).warnings
    assert not symbolon.validate(special, SHAPES, deny_warnings=True)
    assert not symbolon.validate(special + ":quantity rdfs:domain :Order .", SHAPES, inference="rdfs")
    mild = symbolon.validate(BAD, SHAPES + ":P sh:severity sh:Warning .", fail_on="violation")
    assert mild.passes and not mild.conforms
    rule = ":R sh:targetClass :Rush ; sh:rule [ a sh:TripleRule ; sh:subject sh:this ;"
    rule += f" sh:predicate <{RDF.type}> ; sh:object :Order ] ."
    assert symbolon.validate(special, SHAPES + rule).checks_not_run == 1
    assert not symbolon.validate(special, SHAPES + rule, advanced=True, iterate_rules=True)


def test_contexts_and_imports_come_from_local_copies() -> None:
    data = json.dumps({"@context": "https://example.org/context", "@type": "Order", "quantity": 0})
    with pytest.raises(symbolon.InputError, match="add it to contexts"):
        symbolon.validate(data, SHAPES)
    context = write("context.json", json.dumps({"@context": {"@vocab": str(EX)}}))
    assert not symbolon.validate(data, SHAPES, contexts={"https://example.org/context": context})
    write("shapes.ttl", SHAPES)
    catalog = write("catalog.json", '{"https://example.org/shapes": "shapes.ttl"}')
    importer = "<urn:x> <http://www.w3.org/2002/07/owl#imports> <https://example.org/shapes> ."
    assert not symbolon.validate(BAD, importer, catalogs=catalog)


def test_lenient_reading_is_suggested_and_prints_nothing(capfd: pytest.CaptureFixture[str]) -> None:
    data = BAD + "<http://example.org/a b> :quantity 1 ."
    with pytest.raises(symbolon.InputError, match="lenient=True reads"):
        symbolon.validate(data, SHAPES)
    assert symbolon.validate(data, SHAPES, lenient=True).warnings
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("data", "shapes", "options", "error", "cause"),
    [
        ("missing.ttl", SHAPES, {}, symbolon.InputError, "missing.ttl"),
        ("", SHAPES, {}, symbolon.InputError, "cannot read"),
        ("-", SHAPES, {}, symbolon.InputError, "cannot read ./-"),
        ("https://example.org/a.ttl", SHAPES, {}, symbolon.InputError, "nothing is fetched"),
        ("<urn:a> <urn:b>", SHAPES, {}, symbolon.InputError, "data: .*line 1"),
        ('<urn:a> <urn:b> "\ud800" .', SHAPES, {}, symbolon.InputError, "UTF-8"),
        (None, SHAPES, {}, TypeError, "NoneType"),
        (BAD, [], {}, symbolon.InputError, "no shapes"),
        (BAD, SHAPES + ":P sh:minCount 'many' .", {}, symbolon.InputError, "minCount"),
        (BAD, SHAPES, {"inference": "owlrl"}, symbolon.InputError, "owlrl"),
        (BAD, SHAPES, {"format": "csv"}, symbolon.InputError, "csv"),
        (BAD, SHAPES, {"iterate_rules": True}, symbolon.InputError, "advanced"),
        (BAD, SHAPES, {"advnced": True}, TypeError, "advnced"),
        (BAD, SHAPES, {"max_steps": 1}, symbolon.UndecidedError, "steps"),
    ],
)
def test_bad_input_is_named(data: Any, shapes: Any, options: Any, error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        symbolon.validate(data, shapes, **options)


def test_python_runs_while_a_document_is_validated() -> None:
    # The reader waits for a pipe that only Python can fill, so holding the GIL would hang this.
    os.mkfifo("pipe.ttl")
    shapes, reports = symbolon.Shapes(SHAPES), []
    reader = threading.Thread(target=lambda: reports.append(shapes.validate("pipe.ttl")))
    reader.start()
    write("pipe.ttl", BAD)
    reader.join()
    assert [report.conforms for report in reports] == [False]


def test_a_hash_is_that_of_the_command_in_any_form() -> None:
    text = PREFIXES + ":a :b [ :c 'é' ] ."
    expected = command("hash", str(write("a.ttl", text))).strip()
    graph, dataset = Graph().parse(data=text), Dataset()
    dataset.parse(data=text, format="turtle")
    assert {symbolon.hash(it) for it in (text, graph, dataset, graph.serialize(format="xml"))} == {expected}
    assert symbolon.canonicalize(text) == command("hash", "a.ttl", "--canonical")
    assert symbolon.hash(text + ":a :b :d .") != expected
