"""The native module's async work, as futures."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeAlias

from . import _native

log = logging.getLogger("symbolon")

Start: TypeAlias = Callable[[Callable[[Any], None]], _native.Task]

# A forked child has none of its parent's threads, so each process has its own.
_by_process: dict[int, _native.Runtime] = {}


def current() -> _native.Runtime:
    """This process's runtime, which is started on first use."""
    if (runtime := _by_process.get(os.getpid())) is not None:
        return runtime
    # A lock could be held during a fork. Of two threads that race, one only leaves an idle runtime behind.
    runtime = _native.Runtime()
    threading.Thread(target=_deliver, args=(runtime,), name="symbolon", daemon=True).start()
    return _by_process.setdefault(os.getpid(), runtime)


def _deliver(runtime: _native.Runtime) -> None:
    while True:
        try:
            _call(*runtime.next())
        except Exception:
            log.exception("a callback failed")


def _call(function: Callable[[Any], object], argument: object) -> None:
    function(argument)


def submit(start: Start) -> Future[Any]:
    """Starts native work, which cancelling the future drops."""
    future: Future[Any] = Future()

    def done(outcome: Any) -> None:
        with suppress(InvalidStateError):
            future.set_exception(outcome) if isinstance(outcome, BaseException) else future.set_result(outcome)

    task = start(done)
    future.add_done_callback(lambda _: task.cancel())
    return future


def wait(start: Start) -> Any:
    """Runs native work to its end. Ctrl-C drops it."""
    future = submit(start)
    try:
        return future.result()
    finally:
        future.cancel()
