"""Times validation from Python, from files to the results, beside pySHACL in the same process."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import pyshacl
import symbolon
import symbolon.pyshacl
from compare import HERE, at_least, write_people
from rdflib import SH, Graph

ALLOWANCE_SECONDS = 3
SHAPES = str(HERE / "people-shapes.ttl")
OURS = "symbolon.validate"


def best(work: Callable[[], int]) -> tuple[float, int]:
    """The least CPU time of as many runs as fit the allowance, and the count of results."""
    times: list[float] = []
    while sum(times) < ALLOWANCE_SECONDS:
        start = process_time()
        count = work()
        times.append(process_time() - start)
    return min(times), count


def results(outcome: Any) -> int:
    return len(list(outcome[1].objects(None, SH.result)))


def compare(title: str, data: str | Graph) -> float:
    """Prints each engine's time, and gives the lead over pySHACL."""
    engines: dict[str, Callable[[], int]] = {
        OURS: lambda: len(symbolon.validate(data, SHAPES).results),
        "symbolon.pyshacl": lambda: results(symbolon.pyshacl.validate(data, shacl_graph=SHAPES)),
        "pySHACL": lambda: results(pyshacl.validate(data, shacl_graph=SHAPES, inplace=True)),
    }
    timings = {name: best(work) for name, work in engines.items()}
    ours, expected = timings[OURS]
    print(f"\n{title}")
    for name, (seconds, count) in timings.items():
        print(f"  {name:<20}{seconds * 1e3:>9,.0f} ms{seconds / ours:>9.2f}", flush=True)
        if count != expected:
            sys.exit(f"{name} found {count} results, but {OURS} {expected}")
    return timings["pySHACL"][0] / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=100_000)
    triples = parser.parse_args().triples
    print(f"CPU time, and its ratio to that of {OURS}. Load average: {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory() as scratch:
        data = str(write_people(Path(scratch) / "people.ttl", triples))
        at_least("lead over pySHACL", compare(f"{triples:,} triples, file to results", data), 30)
        compare(f"{triples:,} triples, rdflib graph to results", Graph().parse(data))


main()
