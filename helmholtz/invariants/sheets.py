"""Relations solved for some coordinates. A search works on one sheet; what it finds is lifted, and tested on all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive, local_sign
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.mechanics.constraints import solved_for
from helmholtz.mechanics.problem import Problem


class Sheet(NamedTuple):
    tied: Mapping[Symbol, Element]  # some coordinates, in terms of the others
    sides: tuple[Element, ...]  # what is positive on it
    others: tuple[Element, ...] = ()  # factors of the relations, whose zeros no sheet reaches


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
            return all(not sheet.others and _vanishes_on(sheet, x) for sheet in self._all)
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

    def granted(self, zeros: Iterable[Element]) -> list[Element]:
        """What `assume` makes positive, if these vanish only because it leaves out a sheet."""
        if not self.relations.functions or not any(map(self.relations.reduce, zeros)):
            return []
        return [side for side in self.home.sides if all(side in sheet.sides for sheet in self._all)]

    def sides_at_home(self, x: Element) -> list[Element]:
        """What is positive on the home sheet, and on the part of it where x has the form that it has there."""
        field, known = x.field, len(x.field.signs)
        with field.tentatively():
            x.subs(self.home.tied)
            taken = [s for s in map(self.lifted, field.signs[known:]) if field.anchor.allows(-s.expr())]
        return [*self.home.sides, *taken]

    def are_alike(self, elements: Sequence[Element]) -> bool:
        """Whether no root or sign in these, nor a relation that factors, can make them differ from sheet to sheet."""
        if any(len(self._factors(relation)) > 1 for relation in self.relations.functions):
            return False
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
            side *= self._outside_root(reach := offset.subs({x: value}))
            mirrored = [(value - 2 * reach, (-side,))] if field.anchor.allows(-side.expr()) else []
            choices = [(value, (side,)), *mirrored]
        others = (*sheet.others, *(f for f in self._factors(relation) if not f.depends_on(x)))
        for root, own in choices:
            with field.tentatively():
                tied = {y: old.subs({x: root}) for y, old in sheet.tied.items()} | {x: root}
            yield from self._through(Sheet(tied, (*sheet.sides, *own), others), left[1:])

    def _factors(self, x: Element) -> list[Element]:
        """Those that hold a coordinate, and may vanish."""
        moving = (f for f, k in x.factors()[1] if k > 0 and f.depends_on(*self.relations.coordinates))
        return [f for f in moving if not is_plainly_positive(f) and all(g.kind != "root" for g in f.generators)]

    def _outside_root(self, reach: Element) -> Element:
        """Where this changes sign the sheets cross, as y = x and y = -x do. It is positive at the real point."""
        odd = reach.field.product(f for f, k in reach.factors()[1] if k % 2)
        return reach.field.product(f * local_sign(f) for f in self._factors(odd))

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
