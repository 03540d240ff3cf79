"""Reads a JSON array of {shapes, data} in Turtle, and prints pySHACL's results for each."""

import json
import sys

import pyshacl
from rdflib import SH, BNode, Graph

FIELDS = (SH.focusNode, SH.sourceShape, SH.sourceConstraintComponent)


def bare(term: object) -> str:
    return "_" if isinstance(term, BNode) else str(term)


def results(case: dict[str, str]) -> list[list[str]] | None:
    data = Graph().parse(data=case["data"], format="turtle")
    shapes = Graph().parse(data=case["shapes"], format="turtle")
    try:
        _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    except (RuntimeError, TypeError):
        # It gives up on some values that cannot be compared.
        return None
    return [
        [bare(report.value(result, field)) for field in FIELDS]
        for result in report.objects(None, SH.result)
    ]


json.dump([results(case) for case in json.load(sys.stdin)], sys.stdout)
