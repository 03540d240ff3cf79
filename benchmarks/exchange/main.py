"""What a whole classification exchange costs, beside the Python SDK's echo.

The caller has a token, so each message is claimed in the ledger, gated, classified, signed,
logged and synced to disk. CPU is the server's, user and system. Exits 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import uvloop
from load import Message, Server, measure, started

EXT = "https://w3id.org/jeswr/a2a-rdf/v1"
WORDS = "classify pizza:AmericanHot"
ECHO = Message({"text": WORDS}, {}, WORDS)
ROUNDS = 5
# By the number of connections.
SHARE_OF_ECHO = {1: 1 / 5, 16: 1 / 8}
MANY_CONNECTIONS = 256
SETTINGS = """
[[allow]]
callers = ["benchmark"]
capabilities = ["classify"]

[limits]
requests_per_second = 1000000
"""


def prepare(symbolon: str, folder: Path) -> Message:
    """Writes the example agent, and gives the request as RDF."""

    def run(*arguments: object) -> str:
        return subprocess.check_output(
            [symbolon, *map(str, arguments)], text=True
        ).strip()

    run("init", folder)
    with (folder / "agent.toml").open("a") as config:
        config.write(SETTINGS)
    protocol = folder / "protocols/classify.ttl"
    part = {
        "text": Path(__file__).with_name("request.ttl").read_text(),
        "mediaType": "text/turtle",
        "metadata": {
            f"{EXT}/kind": "intent",
            f"{EXT}/protocolHash": run("hash", protocol),
        },
    }
    token = run("token", "new", folder, "benchmark")
    return Message(
        part, {"Authorization": f"Bearer {token}", "A2A-Extensions": EXT}, "SpicyPizza"
    )


def target(name: str, value: float, most: float) -> bool:
    print(
        f"{name}: {value:.3g} (at most {most:.3g}){'' if value <= most else ' MISSED'}"
    )
    return value <= most


async def compare(
    agent: Server, request: Message, echo: Server, connections: int
) -> list[bool]:
    """The servers take turns, so that the machine's load weighs on both alike."""
    rounds = [
        (
            await measure(agent, request, 2000, connections),
            await measure(echo, ECHO, 500, connections),
        )
        for _ in range(ROUNDS)
    ]
    print(f"\n{connections} connection(s), median of {ROUNDS} rounds")
    for name, costs in zip(("Symbolon", "Python echo"), zip(*rounds), strict=True):
        cpu = statistics.median(cost.cpu_ms for cost in costs)
        rate = statistics.median(cost.per_second for cost in costs)
        print(f"{name:12} {cpu:.2f} ms CPU a message, {rate:.0f} a second")
    ratio = statistics.median(ours.cpu_ms / theirs.cpu_ms for ours, theirs in rounds)
    errors = sum(ours.errors + theirs.errors for ours, theirs in rounds)
    most = SHARE_OF_ECHO[connections]
    return [target("CPU against Python", ratio, most), target("Errors", errors, 0)]


async def endure(agent: Server, request: Message, messages: int) -> list[bool]:
    print(f"\n{messages} messages on {MANY_CONNECTIONS} connections, by tenths")
    tenths = []
    for _ in range(10):
        cost = await measure(agent, request, messages // 10, MANY_CONNECTIONS)
        print(
            f"{cost.cpu_ms:.3f} ms CPU a message, {cost.per_second:.0f} a second, {cost.memory_mb:.1f} MB"
        )
        tenths.append(cost)
    status = Path(f"/proc/{agent.process.pid}/status").read_text()
    peak_kib = int(status.split("VmHWM:")[1].split()[0])
    return [
        target("Last tenth against first", tenths[-1].cpu_ms / tenths[0].cpu_ms, 1.2),
        target("Peak memory in MB", peak_kib * 1024 / 1e6, 100),
        target("Errors", sum(cost.errors for cost in tenths), 0),
    ]


async def main(symbolon: str, messages: int, scratch: Path) -> bool:
    def serve(folder: Path) -> tuple[str, ...]:
        return symbolon, "serve", str(folder), "--listen", "127.0.0.1:0"

    met = []
    request = prepare(symbolon, scratch / "short")
    baseline = str(Path(__file__).with_name("echo.py"))
    with (
        started(*serve(scratch / "short")) as agent,
        started(sys.executable, baseline) as echo,
    ):
        for connections in SHARE_OF_ECHO:
            met += await compare(agent, request, echo, connections)

    request = prepare(symbolon, scratch / "long")
    with started(*serve(scratch / "long")) as agent:
        met += await endure(agent, request, messages)
    size = (scratch / "long/.state/ledger.sqlite").stat().st_size
    met.append(target("Ledger, in kB a message", size / messages / 1000, 3.5))
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symbolon", help="a release build of the command")
    parser.add_argument("--messages", type=int, default=200_000)
    options = parser.parse_args()
    # The system's temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=Path(options.symbolon).parent) as scratch:
        met = uvloop.run(main(options.symbolon, options.messages, Path(scratch)))
    sys.exit(0 if met else 1)
