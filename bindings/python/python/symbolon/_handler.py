"""Running a function for a call, and telling the engine what it did."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import ValidationError

from . import _json, _native
from ._protocol import Protocol
from ._signature import Call, Signature

Code = Literal["not-conforming", "denied", "conflict", "limit", "upstream-failed"]

log = logging.getLogger("symbolon")

_DRY_RUN = "The request is admitted and allowed; nothing was run."
_MOST_ERRORS = 10


class Refusal(Exception):
    """Raise it from a skill to say no, and to promise that nothing was changed.

    The caller is shown the message and the details. After `upstream-failed`, a retry under the same message id runs
    the function again. Any other refusal is that id's answer for good.
    """

    def __init__(self, message: str, *, code: Code = "not-conforming", details: object = None) -> None:
        if code not in get_args(Code):
            raise ValueError(f"{code!r} is not one of {', '.join(get_args(Code))}")
        super().__init__(message)
        self.code, self.details = code, details


@dataclass(frozen=True)
class SkillFunction:
    """A function and its contract."""

    function: Callable[..., Any]
    dry_run: Callable[..., Any] | None
    signature: Signature
    protocol: Protocol
    older: tuple[Protocol, ...]
    read_only: bool


class Handler:
    """Takes one skill's calls. Coroutines run on `loop`, and other functions in `threads`."""

    def __init__(self, skill: SkillFunction, loop: asyncio.AbstractEventLoop, threads: Executor) -> None:
        self.protocol = skill.protocol._native
        self.older = [protocol._native for protocol in skill.older]
        self.read_only = skill.read_only
        self._skill, self._name, self._loop, self._threads = skill, skill.protocol.skill, loop, threads
        # The loop holds its tasks only weakly.
        self._running: set[Future[None]] = set()

    def run(self, invocation: _native.Invocation) -> None:
        self._schedule(invocation, self._skill.function, lambda it: invocation.reply(self._skill.signature.write(it)))

    def preview(self, invocation: _native.Invocation) -> None:
        def describe(sentence: str) -> None:
            # An approver sees the request, which lacks the defaults that would run.
            invocation.describe(sentence + self._skill.signature.describe_defaults(invocation.arguments))

        self._schedule(invocation, self._skill.dry_run or _describe_nothing, describe, is_dry_run=True)

    def _schedule(
        self,
        invocation: _native.Invocation,
        function: Callable[..., Any],
        finish: Callable[[Any], None],
        is_dry_run: bool = False,
    ) -> None:
        future = asyncio.run_coroutine_threadsafe(self._handle(invocation, function, finish, is_dry_run), self._loop)
        self._running.add(future)
        future.add_done_callback(self._running.discard)

    async def _handle(
        self,
        invocation: _native.Invocation,
        function: Callable[..., Any],
        finish: Callable[[Any], None],
        is_dry_run: bool,
    ) -> None:
        # An exception's text may hold anything, so the caller learns only its type.
        fail = (lambda text: invocation.refuse("upstream-failed", text, None)) if is_dry_run else invocation.fail
        try:
            result = await self._result(invocation, function)
        except Refusal as refusal:
            invocation.refuse(refusal.code, _printable(refusal), self._details(refusal))
            return
        except BaseException as error:
            log.exception("%s raised an exception", self._name)
            fail(f"the function raised {type(error).__name__}")
            if isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
                raise
            return
        try:
            finish(result)
        except Exception:
            log.exception("the result of %s does not fit its type", self._name)
            (fail if is_dry_run else invocation.withhold)("the function's result does not fit its type")

    async def _result(self, invocation: _native.Invocation, function: Callable[..., Any]) -> Any:
        if inspect.iscoroutinefunction(function):
            result = self._invoke(invocation, function)
        else:
            result = await self._loop.run_in_executor(self._threads, self._invoke, invocation, function)
        # A plain wrapper around an async function gives a coroutine too.
        return await result if inspect.isawaitable(result) else result

    def _invoke(self, invocation: _native.Invocation, function: Callable[..., Any]) -> Any:
        positional, named = self._arguments(invocation)
        if invocation.is_abandoned():
            raise Refusal("The call waited past its time limit.", code="limit")
        try:
            return function(*positional, **named)
        except StopIteration as error:
            # A future cannot hold this one, and would never end.
            raise RuntimeError("the function raised StopIteration") from error

    def _arguments(self, invocation: _native.Invocation) -> tuple[list[Any], dict[str, Any]]:
        try:
            return self._skill.signature.bind(invocation.arguments, Call(invocation.caller, invocation.idempotency_key))
        except ValidationError as error:
            found = [{"location": it["loc"], "message": it["msg"]} for it in error.errors()[:_MOST_ERRORS]]
            causes = "; ".join(f"{'.'.join(map(str, it['location']))}: {it['message']}" for it in found)
            raise Refusal(f"The arguments cannot be used: {causes}", details=found) from None
        except ValueError as error:
            raise Refusal(f"The arguments cannot be used: {error}") from None
        except Exception as error:
            log.exception("a validator of %s raised an exception", self._name)
            raise Refusal(f"A validator raised {type(error).__name__}", code="upstream-failed") from None

    def _details(self, refusal: Refusal) -> str | None:
        try:
            return None if refusal.details is None else _json.dumps(refusal.details)
        except ValueError:
            log.exception("the details of a refusal by %s were left out", self._name)
            return None


async def _describe_nothing(*_: object, **__: object) -> str:
    return _DRY_RUN


def _printable(refusal: Refusal) -> str:
    """A file's name can hold lone surrogates, which are not text."""
    return str(refusal).encode(errors="backslashreplace").decode()
