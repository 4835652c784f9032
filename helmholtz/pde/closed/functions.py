"""What closed forms may be built from: the functions that the equations hold, and where they are singular."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from sympy import Expr, Symbol

from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import Undecided
from helmholtz.pde import trials
from helmholtz.pde.closed.germs import Germs
from helmholtz.pde.closed.recogniser import Recogniser
from helmholtz.pde.closed.shape import Support
from helmholtz.pde.system import LinearPDE

EXPANDABLE = ("symbol", "constant", "exp", "log", "sin", "cos", "root", "atan", "function", "integral")


class Functions:
    """A variable that no coefficient holds is cyclic, and the others are `moving`."""

    def __init__(self, system: LinearPDE, hints: Sequence[Element]) -> None:
        self.field, self.variables, coefficients = system.field, system.variables, system.coefficients()
        self._coefficients = coefficients
        self.own = trials.generators_in(coefficients, self.variables)
        self.moving = [x for x in self.variables if any(x in g.symbols for g in self.own)]
        self.cyclic = [x for x in self.variables if x not in self.moving]
        self._held = closure(g for c in coefficients for g in c.generators)
        self.needed = {g for f in hints for g in f.generators}  # of a point at which the solutions are expanded
        self.further: list[Generator] = []
        self.finer: list[Expr] = []  # sines that solutions hold, of a fraction of an angle of the field
        for g in trials.generators_in(hints, self.moving):
            if g not in self.own and self._is_usable(g):
                self.further.append(g)
        self.poles = self._poles([*coefficients, *hints], system)

    def on_line(self, x: Symbol) -> list[tuple[Generator, ...]]:
        """The generators that the equations hold; and then with the variable itself and those of the hints."""
        own = tuple(g for g in self.own if x in g.symbols)
        more = dict.fromkeys([*own, *(g for g in self.further if x in g.symbols)])
        return list(dict.fromkeys([own, tuple(more), tuple(more | {self.field.generator(x): None})]))

    @property
    def needs_long_series(self) -> bool:
        return any(is_crowded(self.on_line(x)[0]) for x in self.moving)

    def exponentials(self, x: Symbol, factors: int) -> Support:
        """The products of so many of the monomials in exponentials that the equations hold, or of fewer."""
        inner = {g for a in inner_arguments(g.element for g in self.own) for g in a.generators}  # these vary freely
        held = tuple(g for g in self.own if g.kind == "exp" and x in g.symbols and g not in inner)
        own, rows = Support.of(self._coefficients, held).rows, {(0,) * len(held)}
        for _ in range(factors):
            rows |= {tuple(map(add, a, b)) for a in rows for b in own}
        return Support(held, tuple(sorted(rows)))

    def recogniser(self, germs: Germs, x: Symbol | None = None) -> Recogniser:
        """Of constants; or of what is constant on the line of x."""
        atoms = [g for g in self._held if g.symbols.isdisjoint(self.variables)]
        if x is not None:
            atoms += (
                g for g in dict.fromkeys([*map(self.field.generator, self.moving), *self.own]) if x not in g.symbols
            )
        return Recogniser(self.field.one, germs.point.values, atoms)

    def admitted(self, functions: list[Element]) -> list[Element]:
        """New ones. A relation with the old that the field cannot see would make ranks too high."""
        if doubts([*functions, *(g.element for g in (*self.own, *self.further))]):
            self.finer += (g.expr for f in functions for g in f.generators if g.kind == "sin" and g not in self.own)
            raise Undecided("a function of the solutions may depend on those of the equations")
        self.needed |= {g for f in functions for g in f.generators}
        return functions

    def _is_usable(self, g: Generator) -> bool:
        inside, others = closure([g]), self.field.variables - set(self.moving)
        if not g.symbols.isdisjoint(others) or any(h.kind not in EXPANDABLE for h in inside):
            return False
        if any(h.is_integral and len(h.symbols.intersection(self.moving)) > 1 for h in inside):
            return False
        return not doubts(h.element for h in (*self.own, *self.further, g))

    def _poles(self, elements: Sequence[Element], system: LinearPDE) -> list[Element]:
        """Denominators, also those that were cleared from an equation; branch points; and exponentials."""
        field, generators = self.field, [*self.own, *self.further]
        found = divisors([*elements, *inner_arguments(g.element for g in generators)])
        leading = ([c.numerator for (_, by), c in e.terms.items() if by] for e in system.equations.values())
        contents = {spelled(c): c for c in (reduce(lambda a, b: a.gcd(b), polys) for polys in leading if polys)}
        found += [f for c in contents.values() for f, _ in Element(field, field.ring.current(c)).factors()[1]]
        found += [g.arguments[0] for g in generators if g.kind in ("root", "log")]
        found += [g.element for g in generators if g.kind == "exp"]
        poles: list[Element] = []
        for f in found:
            held = trials.generators_in([f], field.variables.union(self.variables))
            if held and set(held) <= set(generators) and f not in poles and -f not in poles:
                poles.append(f)
        return poles


def is_crowded(generators: Sequence[Generator]) -> bool:
    """Whether the monomials in them are many already at a low degree."""
    return sum(g.kind != "cos" for g in generators) > 1
