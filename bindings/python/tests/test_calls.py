"""What a caller learns of a function's outcome, and how often it runs."""

import asyncio
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from conftest import ANY_PORT, FOLDER, Serve, token
from lossy_proxy import LossyProxy

import symbolon


@pytest.fixture
def runs(agent: symbolon.Agent) -> list[int]:
    """The arguments with which the skill `add` has run."""
    seen: list[int] = []

    @agent.skill
    def add(number: int) -> int:
        seen.append(number)
        return sum(seen)

    return seen


def configure(text: str) -> None:
    Path(FOLDER).mkdir()
    Path(FOLDER, "agent.toml").write_text(text)


def test_a_message_id_runs_once(agent: symbolon.Agent, serve: Serve, runs: list[int]) -> None:
    client = serve(agent)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: client.call("add", {"number": 2}, message_id="one"), range(4)))
    assert {(result.json, result.receipt) for result in results} == {(2, results[0].receipt)}
    with pytest.raises(symbolon.ConflictError):
        client.call("add", {"number": 3}, message_id="one")
    assert runs == [2]


def test_a_lost_answer_is_asked_for_again(agent: symbolon.Agent, runs: list[int]) -> None:
    agent.allow("add", callers="alice")
    with LossyProxy() as proxy:
        configure(f'public_url = "{proxy.url}"')
        with agent.server(FOLDER, listen=ANY_PORT) as server:
            proxy.target, proxy.answers_to_lose = server.address, 1
            assert symbolon.Client(server.url, token=token()).call("add", {"number": 2}).json == 2
            client, proxy.answers_to_lose = symbolon.Client(server.url, token=token(), retries=0), 1
            with pytest.raises(symbolon.OutcomeUnknownError) as lost:
                client.call("add", {"number": 3})
            assert client.call("add", {"number": 3}, message_id=lost.value.message_id).json == 5
    assert (lost.value.ran, runs) == ("unknown", [2, 3])


@pytest.mark.parametrize("error", [KeyError("a secret"), SystemExit(1), StopIteration(), symbolon.DeniedError("inner")])
def test_an_exception_in_a_change_is_an_unknown_outcome(
    agent: symbolon.Agent, serve: Serve, error: BaseException, caplog: pytest.LogCaptureFixture
) -> None:
    runs = []

    @agent.skill
    def change() -> None:
        runs.append(1)
        raise error

    client = serve(agent)
    for _ in range(2):
        with pytest.raises(symbolon.OutcomeUnknownError) as failure:
            client.call("change", message_id="one")
        assert failure.value.ran == "unknown" and failure.value.receipt and "secret" not in str(failure.value)
    assert runs == [1] and "Traceback" in caplog.text


def test_a_function_can_say_what_happened(agent: symbolon.Agent, serve: Serve) -> None:
    @agent.skill
    async def refuse(code: Any) -> None:
        raise symbolon.Refusal("Not today.", code=code, details={"until": "Monday"})

    @agent.skill(read_only=True)
    def read() -> int:
        raise OSError

    @agent.skill
    def stray() -> int:
        return "many"  # type: ignore[return-value]

    client = serve(agent)
    for code in ("not-conforming", "denied", "conflict", "limit", "upstream-failed"):
        with pytest.raises(symbolon.CallError, match="Not today") as refusal:
            client.call("refuse", {"code": code})
        assert (type(refusal.value).code, refusal.value.ran, refusal.value.details) == (code, "no", {"until": "Monday"})
    for skill, ran in [("read", "unknown"), ("stray", "yes")]:
        with pytest.raises(symbolon.UpstreamFailedError) as failure:
            client.call(skill)
        assert failure.value.ran == ran


def test_a_change_that_never_left_runs_on_its_retry(agent: symbolon.Agent, serve: Serve) -> None:
    keys = []

    @agent.skill
    def send(call: symbolon.Call | None = None) -> str:
        keys.append(call and call.idempotency_key)
        if len(keys) == 1:
            raise symbolon.Refusal("The post office is closed.", code="upstream-failed")
        return "sent"

    client = serve(agent)
    with pytest.raises(symbolon.UpstreamFailedError):
        client.call("send", message_id="one")
    assert client.call("send", message_id="one").json == "sent"
    assert keys[0] and keys == [keys[0]] * 2


