"""pySHACL, with the shapes parsed once. compare.py says what to run."""

import sys
from pathlib import Path
from time import process_time

import pyshacl
from rdflib import SH, Graph

ALLOWANCE_SECONDS = 1

data = Path(sys.argv[2]).read_bytes()
shapes = Graph().parse(sys.argv[3], format="turtle")
times: list[float] = []
while sum(times) < ALLOWANCE_SECONDS:
    start = process_time()
    graph = Graph().parse(data=data, format="turtle")
    _, report, _ = pyshacl.validate(graph, shacl_graph=shapes, inplace=True)
    times.append(process_time() - start)
print("pySHACL", min(times), len(list(report.objects(None, SH.result))), sep="\t")
