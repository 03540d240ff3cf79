"""Runs the README's `console` examples and compares what they print with what it shows."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What differs from run to run.
VARYING = [
    (re.compile(r"127\.0\.0\.1:\d+"), "127.0.0.1:PORT"),
    (re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"), "UUID"),
]


def examples(markdown: str) -> Iterator[tuple[str, str]]:
    """Yields each command with the output shown under it."""
    for block in re.findall(r"^```console\n(.*?)^```", markdown, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            yield command, shown


def steady(text: str) -> list[str]:
    for pattern, name in VARYING:
        text = pattern.sub(name, text)
    return [line.rstrip() for line in text.strip().splitlines()]


def prints_as_shown(command: str, shown: str, folder: Path) -> bool:
    print(f"$ {command}", flush=True)
    run = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "CARGO_TERM_QUIET": "true", "NO_COLOR": "1", "SYMBOLON_HOME": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    # Exit 1 is the answer "no", which an example may show.
    if run.returncode in (0, 1) and steady(run.stdout) == steady(shown):
        return True
    print(f"exit {run.returncode}. The README shows:\n{shown}\nThe command printed:\n{run.stdout}")
    return False


def main() -> int:
    found = list(examples((ROOT / "README.md").read_text(encoding="utf-8")))
    # Examples write folders. From here, cargo still finds the package.
    with tempfile.TemporaryDirectory(dir=ROOT) as name:
        folder = Path(name)
        (folder / "examples").symlink_to(ROOT / "examples")
        failed = sum(not prints_as_shown(command, shown, folder) for command, shown in found)
    print(f"{len(found) - failed} passed, {failed} failed")
    return 1 if failed or not found else 0


if __name__ == "__main__":
    sys.exit(main())
