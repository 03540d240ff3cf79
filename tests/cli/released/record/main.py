"""Has release 0.1.0 write ../data. Usage: main.py RELEASED_BINARY, with SYMBOLON_TEST_POSTGRES set."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import (
    AGENT,
    BINARY,
    DATA,
    EXT,
    SERVICE,
    Json,
    exchanges,
    listen,
    output,
    rpc,
    sandbox,
    save,
    send,
    serving,
    stalled,
    start,
    user_message,
)

import commands
from commands import BAD, GOOD, JSON, run

ANONYMOUS = f"ask --agent {AGENT} {JSON}"
ASK = f"{ANONYMOUS} --token-file alice.token"
OFFER = f"--protocol own.ttl --protocol-source {SERVICE}/own.ttl"


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def folders() -> None:
    """Writes the example, and the kitchen: the example with classifying as a change done elsewhere."""
    for name in ["pizzeria", "kitchen"]:
        output(DATA, "init", name)
    kitchen = DATA / "kitchen"
    shutil.rmtree(kitchen / "samples")
    (kitchen / "domain/menu.ttl").unlink()
    shutil.copy(DATA / "inputs/kitchen.toml", kitchen / "agent.toml")
    edit(kitchen / "architecture.ttl", "symbolon:readOnly true", "symbolon:readOnly false")
    edit(kitchen / "deployments.ttl", "services/classification/", SERVICE + "/")
    output(DATA, "key", "new", "kitchen")
    alice = output(DATA, "token", "new", "kitchen", "alice", "--expires-in", "7000y")
    (DATA / "inputs/alice.token").write_text(alice)
    long_ago = ["faketime", "2001-01-01", str(BINARY), "token", "new", str(kitchen), "bob"]
    (DATA / "inputs/bob.token").write_bytes(subprocess.check_output(long_ago))
    (kitchen / ".state").rename(DATA / "state")


def ask(folder: Path, line: str) -> Json:
    case = run(folder, line) | {"exchanges": exchanges.copy()}
    exchanges.clear()
    return case


def posts(all_exchanges: list[Json]) -> list[Json]:
    return [it for it in all_exchanges if it["request"]["method"] == "POST"]


def words(message_id: str, text: str) -> Json:
    return send("/message:send", user_message(message_id, {"text": text}))


def task(exchange: Json) -> Json:
    return exchange["response"]["json"]["task"]


def resume(paused: Json) -> Json:
    """Sends the intent that the agent understood, in the task that waits for it."""
    intent = task(paused)["status"]["message"]["parts"][-1]
    ids = {"taskId": task(paused)["id"], "contextId": task(paused)["contextId"]}
    return send("/message:send", user_message("resumed", intent, **ids))


def wire(folder: Path) -> None:
    lines = {
        "intent": f"{ASK} 'classify pizza:Hot' --message-id once --binding jsonrpc",
        "retry": f"{ASK} 'classify pizza:Hot' --message-id once --binding rest",
        "conflict": f"{ASK} 'classify pizza:Mild' --message-id once",
        "dry run": f"{ASK} 'classify pizza:Hot' --dry-run",
        "attachment": f"{ASK} validate --attach {BAD} --binding rest",
        "no attachment": f"{ASK} validate",
        "denied": f"{ANONYMOUS} 'classify pizza:Hot'",
        "expired token": f"{ANONYMOUS} 'classify pizza:Hot' --token-file bob.token",
        "offer": f"{ASK} 'classify pizza:Hot' {OFFER}",
        "declined offer": f"{ANONYMOUS} 'classify pizza:Hot' {OFFER} --binding rest",
        "stream": f"{ASK} 'classify pizza:Hot' --stream --binding jsonrpc",
        "REST stream": f"{ASK} 'classify pizza:Hot' --stream --binding rest",
    }
    with serving(folder):
        asks: list[Json] = [{"name": name} | ask(folder, line) for name, line in lines.items()]
        fetches = [it for it in asks[0]["exchanges"] if it["request"]["method"] == "GET"]
        for case in asks:
            case["exchanges"] = posts(case["exchanges"])
        endpoint = asks[0]["exchanges"][0]["request"]["path"]
        paused, dropped = (words(name, "classify pizza:Hot") for name in ["paused", "dropped"])
        data = {"text": (folder / GOOD).read_text(), "mediaType": "text/turtle"}
        intent = task(paused)["status"]["message"]["parts"][-1]
        incomplete = intent | {"text": (folder / "no-target.ttl").read_text()}
        others = [
            paused,
            dropped,
            send(endpoint, rpc("GetTask", {"id": task(paused)["id"]})),
            resume(paused),
            send(endpoint, rpc("CancelTask", {"id": task(dropped)["id"]})),
            send("/message:send", user_message("words", {"text": "validate"}, data)),
            send("/message:send", user_message("incomplete", incomplete)),
            words("unresolved", "don't classify pizza:Hot"),
            send("/tasks/absent"),
            send("/.well-known/jwks.json"),
        ]
        unknown = user_message("label", intent | {"metadata": {f"{EXT}/kind": "upgrade-offer"}})
        refusals = [send("/message:send", unknown), send(endpoint, rpc("SendMessage", unknown))]
    save("wire.json", {"fetches": fetches, "asks": asks, "others": others, "unknownLabel": refusals})
    shutil.copytree(folder / "home", DATA / "memory")


def fill_ledger(folder: Path) -> list[Json]:
    """Makes the calls, and kills the agent during the last. Gives each message and its answer."""
    with serving(folder):
        calls = [words("paused", "classify pizza:Hot")]
        for line in [
            f"{ASK} 'classify pizza:Hot' --message-id completed",
            f"{ASK} 'classify pizza:Hot' --message-id offered {OFFER} --binding rest",
            f"{ASK} validate --attach {GOOD} --message-id read --binding rest",
        ]:
            calls += posts(ask(folder, line)["exchanges"])
    stalled.clear()
    with serving(folder) as server:
        client = start(folder, shlex.split(f"{ASK} 'classify pizza:Stalled' --message-id killed"))
        assert stalled.wait(60)
        server.kill()
        client.communicate()
    calls += posts(exchanges)
    exchanges.clear()
    return calls


def read_ledger(folder: Path, calls: list[Json]) -> Json:
    """What the release itself finds in the ledger."""
    listed = json.loads(output(folder, "receipts", "list", "kitchen", "--format", "json"))
    show = ["receipts", "show", "kitchen"]
    shown = [json.loads(output(folder, *show, it["id"], "--format", "json")) for it in listed]
    turtles = [output(folder, *show, it["id"], "--format", "turtle") for it in listed]
    hashes = [start(folder, ["hash", "-"]).communicate(it)[0].strip() for it in turtles]
    (folder / "export.json").write_text(output(folder, "receipts", "export", "kitchen"))
    key = "kitchen/.state/signing-key.pub.pem"
    verify = run(folder, f"receipts verify export.json --key {key} {JSON}")
    with serving(folder):
        tasks = send("/tasks?includeArtifacts=true")
        killed = calls[-1]["request"]
        calls[-1] = send(killed["path"], killed["json"], killed["headers"])
        resumed = resume(calls[0])
    receipts = {"list": listed, "show": shown, "hashes": hashes, "verify": verify}
    return {"calls": calls, "tasks": tasks, "resume": resumed} | receipts


def sqlite(folder: Path) -> None:
    calls = fill_ledger(folder)
    # The shared-memory file is an index of the write-ahead log, which SQLite builds again.
    others = shutil.ignore_patterns("tokens", "signing-key*", "*-shm")
    shutil.copytree(folder / "kitchen/.state", DATA / "sqlite", ignore=others)
    save("sqlite.json", read_ledger(folder, calls))
    shutil.copy(folder / "export.json", DATA / "export.json")


def postgres(folder: Path) -> None:
    server = os.environ["SYMBOLON_TEST_POSTGRES"]
    subprocess.run(["psql", server, "--quiet", "--command", "CREATE DATABASE released"], check=True)
    url = os.environ["LEDGER_URL"] = server.rsplit("/", 1)[0] + "/released"
    edit(folder / "kitchen/agent.toml", "[ledger]", '[ledger]\nurl_env = "LEDGER_URL"')
    calls = fill_ledger(folder)
    dump = ["pg_dump", url, "--inserts", "--no-owner", "--file", str(DATA / "postgres.sql")]
    subprocess.run(dump, check=True)
    save("postgres.json", read_ledger(folder, calls))


def main() -> None:
    for name in ["pizzeria", "kitchen", "state", "sqlite", "memory"]:
        shutil.rmtree(DATA / name, ignore_errors=True)
    assert output(DATA, "--version").strip() == "symbolon 0.1.0"
    listen()
    folders()
    with tempfile.TemporaryDirectory() as scratch:
        for part in [sqlite, postgres, wire]:
            part(sandbox(Path(scratch, part.__name__)))
        commands.record(Path(scratch))


if __name__ == "__main__":
    main()
