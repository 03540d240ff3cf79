"""An agent whose skills are Python functions."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, overload
from urllib.parse import quote

from . import _json
from ._documents import StrPath
from ._errors import InputError
from ._handler import SkillFunction
from ._protocol import Protocol
from ._server import Server, Settings, serve_until_stopped
from ._signature import Signature

Function = TypeVar("Function", bound=Callable[..., Any])


class Agent:
    """Functions, their pinned protocols, and the rules on who may call them."""

    def __init__(
        self, name: str, *, description: str | None = None, version: str | None = None, namespace: str | None = None
    ) -> None:
        """`namespace` starts the agent's IRIs, and is by default made from `name`. Changing it changes every pin."""
        self._name, self._description, self._version = name, description, version
        self._namespace = namespace or f"urn:symbolon:agent:{quote(name, safe='')}:"
        self._skills: dict[str, SkillFunction] = {}
        self._rules: list[dict[str, Any]] = []

    @property
    def protocols(self) -> Mapping[str, Protocol]:
        """The protocol of each skill, by its name."""
        return {name: skill.protocol for name, skill in self._skills.items()}

    @overload
    def skill(self, function: Function, /) -> Function: ...

    @overload
    def skill(
        self,
        /,
        *,
        name: str | None = None,
        description: str | None = None,
        read_only: bool = False,
        dry_run: Callable[..., str | Awaitable[str]] | None = None,
        older: Iterable[Protocol] = (),
    ) -> Callable[[Function], Function]: ...

    def skill(
        self,
        function: Function | None = None,
        /,
        *,
        name: str | None = None,
        description: str | None = None,
        read_only: bool = False,
        dry_run: Callable[..., str | Awaitable[str]] | None = None,
        older: Iterable[Protocol] = (),
    ) -> Function | Callable[[Function], Function]:
        """Makes a skill of a function, sync or async, and leaves the function as it is.

        Its type hints become the protocol, and its docstring the description. It is taken to change something unless
        it is `read_only`. A dry run never calls it: `dry_run` gets the same arguments, and says what would happen.
        `older` are earlier protocols of the skill, under which requests are still taken.
        """

        def add(function: Function) -> Function:
            signature = Signature(function)
            skill = name or function.__name__
            if skill in self._skills:
                raise InputError(f"the agent already has a skill called {skill!r}")
            if dry_run is function:
                raise InputError(f"{skill} cannot be its own dry run")
            if dry_run:
                signature.check_fits(dry_run)
            protocol = self._protocol(skill, description or inspect.getdoc(function), signature)
            self._skills[skill] = SkillFunction(function, dry_run, signature, protocol, tuple(older), read_only)
            return function

        if function is not None and not callable(function):
            raise TypeError(f"a skill is a function; to name one, write @agent.skill(name={function!r})")
        return add if function is None else add(function)

    def allow(
        self,
        *skills: str | Callable[..., Any],
        callers: str | Iterable[str] = (),
        public: bool = False,
        when: Mapping[str, Any] | None = None,
        approvers: str | Iterable[str] | None = None,
    ) -> None:
        """Adds a rule, as an `[[allow]]` table does. Whatever no rule allows is denied.

        It lets `callers`, or with `public` anyone, call the skills. `when` is a JSON Schema that the arguments must
        also pass for the rule to apply. With `approvers`, a request waits until one of them approves it.
        """
        if not skills:
            raise InputError("a rule must name at least one skill")
        names = [self._name_of(skill) for skill in skills]
        rule: dict[str, Any] = {"capabilities": names, "callers": _names(callers), "public": public}
        if when is not None:
            rule["when"] = {"name": f"`when` of the program's rule {len(self._rules) + 1}", "content": _json.dumps(when)}
        if approvers is not None:
            rule["approvers"] = _names(approvers)
        self._rules.append(rule)

    def serve(
        self, folder: StrPath, *, listen: str | None = None, console: str | None = None, threads: int = 32
    ) -> None:
        """Serves A2A and MCP until Ctrl-C or SIGTERM, as `symbolon serve` does, and lets calls finish.

        `folder` holds `agent.toml`, the ledger, the key and the tokens, and is made if it is missing. `listen` and
        `console` are addresses such as `127.0.0.1:8080`. At most `threads` calls of sync functions run at once.
        """
        serve_until_stopped(self._server(folder, listen, console, threads, "warn,symbolon=info"))

    def server(
        self, folder: StrPath, *, listen: str | None = None, console: str | None = None, threads: int = 32
    ) -> Server:
        """The same as a context manager, sync or async, for a test or a program that does more than serve."""
        return self._server(folder, listen, console, threads, "warn")

    def _server(self, folder: StrPath, listen: str | None, console: str | None, threads: int, logs: str) -> Server:
        if not self._skills:
            raise InputError("the agent has no skills; decorate a function with @agent.skill")
        settings = Settings(
            folder=Path(folder).absolute(),
            listen=listen,
            console=console,
            name=self._name,
            iri=f"{self._namespace}Agent",
            description=self._description,
            version=self._version,
            rules=_json.dumps(self._rules),
            log_filter=logs,
        )
        return Server(settings, list(self._skills.values()), threads)

    def _protocol(self, skill: str, description: str | None, signature: Signature) -> Protocol:
        return Protocol.from_json_schema(
            f"{self._namespace}protocol:{quote(skill, safe='')}",
            signature.request_schema,
            signature.response_schema,
            skill=skill,
            name=skill,
            description=description,
            # pydantic checks what the gate cannot, before the function runs.
            allow_unchecked=True,
        )

    def _name_of(self, skill: str | Callable[..., Any]) -> str:
        if isinstance(skill, str):
            return skill
        names = [name for name, known in self._skills.items() if known.function == skill]
        if len(names) != 1:
            raise InputError(f"this {type(skill).__name__} is not exactly one of the agent's skills; give its name")
        return names[0]


def _names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
