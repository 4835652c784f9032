"""Imports go one way, and words stay in the views."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import helmholtz

pytestmark = pytest.mark.quick
PACKAGE = Path(helmholtz.__file__).parent
LAYERS = """errors reason words algebra pde geometry mechanics claims numerics invariants inverse hamiltonian checks
fields results questions views reading runtime api cli"""
RANK = {name: rank for rank, name in enumerate(LAYERS.split())}
RANK |= {"testing": RANK["cli"], "__init__": RANK["cli"], "__main__": RANK["cli"]}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
# A fault is worded where it is raised, and so is the log. Neither is part of an answer.
DIAGNOSTIC = re.compile(
    r"\w*Error|CheckFailed|TooLarge|Undecided|Unlucky|require_zero|attempt|of_members|Method|log\.\w+"
)
WORDS = re.compile(r"\b[A-Za-z]{2,},? [a-z]+,? [a-z]{2,}\b")


def layer_of(module):
    return module.parts[0].removesuffix(".py")


@cache
def tree_of(module):
    return ast.parse((PACKAGE / module).read_text(encoding="utf-8"))


def imported_layers(module):
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = ["helmholtz", *module.parts][: -node.level] if node.level else []
            names = [[*start, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names]
        else:
            continue
        yield from (name[1] if name[1:] and name[1] in RANK else "__init__" for name in names if name[0] == "helmholtz")


def sentences(node):
    """Strings of three words or more, outside docstrings and diagnostics."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and DIAGNOSTIC.fullmatch(ast.unparse(node.func)):
        return
    if isinstance(node, ast.JoinedStr | ast.Constant):
        pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(p.value if isinstance(getattr(p, "value", None), str) else "x" for p in pieces)
        yield from [(node.lineno, text)] if WORDS.search(text) else []
    else:
        yield from (found for child in ast.iter_child_nodes(node) for found in sentences(child))


def test_no_module_imports_from_a_later_layer():
    faults = {
        f"{m} imports {layer}" for m in MODULES for layer in imported_layers(m) if RANK[layer] > RANK[layer_of(m)]
    }
    assert MODULES and not faults, "\n".join(sorted(faults))


def test_the_api_computes_nothing():
    outer = (m for m in MODULES if layer_of(m) in ("runtime", "api", "cli"))
    assert not [f"{m} imports {layer}" for m in outer for layer in imported_layers(m) if layer in ("algebra", "pde")]


def test_nothing_below_the_views_builds_a_sentence():
    lower = (m for m in MODULES if RANK[layer_of(m)] < RANK["views"])
    faults = [f"{m}:{line}: {text[:60]}" for m in lower for line, text in sentences(tree_of(m))]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", helmholtz.__all__)
def test_a_public_name_exists_and_no_module_hides_it(name):
    assert getattr(helmholtz, name).__doc__
    assert name not in set(map(layer_of, MODULES))
