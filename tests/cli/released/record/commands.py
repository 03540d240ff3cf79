"""Records the flags, exit codes and JSON of release 0.1.0."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from harness import DATA, SERVICE, Json, documents, output, sandbox, save, start

SYNTAXES = "turtle ttl ntriples nt nquads nq trig jsonld JSON-LD json rdfxml rdf xml owl text/turtle"
ACTIONS = "read create update append delete list grant subscribe query"
VALUES = {
    "SYNTAX": SYNTAXES.split(),
    "URL": [SERVICE + "/"],
    "IRI": ["urn:example:a"],
    "HASH": ["sha256:" + "0" * 64],
    "COUNT": ["5"],
    "DURATION": ["5s", "2m"],
    "TIME": ["7d"],
    "URL=FILE": ["https://example.org/context=context.jsonld"],
    "IRI=FILE": ["urn:example:a=rule.rq"],
    "NAME=IRI": ["ex=https://example.org/"],
    "ACTION": [*ACTIONS.split(), "revoke", "urn:example:Action"],
    "--action NAME": [*ACTIONS.split(), "read,list", "read list"],
    "--since TIME": ["7d", "2027-03", "2027-03-01", "2027-03-01T10:00:00Z"],
    "--architecture FILE": ["a.ttl b.ttl"],
    "--deployment-model FILE": ["a.ttl b.ttl"],
    "--output FILE": ["out.ttl"],
    "--provenance FILE": ["out.ttl"],
}
OPTION = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?: <([^>]+)>)?(.*?)(?=^ {2,6}-|\Z)", re.MULTILINE | re.DOTALL)


def usages(command: list[str]) -> Iterator[str]:
    """One line for each subcommand, flag and listed value that the help names."""
    text = output(DATA, *command, "-h")
    start_of_line = " ".join(command)
    yield start_of_line
    for short, flag, name, about in OPTION.findall(text):
        listed = re.search(r"\[possible values: ([^]]+)]", " ".join(about.split()))
        values = VALUES.get(f"{flag} {name}") or VALUES.get(name) or ["x" if name else ""]
        # The other names of a syntax are tried on one command only.
        if name == "SYNTAX" and command != ["hash"]:
            values = values[:1]
        if flag != "--help":
            for value in listed[1].split(", ") if listed else values:
                yield from (f"{start_of_line} {it} {value}".strip() for it in (short, flag) if it)
    if command == ["completions"]:
        yield from (f"completions {it}" for it in ["bash", "elvish", "fish", "powershell", "zsh"])
    section = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  (\w+)", section[1] if section else "", re.MULTILINE):
        if name != "help":
            yield from usages([*command, name])


JSON = "--format json"
CLASSIFY = "pizzeria/protocols/classify.ttl"
SHAPES = "--shapes pizzeria/domain/shapes.ttl"
GOOD, BAD = "pizzeria/samples/margherita.ttl", "pizzeria/samples/no-base.ttl"
MODEL = "kitchen/architecture.ttl kitchen/deployments.ttl"
INVOKE = (
    "invoke --architecture kitchen/architecture.ttl --deployment-model kitchen/deployments.ttl "
    "--capability urn:symbolon:example:pizzeria:Classification --input urn:example:Pizza"
)
ASK = f"ask --local kitchen {JSON}"
LOGIN = f"ask --agent {SERVICE} --login x"
# Each group runs in order, in one folder. After `#` comes a text that stderr must hold.
GROUPS = {
    "files": f"""
        hash {CLASSIFY} {JSON}
        hash {CLASSIFY} --expect sha256:{"0" * 64} {JSON}
        hash {GOOD} --canonical {JSON}
        hash absent.ttl
        hash --no-such-flag
        validate {GOOD} {SHAPES} {JSON}
        validate {BAD} {SHAPES} {JSON}
        validate {BAD} {SHAPES} --max-steps 1
        validate {BAD}
        parse 'give https://bob.pod/me read access to https://alice.pod/notes' {JSON}
        parse "don't delete https://alice.pod/notes" {JSON}
        parse 'classify pizza:AmericanHot' --protocol {CLASSIFY} {JSON}
        parse --batch batch.jsonl {JSON}
        check intent.ttl --protocol {CLASSIFY} {JSON}
        check no-target.ttl --protocol {CLASSIFY} {JSON}
        check intent.ttl --protocol {CLASSIFY} --pin sha256:{"0" * 64} {JSON}
        check reply.ttl --response --protocol {CLASSIFY} {JSON}
        protocol new --action read --id urn:example:protocol
        protocol lint {CLASSIFY} {JSON}
        protocol lint impossible.ttl {JSON}
        protocol example {CLASSIFY} {JSON}
        protocol schema {CLASSIFY} {JSON}
        protocol diff {CLASSIFY} {CLASSIFY} {JSON}
        protocol diff {CLASSIFY} own.ttl {JSON}
        protocol diff own.ttl {CLASSIFY} {JSON}
        completions bash
    """,
    "folders": f"""
        init new
        init new
        model check {MODEL} {JSON}
        model check incomplete.ttl {JSON}
        model show {MODEL} {JSON}
        {INVOKE} --environment local {JSON}
        {INVOKE} --environment absent {JSON}
        token new pizzeria carol {JSON}
        token list kitchen {JSON}
        token revoke kitchen bob {JSON}
        token revoke kitchen bob
        token new kitchen local
        key new kitchen
        serve absent
        service --architecture absent.ttl
        receipts verify intent.ttl {JSON}
    """,
    "local": f"""
        ask --local pizzeria 'classify pizza:AmericanHot' {JSON}
        {ASK} 'classify pizza:Hot' --message-id once
        {ASK} 'classify pizza:Hot' --message-id once
        {ASK} 'classify pizza:Mild' --message-id once
        {ASK} 'classify pizza:Hot' --dry-run
        {ASK} 'classify pizza:Hot' --stream
        {ASK} validate --attach {BAD}
        {ASK} --message no-target.ttl
        {ASK} "don't classify pizza:Hot"
        {ASK} 'classify pizza:Hot' --protocol own.ttl --protocol-source {SERVICE}/own.ttl
        {ASK} 'classify pizza:Hot' --token-file alice.token --binding rest
        {ASK} 'classify pizza:Hot' --token-file bob.token
        ask --local absent x
        receipts list kitchen {JSON}
    """,
    "variables": f"""
        {LOGIN} # SYMBOLON_SOLID_CLIENT_ID
        SYMBOLON_SOLID_CLIENT_ID=a {LOGIN} # SYMBOLON_SOLID_CLIENT_SECRET
        SYMBOLON_SOLID_CLIENT_ID=a SYMBOLON_SOLID_CLIENT_SECRET=b {LOGIN} # SYMBOLON_SOLID_ISSUER
        SYMBOLON_LOG=debug ask --agent {SERVICE} x {JSON} # DEBUG
        init pod --pod {SERVICE}/
        SYMBOLON_POD_CLIENT_ID=a ask --local pod x # SYMBOLON_POD_CLIENT_SECRET
    """,
}


def run(folder: Path, line: str) -> Json:
    line, _, says = line.strip().partition(" # ")
    args = shlex.split(line)
    env = {}
    while "=" in args[0]:
        name, value = args.pop(0).split("=")
        env[name] = value
    process = start(folder, args, env)
    stdout, stderr = process.communicate()
    assert says in stderr, (line, stderr)
    case = {"args": args, "env": env, "exit": process.returncode, "stderr": says}
    case["json"] = documents(stdout) if JSON in line else []
    return {name: value for name, value in case.items() if value or name == "exit"}


def mcp(folder: Path) -> list[Json]:
    def call(name: str, **arguments: object) -> tuple[str, Json]:
        return "tools/call", {"name": name, "arguments": arguments}

    client = {"name": "test", "version": "1"}
    requests: list[tuple[str, Json]] = [
        ("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        ("notifications/initialized", {}),
        ("tools/list", {}),
        call("classify", target="pizza:Hot"),
        call("classify", target="pizza:Hot", dryRun=True),
        call("classify"),
        call("validate", content=(folder / BAD).read_text()),
        call("absent"),
    ]
    process = start(folder, ["mcp", "--local", "kitchen"])
    assert process.stdin and process.stdout
    turns = []
    for number, (method, params) in enumerate(requests):
        request: Json = {"jsonrpc": "2.0", "method": method, "params": params}
        if not method.startswith("notifications/"):
            request["id"] = number
        print(json.dumps(request), file=process.stdin, flush=True)
        response = json.loads(process.stdout.readline()) if "id" in request else None
        turns.append({"request": request, "response": response})
    process.communicate()
    return turns


def record(scratch: Path) -> None:
    lines = [line for line in usages([]) if line]
    for line in lines:
        output(DATA, *line.split(), "--help")
    (DATA / "flags.txt").write_text("\n".join(lines) + "\n")
    groups = {}
    for name, text in GROUPS.items():
        folder = sandbox(scratch / name)
        groups[name] = [run(folder, line) for line in text.strip().splitlines()]
    save("commands.json", groups)
    save("mcp.json", mcp(sandbox(scratch / "mcp")))
