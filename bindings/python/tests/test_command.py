"""The command that the wheel brings."""

import os
import signal
import subprocess
import sys

import pytest
from conftest import ANY_PORT, COMMAND, command

import symbolon

TRIPLE = "<urn:a> <urn:b> <urn:c> ."


def test_it_has_the_version_of_the_package() -> None:
    assert command("--version") == f"symbolon {symbolon.__version__}\n"
    assert subprocess.check_output([sys.executable, "-m", "symbolon", "--version"], text=True) == command("--version")


def test_it_reads_stdin_and_keeps_the_exit_codes() -> None:
    assert command("hash", "-", stdin=TRIPLE).strip() == symbolon.hash(TRIPLE)
    command("parse", "do not delete https://a.example/x", code=1)
    command("hash", "missing.ttl", code=2)
    command("no-such-command", code=2)
    command("parse", "-", stdin="read " * 10_000, code=3)


def test_a_file_name_need_not_be_text() -> None:
    with open(b"\xff.ttl", "w") as file:
        file.write(TRIPLE)
    assert command("hash", os.fsdecode(b"\xff.ttl")).strip() == symbolon.hash(os.fsdecode(b"\xff.ttl"))


def test_ctrl_c_ends_it_while_it_reads() -> None:
    os.mkfifo("pipe.ttl")
    with subprocess.Popen([COMMAND, "hash", "pipe.ttl"], stderr=subprocess.PIPE) as reader, open("pipe.ttl", "w"):
        reader.send_signal(signal.SIGINT)
        assert reader.communicate()[1] == b""
    assert reader.returncode == -signal.SIGINT


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_a_folder_until_it_is_stopped(stop: signal.Signals) -> None:
    command("init", "pizzeria")
    with subprocess.Popen([COMMAND, "serve", "pizzeria", "--listen", ANY_PORT], stdout=subprocess.PIPE) as server:
        try:
            client = symbolon.Client(next(iter(server.stdout or [])).split()[-1].decode())
            assert any(value.endswith("SpicyPizza") for value in client.ask("classify pizza:AmericanHot").values)
            with open("pizzeria/samples/no-base.ttl", "rb") as sample:
                assert client.ask("validate", attachment=(sample.read(), "text/turtle")).conforms is False
            with pytest.raises(symbolon.UnresolvedError):
                client.ask("do not classify pizza:AmericanHot")
        finally:
            server.send_signal(stop)
    assert server.returncode == 0
