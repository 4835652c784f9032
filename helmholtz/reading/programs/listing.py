"""From terms to the notation's trees: every variable gets its name, and a program becomes keys of a problem."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile
from typing import Any

from sympy import Rational, S

from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.entries import Listing
from helmholtz.reading.notation.from_sympy import spelled
from helmholtz.reading.notation.tree import Node, Source, Token
from helmholtz.reading.notation.vocabulary import LETTER_NAMES
from helmholtz.reading.programs.syntax import Fault
from helmholtz.reading.programs.terms import ONE, ZERO, Term, Unread, Variable, product
from helmholtz.reading.programs.values import Equation
from helmholtz.words import undotted

Balances = dict[Variable, tuple[Term, Term]]  # the mass and the force of each velocity


@dataclass(frozen=True)
class Wishes:
    """The keys beside a program that bear on how it is read."""

    kept: frozenset[str] = frozenset()  # constants that stay names
    functions: frozenset[str] = frozenset()
    time: str = ""
    coordinates: tuple[str, ...] = ()
    length: int | None = None  # of the state


def rate_of(x: Term) -> Term:
    return x if isinstance(x, Unread) else Term("derivative", [x])


def equations_of(state: Sequence[Variable], rates: Sequence[Term], balances: Balances) -> list[Equation]:
    """x' = rate, or M x' = f where the rates are the solution of that. Positions come before their velocities."""
    solved: dict[int, dict[int, Variable]] = {}
    for x, rate in zip(state, rates):
        if rate.kind == "solved":
            solved.setdefault(id(rate.value[0]), {}).setdefault(rate.value[1], x)
    found = {}
    for x, rate in zip(state, rates):
        system, k = rate.value if rate.kind == "solved" else (None, 0)
        unknowns = solved.get(id(system), {})
        if system is not None and len(unknowns) == len(system.right) and unknowns[k] is x:
            row = enumerate(system.matrix.entries[k])
            found[x] = Equation(sum((m * rate_of(unknowns[j]) for j, m in row), ZERO), system.right[k])
        else:
            mass, force = balances.get(x, (ONE, rate))
            found[x] = Equation(mass * rate_of(x), force)
    return [found[x] for x in dict.fromkeys([*positions(state, rates), *state])]


def positions(state: Sequence[Variable], rates: Sequence[Term]) -> dict[Variable, Variable]:
    """Half of the state, each with the entry of the other half that is its rate; or none."""
    pairs: dict[Variable, Variable] = {}
    for x, v in zip(state, rates):
        taken = {*pairs, *pairs.values()}
        if isinstance(v, Variable) and v.role == "state" and v is not x and taken.isdisjoint({x, v}):
            pairs[x] = v
    return pairs if 2 * len(pairs) == len(state) else {}


def force_balances(state: Sequence[Variable], rates: Sequence[Term]) -> Balances:
    """If the program divides a sum of forces by a constant; or none."""
    velocities = set(positions(state, rates).values())
    found = {v: _mass_and_force(rate) for v, rate in zip(state, rates) if v in velocities}
    if any(mass.varies or force.kind in ("solved", "unread") for mass, force in found.values()):
        return {}
    parts = (part for mass, force in found.values() if mass is not ONE for part in (force, *force.args))
    return found if any(part.kind == "sum" and part.varies for part in parts) else {}


def _mass_and_force(rate: Term) -> tuple[Term, Term]:
    """Of f/m or 1/m*f. The l of g/l*sin(x) is no mass."""
    factors = rate.args if rate.kind == "product" else ()
    divisors = list(takewhile(_is_divisor, reversed(factors)))
    forces = factors[: len(factors) - len(divisors)]
    if not divisors:
        forces = factors[len(divisors := list(takewhile(_is_divisor, factors))) :]
    if not divisors:
        return ONE, rate
    masses = (x.args[0] if x.kind == "over" else ONE / x for x in divisors)
    return reduce(product, masses), reduce(product, forces, ONE)


def _is_divisor(factor: Term) -> bool:
    return factor.kind == "over" or (factor.kind == "number" and factor.value.numerator == 1)


def name_state(state: Sequence[Variable], rates: Sequence[Term], names: Sequence[str]) -> None:
    """With the user's `coordinates`, unless those are the program's own names."""
    if set(names) <= {_plain(x.alias or x.name) for x in state}:
        return
    named = state if len(names) == len(state) else list(positions(state, rates))
    if len(names) != len(named):
        own = ", ".join(_plain(x.alias or x.name) for x in state)
        raise InputError(f"coordinates: the state is {own}; name all its entries, or the half that are positions")
    for x, name in zip(named, names):
        x.alias = name


def _plain(name: str) -> str:
    """x_dot is the notation's name for x', and so a variable of that name is xdot."""
    if name[1:] and spelled(name).startswith("s_") and not name.isascii():  # no name of the notation, such as dθ
        name = "".join(LETTER_NAMES.get(c, c) for c in unicodedata.normalize("NFKC", name))
    stem, order = undotted(spelled(name))
    return f"{stem}{'d' * order}ot" if order else stem


class Writer:
    """Different variables get different names: first the time, then the state, then the constants as they are met."""

    def __init__(self, where: str, time: Variable, state: Iterable[Variable], wishes: Wishes) -> None:
        self._token, self._kept = Token("program", "", 0, Source("", where)), wishes.kept
        self._names: dict[Variable, str] = {}
        self._replaced: dict[str, object] = {}
        self._room = limits.LISTED_NODES
        self.time = self._names[time] = wishes.time or _plain(time.name)
        for x in state:
            self._names[x] = self._free([x.alias or x.name, x.name], self._names.values())

    def listing(self, equations: Iterable[Equation], starts: Mapping[Variable, Term], **keys: Any) -> Listing:
        relations = [self._relation(e.left, e.right) for e in equations]
        moving = {n.text for relation in relations for n in relation.walk() if n.order}
        known = {x: v for x, v in starts.items() if self._names.get(x) in moving and _is_number(v)}
        keys |= {"equations": relations, "time": Node("name", self._token, text=self.time)}
        return Listing(keys | ({"initial": [self._relation(*pair) for pair in known.items()]} if known else {}))

    def of_right_side(
        self, state: Sequence[Variable], rates: Sequence[Term], starts: Mapping[Variable, Term], arguments: Any
    ) -> Listing:
        """Its callers pass the state and the further `arguments` by position, so their order is kept."""
        balances = force_balances(state, rates)
        listing = self.listing(equations_of(state, rates, balances), starts)
        names = (self._names[x] for x in (*state, *_in_order(arguments)) if x in self._names)
        return replace(listing, layout=tuple(dict.fromkeys(names)), is_divided=bool(balances))

    def _relation(self, left: Term, right: Term) -> Node:
        return Node("relation", self._token, (self.tree(left), self.tree(right)), value=["="])

    def _free(self, names: Sequence[str], taken: Collection[str]) -> str:
        name = next((name for name in map(_plain, names) if name not in taken), _plain(names[-1]))
        while name in taken:
            name += "_"
        return name

    def _name(self, x: Variable) -> str:
        own = x.alias or x.name
        if x in self._names:
            return self._names[x]
        if x.role in ("state", "time"):
            raise Fault(f"the right-hand side remembers {own} from an earlier call")
        if own in self._kept and _plain(own) not in {self._names[y] for y in self._names if y.role != "constant"}:
            if x.replaces is not None and self._replaced.setdefault(own, x.replaces) != x.replaces:
                raise Fault(f"the program gives {own} several values, so it cannot stay one constant; rename one")
            return self._names.setdefault(x, _plain(own))
        if x.parts:
            raise Fault(f"{own} is used as one number, and also as a vector or a record")
        return self._names.setdefault(x, self._free([own, f"{x.owner}_{own}".lstrip("_")], self._names.values()))

    def tree(self, term: Term, depth: int = 0) -> Node:
        self._room -= 1
        if self._room < 0 or depth > 2 * limits.NESTING:
            raise Fault(
                f"written out, the equations pass the limit of {limits.LISTED_NODES} operations or "
                f"{limits.NESTING} levels"
            )
        if isinstance(term, Unread):
            raise term.fault
        if not isinstance(term, Term):
            raise Fault("a number is wanted for each rate")
        node = Node(term.kind, self._token, tuple(self.tree(inner, depth + 1) for inner in term.args))
        match term.kind:
            case "name" if isinstance(term, Variable):
                return self._variable(term, depth)
            case "number" | "decimal":
                return replace(node, kind="number", value=Rational(term.value), decimal=term.kind == "decimal")
            case "tree":
                return term.value
            case "pi":
                return replace(node, kind="number", value=S.Pi)
            case "solved":
                system, k = term.value
                return self.tree(system.matrix.solution(system.right, k), depth + 1)
            case "derivative" if node.args[0].kind == "name":
                return replace(node.args[0], order=node.args[0].order + 1)
            case "derivative":
                return replace(node, args=(*node.args, Node("time", self._token)), text="total")
            case "call" | "function":
                return replace(node, text=term.value if term.kind == "function" else self._name(term.value))
            case "product":  # its divisors are bare, and elsewhere each is a product of its own
                return replace(
                    node, args=tuple(n.args[0] if t.kind == "over" else n for t, n in zip(term.args, node.args))
                )
            case "over":
                return Node("product", self._token, (node,))
        return node

    def _variable(self, x: Variable, depth: int) -> Node:
        if x.meaning is not None:
            return self.tree(x.meaning, depth + 1)
        if x.role != "input":
            return Node("name", self._token, text=self._name(x))
        return Node("call", self._token, (Node("name", self._token, text=self.time),), self._name(x))


def _in_order(value: Any) -> Iterator[Variable]:
    """The variables in it, with p[0] before p[1]."""
    if isinstance(value, Variable):
        yield value
        value = [value.parts[key] for key in sorted(value.parts, key=lambda key: key if type(key) is tuple else ())]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from _in_order(inner)


def _is_number(term: object) -> bool:
    is_plain = isinstance(term, Term) and not isinstance(term, Unread)
    return (
        is_plain
        and isinstance(term, Term)
        and all(x.meaning is not None and not x.meaning.variables for x in term.variables)
    )
