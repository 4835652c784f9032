"""Rules for statements. Each gives the parts that a statement adds, or None if it does not apply, or refuses it."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from sympy import S

from helmholtz.errors import InputError
from helmholtz.mechanics.conventions import LOAD
from helmholtz.reading.notation.definitions import Definition
from helmholtz.reading.notation.tree import Node, negated
from helmholtz.reading.notation.vectors import has_vectors
from helmholtz.reading.notation.vocabulary import SUBSCRIPTED_DERIVATIVE, UNIT_LETTERS, is_letter
from helmholtz.reading.roles.cast import KINETIC, LAGRANGIAN, POTENTIAL, Cast, is_at_an_instant, is_instant

Key = Literal["equations", "assume", "initial", "forces", "dissipation"]
Parts = list[tuple[Key, Any]]
CONSTANT = ("const", "Const", "constant", "konst", "cte")

_LABEL = re.compile(
    r"(?i:(?:[a-z]{2}\w*)?(?:odes?|eqn?s?|equations?|eoms?)|de|dgl|edo|sys|system|expr|ans|res|lhs|el)_?\w?\d*|e\d+"
)
_UNIT = re.compile(rf"[kMmunp]?[{UNIT_LETTERS}]|mu|Omega")
_RAYLEIGH = ("R", "R_cal", "F_cal", "Rayleigh", "rayleigh")
_BESIDE_A_LAGRANGIAN = (
    "Write a potential energy as V or U, Rayleigh's dissipation function as R, and a force on x as Q_x; "
    "or use `dissipation` and `forces`"
)
_BESIDE_EQUATIONS = "If it names an energy or an integral, remove it; if a force, write it into its equation"


def assumption(node: Node, cast: Cast) -> Parts | None:
    is_inequality = node.kind == "relation" and "=" not in node.value
    return [("assume", node)] if is_inequality and cast.order(node) < 2 else None


def remark(node: Node, cast: Cast) -> Parts | None:
    """k = const, x = x(t), E = T + V, and r = |r| for a bold r."""
    if not _is_equality(node) or not all(side.bare for side in node.args[:-1]):
        return None
    names, right = {side.text for side in node.args[:-1]}, node.args[-1]
    if right.kind == "function" and right.text == "Abs":
        says_nothing = right.args[0].ungrouped().vector and names == {right.args[0].ungrouped().bare}
    elif right.kind == "call" and not right.order:
        says_nothing = names == {right.text} and right.text in cast.moving and right.args[0].bare == cast.time
    elif right.kind == "sum" and names <= {"E", "H"} and cast.is_variational and cast.is_spare(node.args[0]):
        if says_nothing := all(term.bare in (*KINETIC, *POTENTIAL) for term in right.args):
            cast.uses.subtract(right.names())
    else:
        says_nothing = right.bare in CONSTANT and names.isdisjoint(cast.moving)
    return [] if says_nothing else None


def start(node: Node, cast: Cast) -> Parts | None:
    """x(0) = 1, or an x_0 or v0 that nothing else uses. Other times, and constants of their own, tell nothing."""
    if not _is_equality(node):
        return None
    *places, value = node.args
    starts = [found for place in places if (found := _start(place, cast))]
    if len(starts) < len(places):
        return None
    is_known = all(cast.uses[name] or name.lower() == "pi" for name in value.names())
    return [
        ("initial", (place, value))
        for place, instant in starts
        if is_known and instant == 0 and not place.vector and place.order < cast.orders.get(place.text, 2)
    ]


def _start(place: Node, cast: Cast) -> tuple[Node, Any] | None:
    """The variable, and the instant."""
    if place.kind == "call" and place.text in cast.moving and is_instant(place):
        return replace(place, kind="name", args=()), place.args[0].value
    if not (place.bare.endswith("0") and cast.is_spare(place)):
        return None
    if (stem := place.bare[:-1].removesuffix("_")) in cast.moving:
        return replace(place, text=stem), S.Zero
    if stem == "v" and len(cast.orders) == 1:
        return replace(place, text=next(iter(cast.orders)), order=1), S.Zero
    return None


def label(node: Node, cast: Cast) -> Parts | None:
    if not (named := _named(node, cast)) or not named[0].bare or node.exact or cast.is_variational:
        return None
    name, right = named[0].text, named[1]
    if cast.order(right) and (node.text == ":=" or _LABEL.fullmatch(name) or right.kind == "tuple"):
        return [("equations", right)]
    is_doubtful = re.fullmatch(r"[fE]\d", name) or (len(name) > 3 and not is_letter(name) and not LOAD.fullmatch(name))
    if is_doubtful and right.kind == "sum" and cast.order(right) > 1:
        raise node.error(f"{name} may be a label: remove it, or list it in `parameters` if it is a constant force")
    return None


def lagrangian_or_torque(node: Node, cast: Cast) -> Parts | None:
    """L = -x x''/2 - V may be either. In L = J θ'' + k θ the acceleration would add nothing to a Lagrangian."""
    if cast.is_variational or node is not cast.accelerated_l:
        return None
    products = (part for part in node.walk() if part.kind == "product" and cast.order(part) > 1)
    if any(sum(not cast.moving.isdisjoint(factor.names()) for factor in part.args) > 1 for part in products):
        raise node.args[0].error(
            f"if {node.args[0].text} is the Lagrangian, give it as `lagrangian` (--lagrangian); "
            "if it is a constant, list it in `parameters`"
        )
    return None


def friction(node: Node, cast: Cast) -> Parts | None:
    """Books give Rayleigh's function, and we give minus that. So a D is taken only where it plainly is ours."""
    if not (cast.is_variational and (named := _named(node, cast)) and cast.order(named[1]) == 1):
        return None
    name, body = named[0].text, named[1].ungrouped()
    terms = body.args if body.kind == "sum" else [body]
    if name in _RAYLEIGH and all(map(cast.order, terms)) and cast.is_nonlinear(body):
        return [("dissipation", negated(body))]
    is_negative = all(term.kind == "product" and term.args[0].value == -1 for term in terms)
    return [("dissipation", body)] if name == "dissipation" or (name == "D" and is_negative) else None


