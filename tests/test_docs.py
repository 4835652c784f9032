"""The examples of the README, the manual and the docstrings run: Python blocks in one namespace a page, and commands.

The output that a page shows is compared with the real one.
"""

import doctest
import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import helmholtz
from helmholtz.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    """Each block of that language, padded so that its line numbers are the page's."""
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield "\n" * text.count("\n", 0, match.start(1)) + match[1]


def commands(page):
    """Each command of a console block, or of a table, with the output that the page shows for it."""
    for block in blocks(page, "console"):
        yield from re.findall(r"(?m)^\$ helmholtz(.*)\n((?:(?!\$ ).*\n)*)", re.sub(r" \\\n", " ", block))
    yield from ((words, "") for words in re.findall(r"\| `helmholtz( .*)` \|", page.read_text(encoding="utf-8")))


def shows(output, shown):
    """The page's lines, in order, where `...` stands for any that are left out."""
    pattern = ".*".join(re.escape(part.strip("\n")) for part in re.split(r"(?m)^\.\.\.$", shown))
    return not shown.strip() or re.fullmatch(pattern, output.strip("\n"), re.DOTALL)


def run(arguments, capfd):
    """The status, output and messages. A plain command is spared the second that a process of its own takes to load."""
    if re.search(r"[|<>;&]|--help|--version", re.sub(r""" "[^"]*"| '[^']*'""", "", arguments)):
        line = f"{shlex.quote(sys.executable)} -m helmholtz{arguments}"
        return subprocess.run(["bash", "-o", "pipefail", "-c", line], timeout=180).returncode, *capfd.readouterr()
    words = subprocess.check_output(["bash", "-c", rf"printf '%s\0' helmholtz{arguments}"], text=True)
    return main(words.split("\0")[1:-1]), *capfd.readouterr()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder that reads like the repository's root, and takes whatever the examples write."""
    for entry in ROOT.iterdir():
        if entry.is_dir() and entry.name[0] != ".":
            (tmp_path / entry.name).symlink_to(entry)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page, "python"))], ids=lambda page: page.name)
def test_python_examples(page, checkout, capsys):
    namespace = {"__name__": "__main__"}
    outputs = re.findall(r"(?ms)^```python\n.*?^```\n(?:\n```text\n(.*?)^```)?", page.read_text(encoding="utf-8"))
    for block, shown in zip(blocks(page, "python"), outputs, strict=True):
        exec(compile(block, str(page), "exec"), namespace)
        assert shows(output := capsys.readouterr().out, shown), output


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_commands(page, checkout, capfd):
    for arguments, shown in commands(page):
        status, output, messages = run(arguments, capfd)
        assert status in (0, 1) and "Traceback" not in messages, f"helmholtz{arguments}\n{messages}"
        assert shows(output, shown), f"helmholtz{arguments}\n{output}"


@pytest.mark.quick
@pytest.mark.parametrize("name", [name for name in helmholtz.__all__ if inspect.isfunction(getattr(helmholtz, name))])
def test_docstring_examples(name):
    (example,) = doctest.DocTestFinder().find(getattr(helmholtz, name), globs={"helmholtz": helmholtz})
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted and not outcome.failed
