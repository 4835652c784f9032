"""H = ..., as Hamilton's equations; and as its Lagrangian, where the momenta can be eliminated."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sympy import Add, Expr, Symbol, Tuple

from helmholtz.algebra.field import Field
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.canonical import as_hamiltons
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.reading.line_element import Declarations, free_parameter
from helmholtz.reading.notation.scope import Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import SPELLED_LETTERS, is_letter, split_index
from helmholtz.reading.roles.cast import is_at_an_instant

NAMES = ("H", "H_cal", "Ham", "Hamiltonian", "hamiltonian")
_POSITIONS = (
    "q",
    "Q",
    "x",
    "y",
    "z",
    "r",
    "theta",
    "vartheta",
    "th",
    "phi",
    "ph",
    "varphi",
)  # that a bare p or p1 may go with
_CHARGES, _POTENTIALS = {"q", "Q", "e"}, {"A", "V", "phi", "varphi", "Phi"}
_PAIRING = "p_x goes with x, p with q, and p1 with q1"


def stated(statements: Sequence[Node]) -> Node | None:
    """The statement H = ..., if nothing else uses H and nothing has a derivative by the time."""
    named = (s for s in statements if s.kind == "relation" and set(s.value) == {"="} and s.args[0].text in NAMES)
    found = next(named, None)
    if found is None or Survey.of(statements).derived:
        return None
    uses = sum(node.text == found.args[0].text for tree in statements for node in tree.walk())
    return found if uses == 1 else None


def body_of(node: Node, statements: Sequence[Node]) -> Node:
    """Of H = T + V = ..., the side that is spelled out."""
    if node.kind != "relation" or set(node.value) != {"="} or node.args[0].text not in NAMES:
        return node
    defined = {s.args[0].text for s in statements if s.kind == "relation"}
    sides = [side for side in node.args[1:] if side.names() - ({"T", "K", "V", "U", "E"} - defined)] or node.args[1:]
    if sides[1:]:
        raise sides[1].error("the Hamiltonian is written in two ways; keep one")
    return sides[0]


def declare_phase_space(body: Node, beside: Sequence[Node], given: Collection[str], declared: Declarations) -> None:
    """The coordinates become the positions and then their momenta, in one order. The names `given` have values."""
    nodes = {n.text: n for tree in (body, *beside) for n in tree.walk() if n.kind in ("name", "call")}
    heads = (s.args[0] for s in beside if s.kind == "relation" and "=" in s.value and not is_at_an_instant(s))
    fixed = {*given, *(head.text for head in heads)}
    fixed |= {name for key, names in declared.items() if key != "coordinates" for name in names}
    names = [name for name in nodes if name not in fixed]
    listed = [x for x in declared["coordinates"] if not (x in names and _index(x, "p", names))]
    head = "p" if any(_index(name, "p", names) for name in names) else "P"
    indices = {name: index for name in names if (index := _index(name, head, [*names, *listed]))}
    if head in indices:  # beside it, p0 is its starting value
        indices = {p: index for p, index in indices.items() if index != "0"}
    if not indices:
        raise body.error(f"no momentum is in this Hamiltonian: {_PAIRING}")
    pairs: dict[str, str] = {}
    variables = {n.text for tree in (body, *beside) for n in tree.walk() if not _is_field(n)}
    offered = [x for x in listed or filter(variables.__contains__, names) if x not in indices]
    for p, index in indices.items():
        q = _position(nodes[p], index, indices.values(), offered, bool(listed))
        if index == " " and not listed and _is_only_in_couplings(q, (body, *beside)):
            raise nodes[q].error(
                f"{q} may be a charge or a potential: give each potential its arguments, as in A(x), and list the "
                f"position that goes with {p} in `coordinates`, also if it is {q}"
            )
        if pairs.setdefault(q, p) != p:
            raise nodes[p].error(f"{pairs[q]} and {p} are both the momentum of {q}; use one name")
        if q in fixed or q in indices:
            raise nodes[p].error(f"{p} is the momentum of {q}, which is no coordinate here; list {p} in `parameters`")
    if listed and (odd := sorted(set(listed) ^ pairs.keys())):
        raise body.error(f"the `coordinates` and the momenta do not match at {odd[0]}: {_PAIRING}")
    positions = listed or sorted(pairs, key=lambda q: int(k) if (k := split_index(q)[1][:9]).isdigit() else 0)
    declared["coordinates"] = dict.fromkeys([*positions, *map(pairs.__getitem__, positions)], body)
    if "t" in pairs and not declared["time"]:
        declared["time"] = {free_parameter({*nodes, *fixed, *pairs}): body}


def _is_field(node: Node) -> bool:
    """A function of a position, as the potential phi(x, t) is, and so no position itself."""
    return node.kind == "call" and any(x.kind == "name" and split_index(x.text)[0] in _POSITIONS for x in node.args)


def _is_only_in_couplings(name: str, trees: Sequence[Node]) -> bool:
    """It stands only in products of a charge and a potential, as q does in q A and φ in e φ."""
    nodes = [node for tree in trees for node in tree.walk()]
    products = [{factor.bare for factor in node.args} for node in nodes if node.kind == "product"]
    couplings = sum(name in factors for factors in products if factors & _CHARGES and factors & _POTENTIALS)
    return 0 < couplings == sum(node.bare == name for node in nodes)


def _index(name: str, head: str, names: Collection[str]) -> str:
    """The x of p_x or px, and the 1 of p1; a space for p alone; nothing if this is no momentum."""
    if not name.startswith(head) or split_index(name)[0] in SPELLED_LETTERS:
        return ""
    if head + name in names or f"{head}_{name}" in names:  # beside p_ph, ph is an angle
        return ""
    rest = name[1:].removeprefix("_")
    is_index = name[1:2] == "_" or rest.isdigit() or is_letter(rest) or rest in (*names, *_POSITIONS)
    return " " if not rest else rest if is_index else ""


def _position(p: Node, index: str, indices: Collection[str], names: Sequence[str], are_listed: bool) -> str:
    """The coordinate of a momentum. A cyclic one is nowhere in H, so its name is made like the others'."""
    if match := re.fullmatch(r"(\d+)_?([xyz])", index):  # p_{1x}
        index = f"{match[2]}_{match[1]}"
    if index[0].isalpha():
        alike = (x for x in names if split_index(x) == split_index(index))
        return index if index in names else next(alike, index)
    index = index.strip()
    usual = [x for x in names if are_listed or split_index(x)[0] in _POSITIONS]
    own = [x for x in usual if split_index(x)[1] == index]
    if are_listed and not own and index.isdigit() and sorted(indices) == sorted(str(k + 1) for k in range(len(names))):
        return names[int(index) - 1]
    kin = own or [x for x in usual if split_index(x)[1] in indices]
    if len({split_index(x)[0] for x in kin}) > 1 or own[1:]:
        raise p.error(f"{p.text} may be the momentum of {' or of '.join(kin[:3])}; name the `coordinates`")
    if kin:
        return kin[0].removesuffix(split_index(kin[0])[1]) + index
    if others := [x for x in names if split_index(x)[1] == index and split_index(x)[0] in ("u", "s", "psi", "xi", "a")]:
        raise p.error(
            f"{p.text} has no q{index} to go with; if {others[0]} is its coordinate, list it in `coordinates`"
        )
    return ("q" if p.text[0] == "p" else "Q") + p.text[1:]


