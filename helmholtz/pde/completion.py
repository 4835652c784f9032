"""A linear PDE with all its integrability conditions, exactly: a Gröbner basis of its differential module.

Derivatives rank by their order first. The `pivots` are all that was divided by, so that for values of the constants at
which none vanishes identically, the basis stays a basis with the same leaders. The solutions are then as many.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, product
from operator import ge
from typing import NamedTuple

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, determinant, each, modular_image
from helmholtz.pde.system import Linear, LinearPDE


class Derivative(NamedTuple):
    """Tuples compare as derivatives rank: by order, then reverse lexicographically, then by the unknown."""

    order: int
    minus: tuple[int, ...]  # minus the number of derivatives by each variable, the last variable first
    unknown: int

    def divides(self, other: "Derivative") -> bool:
        return self.unknown == other.unknown and all(map(ge, self.minus, other.minus))

    def common(self, other: "Derivative") -> "Derivative":
        minus = tuple(map(min, self.minus, other.minus))
        return Derivative(-sum(minus), minus, self.unknown)


@cache
def _stepped(jet: Derivative, place: int, by: int = 1) -> Derivative:
    return Derivative(jet.order + by, (*jet.minus[:place], jet.minus[place] - by, *jet.minus[place + 1 :]), jet.unknown)


Row = dict[Derivative, Element]


@dataclass(eq=False)
class _Rule:
    """The value of its leader and of that's derivatives, each with the state of the basis that it is reduced by."""

    leader: Derivative
    values: dict[Derivative, tuple[int, Row]] = field(default_factory=dict)


