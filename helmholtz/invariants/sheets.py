"""Relations solved for some coordinates. A search works on one sheet; what it finds is lifted, and tested on all."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.mechanics.constraints import solved_for
from helmholtz.mechanics.problem import Problem


class Sheet(NamedTuple):
    tied: Mapping[Symbol, Element]  # some coordinates, in terms of the others
    sides: tuple[Element, ...]  # what is positive on it


@dataclass(frozen=True, eq=False)
class Sheets:
    """Those that `assume` allows. Without relations there is one, which ties nothing."""

    relations: Relations

    @cached_property
    def home(self) -> Sheet:
        return next(self._through(Sheet({}, ()), self.relations.functions))

    def lifted(self, f: Element) -> Element:
        """With each tied coordinate in the place of the root that stood for it. On the home sheet it is equal to f."""
        roots = [(x, root) for x, value in self.home.tied.items() if (root := self._root_of(value))]
        with suppress(Undecided), f.field.tentatively():
            for x, root in sorted(roots, key=lambda pair: -pair[1].index):  # a later root may hold an earlier one
                parts = self.home.tied[x].collect([root])
                f = _replaced(f, root, (f.field(x) - parts.get((0,), 0)) / parts[1,])
        return f

    def is_zero(self, x: Element) -> bool:
        """On all of the manifold: modulo the relations or, where those tie functions, sheet by sheet."""
        if not (x := self.relations.reduce(x)) or not self.relations.functions:
            return not x
        with suppress(Undecided, ZeroDivisionError):
            return all(_vanishes_on(sheet, x) for sheet in self._all)
        return False

    def is_zero_at_home(self, x: Element) -> bool:
        with suppress(Undecided, ZeroDivisionError), x.field.tentatively():
            return not x.subs(self.home.tied)
        return False

    def is_nonzero(self, x: Element) -> bool:
        """On some sheet, with proof. Raises Undecided if it is not shown to vanish on all, either."""
        if not self.relations.functions:
            return is_nonzero(x)
        if self.is_zero(x):
            return False
        with suppress(Undecided), x.field.tentatively():
            if any(is_nonzero(x.subs(sheet.tied)) for sheet in self._through(Sheet({}, ()), self.relations.functions)):
                return True
        raise Undecided("an expression could not be told from zero on the relations")

    def are_alike(self, elements: Sequence[Element]) -> bool:
        """Whether no root or sign in these can make them differ from sheet to sheet."""
        branched = (g for g in closure(g for x in elements for g in x.generators) if g.kind in ("root", "sign"))
        return all(g.symbols.isdisjoint(self.relations.coordinates) for g in branched)

    @cached_property
    def _all(self) -> list[Sheet]:
        return list(self._through(Sheet({}, ()), self.relations.functions))

    def _through(self, sheet: Sheet, left: Sequence[Element]) -> Iterator[Sheet]:
        if not left:
            yield sheet
            return
        field, number = left[0].field, len(self.relations.functions) - len(left) + 1
        free = [x for x in self.relations.coordinates[::-1] if x not in sheet.tied]
        with field.tentatively():
            x, value = solved_for(left[0].subs(sheet.tied), free, number)
            sides = [s for s in field.signs if s.diff(x).number and not (s - s.diff(x) * field(x)).depends_on(x)]
        choices: list[tuple[Element, tuple[Element, ...]]] = [(value, ())]
        if (relation := left[0].subs(sheet.tied)).diff(x).depends_on(x):
            # The two roots of a quadratic lie on either side of the zero of its slope.
            offset = relation.diff(x) / relation.diff(x).diff(x)
            side = offset if offset in sides else -offset
            mirrored = [(value - 2 * offset.subs({x: value}), (-side,))] if field.anchor.allows(-side.expr()) else []
            choices = [(value, (side,)), *mirrored]
        for root, own in choices:
            with field.tentatively():
                tied = {y: old.subs({x: root}) for y, old in sheet.tied.items()} | {x: root}
            yield from self._through(Sheet(tied, (*sheet.sides, *own)), left[1:])

    def _root_of(self, value: Element) -> Generator | None:
        """The last that moves; or else a constant one, as two planes have."""
        roots = [g for g in value.generators if g.kind == "root"]
        return max(roots, key=lambda g: (not g.symbols.isdisjoint(self.relations.coordinates), g.index), default=None)


def near_relations(problem: Problem) -> Problem:
    """With the real point near the relations, so that they can be solved for their last coordinates."""
    q = problem.coordinates
    last = ((c, [x for x in q if c.has(x)][-1]) for c in problem.relations if c.has(*q))
    squares = [(c.diff(x) ** 2 - 2 * c * c.diff(x, 2)).subs(x, 0) for c, x in last if c.diff(x, 2) != 0]
    return replace(problem, assume=(*problem.assume, *(s > 0 for s in squares if not s.is_number)))


def _vanishes_on(sheet: Sheet, x: Element) -> bool:
    """With no sign taken but those that x and the sheet need in order to be real."""
    field, known = x.field, len(x.field.signs)
    with field.tentatively():
        if x.subs(sheet.tied):
            return False
        generators = closure(g for y in (x, *sheet.tied.values()) for g in y.generators)
        real = [y.subs(sheet.tied) for g in generators for y in g.domain]
        return all(any(y and is_plainly_positive(y / s) for y in real) for s in field.signs[known:])


def _replaced(f: Element, root: Generator, image: Element) -> Element:
    """Factor by factor, and inside other functions too."""
    field = f.field
    if root not in closure(f.generators):
        return f
    if any(g is not root and root in closure([g]) for g in f.generators):
        radicand, formula = root.arguments[0].expr(), image.expr()
        return field(
            f.expr().replace(
                lambda e: e.is_Pow and e.base == radicand and not e.exp.is_Integer, lambda e: formula ** (2 * e.exp)
            )
        )
    number, factors = f.factors()
    images = ((field.dot((c, image**j) for (j,), c in p.collect([root]).items()), k) for p, k in factors)
    return field.product(p**k for p, k in images) * number
