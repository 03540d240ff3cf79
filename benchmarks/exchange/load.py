"""Sends A2A messages to a server process, and measures what they cost it."""

import asyncio
import subprocess
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import aiohttp
import psutil


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    url: str

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system


@dataclass(frozen=True)
class Message:
    part: Mapping[str, object]
    headers: Mapping[str, str]
    # Text that the artifact of a right answer holds.
    expected: str


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    per_second: float
    memory_mb: float
    errors: int


@contextmanager
def started(*command: str) -> Iterator[Server]:
    """Runs a server that ends its first line with its URL."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Server(
                psutil.Process(process.pid), process.stdout.readline().split()[-1]
            )
        finally:
            process.terminate()


async def answered(session: aiohttp.ClientSession, url: str, message: Message) -> bool:
    sent = {
        "messageId": str(uuid.uuid4()),
        "role": "ROLE_USER",
        "parts": [message.part],
    }
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "SendMessage",
        "params": {"message": sent},
    }
    try:
        async with session.post(url, json=request) as response:
            task = (await response.json())["result"]["task"]
        completed = task["status"]["state"] == "TASK_STATE_COMPLETED"
        return completed and message.expected in str(task["artifacts"])
    except (aiohttp.ClientError, TimeoutError, KeyError):
        return False


async def measure(
    server: Server, message: Message, count: int, connections: int
) -> Cost:
    """Keeps that many connections busy until `count` messages, each with a new id, are answered."""
    turns = iter(range(count))
    connector = aiohttp.TCPConnector(limit=connections)
    headers = {"A2A-Version": "1.0", **message.headers}
    async with aiohttp.ClientSession(connector=connector, headers=headers) as session:

        async def errors_of_one_connection() -> int:
            return sum(
                [not await answered(session, server.url, message) for _ in turns]
            )

        cpu, start = server.cpu_seconds(), time.perf_counter()
        errors = await asyncio.gather(
            *(errors_of_one_connection() for _ in range(connections))
        )
        return Cost(
            cpu_ms=(server.cpu_seconds() - cpu) * 1000 / count,
            per_second=count / (time.perf_counter() - start),
            memory_mb=server.process.memory_info().rss / 1e6,
            errors=sum(errors),
        )