def force(node: Node, cast: Cast) -> Parts | None:
    if not (cast.is_variational and (named := _named(node, cast)) and named[0].text.startswith("Q")):
        return None
    head, index = named[0], named[0].text[1:].removeprefix("_")
    meant = [x for x in cast.orders if index in (x, x.lstrip("q_")) or (not index and len(cast.orders) == 1)]
    return [("forces", (Node("name", head.token, text=meant[0]), named[1]))] if len(meant) == 1 else None


def definition(node: Node, cast: Cast) -> Parts | None:
    """Notes the definitions in an equation or a chain, and gives what is left of it."""
    if not _is_equality(node):
        return None
    sides = list(node.args)
    for side in node.args[:-1]:
        is_link = len(sides) > 2
        if is_link and cast.order(node) and _only_labels(side, node, cast):
            sides = [other for other in sides if other is not side]
        elif (found := _definition(side, node.args[-1], is_link, cast)) is not None:
            if cast.definitions.setdefault(found.head.text, found) is not found:
                raise side.error(f"{found.head.text} is defined twice")
            sides = [other for other in sides if other is not side]
    if len(sides) == len(node.args):
        return None
    left = replace(node, args=tuple(sides), value=["="] * (len(sides) - 1), text="")
    return (named_quantity(left, cast) or equation(left, cast)) if len(sides) > 1 else []


def _only_labels(side: Node, chain: Node, cast: Cast) -> bool:
    """The F of m x'' = F = -k x, or the v' of x'' = v' = -x, if nothing else uses it."""
    if cast.is_spare(side):
        return not cast.is_variational
    names = side.names() - {cast.time}
    is_rate = side.kind in ("name", "call", "derivative") and cast.order(side) == 1 < cast.order(chain)
    return (
        is_rate
        and len(names) == 1
        and all(cast.uses[x] == cast.orders.get(x) == 1 for x in names)
        and (sum(names <= other.names() for other in chain.args) == 1)
    )


def _definition(left: Node, right: Node, is_link: bool, cast: Cast) -> Definition | None:
    """In a chain such as m x'' = F = -k x, a name alone is always one."""
    if left.kind == "power" and left.args[1].ungrouped().value == 2 and not cast.order(right):  # w^2 = k/m
        left, right = left.args[0], Node("function", right.token, (right,), "sqrt")
    if left.kind not in ("name", "call") or left.order or not all(argument.bare for argument in left.args):
        return None
    name, order = left.text, cast.order(right)
    if name == cast.time or (name in cast.moving and not _stands_for_others(name, right, cast)):
        return None
    is_algebraic = name in ("x", "y", "z") and cast.uses[name] == 1  # a holonomic constraint
    if is_algebraic or (name in cast.definitions and order > 1) or cast.is_second_law(name, right):
        return None
    # With a velocity it may be a constraint, and that has a coordinate without an equation of its own.
    is_used = cast.uses[name] > 1 and name not in cast.declared["parameters"]
    is_speed = order == 1 and is_used and all(cast.orders.get(x, 2) > 1 for x in right.names())
    is_energy = cast.is_variational and (is_used or LAGRANGIAN.fullmatch(name) or name in KINETIC)
    return Definition(left, right) if not order or is_link or is_speed or is_energy else None


