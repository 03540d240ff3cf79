"""Times `symbolon invoke` beside curl making the same call, and as its model grows."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

EXAMPLE = Path(__file__).parents[2] / "examples/pizzeria"
PIZZERIA = "urn:symbolon:example:pizzeria:"
MARGHERITA = "http://www.co-ode.org/ontologies/pizza/pizza.owl#Margherita"
SYMBOLON = sys.argv[1]

PREFIXES = f"""PREFIX : <{PIZZERIA}> PREFIX eska: <https://w3id.org/eska#>
PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX dcterms: <http://purl.org/dc/terms/>
"""
CAPABILITY = """
:Agent eska:targetsCapability :c{n} ; eska:usesInvocationAdapter :a{n} .
:a{n} a eska:SemanticInvocationAdapter ; dcterms:identifier "iri-list" ;
    eska:supportsInputType owl:Class ; eska:supportsOutputType owl:Class ; eska:supportsRelation :r{n} .
:c{n} a eska:SemanticCapability ; eska:inputType owl:Class ; eska:outputType owl:Class ; eska:producesRelation :r{n} .
:s{n} a eska:KnowledgeService ; eska:exposesCapability :c{n} ; eska:hasOperation :o{n} .
:o{n} a eska:ServiceOperation ; eska:realizesCapability :c{n} ; eska:hasAccessBinding :b{n} .
:b{n} a eska:HTTPAccessBinding ; eska:httpMethod "POST" ; eska:path "/p{n}" ; eska:mediaType "application/json" ;
    eska:requestField "q" ; eska:resultField "a" ; eska:relationField "r" ; eska:capabilityField "c" .
"""

Command = list[str | Path]


def cpu_ms(command: Command) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return (usage.ru_utime + usage.ru_stime) * 1000


def race(commands: list[Command], rounds: int) -> list[float]:
    """The median of each command, run in turn."""
    times = [[cpu_ms(command) for command in commands] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def write_capabilities(scratch: Path, count: int) -> Path:
    path = scratch / f"{count}.ttl"
    path.write_text(PREFIXES + "".join(CAPABILITY.format(n=n) for n in range(count)))
    return path


def measure(url: str, scratch: Path) -> None:
    deployments = scratch / "deployments.ttl"
    deployments.write_text((EXAMPLE / "deployments.ttl").read_text().replace("services/classification/", url))
    invoke: Command = [SYMBOLON, "invoke", "--architecture", EXAMPLE / "architecture.ttl"]
    invoke += ["--deployment-model", deployments, "--environment", "local", "--input", MARGHERITA]
    invoke += ["--capability", PIZZERIA + "Classification", "--provenance", scratch / "lineage.ttl"]
    curl: Command = ["curl", "--silent", "--fail", "--noproxy", "*", url.rstrip("/") + "/classify"]
    curl += ["--json", json.dumps({"class": MARGHERITA})]

    ours, theirs = race([invoke, curl], rounds=100)
    print(f"invoke {ours:.1f} ms, curl {theirs:.1f} ms: {ours / theirs:.2f} times, at most 3")

    models = [write_capabilities(scratch, count) for count in (1_000, 10_000)]
    small, large = (time - ours for time in race([[*invoke, "--architecture", model] for model in models], rounds=5))
    print(
        f"1,000 more capabilities add {small:.0f} ms, 10,000 add {large:.0f} ms: {large / small:.1f} times, at most 12"
    )


def main() -> None:
    serve: Command = [SYMBOLON, "service", "--architecture", EXAMPLE / "architecture.ttl", "--listen", "127.0.0.1:0"]
    serve += ["--ontology", EXAMPLE / "domain/menu.ttl", "--shapes", EXAMPLE / "domain/shapes.ttl"]
    with TemporaryDirectory() as scratch, subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as service:
        try:
            measure(next(iter(service.stdout or [])).split()[-1], Path(scratch))
        finally:
            service.terminate()


main()
