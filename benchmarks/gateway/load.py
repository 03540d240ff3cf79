"""Calls a gateway's tools over streamable HTTP, and measures what that costs its process."""

import asyncio
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import psutil

VERSION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    url: str
    headers: Mapping[str, str]

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def session(self, connections: int = 1) -> aiohttp.ClientSession:
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": VERSION, **self.headers}
        return aiohttp.ClientSession(self.url, connector=aiohttp.TCPConnector(limit=connections), headers=headers)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Any]
    # The structured content of a right answer.
    expected: Mapping[str, Any]
    meta: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    per_second: float
    errors: int


@contextmanager
def started(*command: object, token: str | None = None) -> Iterator[Server]:
    """Runs a server that ends its first line with its URL."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            yield Server(psutil.Process(process.pid), process.stdout.readline().split()[-1], headers)
        finally:
            process.terminate()


async def request(session: aiohttp.ClientSession, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
    headers = {"Mcp-Method": method} | ({"Mcp-Name": params["name"]} if "name" in params else {})
    params = {**params, "_meta": META | dict(params.get("_meta") or {})}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    async with session.post("mcp", json=message, headers=headers) as response:
        return (await response.json())["result"]


async def count_tools(server: Server) -> int:
    async with server.session() as session:
        page = await request(session, "tools/list", {})
        count = len(page["tools"])
        while cursor := page.get("nextCursor"):
            page = await request(session, "tools/list", {"cursor": cursor})
            count += len(page["tools"])
        return count


async def answered(session: aiohttp.ClientSession, call: Call) -> bool:
    try:
        params = {"name": call.tool, "arguments": call.arguments, "_meta": call.meta}
        return (await request(session, "tools/call", params))["structuredContent"] == call.expected
    except (aiohttp.ClientError, TimeoutError, KeyError):
        return False


async def measure(server: Server, call: Call, count: int, connections: int) -> Cost:
    """Keeps that many connections busy until `count` calls are answered."""
    turns = iter(range(count))
    async with server.session(connections) as session:

        async def errors_of_one_connection() -> int:
            return sum([not await answered(session, call) for _ in turns])

        cpu, start = server.cpu_seconds(), time.perf_counter()
        errors = await asyncio.gather(*(errors_of_one_connection() for _ in range(connections)))
        return Cost(
            cpu_ms=(server.cpu_seconds() - cpu) * 1000 / count,
            per_second=count / (time.perf_counter() - start),
            errors=sum(errors),
        )
