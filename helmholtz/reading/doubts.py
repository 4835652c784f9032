"""Readings that are sensible, but often not what was meant. Each gets a warning with its cause and its fix."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import SPELLED_LETTERS

_POTENTIALS = {"U", "V", "W", "H", "Phi", "Psi"}
_INDICES = {*"abijklmn", "alpha", "beta", "mu", "nu"}
_RATE_SUFFIXES = {"d", "dd", "p", "pp", "v", "vel"}
_CLOCKS = {"tau", "s", "x", "z", "r", "xi", "eta", "zeta"}  # as the argument of a function
_UNITS = re.compile(r"(?<=[0-9]) +(?:m/s|N/m|rad/s|kg|Hz)\b")
_ANGLES = {"alpha", "beta", "theta", "phi", "varphi", "psi"}
_LOOKALIKES = {  # in the text itself
    r"^ *\((?:\d+[a-z]|[A-Z]\d+|[a-h]|[iv]+)\)(?= +[^-+*/^= ])|(?<= )(?:\(\d+[a-f]\)|\([A-Z]\d+\)|\[\d+\]) *$": (
        "is read as part of the equation. If it is the equation's number, remove it; if not, write * beside it"
    ),
    r"\b[lLhR]\w? *= *[\d.]+ +c?m\b(?! *[-+*/^(])": "is read with a constant, not a unit; remove a unit, or write *",
    r"\b\d[\d.]*[dD][-+]\d+": "is read with a constant d. For a power of ten, write e in its place",
}
_SILENCE = "if it is one, list it in `parameters`"


def doubts(trees: Sequence[Node], scope: Scope, constants: Mapping[str, Node], has_time: bool) -> list[str]:
    """`has_time` says whether the independent variable was declared."""
    nodes = [node for tree in trees if not tree.exact for node in tree.walk()]
    loose = {name: node for name, node in constants.items() if name not in scope.constants and not node.exact}
    found = [f"{name} is read as a constant, {doubt}; {_SILENCE}" for name in loose if (doubt := _by_name(name, scope))]
    found += [
        f"{name} is read as a factor. If it is a word, remove it; if not, write * before it" for name in _words(loose)
    ]
    names = {*scope.variables, *constants}
    found += [
        f"{x} and {twin} are read as two names, but are typeset alike; use one spelling, or rename one"
        for x in sorted(names)
        if (twin := re.sub(r"(?<=[A-Za-z])(?=\d+$)", "_", x)) != x and twin in names
    ]
    found += _imaginary(loose, nodes) + _by_use(nodes, scope, loose) + list(_exponents(nodes))
    if not has_time and scope.time not in scope.survey.alone and not any(d.variable for d in scope.survey.derived):
        found += [
            f"{name} is read as a constant, and {scope.time} as the independent variable. If {name} is that, "
            f"say so with `time` (--time {name}); if not, list it in `parameters`"
            for name in _clocks(nodes, scope, loose)[:1]
        ]
    texts = {tree.token.source.text for tree in trees}
    units = [match[0].strip() for text in sorted(texts) for match in _UNITS.finditer(text)]
    found += [
        f"{unit} is read as constants, not as a unit; remove it" for unit in units if unit.split("/")[-1] in loose
    ]
    found += [
        f"{match[0].strip()} {doubt}"
        for pattern, doubt in _LOOKALIKES.items()
        for text in sorted(texts)
        for match in re.finditer(pattern, text, re.MULTILINE)
    ]
    return list(dict.fromkeys([*found, *_arguments(nodes, scope)]))


def _by_name(name: str, scope: Scope) -> str:
    head, _, index = name.partition("_")
    if index in scope.coordinates and head in ("v", "vel"):
        return f"not as the velocity {index}'"
    if index in scope.coordinates and head == "p":
        return f"not as the momentum of {index}"
    if index in scope.coordinates and head in _POTENTIALS and head not in scope.moving:
        return f"not as the derivative diff({head}({', '.join(scope.coordinates[:3])}), {index})"
    for x in scope.coordinates:
        if name.startswith(x) and name.removeprefix(x).removeprefix("_") in _RATE_SUFFIXES:
            return f"not as the velocity or another derivative of {x}, which is written {x}'"
        if x.partition("_")[0] == head and {index, x.partition("_")[2]} <= _INDICES:
            return "but index notation is not read: write one equation for each component, or use matrices"
    return ""


def _words(loose: Mapping[str, Node]) -> list[str]:
    """The last name of three letters or more that has only a space, or a space and a bracket, before it."""
    named = {name: node.token for name, node in loose.items() if name.isalpha() and len(name) > 2}
    before = {name: token.source.text[: token.start][-20:] for name, token in named.items()}
    words = [name for name in named if name not in SPELLED_LETTERS and re.search(r"[\w')] +\(?$", before[name])]
    return [name for name in words if not named[name].source.mathematica][-1:]


def _imaginary(loose: Mapping[str, Node], nodes: Sequence[Node]) -> list[str]:
    """Always i. I and j are usually real, but not in Mathematica, in an exponent or glued to a number."""
    inside = {name for node in nodes if node.text == "exp" and len(names := node.names()) > 1 for name in names}
    inside -= {node.args[0].bare for node in nodes if node.kind == "over"}
    usual = {"i"} | ({"I", "j"} & inside)
    usual |= {name for name in {"I"} & loose.keys() if loose[name].token.source.mathematica}
    usual |= {name for name in {"j"} & loose.keys() if re.search(r"\dj\b", loose[name].token.source.text)}
    return [
        f"{name} is read as a real constant, not as the imaginary unit: write a complex equation as two real ones; "
        f"if it is real, list it in `parameters`"
        for name in sorted(usual & loose.keys())
    ]


def _by_use(nodes: Sequence[Node], scope: Scope, loose: Mapping[str, Node]) -> list[str]:
    found, cartesian = [], [x for x in scope.coordinates if x in ("x", "y", "z")]
    has_velocity = any(_order(node) == 1 for node in nodes)
    for node in nodes:
        factors = _factors(node) if node.kind == "product" else []
        if "v" in loose and any(f.bare == "v" for f in factors) and not has_velocity and len(scope.coordinates) == 1:
            found.append(f"v is read as a constant, not as the velocity {scope.coordinates[0]}'; {_SILENCE}")
        if "v" in loose and any(f.bare == "v" for f in factors) and any(_order(f) == 1 for f in factors):
            speed = " + ".join(f"{x}'^2" for x in scope.coordinates[:3])
            found.append(f"v is read as a constant, not as the speed: add v = sqrt({speed}); {_SILENCE}")
        for factor, after in pairwise(factors):
            if factor.bare == "Delta" and "Delta" in loose and after.bare in scope.moving and _is_juxtaposed(after):
                found.append(f"Delta is read as a factor of {after.bare}, not as a difference; {_SILENCE}")
        below = [f.args[0].ungrouped() for f in factors if f.kind == "over"]
        is_radial = any(
            f.args[0].bare == "r" if f.kind == "power" else f.bare == "r" and not scope.varies(node) for f in below
        )
        if is_radial and "r" in loose and cartesian[1:]:
            distance = " + ".join(f"{x}^2" for x in cartesian)
            found.append(f"r is read as a constant, not as the distance: add r = sqrt({distance}); {_SILENCE}")
        is_shifted = node.kind == "call" and node.args[0].kind == "sum" and node.args[0].args[0].bare == scope.time
        if is_shifted and node.text in loose and not (node.spaced or scope.varies(node, scope.moving)):
            found.append(
                f"{node.text}(...) is read as a product with the constant {node.text}. If it is a function, "
                f'list "{node.text}({scope.time})" in `functions`; if not, write {node.text}*(...)'
            )
    return found


def _is_juxtaposed(factor: Node) -> bool:
    return not factor.sign and not factor.token.source.text[: factor.token.start].rstrip().endswith("*")


def _factors(product: Node) -> list[Node]:
    inner = [factor.ungrouped() for factor in product.args]
    return [part for f in inner for part in (_factors(f) if f.kind == "product" else [f])]


def _arguments(nodes: Sequence[Node], scope: Scope) -> Iterator[str]:
    """cos α x and ln 2 x, but not cos ω t or sin 2 x."""
    for node in (node for node in nodes if node.kind == "operator" and len(node.args) > 1):
        first, second = node.args[:2]
        is_whole = first.bare.partition("_")[0] in _ANGLES or (node.text == "log" and first.kind == "number")
        is_apart = second.token.source.text[: second.token.start].rstrip().endswith(("\\,", "\\;"))
        if scope.varies(first) or not second.token.spaced or _order(second) or second.kind == "group":
            continue
        if scope.varies(second, scope.variables if is_whole else scope.moving) and (is_whole or is_apart):
            yield f"the argument of {node.text} is read as reaching past the space; put brackets around it"


def _exponents(nodes: Sequence[Node]) -> Iterator[str]:
    """a/b^3/2, b^-3/2 and (a + b)^3/2, but not k*x^3/2."""
    for node in (node for node in nodes if node.kind == "product"):
        for factor, after in zip(node.args, node.args[1:]):
            power = factor.args[0] if factor.kind == "over" else factor
            if power.kind != "power" or after.kind != "over" or after.args[0].value != 2 or after.token.spaced:
                continue
            exponent = power.args[1].args[-1] if power.args[1].kind == "product" else power.args[1]
            is_odd = exponent.kind == "number" and exponent.value % 2 == 1
            if is_odd and (power is not factor or exponent is not power.args[1] or power.args[0].kind == "group"):
                yield (
                    f"^{exponent.value}/2 is read as a whole power, divided by 2. For a fractional exponent write "
                    f"^({exponent.value}/2); otherwise put brackets around the power"
                )


def _clocks(nodes: Sequence[Node], scope: Scope, loose: Mapping[str, Node]) -> list[str]:
    """Constants that stand where the independent variable does in the equations of Mathieu, Bessel or Airy."""
    is_dotted = any(d.node.dotted for d in scope.survey.derived)
    found = [] if is_dotted or len(scope.coordinates) > 1 else [x for x in ("x", "z") if x in loose]
    with_order: dict[int, set[str]] = {1: set(), 2: set()}
    for node in nodes:
        if node.kind in ("function", "operator") and node.text not in ("sqrt", "Abs", "sign"):
            inside = node.args[:2] if node.kind == "operator" else node.args
            found += sorted(_CLOCKS & loose.keys() & {n for a in inside if not scope.varies(a) for n in a.names()})
        if node.kind == "product" and not is_dotted and (order := max(map(_order, node.args))) in with_order:
            below = [f for part in node.args for f in (part, *part.ungrouped().args) if f.kind == "over"]
            found += [x for f in below if order == 1 and (x := f.args[0].ungrouped().bare) in ("r", "xi", "rho", "s")]
            squared = {f.args[0].bare for f in node.args if f.kind == "power"}
            with_order[order] |= squared if order == 2 else {f.bare for f in node.args}
    found += sorted(with_order[1] & with_order[2] & {"r", "xi", "rho", "s"})
    return [name for name in found if name in loose]


def _order(node: Node) -> int:
    inner = node.ungrouped()
    return len(inner.args) - 1 if inner.kind == "derivative" else inner.order
