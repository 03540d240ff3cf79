"""Policy, approvals, receipts and signals, for an agent whose skills are functions."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import ANY_PORT, COMMAND, FOLDER, command, token

import symbolon

LARGE = {"amount": 250}
WAITING_AGENT = """
import sys, symbolon
agent = symbolon.Agent("Test")

@agent.skill
def wait() -> str:
    print("started", flush=True)
    return sys.stdin.readline()

agent.allow(wait, public=True)
agent.serve("agent", listen="127.0.0.1:0")
"""


@pytest.fixture
def paid(agent: symbolon.Agent) -> list[Decimal]:
    amounts: list[Decimal] = []

    @agent.skill(dry_run=lambda amount: f"Would pay {amount}.")
    def refund(amount: Decimal) -> int:
        amounts.append(amount)
        return len(amounts)

    agent.allow(refund, callers="alice", when={"properties": {"amount": {"maximum": 100}}, "required": ["amount"]})
    agent.allow(refund, callers="alice", approvers="local")
    return amounts


def ask_for_approval(client: symbolon.Client) -> symbolon.ApprovalRequiredError:
    with pytest.raises(symbolon.ApprovalRequiredError) as waiting:
        client.call("refund", LARGE)
    assert waiting.value.ran == "no" and waiting.value.expires_at
    return waiting.value


def test_the_command_decides_on_what_waits(agent: symbolon.Agent, paid: list[Decimal]) -> None:
    with agent.server(FOLDER, listen=ANY_PORT) as server:
        client = symbolon.Client(server.url, token=token())
        client.call("refund", {"amount": 100})
        approved, denied = ask_for_approval(client), ask_for_approval(client)
        assert "Would pay 250." in command("approvals", "show", FOLDER, approved.approval_id)
        assert paid == [100]
        command("approvals", "deny", FOLDER, denied.approval_id, "--reason", "No slip")
        command("approvals", "approve", FOLDER, approved.approval_id)
        result = client.call("refund", LARGE, message_id=approved.message_id, wait_for_approval=True)
        with pytest.raises(symbolon.DeniedError, match="No slip"):
            client.call("refund", LARGE, message_id=denied.message_id, wait_for_approval=True)
    assert (result.json, paid) == (2, [100, 250])
    assert (
        json.loads(command("receipts", "show", FOLDER, str(result.receipt), "--format", "json"))["approvedBy"]
        == "local"
    )
    Path("export.json").write_text(command("receipts", "export", FOLDER))
    command("receipts", "verify", "export.json")


def test_an_approval_and_a_message_id_outlast_a_restart(agent: symbolon.Agent, paid: list[Decimal]) -> None:
    with agent.server(FOLDER, listen=ANY_PORT) as server:
        client = symbolon.Client(server.url, token=token())
        client.call("refund", {"amount": 1}, message_id="small")
        waiting = ask_for_approval(client)
    command("approvals", "approve", FOLDER, waiting.approval_id)
    assert paid == [1]
    with agent.server(FOLDER, listen=ANY_PORT) as server:
        client = symbolon.Client(server.url, token=token())
        client.call("refund", {"amount": 1}, message_id="small")
        client.call("refund", LARGE, message_id=waiting.message_id, wait_for_approval=True)
    assert paid == [1, 250]


def test_the_folders_rules_apply_beside_the_programs(agent: symbolon.Agent, paid: list[Decimal]) -> None:
    with agent.server(FOLDER, listen=ANY_PORT) as server:
        alice, bob = (symbolon.Client(server.url, token=token(name)) for name in ("alice", "bob"))
        for stranger in (bob, symbolon.Client(server.url)):
            with pytest.raises(symbolon.DeniedError):
                stranger.call("refund", {"amount": 1})
        Path(FOLDER, "agent.toml").write_text('[[allow]]\ncallers = ["bob"]\ncapabilities = ["refund"]')
        server.reload()
        Path(FOLDER, "agent.toml").write_text("alow = 1")
        with pytest.raises(symbolon.InputError, match="alow"):
            server.reload()
        bob.call("refund", {"amount": 2})
        alice.call("refund", {"amount": 3})
    assert paid == [2, 3]


@pytest.mark.usefixtures("paid")
def test_the_console_is_served_and_approvals_link_to_it(agent: symbolon.Agent) -> None:
    with agent.server(FOLDER, listen=ANY_PORT, console=ANY_PORT) as server:
        link = urlsplit(str(server.console_link))
        assert (
            urlsplit(str(ask_for_approval(symbolon.Client(server.url, token=token())).approval_url)).netloc
            == link.netloc
        )
        console = HTTPConnection(link.netloc)
        console.request("GET", f"{link.path}?{link.query}")
        assert console.getresponse().status < 400
        console.close()


@pytest.mark.usefixtures("paid")
def test_a_start_that_fails_says_why_and_can_be_repeated(agent: symbolon.Agent) -> None:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        for listen, console in [(address, None), (ANY_PORT, address)]:
            with pytest.raises(symbolon.UndecidedError, match="cannot listen"):
                agent.server(FOLDER, listen=listen, console=console).__enter__()
    with agent.server(FOLDER, listen=ANY_PORT) as server:
        assert [skill.name for skill in symbolon.Client(server.url).skills()] == ["refund"]
    assert (
        b"no [model]"
        in subprocess.run([COMMAND, "serve", FOLDER, "--listen", ANY_PORT], capture_output=True, check=False).stderr
    )
    agent.allow("refnd", public=True)
    with pytest.raises(symbolon.InputError, match="refnd"):
        agent.server(FOLDER, listen=ANY_PORT).__enter__()
    Path(FOLDER, "agent.toml").unlink()
    with pytest.raises(symbolon.InputError, match="restore"):
        agent.server(FOLDER, listen=ANY_PORT).__enter__()


@pytest.mark.parametrize(("signals", "code"), [([signal.SIGINT], 0), ([signal.SIGTERM], 0), ([signal.SIGINT] * 2, -2)])
def test_ctrl_c_lets_a_call_finish_unless_it_is_repeated(signals: list[int], code: int) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", WAITING_AGENT], stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as agent:
        assert agent.stdin and agent.stdout and agent.stderr
        try:
            client = symbolon.Client(agent.stdout.readline().split()[-1])
            agent.send_signal(signal.SIGHUP)
            assert any("reloaded" in line for line in agent.stderr)
            call = ThreadPoolExecutor(1).submit(client.call, "wait")
            assert agent.stdout.readline() == "started\n"
            agent.send_signal(signals[0])
            assert any("stopping" in line for line in agent.stderr)
            for repeated in signals[1:]:
                agent.send_signal(repeated)
                agent.wait()
            assert "Traceback" not in agent.communicate("done")[1]
        finally:
            agent.kill()
    assert agent.returncode == code
    if code == 0:
        assert call.result().json == "done"
    else:
        assert isinstance(call.exception(), symbolon.OutcomeUnknownError)