def hamiltons_equations(problem: Problem, place: Node) -> Problem:
    """From a problem in positions and momenta that holds H in the place of its Lagrangian."""
    z, hamiltonian = problem.coordinates, problem.lagrangian
    assert hamiltonian is not None
    if hamiltonian.has(*map(dot, z)):
        raise place.error("a Hamiltonian is written in positions and momenta, and this holds a velocity")
    if problem.equations or problem.velocities or problem.controls or problem.eliminated or len(z) % 2:
        raise place.error("a Hamiltonian states the whole motion, in pairs of a position and a momentum")
    named = {h: hamiltonian for h in map(Symbol, NAMES) if h not in (*problem.parameters, *problem.unknowns, *z)}
    candidate = Problem(candidate=problem.candidate).mapped(lambda e: e.xreplace(named)).candidate
    momenta = dict(zip(z, z[len(z) // 2 :]))
    return as_hamiltons(replace(problem, hamiltonian=hamiltonian, momenta=momenta, candidate=candidate))


def in_velocities(problem: Problem) -> Problem:
    """With L = p q' - H in the place of Hamilton's equations, if q' = dH/dp can be solved for the momenta."""
    from helmholtz.mechanics.legendre import legendre

    q, p = tuple(problem.momenta), tuple(problem.momenta.values())
    u = [dot(x) for x in q]
    potential, kinetic = Add(problem.hamiltonian).as_independent(*p, as_Add=True)  # the first stays as it was typed
    field = Field([problem.time, *q, *p, *u], [kinetic], problem.assume)
    transform = legendre(field(kinetic), dict(zip(p, u)))
    if transform.velocities is None or transform.hamiltonian is None:
        return problem
    values: dict[Symbol, Expr] = {y: brief(transform.velocities[y], u) for y in p}
    if Tuple(*problem.forces, *problem.symmetry, *problem.options.box, *problem.options.variables or ()).has(*p):
        raise InputError("`forces`, `symmetry`, `box` and `variables` take positions and velocities, not momenta")
    usual = {y: momentum(x) for x, y in problem.momenta.items()}  # which every verb knows
    signs = [x.expr() > 0 for x in field.signs if x.symbols.isdisjoint(p)]
    restated = replace(problem, equations=()).mapped(lambda e: e.xreplace(values))
    return replace(
        restated,
        coordinates=q,
        lagrangian=Add(brief(transform.hamiltonian, u), -potential),
        definitions=values,
        assume=(*restated.assume, *signs),
        taken=tuple(r for r in signs if r not in problem.assume),
        initial={usual.get(x, x): value for x, value in problem.initial.items()},
        candidate=Problem(candidate=problem.candidate).mapped(lambda e: e.xreplace(usual)).candidate,
    )
