"""What is claimed of a list of first integrals as a whole: how much it leaves out, and the algebra that it spans."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Affirmation, Claim, Fields
from helmholtz.claims.readings import Readings
from helmholtz.claims.writing import Writer, quick
from helmholtz.invariants import products
from helmholtz.invariants.census import Census, Count
from helmholtz.invariants.counting import has_firm_count
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.poisson import PoissonAlgebra
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import USELESS_ERROR


@dataclass(frozen=True, eq=False)
class Counted(Claim[Fields]):
    """There are so many integrals up to each degree, and products of those listed span all but the `missing` ones."""

    census: Census
    count: Count
    state_of: Callable[[Problem], OnSheet]  # for another reading of the decimals

    def holds(self) -> bool:
        """The count is made on one sheet, and speaks for the others only if they have the same equations."""
        state, count = self.census.state, self.count
        return (
            state.sheets.are_alike(state.whole.rates)
            and all(written <= most for written, most in zip(count.written, count.dimensions, strict=True))
            and count.certificate["error_probability"] <= USELESS_ERROR
        )

    def statement(self, write: Writer) -> Fields:
        dimensions, written, degree = self.count.dimensions, self.count.written, len(self.count.dimensions)
        stated: Fields = {"dimensions": dimensions, "certificate": self.count.certificate}
        if degree >= 2 and dimensions[1] == written[1] and not self.census.is_restricted:
            stated["exhaustive"] = True
        if self.census.degree in (None, degree):
            stated |= {"degree": degree, "dimension": dimensions[-1]}
            if not (missing := dimensions[-1] - written[-1]) or not self.count.has_uncounted:
                stated["missing"] = missing
        return stated

    def denials(self, statement: Fields) -> Collection[str]:
        return ["dimensions"]

    def is_firm(self, readings: Readings) -> bool:
        states, dimensions = list(map(self.state_of, readings.problems)), self.count.dimensions
        return has_firm_count(states, len(dimensions), self.census.variables, dimensions[-1])


@dataclass(frozen=True, eq=False)
class InMomenta(Affirmation[Fields]):
    """With these momenta put in, these are the integrals."""

    algebra: PoissonAlgebra
    names: Sequence[Symbol]

    @cached_property
    def _functions(self) -> list[Element]:
        state = self.algebra.state
        return [f.subs(dict(zip(state.speeds, map(state.field, self.names)))) for f in self.algebra.functions]

    def holds(self) -> bool:
        momenta = dict(zip(self.names, self.algebra.momenta))
        return all(g.subs(momenta) == f for g, f in zip(self._functions, self.algebra.integrals))

    def statement(self, write: Writer) -> Fields:
        return {
            "momenta": write.table(dict(zip(self.names, self.algebra.momenta)), self.algebra.state.speeds, tidy),
            "in_momenta": tuple(write.aside(f, self.names, tidy) for f in self._functions),
        }


@dataclass(frozen=True, eq=False)
class Commuting(Affirmation[Fields]):
    """These pairs commute, and perhaps enough of them for Liouville's theorem."""

    algebra: PoissonAlgebra

    def holds(self) -> bool:
        """The brackets are computed as those of integrals."""
        return all(map(self.algebra.state.is_integral, self.algebra.integrals))

    def statement(self, write: Writer) -> Fields:
        return {
            "involution": tuple((a + 1, b + 1) for (a, b), value in self.algebra.brackets.items() if not value),
            "integrable": self.algebra.is_integrable() or None,
        }


@dataclass(frozen=True, eq=False)
class Expressed(Affirmation[list[Expr | None]]):
    """Each target is this polynomial in the named functions; or, where none is found, this function of the state."""

    state: OnSheet
    targets: Sequence[Element]
    functions: dict[Symbol, Element]
    degrees: Sequence[int]  # that the functions count for
    top: int
    renamed: Mapping[Symbol, Element] | None  # what the variables of the targets stand for; None leaves those out

    @cached_property
    def _polynomials(self) -> list[Element | None]:
        field, names = self.state.field, list(map(self.state.field, self.functions))
        words = [word for _, word in products.by_degree(self.degrees, self.top)]
        found = products.in_terms_of(self.targets, list(self.functions.values()), words, self.state.variables)
        return [
            field.dot((c, field.product(names[k] for k in word)) for word, c in weights.items()) if weights else None
            for weights in found
        ]

    def holds(self) -> bool:
        return all(p is None or p.subs(self.functions) == x for p, x in zip(self._polynomials, self.targets))

    def statement(self, write: Writer) -> list[Expr | None]:
        others = (None if self.renamed is None else x.subs(self.renamed) for x in self.targets)
        chosen = (p or other for p, other in zip(self._polynomials, others))
        return [None if x is None else write.aside(x, (), quick) for x in chosen]
