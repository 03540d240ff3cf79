"""Runs the `python` and `sh` blocks of docs/python.md in order, in a new folder that keeps the files.

Usage: check_guide.py FOLDER
A Python block starts with its file's name. A comment after a `print` is what it prints.
"""

import re
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs/python.md"
FOLDER = Path(sys.argv[1])


def with_free_ports(text: str) -> str:
    with ExitStack() as held:
        for address in set(re.findall(r"127\.0\.0\.1:\d+\b", text)):
            port = held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            text = re.sub(rf"{re.escape(address)}\b", f"127.0.0.1:{port}", text)
    return text


@contextmanager
def serving(name: str) -> Iterator[None]:
    with subprocess.Popen([sys.executable, name], cwd=FOLDER, stdout=subprocess.PIPE, text=True) as agent:
        try:
            assert next(iter(agent.stdout or [])).startswith("Listening on ")
            yield
        finally:
            agent.send_signal(signal.SIGINT)
    assert agent.returncode == 0, f"{name} did not stop cleanly"


def run(name: str, code: str) -> None:
    shown = re.findall(r"print\(.*\)  # (.*)", code)
    printed = subprocess.check_output([sys.executable, name], cwd=FOLDER, text=True).splitlines()
    assert shown and [line for line in printed if line in shown] == shown, f"{name} printed {printed}, not {shown}"


def main() -> None:
    FOLDER.mkdir()
    guide = with_free_ports(GUIDE.read_text(encoding="utf-8"))
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    with ExitStack() as agent:
        for language, code in blocks:
            if language == "sh":
                subprocess.run(["bash", "-euo", "pipefail", "-c", code], cwd=FOLDER, check=True)
                continue
            name = code.partition("\n")[0].removeprefix("# ")
            (FOLDER / name).write_text(code, encoding="utf-8")
            if ".serve(" in code:
                agent.close()
                agent.enter_context(serving(name))
            else:
                run(name, code)
    assert blocks
    print(f"The guide's {len(blocks)} blocks ran.")


main()
