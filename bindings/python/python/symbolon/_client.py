"""Calling an agent, blocking or async."""

import asyncio
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from . import _json, _native, _runtime
from ._documents import StrPath, file_path
from ._errors import InputError
from ._protocol import Protocol

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Settings(NamedTuple):
    url: str
    token: str | None
    login_file: str | None
    agent_key: str | None
    ca_file: str | None
    allow_origins: list[str]
    timeout: float
    retries: int
    remember: bool
    forget: bool
    insecure_http: bool


class Request(NamedTuple):
    text: str
    skill: str | None = None
    protocol: _native.Protocol | None = None
    attachment: tuple[bytes, str] | None = None
    message_id: str | None = None
    if_version: str | None = None
    dry_run: bool = False
    wait_for_approval: bool = False
    confirm: bool = False


class CallOptions(TypedDict, total=False):
    """What may go with any request."""

    message_id: str | None
    """Names the message, so that asking again gets the first answer and runs nothing twice."""
    dry_run: bool
    """Asks what would happen."""
    wait_for_approval: bool
    """Waits for a person's decision, in place of raising `ApprovalRequiredError`."""
    protocol: Protocol | None
    """Goes under this protocol and no other."""
    attachment: tuple[bytes, str] | None
    """Content and its media type: the graph to validate, the bytes to store."""
    if_version: str | None
    """Makes a change only if its target still has this version."""


@dataclass(frozen=True)
class Result:
    """An answer that has passed the reply gate."""

    json_text: str | None
    """The result's JSON, with every digit of its numbers."""
    receipt: str | None
    """The id of the receipt that the agent kept."""
    protocol_hash: str | None
    """The pin that it went under, or `None` if it went in words."""
    summary: str | None
    """The reply in a sentence. For a dry run, it says what would happen."""
    values: list[str]
    """The results that are IRIs."""
    conforms: bool | None
    """The verdict, if the request was a validation."""
    version: str | None
    """Names the state of the target, for `if_version`."""
    warnings: list[str]
    """What to know before relying on the result."""
    media_type: str | None
    """The type of `content`."""
    content: bytes | None = field(repr=False)
    """The document, report or JSON that came with the reply."""

    @cached_property
    def json(self) -> Any:
        """The result, as `json.loads` reads it, or `None` if there is none."""
        return None if self.json_text is None else json.loads(self.json_text)


@dataclass(frozen=True)
class Skill:
    """One thing that an agent's card says it can do."""

    name: str
    title: str
    description: str
    read_only: bool
    protocol_hash: str | None


class _Connection:
    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        login_file: StrPath | None = None,
        agent_key: StrPath | None = None,
        ca_file: StrPath | None = None,
        allow_origins: Iterable[str] = (),
        timeout: float = 60,
        retries: int = 2,
        remember: bool = True,
        forget: bool = False,
        insecure_http: bool = False,
    ) -> None:
        """`url` is the agent's, or its owner's WebID. The card and the protocols are read on first use."""
        if token is not None and login_file is not None:
            raise InputError("give a token or a login_file, not both")
        if token is not None and not token.strip():
            raise InputError("the token is empty")
        self._settings = Settings(
            url=url,
            token=token and token.strip(),
            login_file=None if login_file is None else file_path(login_file),
            agent_key=None if agent_key is None else file_path(agent_key),
            ca_file=None if ca_file is None else file_path(ca_file),
            allow_origins=[allow_origins] if isinstance(allow_origins, str) else list(allow_origins),
            timeout=timeout,
            retries=retries,
            remember=remember,
            forget=forget,
            insecure_http=insecure_http,
        )
        # A forked child must neither use its parent's connections nor close them.
        self._by_runtime: dict[_native.Runtime, _native.Client] = {}
        self._client()
        self._settings = self._settings._replace(forget=False)

    def _client(self) -> _native.Client:
        runtime = _runtime.current()
        if runtime not in self._by_runtime:
            self._by_runtime[runtime] = _native.Client(runtime, self._settings, partial(_runtime.log.warning, "%s"))
        return self._by_runtime[runtime]

    def _call(self, skill: str, arguments: object, options: CallOptions) -> _runtime.Start:
        return self._send(Request(_json.dumps({} if arguments is None else arguments), skill), options)

    def _send(self, request: Request, options: CallOptions) -> _runtime.Start:
        given: dict[str, Any] = dict(options)
        if unknown := given.keys() - CallOptions.__annotations__.keys():
            raise TypeError(f"there is no option {min(unknown)!r}; there are: {', '.join(CallOptions.__annotations__)}")
        if given.get("message_id") == "":
            raise InputError("the message id is empty")
        if protocol := options.get("protocol"):
            given["protocol"] = protocol._native
        return partial(self._client().send, request._replace(**given))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._settings.url}>"


class Client(_Connection):
    """Calls one agent. It verifies pins, gates each request and reply, and asks again if an answer is lost.

    Threads can share one. A request that has no result raises a `CallError`.
    """

    def call(self, skill: str, arguments: object = None, **options: "Unpack[CallOptions]") -> Result:
        """Calls a skill. `arguments` may be a dict, a pydantic model or a dataclass, or JSON text as `bytes`."""
        return _result(_runtime.wait(self._call(skill, arguments, options)))

    def ask(self, words: str, *, confirm: bool = False, **options: "Unpack[CallOptions]") -> Result:
        """Asks in English. A change that rests on a guess raises `DeniedError`, unless `confirm` is true."""
        return _result(_runtime.wait(self._send(Request(words, confirm=confirm), options)))

    def skills(self) -> list[Skill]:
        """What the agent offers."""
        return _skills(_runtime.wait(self._client().skills))

    def protocol(self, skill: str) -> Protocol:
        """The verified protocol of a skill."""
        return Protocol._of(_runtime.wait(partial(self._client().protocol, skill)))


class AsyncClient(_Connection):
    """`Client`, for asyncio. Cancelling a call does not take back a request that has been sent."""

    async def call(self, skill: str, arguments: object = None, **options: "Unpack[CallOptions]") -> Result:
        """As `Client.call`."""
        return _result(await _run(self._call(skill, arguments, options)))

    async def ask(self, words: str, *, confirm: bool = False, **options: "Unpack[CallOptions]") -> Result:
        """As `Client.ask`."""
        return _result(await _run(self._send(Request(words, confirm=confirm), options)))

    async def skills(self) -> list[Skill]:
        """As `Client.skills`."""
        return _skills(await _run(self._client().skills))

    async def protocol(self, skill: str) -> Protocol:
        """As `Client.protocol`."""
        return Protocol._of(await _run(partial(self._client().protocol, skill)))


async def _run(start: _runtime.Start) -> Any:
    return await asyncio.wrap_future(_runtime.submit(start))


def _result(answer: tuple[str, bytes | None]) -> Result:
    fields, content = answer
    return Result(**json.loads(fields), content=content)


def _skills(text: str) -> list[Skill]:
    return [
        Skill(it["name"], it["title"], it["description"], it["readOnly"], it["protocolHash"]) for it in json.loads(text)
    ]
