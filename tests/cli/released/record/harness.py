"""Runs release 0.1.0 behind a recording proxy, beside a service that can stall."""

import http.client
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BINARY = Path(sys.argv[1]).resolve()
DATA = Path(__file__).resolve().parent.parent / "data"
# The tests put their own addresses in place of these two.
AGENT_PORT, SERVICE_PORT = 27101, 27102
AGENT, SERVICE = f"http://127.0.0.1:{AGENT_PORT}", f"http://127.0.0.1:{SERVICE_PORT}"
EXT = "https://w3id.org/jeswr/a2a-rdf/v1"
FRAMING = {"host", "content-length", "transfer-encoding", "connection", "date"}

exchanges: list[Json] = []
stalled = threading.Event()


def save(name: str, value: object) -> None:
    (DATA / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def start(folder: Path, args: list[str], env: Json | None = None) -> subprocess.Popen[str]:
    variables = os.environ | {"SYMBOLON_HOME": "home", "NO_COLOR": "1"} | (env or {})
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [BINARY, *args], cwd=folder, env=variables, text=True, stdin=pipe, stdout=pipe, stderr=pipe
    )


def output(folder: Path, *args: str) -> str:
    process = start(folder, list(args))
    stdout, stderr = process.communicate()
    assert process.returncode == 0, (args, stderr)
    return stdout


def documents(text: str) -> list[Any]:
    """The JSON values that follow one another in the text."""
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


def sandbox(folder: Path) -> Path:
    """Copies the folders and inputs, with the tokens and keys but with no ledger."""
    shutil.copytree(DATA / "inputs", folder)
    for name in ["kitchen", "pizzeria"]:
        shutil.copytree(DATA / name, folder / name)
    shutil.copytree(DATA / "state", folder / "kitchen/.state")
    return folder


def message(headers: list[tuple[str, str]], body: bytes) -> Json:
    kept = {name.lower(): value for name, value in headers if name.lower() not in FRAMING}
    media_type, text = kept.get("content-type", ""), body.decode()
    if "event-stream" in media_type:
        events = [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data:")]
        return {"headers": kept, "events": events}
    if "json" in media_type and text:
        return {"headers": kept, "json": json.loads(text)}
    return {"headers": kept, "text": text}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def answer(self, status: int, headers: Json, body: bytes) -> None:
        self.send_response_only(status)
        for name, value in (headers | {"content-length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Proxy(Handler):
    port = 0

    def do_POST(self) -> None:
        body = self.body()
        request: Json = {"method": self.command, "path": self.path} | message(self.headers.items(), body)
        exchange: Json = {"request": request}
        exchanges.append(exchange)
        agent = http.client.HTTPConnection("127.0.0.1", self.port)
        try:
            agent.request(self.command, self.path, body or None, request["headers"])
            response = agent.getresponse()
        except ConnectionError:
            return
        body = response.read()
        exchange["response"] = {"status": response.status} | message(response.getheaders(), body)
        self.answer(response.status, exchange["response"]["headers"], body)

    do_GET = do_POST


class Service(Handler):
    def do_GET(self) -> None:
        status = 200 if self.path == "/own.ttl" else 404
        self.answer(status, {"content-type": "text/turtle"}, (DATA / "inputs/own.ttl").read_bytes())

    def do_POST(self) -> None:
        if b"Stalled" in self.body():
            stalled.set()
            threading.Event().wait()
        answer = (DATA / "inputs/classification.json").read_bytes()
        self.answer(200, {"content-type": "application/json"}, answer)


def listen() -> None:
    for port, handler in [(AGENT_PORT, Proxy), (SERVICE_PORT, Service)]:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()


@contextmanager
def serving(folder: Path) -> Iterator[subprocess.Popen[str]]:
    """Serves the kitchen, with the proxy's address on its card."""
    config = folder / "kitchen/agent.toml"
    text = config.read_text()
    config.write_text(f'public_url = "{AGENT}/"\n{text}')
    server = start(folder, ["serve", "kitchen", "--listen", "127.0.0.1:0"])
    try:
        assert server.stdout
        Proxy.port = int(server.stdout.readline().rsplit(":", 1)[1].strip("/\n"))
        yield server
    finally:
        config.write_text(text)
        server.terminate()
        server.communicate()


def send(path: str, body: Json | None = None, headers: Json | None = None) -> Json:
    """Sends what `ask` has no flag for, with the headers that `ask` sends."""
    token = (DATA / "inputs/alice.token").read_text().strip()
    usual = {
        "user-agent": "symbolon/0.1.0",
        "a2a-version": "1.0",
        "a2a-extensions": EXT,
        "authorization": f"Bearer {token}",
    } | ({} if body is None else {"content-type": "application/json"})
    proxy = http.client.HTTPConnection("127.0.0.1", AGENT_PORT)
    method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
    proxy.request(method, path, text, usual | (headers or {}))
    proxy.getresponse().read()
    return exchanges.pop()


def user_message(message_id: str, *parts: Json, **fields: str) -> Json:
    return {"message": {"messageId": message_id, "role": "ROLE_USER", "parts": parts} | fields}


def rpc(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
