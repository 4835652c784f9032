"""Imports go one way."""

import ast
from pathlib import Path

import pytest

import helmholtz

PACKAGE = Path(helmholtz.__file__).parent
LAYERS = """errors words algebra pde geometry mechanics invariants inverse hamiltonian checks
views reading runtime api cli"""
RANK = {name: rank for rank, name in enumerate(LAYERS.split())}
RANK |= {"testing": RANK["cli"], "__init__": RANK["cli"], "__main__": RANK["cli"]}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imported_layers(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = ["helmholtz", *module.parts][: -node.level] if node.level else []
            names = [[*start, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names]
        else:
            continue
        yield from (name[1] if name[1:] and name[1] in RANK else "__init__" for name in names if name[0] == "helmholtz")


def test_no_module_imports_from_a_later_layer():
    faults = [
        f"{module} imports {layer}"
        for module in MODULES
        for layer in imported_layers(module)
        if RANK[layer] > RANK[module.parts[0].removesuffix(".py")]
    ]
    assert MODULES and not faults


@pytest.mark.parametrize("name", helmholtz.__all__)
def test_a_public_name_exists_and_no_module_hides_it(name):
    assert getattr(helmholtz, name).__doc__
    assert name not in {module.parts[0].removesuffix(".py") for module in MODULES}