def _stands_for_others(name: str, right: Node, cast: Cast) -> bool:
    """A name with a derivative: the q of q = [x, y], or a distance or a momentum whose rate is used."""
    if name not in cast.orders or name in cast.declared["coordinates"]:
        return False
    if name in cast.momenta or cast.order(right):
        return name in cast.momenta
    is_list = right.ungrouped().kind == "tuple" or (right.kind == "call" and has_vectors(right))
    varies = any(map(cast.is_variable, right.names() - {name}))
    return is_list or (cast.orders[name] == 1 and varies and (cast.is_variational or max(cast.orders.values()) > 1))


def named_quantity(node: Node, cast: Cast) -> Parts | None:
    """An energy or a momentum with a name. It is a constraint only if some coordinate has no other equation."""
    if not _is_equality(node) or len(node.args) > 2 or cast.order(node) != 1:
        return None
    for name, value in node.args, node.args[::-1]:
        is_rate = name is node.args[1] and value.kind in ("name", "call", "derivative")  # phi' = omega
        if (cast.is_spare(name) or name.bare in CONSTANT) and not is_rate and _is_known_to_move(value, node, cast):
            advice = _BESIDE_A_LAGRANGIAN if cast.is_variational else _BESIDE_EQUATIONS
            if LAGRANGIAN.fullmatch(name.text):
                advice = "If it is the Lagrangian, give it as `lagrangian` (--lagrangian)"
            raise name.error(
                f"nothing else uses {name.text}. {advice}. "
                "If this is a constraint, give it in `constraints` (--constraint)"
            )
    return None


def energy_balance(node: Node, cast: Cast) -> Parts | None:
    """3 H^2 = φ'^2/2 + V or x'^2 = 2 (E - V), where the motion is given: it tells what H or E is."""
    if not _is_equality(node) or node.exact or cast.order(node) != 1 or not cast.is_nonlinear(node):
        return None
    left = node.args[0]
    named = [] if any(map(cast.is_variable, left.names())) else [*left.walk()]
    named += [part for part in node.walk() if part.bare == "E" and cast.is_spare(part)]
    names = [part for part in named if part.bare not in ("", "pi") and part.bare not in cast.definitions]
    if names and not any(cast.is_declared(x.text) for x in names) and _is_known_to_move(node, node, cast):
        name = next((x for x in names if x.text in ("E", "H")), names[0])
        raise name.error(
            f"if this defines {name.text}, write it as {name.text} = ...; if it names an energy or an integral, "
            "remove it. If it is a constraint, give it in `constraints` (--constraint)"
        )
    return None


def rate_of_growth(node: Node, cast: Cast) -> Parts | None:
    """H = a'/a defines H. Where nothing else gives a, it would be a constraint, and H a constant."""
    if not _is_equality(node) or len(node.args) > 2 or node.exact or max(cast.orders.values(), default=0) < 2:
        return None
    name, value = node.args if node.args[0].bare else node.args[::-1]
    if not name.bare or cast.is_variable(name.text) or cast.is_declared(name.text) or name.text in cast.definitions:
        return None
    divisors = {part.args[0].ungrouped().bare for part in value.walk() if part.kind == "over"}
    x, *others = value.names() & cast.moving or {""}
    if others or x not in divisors or cast.order(value) != 1 or cast.orders.get(x) != 1:
        return None
    lefts = (other.args[0] for other in cast.statements if other is not node and _is_equality(other))
    if not any(left.names() & cast.moving == {x} for left in lefts):
        raise name.error(
            f"{name.text} may vary, and {x} has no equation of its own: give one, define {x}, or list "
            f'"{x}({cast.time})" in `functions`. If {name.text} is a constant, list it in `parameters`'
        )
    cast.definitions[name.text] = Definition(name, value)
    return []


