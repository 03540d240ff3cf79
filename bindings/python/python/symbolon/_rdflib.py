"""Reports as graphs of rdflib's, which only those who ask for one need."""

from rdflib import BNode, Graph, Literal, URIRef
from rdflib.term import Node

from . import _native


def report_graph(report: _native.Report, keeps_shape_labels: bool = False) -> Graph:
    graph = Graph(bind_namespaces="core")
    for prefix, namespace in report.prefixes():
        graph.bind(prefix, namespace)
    for subject, predicate, value in report.triples(keeps_shape_labels):
        graph.add((_node(*subject), _node(*predicate), _node(*value)))
    return graph


def _node(kind: str, text: str, tag: str | None) -> Node:
    if kind == "typed":
        return Literal(text, datatype=tag, normalize=False)
    if kind == "text":
        return Literal(text, lang=tag)
    return BNode(text) if kind == "blank" else URIRef(text)