def test_a_dry_run_never_calls_the_function(agent: symbolon.Agent, serve: Serve, runs: list[int]) -> None:
    @agent.skill(dry_run=lambda number: f"Would keep a {10 // number}th.")
    def keep(number: int) -> None:
        runs.append(number)

    client = serve(agent)
    assert "nothing was run" in str(client.call("add", {"number": 1}, dry_run=True).summary)
    assert client.call("keep", {"number": 2}, dry_run=True).summary == "Would keep a 5th."
    with pytest.raises(symbolon.UpstreamFailedError) as failure:
        client.call("keep", {"number": 0}, dry_run=True)
    assert (failure.value.ran, runs) == ("no", [])


def test_a_call_that_timed_out_in_the_queue_never_starts(agent: symbolon.Agent) -> None:
    release, runs = threading.Event(), []

    @agent.skill
    def hold(name: str) -> None:
        runs.append(name)
        release.wait()

    agent.allow(hold, public=True)
    configure('[limits]\ncall_timeout = "1s"')
    with agent.server(FOLDER, listen=ANY_PORT, threads=1) as server:
        client = symbolon.Client(server.url)
        try:
            for name in ("first", "queued"):
                with pytest.raises(symbolon.OutcomeUnknownError):
                    client.call("hold", {"name": name})
        finally:
            release.set()
        client.call("hold", {"name": "last"})
    assert "queued" not in runs and runs[-1] == "last"


def test_async_calls_run_together_on_the_programs_loop(agent: symbolon.Agent) -> None:
    async def main() -> None:
        arrived, everyone = [], asyncio.Event()

        @agent.skill
        async def meet(number: int) -> int:
            arrived.append(asyncio.get_running_loop())
            if len(arrived) == 40:
                everyone.set()
            await everyone.wait()
            return number

        agent.allow(meet, public=True)
        async with agent.server(FOLDER, listen=ANY_PORT) as server:
            client = symbolon.AsyncClient(server.url)
            results = await asyncio.gather(*(client.call("meet", {"number": number}) for number in range(40)))
            assert [result.json for result in results] == list(range(40))
            assert [skill.protocol_hash for skill in await client.skills()] == [(await client.protocol("meet")).hash]
            with pytest.raises(symbolon.NotConformingError):
                await client.call("meet")
        assert set(arrived) == {asyncio.get_running_loop()}

    asyncio.run(main())


def test_requests_under_an_older_pin_are_still_taken(agent: symbolon.Agent, serve: Serve) -> None:
    def before(name: str) -> str:
        return name

    earlier = symbolon.Agent("Test")
    earlier.skill(name="greet")(before)

    @agent.skill(older=earlier.protocols.values())
    def greet(name: str, greeting: str = "Hello") -> str:
        return f"{greeting} {name}"

    result = serve(agent).call("greet", {"name": "Ann"}, protocol=earlier.protocols["greet"])
    assert (result.json, result.protocol_hash) == ("Hello Ann", earlier.protocols["greet"].hash)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_its_parents_client(agent: symbolon.Agent, serve: Serve, runs: list[int]) -> None:
    client = serve(agent)
    client.call("add", {"number": 1})
    if (child := os.fork()) == 0:
        try:
            client.call("add", {"number": 2})
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert client.call("add", {"number": 3}).json == 6


def test_a_clients_own_faults_are_named(agent: symbolon.Agent, serve: Serve, runs: list[int]) -> None:
    client = serve(agent)
    with pytest.raises(symbolon.UnknownProtocolError, match="it has: add"):
        client.call("ad")
    with pytest.raises(TypeError, match="dryrun"):
        client.call("add", {"number": 1}, dryrun=True)  # type: ignore[call-arg]
    settings: list[dict[str, Any]] = [{"url": "shop"}, {"timeout": -1}, {"token": " "}, {"agent_key": "missing.pem"}]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for setting in settings:
            with pytest.raises(symbolon.InputError):
                symbolon.Client(**{"url": url, **setting})
        with pytest.raises(symbolon.UpstreamFailedError) as failure:
            symbolon.Client(url).call("add", {"number": 1})
    assert (failure.value.ran, runs) == ("no", [])