class Completion:
    """`reduce` takes an element to its normal form, and `risk` ranks a pivot by how easily it may vanish."""

    def __init__(
        self,
        pde: LinearPDE,
        reduce: Callable[[Element], Element] = lambda x: x,
        risk: Callable[[Element], int] = lambda _: 0,
    ) -> None:
        self.pde, self.field, self._reduce, self._risk = pde, pde.field, reduce, risk
        self._variables, self._columns = pde.variables[::-1], {f: k for k, f in enumerate(pde.unknowns)}
        self._rules: list[list[_Rule]] = [[] for _ in pde.unknowns]
        self._pairs: list[tuple[Derivative, _Rule, _Rule]] = []
        self._state = 0
        self.pivots: list[Element] = []

    def is_regular(self, consequences: Iterable[Sequence[Linear]] = ()) -> bool:
        """Completes the system, unless every solution turns out singular before that.

        `consequences` are ever further equations without derivatives, which are cheaper given than derived. They
        are taken until some add nothing.
        """
        equations = list(map(self._row, self.pde.equations.values()))
        self._add_all([row for row in equations if not _order(row)])
        for batch in consequences:
            if self._is_singular() or not self._add_all(list(map(self._row, batch))):
                break
        # Among equations without derivatives, only the determinant counts: most factors of the pivots cancel in it.
        # A product with a root in it would no longer factor.
        if not any(g.kind == "root" for x in self.pivots for g in x.generators):
            self.pivots = [self.field.product(self.pivots)]
        pending, checked = [*filter(_order, equations), *self._independences()], None
        while pending or self._pairs:
            eliminated = sum(map(self._is_eliminated, self._rules))
            if eliminated != checked and self._is_singular():
                return False
            checked = eliminated
            pending = self._add_lowest(pending or self._next_conditions())
        determinants = list(map(self._determinant, self.pde.invertible))
        self.pivots += determinants if all(determinants) else []
        return all(determinants)

    def leaders(self) -> list[list[tuple[int, ...]]]:
        """For each unknown, how often each of its leaders is differentiated by each variable."""
        return [[tuple(-k for k in rule.leader.minus) for rule in rules] for rules in self._rules]

    def freedom(self) -> dict[str, int]:
        """Of the completed system: the derivatives that no leader divides are the data that may be chosen."""
        leaders, size = self.leaders(), len(self._variables)
        # A variable that has a leader to itself is free in no cone.
        open_ = [[k for k in range(size) if all(leader[k] < sum(leader) for leader in own)] for own in leaders]
        for variables in reversed(range(size + 1)):
            cones = ((own, free) for own, places in zip(leaders, open_) for free in combinations(places, variables))
            if count := sum(_cones(own, free, size) for own, free in cones):
                return {"functions": count, "variables": variables} if variables else {"constants": count}
        return {"constants": 0}

    def basis(self) -> list[Linear]:
        """The equations that it has come to, each solved for its leader, the lowest first.

        That an unknown has no derivative by what is none of its variables goes without saying.
        """
        rules = sorted(
            (rule for rules in self._rules for rule in rules), key=lambda r: (r.leader.order, r.leader.unknown)
        )
        values = ((rule.leader, self._value(rule, rule.leader)) for rule in rules)
        forms = (self._form({leader: self.field.one, **{jet: -c for jet, c in row.items()}}) for leader, row in values)
        return [form for form in forms if all(f.dependencies.issuperset(by) for f, by in form.terms)]

    def normal(self, form: Linear) -> Linear:
        """An equal form on the solutions, with no derivative that the equations give."""
        return self._form(self._normal(self._row(form)))

    def _form(self, row: Row) -> Linear:
        def spelled(jet: Derivative) -> tuple[Symbol, ...]:
            by = (x for x, k in zip(self._variables, jet.minus) for _ in range(-k))
            return tuple(sorted(by, key=lambda x: x.name))

        return Linear(self.field, {(self.pde.unknowns[jet.unknown], spelled(jet)): c for jet, c in row.items()})

    def _add_all(self, rows: list[Row]) -> bool:
        """Equations without derivatives, the best first. A step revisits only those that hold its unknown."""
        before, left = len(self.pivots), dict[int, tuple[tuple[int, ...], Derivative, Row]]()

        def put(number: int, row: Row) -> None:
            if row := self._normal(row):
                risk, (_, leader) = self._safest([(row, jet) for jet in row])
                left[number] = (risk, row[leader].size, len(row), number), leader, row

        for number, row in enumerate(rows):
            put(number, row)
        while left:
            _, leader, row = left.pop(min(rank for rank, _, _ in left.values())[-1])
            self._solve(row, leader)
            for number in [k for k, (_, _, other) in left.items() if leader in other]:
                put(number, left.pop(number)[2])
        return len(self.pivots) > before

    def _safest(self, choices: list[tuple[Row, Derivative]]) -> tuple[int, tuple[Row, Derivative]]:
        """The shortest pivot of those with the least risk, and that risk."""
        ranked = []
        for row, jet in sorted(choices, key=lambda c: (c[0][c[1]].size, len(c[0]))):
            ranked.append((self._risk(row[jet]), (row, jet)))
            if not ranked[-1][0]:
                break
        return min(ranked, key=lambda entry: entry[0])

    def _add_lowest(self, pending: list[Row]) -> list[Row]:
        """Solves the best of the equations of lowest order. The others come back, with any rule that it displaced."""
        lowest = min(map(_order, pending), default=0)
        later = [row for row in pending if _order(row) > lowest]
        rows = [reduced for row in pending if _order(row) == lowest and (reduced := self._normal(row))]
        if not rows:
            return later
        lowest = min(map(_order, rows))
        choices = [(row, jet) for row in rows if _order(row) == lowest for jet in ([max(row)] if lowest else row)]
        _, (row, leader) = self._safest(choices)
        return [*(other for other in rows if other is not row), *later, *self._solve(row, leader)]

    def _solve(self, row: Row, leader: Derivative) -> list[Row]:
        self.pivots.append(pivot := row.pop(leader))
        scale = -pivot.inverse() if row else pivot
        # An equation without derivatives may be solved for any unknown, and that changes the ranking.
        displaced = [
            rule
            for rules in self._rules
            for rule in rules
            if rule.leader.order and (leader.divides(rule.leader) or not leader.order)
        ]
        self._rules = [[rule for rule in rules if rule not in displaced] for rules in self._rules]
        self._pairs = [pair for pair in self._pairs if pair[1] not in displaced and pair[2] not in displaced]
        self._state += 1
        new = _Rule(leader, {leader: (self._state, {jet: self._reduce(c * scale) for jet, c in row.items()})})
        self._pairs += [(leader.common(old.leader), old, new) for old in self._rules[leader.unknown]]
        self._rules[leader.unknown].append(new)
        return [{**rule.values[rule.leader][1], rule.leader: -self.field.one} for rule in displaced]

    def _next_conditions(self) -> list[Row]:
        """The cross derivatives of lowest order, all at once, so that the simplest can be solved first."""
        lowest, one = min(jet.order for jet, _, _ in self._pairs), self.field.one
        due = [pair for pair in self._pairs if pair[0].order == lowest and not self._is_implied(*pair)]
        self._pairs = [pair for pair in self._pairs if pair[0].order > lowest]
        return [self._combined([(one, self._value(a, jet)), (-one, self._value(b, jet))]) for jet, a, b in due]

    def _is_implied(self, jet: Derivative, first: _Rule, second: _Rule) -> bool:
        """By two lower cross derivatives: Buchberger's chain criterion."""
        between = (rule.leader for rule in self._rules[jet.unknown] if rule.leader.divides(jet))
        return any(jet not in (other.common(first.leader), other.common(second.leader)) for other in between)

    def _normal(self, row: Row) -> Row:
        """With no derivative that a rule gives."""
        rules = [next((rule for rule in self._rules[jet.unknown] if rule.leader.divides(jet)), None) for jet in row]
        if not any(rules):
            return dict(row)
        values = (self._value(rule, jet) if rule else {jet: self.field.one} for rule, jet in zip(rules, row))
        return self._combined(zip(row.values(), values))

    def _value(self, rule: _Rule, jet: Derivative) -> Row:
        state, value = rule.values.get(jet, (None, {}))
        if state is None:
            place = next(k for k, (a, b) in enumerate(zip(jet.minus, rule.leader.minus)) if a < b)
            lower, one = self._value(rule, _stepped(jet, place, -1)), self.field.one
            raised = {_stepped(other, place): c for other, c in lower.items()}
            slopes = {other: c.diff(self._variables[place]) for other, c in lower.items()}
            value = self._combined([(one, raised), (one, slopes)])
        if state != self._state:
            rule.values[jet] = self._state, (value := self._normal(value))
        return value

    def _combined(self, weighted: Iterable[tuple[Element, Row]]) -> Row:
        pairs: dict[Derivative, list[tuple[Element, Element]]] = {}
        for weight, row in weighted:
            for jet, c in row.items():
                pairs.setdefault(jet, []).append((weight, c))
        return {jet: c for jet, products in pairs.items() if (c := self._reduce(self.field.dot(products)))}

    def _row(self, form: Linear) -> Row:
        counts = ((f, Counter(by)) for f, by in form.terms)  # comparing symbols one by one is slow
        jets = (
            Derivative(by.total(), tuple(-by.get(x, 0) for x in self._variables), self._columns[f]) for f, by in counts
        )
        return {jet: x for jet, c in zip(jets, form.terms.values()) if (x := self._reduce(c))}

    def _independences(self) -> Iterator[Row]:
        for f, x in product(self.pde.unknowns, self._variables):
            if x not in f.dependencies:
                yield self._row(Linear(self.field, {(f, (x,)): self.field.one}))

    def _is_eliminated(self, rules: list[_Rule]) -> bool:
        return any(not rule.leader.order for rule in rules)

    def _is_singular(self) -> bool:
        """Already now. A regular image modulo a prime spares the determinant."""
        for forms in self.pde.invertible:
            if modular_image(self._general(forms)).rank() < len(forms) and not self._determinant(forms):
                return True
        return False

    def _determinant(self, forms: Array) -> Element:
        return self._reduce(determinant(self._general(forms)))

    def _general(self, forms: Array) -> Array:
        """The matrix, with a symbol for each derivative that is still free."""
        symbols: dict[Derivative, Element] = {}

        def entry(form: Linear) -> Element:
            row = self._normal(self._row(form)) if form else {}
            for jet in sorted(row.keys() - symbols.keys()):
                symbols[jet] = self.field(free_symbol(len(symbols)))
            return self.field.dot((c, symbols[jet]) for jet, c in row.items())

        return each(entry, np.asarray(forms))


def free_symbol(number: int) -> Symbol:
    """A name that no user can type."""
    return Symbol(f"free {number}")


def _order(row: Row) -> int:
    return max(row).order if row else 0


def _cones(leaders: Sequence[tuple[int, ...]], free: tuple[int, ...], size: int) -> int:
    """How many monomials in the other variables no leader divides, whatever the powers of the `free` ones."""
    others = [k for k in range(size) if k not in free]
    cut = [tuple(leader[k] for k in others) for leader in leaders]
    count, level = 0, {(0,) * len(others)}
    while level := {m for m in level if not any(all(a <= b for a, b in zip(leader, m)) for leader in cut)}:
        count += len(level)
        level = {(*m[:k], m[k] + 1, *m[k + 1 :]) for m in level for k in range(len(others))}
    return count
