"""Runs the `console` examples of Markdown pages, and compares what they print with what they show.

Each page has a shell and a folder of its own, with a copy of `examples/`. A block that is marked
`file=NAME` or `append=NAME` is written there. In what a page shows, `…` stands for any text, and an
id stands for the one that is printed in its place, in later commands too. A command that ends in
`&` has started once it has printed what is shown.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, cast

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(\w+)(?: (file|append)=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
START_SECONDS = 120


def trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


class Terminal:
    """A shell in which a page's commands run one after another."""

    def __init__(self, folder: Path, logs: Path) -> None:
        self.logs = logs
        self.count = 0
        # What the page writes, and what stands in its place in this run.
        self.actual = {"https://pods.example/": os.environ.get("SYMBOLON_TEST_POD", "")}
        programs = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "debug"
        self.shell = subprocess.Popen(
            ["bash"],
            cwd=folder,
            env={
                **os.environ,
                "CARGO_TERM_QUIET": "true",
                "NO_COLOR": "1",
                "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
                "SYMBOLON_HOME": str(logs / "home"),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
            start_new_session=True,
        )

    def close(self) -> None:
        self.status_of("kill $(jobs -p) 2>/dev/null; wait")
        os.killpg(self.shell.pid, signal.SIGKILL)
        self.shell.wait()

    def status_of(self, line: str) -> int:
        cast(IO[str], self.shell.stdin).write(f"{line}\necho $?\n")
        return int(cast(IO[str], self.shell.stdout).readline())

    def substituted(self, text: str) -> str:
        for written, actual in self.actual.items():
            text = text.replace(written, actual)
        return text

    def matches(self, shown: str, printed: str) -> bool:
        shown = trimmed(self.substituted(shown))
        literals = [".*?".join(map(re.escape, part.split("…"))) for part in UUID.split(shown)]
        found = re.fullmatch(f"({UUID.pattern})".join(literals), trimmed(printed), re.DOTALL)
        if found:
            self.actual.update(zip(UUID.findall(shown), found.groups(), strict=True))
        return found is not None

    def prints_as_shown(self, command: str, shown: str) -> bool:
        print(f"$ {command}", flush=True)
        self.count += 1
        log = self.logs / str(self.count)
        log.touch()
        command = self.substituted(command)
        is_background = command.endswith("&")
        line = f"{command[:-1]} >>'{log}' 2>&1 &" if is_background else f"{{ {command}\n}} </dev/null >>'{log}' 2>&1"
        status = self.status_of(line)
        deadline = time.monotonic() + (START_SECONDS if is_background else 0)
        while not (is_same := self.matches(shown, log.read_text())) and time.monotonic() < deadline:
            time.sleep(0.1)
        # "No" and "not yet" are answers that an example may show. Wrong usage is not.
        if is_same and status in (0, 1, 3):
            return True
        print(f"exit {status}. The page shows:\n{shown}The command printed:\n{log.read_text()}")
        return False


def check(page: Path) -> bool:
    results = []
    # From within the repository, cargo still finds the package.
    with tempfile.TemporaryDirectory(dir=ROOT) as name, tempfile.TemporaryDirectory() as logs:
        folder = Path(name)
        shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns(".state"))
        with contextlib.closing(Terminal(folder, Path(logs))) as terminal:
            for language, mode, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
                if mode:
                    with (folder / file).open("w" if mode == "file" else "a", encoding="utf-8") as written:
                        written.write(terminal.substituted(text))
                elif language == "console":
                    results += [terminal.prints_as_shown(*example) for example in EXAMPLE.findall(text)]
    print(f"{page}: {sum(results)} of {len(results)} passed")
    return bool(results) and all(results)


if __name__ == "__main__":
    passed = [check(Path(page)) for page in sys.argv[1:]]
    sys.exit(0 if passed and all(passed) else 1)
