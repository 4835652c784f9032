"""The problem file: its keys, and the way from a path to a table of them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import fields
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Candidate, Options, Problem
from helmholtz.reading import limits

PROBLEM_KEYS = [f.name for f in fields(Problem) if f.compare]
OPTION_KEYS = [f.name for f in fields(Options)]
CANDIDATE_KEYS = [f.name for f in fields(Candidate)]


def read_text(path: Path, most: int = limits.FILE_LENGTH, remedy: str = "save it with that encoding") -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text; {remedy}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > most:
        raise InputError(f"{path}: the file is longer than the limit of {most} characters")
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}{_cause(text, str(error))}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise InputError(f"{path}: a number or a nesting of lists in the file is past the limit") from None


def _cause(text: str, error: str) -> str:
    """What a page or a chat has usually left in the line that the error names."""
    number = re.search(r"line (\d+)", error)
    line = "".join(text.split("\n")[int(number[1]) - 1 :][:1]) if number else ""
    causes = {
        r"^\s*(```|~~~)": "remove the Markdown fence around the file",
        "[“”„‘’]": "the line has curly quotes; use straight ones",
        r"[^\S \t]|\u200b": "the line has a no-break or other special space; use a plain one",
        r"\\": "LaTeX goes between single quotes, '''like this'''",
    }
    return next((f"; {cause}" for pattern, cause in causes.items() if re.search(pattern, line)), "")


def check_keys(given: Iterable[object], known: list[str], where: str) -> None:
    for key in given:
        if key in known:
            continue
        if key in PROBLEM_KEYS:
            raise InputError(f"{where}: '{key}' does not belong here; in a file, put it above the first [table]")
        near = get_close_matches(str(key)[:40].lower(), known, 1)
        advice = f"did you mean '{near[0]}'?" if near else f"the keys are {', '.join(known)}"
        raise InputError(f"{where}: unknown key {str(key)[:40]!r}; {advice}")
