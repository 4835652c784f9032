"""The examples of the README and the manual run: Python blocks in one namespace a page, and commands."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    """Each block of that language, padded so that its line numbers are the page's."""
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield "\n" * text.count("\n", 0, match.start(1)) + match[1]


def commands(page):
    lines = (line for block in blocks(page, "console") for line in block.replace("\\\n", " ").splitlines())
    return [line.removeprefix("$ helmholtz") for line in lines if line.startswith("$ helmholtz")]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder that reads like the repository's root, and takes whatever the examples write."""
    for entry in ROOT.iterdir():
        if entry.is_dir() and entry.name[0] != ".":
            (tmp_path / entry.name).symlink_to(entry)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page, "python"))], ids=lambda page: page.name)
def test_python_examples(page, checkout):
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands(page, checkout):
    for arguments in commands(page):
        line = f"{shlex.quote(sys.executable)} -m helmholtz{arguments}"
        done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True, timeout=180)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, f"helmholtz{arguments}\n{done.stderr}"
