"""What the tests share: a folder of their own, the installed command, and a served agent."""

import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

import symbolon

COMMAND = Path(sys.executable).with_name("symbolon")
FOLDER = "agent"
ANY_PORT = "127.0.0.1:0"

# A background job ignores Ctrl-C, and so would the processes that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

Serve = Callable[[symbolon.Agent], symbolon.Client]


def command(*arguments: str, stdin: str = "", code: int = 0) -> str:
    """Runs `symbolon`, checks its exit code, and gives its stdout."""
    ran = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, text=True, check=False)
    assert ran.returncode == code, ran.stderr
    return ran.stdout


def token(caller: str = "alice") -> str:
    return command("token", "new", FOLDER, caller)


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SYMBOLON_HOME", str(tmp_path / "home"))


@pytest.fixture
def agent() -> symbolon.Agent:
    return symbolon.Agent("Test")


@pytest.fixture
def serve() -> Iterator[Serve]:
    """Serves an agent whose skills alice may all call, and gives her client."""
    with ExitStack() as servers:

        def start(agent: symbolon.Agent) -> symbolon.Client:
            agent.allow(*agent.protocols, callers="alice")
            return symbolon.Client(servers.enter_context(agent.server(FOLDER, listen=ANY_PORT)).url, token=token())

        yield start
