"""Rules for names with a derivative. Each refuses one that is likely no coordinate."""

import re
from collections import defaultdict

from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.vocabulary import FIELD_EQUATION, is_letter, split_index

_USUAL_COORDINATE = re.compile(r"[A-Za-z]((?:[xyzqru]|theta|phi)(?:_?[0-9]+)?)")


def primed_name(scope: Scope, motion: Survey) -> None:
    """A prime under a dot, or under d^2/dt^2, is likely a part of the name: that of a coordinate in a moving frame."""
    for d in motion.derived:
        is_under = "." in d.node.marks or (d.notation == "total" and d.order - d.node.order > 1)
        if "'" in d.node.marks and is_under and d.node.text in scope.moving:
            raise d.node.error(
                f"{d.node.text}' may be a name, as in a moving frame, but a prime is a derivative: call it "
                f"{d.node.text}_p. If both marks are derivatives by {scope.time}, write them alike; {FIELD_EQUATION}"
            )


def primed_constant(scope: Scope, motion: Survey) -> None:
    """A text that has dots for its rates uses a prime for something else, as for a second mass m'."""
    with_dots = {id(d.node.token.source) for d in motion.derived if "." in d.notation}
    doubted = [d for d in motion.derived if d.notation == "'" and d.order == 1 and id(d.node.token.source) in with_dots]
    sure = {d.node.text for d in motion.derived if d.order > 1 or "'" not in d.notation or d.node.args}
    for node in (d.node for d in doubted if d.node.text not in sure and d.node.text in scope.coordinates):
        raise node.error(
            f"beside dots, {node.text}' may be a name, but a prime is a derivative: call it {node.text}_p. "
            f"If it is the rate of {node.text}, write it with a dot"
        )


def field(scope: Scope, motion: Survey) -> None:
    """Books on waves write dots for the time and primes for the place. That is x, so x itself is no field."""
    clashing: dict[str, set[int]] = defaultdict(set)  # the orders at which primes would mean something else
    for d in motion.derived:
        if "." in d.notation or d.notation == "partial":
            clashing[d.node.text] |= {d.order} if d.node.text == "x" else {1, 2}
        elif d.notation in ("total", "diff") and d.order > 1 and d.variable:
            clashing[d.node.text].add(2)
    for d in motion.derived:
        if "'" in d.notation and min(d.order, 2) in clashing[d.node.text] and d.node.text in scope.moving:
            raise d.node.error(
                f"{d.node.text} has both primes and another kind of derivative, but {FIELD_EQUATION}. "
                f"If all are by {scope.time}, write them alike"
            )
    several = (call for call in motion.calls if len(call.args) > 1 and call.text in scope.applied)
    if not scope.moving and (call := next(several, None)):
        raise call.error(f"{call.text} depends on several variables, and {FIELD_EQUATION}")


def difference(scope: Scope, motion: Survey) -> None:
    orders = motion.orders(scope.time)
    stems = {*scope.coordinates, *(split_index(x)[0] for x in scope.coordinates)}
    for d in motion.derived:
        name = d.node.text
        if name.startswith("Delta_") and name[6:] in stems and orders.get(name) == 1 < max(orders.values()):
            raise d.node.error(
                f"Δ{name[6:]} may be a difference: define it, as in Δq = q_1 - q_2. For a product, write * after Δ"
            )


def product(scope: Scope, motion: Survey) -> None:
    orders = scope.survey.orders(scope.time)
    names = {*scope.survey.alone, *orders} - scope.constants - {"mu", "nu"}
    for name, d in {d.node.text: d for d in reversed(scope.survey.derived)}.items():
        if d.node.exact or is_letter(name) or name not in scope.coordinates:
            continue
        usual = _USUAL_COORDINATE.fullmatch(name)
        for tail in [name[cut:] for cut in range(1, min(len(name), 12)) if is_letter(name[:cut])]:
            if tail not in orders and not (usual and usual[1] == tail):
                continue
            if name in (f"v{tail}", f"p{tail}") and name[0] not in names and orders.get(name) == orders.get(tail) == 1:
                continue  # state-space form. As a product, it would leave an equation too many
            rivals = [n for n in names if n != name and tail in (n, n[1:])]
            if any(orders.get(n, 0) < 2 or orders.get(name, 0) < 2 for n in rivals):
                raise d.node.error(
                    f"'{name}' is ambiguous: write {name.removesuffix(tail)}*{tail}, "
                    f"or list {name} in `coordinates` if it is one"
                )


def twin(scope: Scope, motion: Survey) -> None:
    spelt: dict[tuple[str, str], str] = {}
    for node in (d.node for d in motion.derived if not d.node.exact and d.node.text[-1].isdigit()):
        if (first := spelt.setdefault(split_index(node.text), node.text)) != node.text:
            raise node.error(
                f"{first} and {node.text} are typeset alike: use one spelling, or list both in `coordinates`"
            )
