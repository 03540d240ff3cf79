"""pySHACL on a published set, from its files to a report for each. compare.py says what to run."""

import json
import logging
import sys
from pathlib import Path
from time import process_time

import pyshacl
from rdflib import SH, Graph

_, _, shapes_file, ontology_file, *files = sys.argv
contexts = dict(file.split("=") for file in files if "=" in file)


def with_local_contexts(node: dict[str, object]) -> dict[str, object]:
    """RDFLib would fetch a remote context, so its local copy takes its place."""

    def local(context: object) -> object:
        if isinstance(context, list):
            return [local(member) for member in context]
        return json.loads(Path(contexts[context]).read_bytes())["@context"] if isinstance(context, str) else context

    return {key: local(value) if key == "@context" else value for key, value in node.items()}


def read(file: str) -> Graph:
    if file.endswith(".ttl"):
        return Graph().parse(file, format="turtle")
    document = json.loads(Path(file).read_bytes(), object_hook=with_local_contexts)
    return Graph().parse(data=json.dumps(document), format="json-ld", publicID="file:///")


logging.disable()
start = process_time()
shapes = read(shapes_file)
ontology = read(ontology_file) if ontology_file else None
results = 0
for data in (file for file in files if "=" not in file):
    _, report, _ = pyshacl.validate(read(data), shacl_graph=shapes, ont_graph=ontology, inplace=True)
    results += len(list(report.objects(None, SH.result)))
print("pySHACL", process_time() - start, results, sep="\t")
