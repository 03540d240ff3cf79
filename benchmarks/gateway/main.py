"""What a call over MCP costs, beside FastMCP in front of the same OpenAPI service.

Symbolon's caller has a token, so each call is claimed in the ledger, gated both ways, signed and
synced to disk. CPU is the gateway's alone, user and system. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import uvloop
from load import Call, Server, count_tools, measure, started
from service import LINES, order

HERE = Path(__file__).resolve().parent
NAMES = ("Symbolon", "FastMCP")
ROUNDS = 5
RECORDS = 5000
NEW_ORDER = {"customer": "Ada", "lines": LINES}
READ = Call("getOrder", {"id": 7}, order(7))
# FastMCP spreads a body's properties among the arguments.
CHANGES = (
    Call("createOrder", {"body": NEW_ORDER}, order(1) | NEW_ORDER),
    Call("createOrder", NEW_ORDER, order(1) | NEW_ORDER),
)
LISTING = Call(
    "listOrders",
    {"limit": RECORDS},
    {"result": [order(number) for number in range(RECORDS)]},
    {"maxResultBytes": 8_000_000},
)
SETTINGS = """
[[allow]]
callers = ["benchmark"]
capabilities = {skills}

[limits]
requests_per_second = 1000000
"""


@dataclass(frozen=True)
class Imported:
    """A folder, and what writing it cost."""

    symbolon: Path
    folder: Path
    token: str
    cpu_seconds: float
    peak_mb: float

    def serve(self) -> AbstractContextManager[Server]:
        return started(self.symbolon, "serve", self.folder, "--listen", "127.0.0.1:0", token=self.token)


def import_document(symbolon: Path, folder: Path, document: Path, base_url: str) -> Imported:
    """Writes a folder in which one caller may use every operation."""
    flags = ["--openapi", str(document), "--base-url", base_url, "--format", "json"]
    with subprocess.Popen([symbolon, "init", folder, *flags], stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    skills = [operation["name"] for operation in report["operations"] if operation["imported"]]
    with (folder / "agent.toml").open("a") as config:
        config.write(SETTINGS.format(skills=json.dumps(skills)))
    token = subprocess.check_output([symbolon, "token", "new", folder, "benchmark"], text=True).strip()
    return Imported(symbolon, folder, token, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def baseline(document: Path, base_url: str) -> AbstractContextManager[Server]:
    return started(sys.executable, HERE / "baseline.py", document, base_url)


def target(name: str, value: float, most: float) -> bool:
    print(f"{name}: {value:.3g} (at most {most:.3g}){'' if value <= most else ' MISSED'}")
    return value <= most


async def compare(
    gateways: tuple[Server, Server], calls: tuple[Call, Call], count: int, connections: int
) -> tuple[float, int]:
    """Gives the ratio of CPU and the errors. The gateways take turns, so load weighs on both alike."""
    turns = list(zip(gateways, calls, strict=True))
    for gateway, call in turns:
        await measure(gateway, call, 1 + count // 20, connections)
    rounds = [[await measure(*turn, count, connections) for turn in turns] for _ in range(ROUNDS)]
    print(f"\n{calls[0].tool} on {connections} connection(s), median of {ROUNDS} rounds of {count}")
    for name, costs in zip(NAMES, zip(*rounds, strict=True), strict=True):
        cpu = statistics.median(cost.cpu_ms for cost in costs)
        rate = statistics.median(cost.per_second for cost in costs)
        print(f"{name:9} {cpu:.2f} ms CPU a call, {rate:.0f} a second")
    ratio = statistics.median(ours.cpu_ms / theirs.cpu_ms for ours, theirs in rounds)
    return ratio, sum(cost.errors for costs in rounds for cost in costs)


async def small_service(symbolon: Path, scratch: Path, base_url: str, count: int) -> list[bool]:
    document, met = HERE / "orders.json", []
    imported = import_document(symbolon, scratch / "orders", document, base_url)
    with imported.serve() as ours, baseline(document, base_url) as theirs:
        runs = [(calls, count, connections) for calls in ((READ, READ), CHANGES) for connections in (1, 16)]
        for calls, each_round, connections in [*runs, ((LISTING, LISTING), 2, 1)]:
            ratio, errors = await compare((ours, theirs), calls, each_round, connections)
            if connections == 16:
                met.append(target("CPU against FastMCP", ratio, 1 / 4))
            else:
                print(f"CPU against FastMCP: {ratio:.3g}")
            met.append(target("Errors", errors, 0))
        print(f"Peak memory, with replies of {RECORDS} records: {ours.peak_mb():.0f} MB and {theirs.peak_mb():.0f} MB")
    return met


async def large_document(symbolon: Path, scratch: Path, base_url: str, document: Path) -> list[bool]:
    print(f"\n{document.name}, until its tools are listed")
    imported = import_document(symbolon, scratch / "large", document, base_url)
    with imported.serve() as ours:
        tools = await count_tools(ours)
        cpu, peak = ours.cpu_seconds(), ours.peak_mb()
    print(f"Symbolon  import: {imported.cpu_seconds:.2f} s CPU, {imported.peak_mb:.0f} MB")
    print(f"Symbolon  start:  {cpu:.2f} s CPU, {peak:.0f} MB, {tools} tools")
    with baseline(document, base_url) as theirs:
        tools = await count_tools(theirs)
        print(f"FastMCP   start:  {theirs.cpu_seconds():.2f} s CPU, {theirs.peak_mb():.0f} MB, {tools} tools")
    return [
        target("Seconds of CPU to import and start", imported.cpu_seconds + cpu, 3),
        target("Peak memory in MB", max(imported.peak_mb, peak), 200),
    ]


async def main(options: argparse.Namespace, scratch: Path) -> bool:
    with started(sys.executable, HERE / "service.py") as service:
        # A child's peak memory counts from its parent's, so this goes before the large replies.
        met = await large_document(options.symbolon, scratch, service.url, options.document)
        met += await small_service(options.symbolon, scratch, service.url, options.calls)
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symbolon", type=Path, help="a release build of the command")
    parser.add_argument("--calls", type=int, default=1000, help="in each round")
    parser.add_argument(
        "--document",
        type=Path,
        default=HERE.parents[2] / "shared/data/openapi/twilio.json",
        help="a large OpenAPI document in JSON, to import and start",
    )
    options = parser.parse_args()
    for path in (options.symbolon, options.document):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    options.symbolon = options.symbolon.resolve()
    # The system's temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=options.symbolon.parent) as scratch:
        met = uvloop.run(main(options, Path(scratch)))
    sys.exit(0 if met else 1)
