"""An agent while it serves."""

import asyncio
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from . import _native, _runtime
from ._errors import Error, InputError
from ._handler import Handler, SkillFunction

if TYPE_CHECKING:
    from typing_extensions import Self

_NEW_FILES = {
    "agent.toml": "# The agent's program brings its skills. Settings, and further [[allow]] rules, go here.\n",
    ".gitignore": "# Keys, tokens and the ledger.\n.state/\n",
}


class Settings(NamedTuple):
    folder: Path
    listen: str | None
    console: str | None
    name: str
    iri: str
    description: str | None
    version: str | None
    rules: str
    log_filter: str


class Server:
    """An agent that serves while it is entered.

    Under `async with`, its async functions run on that event loop. Under `with`, they get a loop of their own.
    Leaving waits for the calls that are under way, and closes the ledger.
    """

    def __init__(self, settings: Settings, skills: Sequence[SkillFunction], threads: int) -> None:
        self._settings, self._skills, self._threads = settings, skills, threads
        self._serving: _native.Server | None = None
        self._resources = ExitStack()

    @property
    def url(self) -> str:
        """Where A2A clients reach it."""
        return self._running.url

    @property
    def address(self) -> str:
        """The URL at which it listens, which differs from `url` if `agent.toml` has a `public_url`."""
        return self._running.address

    @property
    def mcp_url(self) -> str:
        """Where MCP hosts reach it."""
        return self._running.mcp_url

    @property
    def console_link(self) -> str | None:
        """The link that signs the operator in to the console, once, if there is a console."""
        return self._running.console_link

    def reload(self) -> None:
        """Reads `agent.toml` again. If that raises, the agent goes on as it was."""
        _runtime.wait(partial(self._running.reload, _runtime.current()))

    def __enter__(self) -> "Self":
        with ExitStack() as resources:
            self._serving = _runtime.wait(self._start(resources.enter_context(_loop_in_thread()), resources))
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            _runtime.wait(self._stop())

    async def __aenter__(self) -> "Self":
        with ExitStack() as resources:
            start = self._start(asyncio.get_running_loop(), resources)
            self._serving = await asyncio.wrap_future(_runtime.submit(start))
            self._resources = resources.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        with self._resources:
            await asyncio.wrap_future(_runtime.submit(self._stop()))

    @property
    def _running(self) -> _native.Server:
        if self._serving is None:
            raise RuntimeError("the agent is not serving; enter it with `with` or `async with`")
        return self._serving

    def _start(self, loop: asyncio.AbstractEventLoop, resources: ExitStack) -> _runtime.Start:
        if self._serving is not None:
            raise RuntimeError("the agent is serving already")
        _make_folder(self._settings.folder)
        threads = ThreadPoolExecutor(self._threads, thread_name_prefix="symbolon-skill")
        resources.callback(threads.shutdown, wait=False, cancel_futures=True)
        handlers = [Handler(skill, loop, threads) for skill in self._skills]
        return partial(_native.start, _runtime.current(), self._settings, handlers, _print_link)

    def _stop(self) -> _runtime.Start:
        serving, self._serving = self._running, None
        return partial(serving.stop, _runtime.current())


def serve_until_stopped(server: Server) -> None:
    """Prints what `symbolon serve` prints, and takes the same signals."""
    if threading.current_thread() is not threading.main_thread():
        raise RuntimeError("only the main thread gets signals, so use `with agent.server(...)` in any other")
    received: queue.SimpleQueue[int] = queue.SimpleQueue()
    stops = [signal.SIGINT, signal.SIGTERM]
    reloads = [signal.SIGHUP] if sys.platform != "win32" else []
    with _handling([*stops, *reloads], lambda number, _: received.put(number)), server:
        _announce(server._running)
        while _next(received) not in stops:
            try:
                server.reload()
                _note("reloaded the folder")
            except Error as error:
                _note(f"the folder did not reload, so the agent goes on as it was: {error}")
        # A second Ctrl-C ends the process at once.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        _note("stopping once calls have finished")


def _next(received: queue.SimpleQueue[int]) -> int:
    # A signal that reaches another thread does not wake this one.
    while True:
        with suppress(queue.Empty):
            return received.get(timeout=0.25)


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    with ExitStack() as restore:
        for number in numbers:
            restore.callback(signal.signal, number, signal.signal(number, handler) or signal.SIG_DFL)
        yield


@contextmanager
def _loop_in_thread() -> Iterator[asyncio.AbstractEventLoop]:
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def run() -> None:
        stop = asyncio.Event()
        started.set_result((asyncio.get_running_loop(), stop))
        await stop.wait()

    threading.Thread(target=asyncio.run, args=(run(),), name="symbolon-loop", daemon=True).start()
    loop, stop = started.result()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(stop.set)


def _make_folder(folder: Path) -> None:
    if (folder / "agent.toml").exists():
        return
    # Its settings may have named another ledger, and an empty one would run old messages again.
    if (folder / ".state").exists():
        raise InputError(f"{folder} has an agent's state but no agent.toml; restore that file")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in _NEW_FILES.items():
            with suppress(FileExistsError), (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"cannot make the agent's folder: {error}") from error


def _announce(server: _native.Server) -> None:
    # Scripts read the agent's URL from stdout.
    place = "Listening" if server.url == server.address else f"Public at {server.url}, listening"
    print(f"{place} on {server.address}", flush=True)
    _note(f"MCP at {server.mcp_url}")
    if server.console_link:
        _note(f"Console listening on {server.console_url}")
        _print_link(server.console_link)


def _print_link(link: str) -> None:
    _note(f"Open the console as the operator, once: {link}")


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