def _is_known_to_move(value: Node, statement: Node, cast: Cast) -> bool:
    """Whether other statements give the motion of all that has a velocity here."""
    if cast.is_variational:
        return True
    others = [other for other in cast.statements if other is not statement and cast.order(other) == 1]
    orders = Counter(cast.orders.values())
    if len(others) < orders[1] and not cast.is_nonlinear(value):
        return False  # they are too few, as beside the two momenta of a top, or the other winding of a transformer
    solved = (other.args[0] for other in others if other.kind == "relation")
    rates = (part for left in solved for part in left.walk() if part.order or part.kind == "derivative")
    given = {x for rate in rates if cast.order(rate) for x in rate.names()}
    return all(cast.orders[x] > 1 or x in given for x in value.names() & cast.orders.keys())


def fragment(node: Node, cast: Cast) -> Parts | None:
    """A title, or the rest of the line above."""
    if node.kind == "relation" or node.exact or id(node.token.source) not in cast.written:
        return None
    if not cast.order(node) and node.names() and not any(map(is_letter, node.names())):
        raise node.error("words are not read; remove them, or start their line with #")
    if cast.order(node) < 2 and "\n" in node.token.source.text:
        raise node.error(
            "this has no = of its own. If it continues the line above, end that line with + or *; "
            "if it is an equation or a constraint, add = 0"
        )
    if _is_continued(node, cast):
        raise node.error("this has no =. If the line below continues it, end it with + or *; if not, add = 0")
    return None


def _is_continued(node: Node, cast: Cast) -> bool:
    """The next line has an =, and brings no acceleration and no new coordinate."""
    source = node.token.source
    later = (s for s in cast.statements if s.token.source is source and s.token.start > node.token.start)
    below = next(later, node)
    if not _is_equality(below) or is_at_an_instant(below) or cast.order(below) > 1:
        return False
    moving = below.args[0].names() & cast.moving
    is_known = bool(moving) and all(x in node.names() and cast.orders.get(x) == 2 for x in moving)
    return is_known and "\n" in source.text[node.token.start : below.token.start]


def equation(node: Node, cast: Cast) -> Parts:
    return [("equations", node)]


def unused(head: Node, cast: Cast) -> InputError:
    """For a definition that no equation takes up."""
    name = head.text
    if re.fullmatch(rf".+_{re.escape(cast.time)}{{1,2}}|.{re.escape(cast.time)}{{2}}", name):
        return head.error(SUBSCRIPTED_DERIVATIVE)
    if cast.is_variational:
        return head.error(
            f"{name} is defined, but the Lagrangian does not use it. {_BESIDE_A_LAGRANGIAN}. "
            "A constraint goes, differentiated, in `constraints`"
        )
    if not cast.orders:
        return head.error(f"{name} is defined, but no equation has a derivative; they are written x' and x''")
    return head.error(
        f"{name} is defined, but no equation uses it. Check its spelling, write it into the equation where it acts "
        "(a force, or the slope of a potential), or remove it"
    )


def check_units(head: Node, body: Node, cast: Cast) -> None:
    """Of a value: l = 2 m, R = 10k or g = 9.81*m/s^2; but not M = 2 m, F = 2 m g, or k = 2*m where m is in use."""
    named = [node for node in body.walk() if node.kind in ("name", "call")]
    names = {node.text for node in named}
    if body.exact or body.kind != "product" or body.args[0].names() or not named or names >= {"m", "g"}:
        return
    is_kin = any(x.lower() == head.text[0].lower() and x not in (head.text, "V") for x in names)
    if is_kin or any(cast.is_declared(x) or x in cast.moving for x in names):
        return
    is_foreign = any(cast.uses[x] == 1 for x in names)
    is_after_number = any(f.is_juxtaposed for f in body.args[1:] if f.kind != "over" and f.names())
    is_suffix = len(named) == len(named[0].text) == 1 and not body.token.source.latex
    if all(map(_UNIT.fullmatch, names)) and (is_after_number or is_foreign):
        way = "list it in `parameters`" if is_foreign else "write * before it"
    elif is_suffix and is_after_number and is_foreign:
        way = "write * before it"
    else:
        return
    raise named[0].error(f"units are not read: give the number alone. If {named[0].text} is a constant, {way}")


def _is_equality(node: Node) -> bool:
    return node.kind == "relation" and set(node.value) == {"="}


def _named(node: Node, cast: Cast) -> tuple[Node, ...]:
    """The two sides of NAME = ..., if the name stands nowhere else."""
    return node.args if _is_equality(node) and len(node.args) == 2 and cast.is_spare(node.args[0]) else ()
