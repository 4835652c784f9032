"""Spells out `**keys` in the reference: the names from the signature, and their meanings from the tables of keys."""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Unpack, get_args, get_origin

from sphinx.application import Sphinx

from helmholtz.api.keys import System
from helmholtz.api.verbs import VERBS

DOCS = Path(__file__).parent.parent
SHARED = {*System.__annotations__, "timeout"}  # what nearly every verb takes


def rows(page: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each key of a page's tables that have a column `meaning`, with the cells of its row."""
    for table in re.findall(r"(?m)(?:^\|.*\n)+", (DOCS / f"{page}.md").read_text(encoding="utf-8")):
        heads, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        if "meaning" in heads:
            yield from ((key, dict(zip(heads, line))) for line in lines for key in re.findall(r"`(\w+)`", line[0]))


def hidden_keywords(function: Callable[..., Any]) -> list[str]:
    """Those behind `**keys: Unpack[...]`, the function's own first."""
    if get_origin(annotation := getattr(function, "__annotations__", {}).get("keys")) is not Unpack:
        return []
    return sorted(get_args(annotation)[0].__annotations__, key=lambda key: (key in SHARED, key))


def real_signature(_app: Sphinx, _kind: str, _name: str, function: Any, *_: Any) -> tuple[str, None] | None:
    if not (keywords := hidden_keywords(function)):
        return None
    *named, keys = inspect.signature(function).parameters.values()
    defaults = {key: False if key == "overwrite" else None for key in keywords}
    spelled = [inspect.Parameter(key, keys.KEYWORD_ONLY, default=default) for key, default in defaults.items()]
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in named] + spelled)), None


def add_meanings(_app: Sphinx, _kind: str, _name: str, function: Any, _options: Any, lines: list[str]) -> None:
    if not hidden_keywords(function):
        return
    if not (verb := VERBS.get(function.__name__)):
        lines += ["", "For the keywords, see :doc:`problem-file`.", ""]
        return
    meanings = dict(rows("recording" if verb.on_recordings else "problem-file"))
    own = sorted(verb.keys & meanings.keys() - (set() if verb.on_recordings else SHARED))
    lines += ["", *(f":param {key}: {_without_links(meanings[key]['meaning'])}" for key in own)]
    lines += [":returns: " + " or ".join(f"`{path.rpartition('.')[2]}`" for path in verb.records)]
    lines += ["", "For the other keywords, see :doc:`problem-file`.", ""]


def _without_links(markdown: str) -> str:
    return re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", markdown)


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-signature", real_signature)
    app.connect("autodoc-process-docstring", add_meanings)
