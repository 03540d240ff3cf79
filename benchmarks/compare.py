"""Times Symbolon and its peers on the same inputs, and says which targets are met."""

import argparse
import gzip
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
OURS = "Symbolon"
PARSER = "oxttl"

Command = list[str | Path]


@dataclass
class Timing:
    seconds: float
    answer: str
    peak_megabytes: float


def drive(command: Command) -> dict[str, Timing]:
    """Runs a driver, which prints a line for each engine: name, CPU seconds and answer."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        lines = [line.rstrip().split("\t") for line in driver.stdout or []]
        _, status, usage = os.wait4(driver.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    peak = usage.ru_maxrss * 1024 / 1e6
    return {name: Timing(float(seconds), answer, peak) for name, seconds, answer in lines}


def compare(title: str, drivers: list[Command], *work: str | Path) -> dict[str, Timing]:
    timings = {name: timing for driver in drivers for name, timing in drive([*driver, *work]).items()}
    print(f"\n{title}")
    for name, timing in timings.items():
        seconds = timing.seconds
        shown = f"{seconds * 1e6:,.1f} µs" if seconds < 0.01 else f"{seconds * 1e3:,.0f} ms"
        print(f"  {name:<16}{shown:>12}{seconds / timings[OURS].seconds:>9.2f}", flush=True)
        if name != PARSER and timing.answer != timings[OURS].answer:
            sys.exit(f"{name} answered {timing.answer}, but {OURS} {timings[OURS].answer}")
    return timings


def write_people(path: Path, triples: int) -> Path:
    """Five triples a person. One person in a thousand has an address that breaks the pattern."""
    people = triples // 5
    with path.open("w") as file:
        file.write("@prefix : <http://example.org/> .\n")
        for n in range(people):
            at = "@" if n % 1000 else " at "
            file.write(
                f':p{n} a :Person ; :name "Person {n}" ; :age {n % 90} ; '
                f':email "p{n}{at}example.org" ; :knows :p{(n * 7919 + 1) % people} .\n'
            )
    return path


def at_most(target: str, value: float, bound: float) -> None:
    print(f"  {'met' if value <= bound else 'MISSED'}: {target} {value:.2f}, at most {bound}")


def at_least(target: str, value: float, bound: float) -> None:
    print(f"  {'met' if value >= bound else 'MISSED'}: {target} {value:.2f}, at least {bound}")


def ratio(timings: dict[str, Timing], slower: str, faster: str) -> float:
    return timings[slower].seconds / timings[faster].seconds


def compare_grants(ours: Command, crates: Command, npm: Command, pypi: Command, folder: Path) -> None:
    message, protocol = folder / "intent.ttl", folder / "protocol-document.ttl"

    row = compare("The English grant, text to intent", [ours], "words", message)
    at_most("times bare parsing", ratio(row, OURS, PARSER), 1)

    row = compare("The grant message, bytes to verdict", [ours, crates, npm, pypi], "message", message, protocol)
    at_most("times bare parsing", ratio(row, OURS, PARSER), 1.5)
    at_least("lead over shacl-engine", ratio(row, "shacl-engine", OURS), 10)
    at_least("lead over the best crate", min(ratio(row, name, OURS) for name in ("shifty-engine", "shacl-rust")), 2.5)

    row = compare("The grant protocol, graph to hash", [ours, crates, npm], "hash", protocol)
    at_least("lead over sophia_c14n", ratio(row, "sophia_c14n", OURS), 1)


def compare_files(ours: Command, peers: list[Command], scratch: Path) -> None:
    shapes = HERE / "people-shapes.ttl"

    data = write_people(scratch / "people.ttl", 100_000)
    small = compare("100,000 triples, file to report", [ours, *peers], "file", data, shapes)
    at_most("times bare parsing", ratio(small, OURS, PARSER), 2.5)
    at_least("lead over pySHACL", ratio(small, "pySHACL", OURS), 40)

    data = write_people(scratch / "people.ttl", 1_000_000)
    large = compare("1,000,000 triples, file to report", [ours], "file", data, shapes)
    at_most("times 100,000 triples", large[OURS].seconds / small[OURS].seconds, 12)
    at_most("peak megabytes", large[OURS].peak_megabytes, 250)


def compare_sets(ours: Command, folder: Path, scratch: Path) -> None:
    """The published sets that the folder's sets.json lists. The target holds for the three largest."""
    pypi: Command = [sys.executable, HERE / "drivers/pypi_set.py"]
    leads: list[tuple[int, str, float]] = []
    for entry in json.loads((folder / "sets.json").read_bytes()):
        root = folder / entry["name"]
        shapes = root / entry["shapes"][0]
        if shapes.suffix == ".gz":
            packed, shapes = shapes, scratch / shapes.stem
            shapes.write_bytes(gzip.decompress(packed.read_bytes()))
        ontology = root / entry["ontology"][0] if entry["ontology"] else ""
        files = [f"{url}={root / file}" for url, file in entry["contexts"].items()]
        files += [str(root / file) for file in entry["results"]]
        row = compare(f"{entry['name']}, files to reports", [ours, pypi], "set", shapes, ontology, *files)
        leads.append((shapes.stat().st_size, entry["name"], ratio(row, "pySHACL", OURS)))
    print()
    for _, name, lead in sorted(leads)[-3:]:
        at_least(f"lead over pySHACL on {name}", lead, 30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", help="drivers/symbolon.rs, built")
    parser.add_argument("crates", help="drivers/crates.rs, built")
    parser.add_argument("npm", help="drivers/npm.mjs, beside its packages")
    parser.add_argument("--grant", type=Path, help="a folder with an intent.ttl and a protocol-document.ttl to use")
    parser.add_argument("--sets", type=Path, help="a folder of published shapes and data, with a sets.json")
    options = parser.parse_args()
    ours: Command = [options.ours]
    crates: Command = [options.crates]
    npm: Command = ["node", options.npm]
    pypi: Command = [sys.executable, HERE / "drivers/pypi.py"]

    print(f"CPU time, and its ratio to {OURS}'s. Load average: {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory() as scratch:
        subprocess.run([*ours, "write-grant", scratch], check=True)
        compare_grants(ours, crates, npm, pypi, options.grant or Path(scratch))
        compare_files(ours, [crates, npm, pypi], Path(scratch))
        if options.sets:
            compare_sets(ours, options.sets, Path(scratch))


if __name__ == "__main__":
    main()
