"""The motion that a question states, as a space of points: its highest derivatives are solved for at each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from math import prod
from random import Random

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.testing.calculus import add, derivation, inner, jacobian, minus, partial, symbols, times
from helmholtz.testing.points import Linear, Point, Space, Unevaluated, points
from helmholtz.testing.questions import Question, plain

# With these the state is not one of coordinates and their derivatives, or the motion is not the one that is stated.
_OTHER_STATES = "velocities", "controls", "relations", "bivector", "branch", "paths", "columns"


class Motion:
    """Raises `Unevaluated` for equations that are not linear in their highest derivatives, and for quasi-velocities."""

    def __init__(self, question: Question) -> None:
        if question.has(*_OTHER_STATES):
            raise Unevaluated("the state is not in coordinates")
        self.question, self.jets, self.time = question, question.jets, question.time
        self.coordinates = question.coordinates
        self.definitions: Mapping[Symbol, Expr] = {}
        self.region = self.inequalities(question.keys.get("assume", ()))
        self.constraints = [self.read(c) for c in question.keys.get("constraints", ())]
        self.forces = [self.read(question.keys.get("forces", {}).get(x, S.Zero)) for x in self.coordinates]
        self.velocities = [self.jets.derivative(x, self.time) for x in self.coordinates if self.has_time]
        self.normals = jacobian(self.constraints, self.velocities)
        self._reactions = [Symbol(f"reaction {k}") for k in range(len(self.constraints))]
        self.stated, self.equations = self._stated()
        self.dependent, self.leaders = self._dependent(), self._leaders()
        self._stage = cache(self._new_stage)
        self._stage(())

    @property
    def has_time(self) -> bool:
        return self.time in self.jets.independent

    @property
    def state(self) -> list[Symbol]:
        """Of ordinary equations: all below the highest derivatives."""
        tops = (self.jets.among([x]).get(x) for x in self.leaders)
        return [self.jets.derivative(u, *by[:k]) for u, by in filter(None, tops) for k in range(len(by))]

    def read(self, formula: Expr) -> Expr:
        """With a definite function, the same each time, in the place of each arbitrary one."""
        formula = plain(formula, self.question)
        if not formula.has(AppliedUndef):
            return formula
        return formula.replace(lambda f: isinstance(f, AppliedUndef), _stand_in).doit(integrals=False)

    def inequalities(self, assumptions: Iterable[Basic | str]) -> list[Expr]:
        """What must be positive. Sentences, divisors and equations are passed over."""
        return [self.read(a.gts - a.lts) for a in assumptions if isinstance(a, sp.Gt | sp.Ge | sp.Lt | sp.Le)]

    def within(self, region: Iterable[Expr] = (), definitions: Mapping[Symbol, Expr] | None = None) -> "Motion":
        """On a part of its space; or with names for functions, such as momenta, and values for constants."""
        part = copy(self)
        part.region, part.definitions = [*self.region, *region], {**self.definitions, **(definitions or {})}
        return part

    def points(self, formulas: Sequence[Expr] = ()) -> Iterator[Point]:
        """Of every sign that matters to these formulas, where the problem is real and its region allows."""
        space = Space(self.definitions, self._solved, self._size)
        return points(space, [*self.stated, *self.leaders], self.region, formulas)

    def total(self, f: Expr, *by: Symbol) -> Expr:
        """The total derivative, by the time unless other variables are named."""
        for s in by or [self.time]:
            f = derivation(lambda x, s=s: self._rate(x, s))(f)  # type: ignore[misc]
        return f

    def euler(self, lagrangian: Expr, dissipation: Expr | None = None) -> list[Expr]:
        """d/dt dL/dx' - dL/dx - dD/dx' less the known forces, and its kin for fields and for any order."""
        terms = {x: [times(S.NegativeOne, force)] for x, force in zip(self.coordinates, self.forces)}
        for x, (u, by) in self.jets.among(symbols(lagrangian)).items():
            terms[u].append(self._by_parts(partial(lagrangian, x), by))
        for x, (u, by) in self.jets.among(() if dissipation is None else symbols(dissipation)).items():
            if by.count(self.time) == 1:
                terms[u].append(self._by_parts(partial(dissipation, x), [s for s in by if s != self.time]))
        return [add(own) for own in terms.values()]

    def _by_parts(self, slope: Expr, by: Sequence[Symbol]) -> Expr:
        return times(S.NegativeOne ** (len(by) + 1), self.total(slope, *by) if by else slope)

    def _rate(self, x: Symbol, s: Symbol) -> Expr:
        if x in self.definitions:
            return self.total(self.definitions[x], s)
        return self.jets.derivative(x, s) if self.jets.jet(x) else S.One if x == s else S.Zero

    def _stated(self) -> tuple[list[Expr], list[Expr]]:
        """What was typed, and the equations that fix the highest derivatives."""
        keys, kept = self.question.keys, [self.total(c) for c in self.constraints]
        if self.question.has("equations"):
            typed = [self.read(e) for e in keys["equations"]]
            is_extension = len(typed) == len(self.coordinates)
            return [*typed, *self.constraints], typed if is_extension else [*typed, *kept]
        typed = [self.read(keys.get(key, S.Zero)) for key in ("lagrangian", "dissipation")]
        reactions = (inner(self._reactions, (row[k] for row in self.normals)) for k in range(len(self.coordinates)))
        return [*typed, *self.constraints], [*map(minus, self.euler(*typed), reactions), *kept]

    def _dependent(self) -> list[Symbol]:
        """One velocity for each constraint: if it can be, one that has no equation and enters most simply."""
        typed = symbols(*self.stated) if self.question.has("equations") else []
        chosen: list[Symbol] = []
        for row in self.normals:
            slopes = {v: slope for v, slope in zip(self.velocities, row) if slope != 0 and v not in chosen}
            costs = {v: (self.jets.derivative(v, self.time) in typed, len(symbols(slopes[v]))) for v in slopes}
            if not costs:
                raise Unevaluated("a constraint holds no velocity of its own")
            chosen.append(min(reversed(costs), key=costs.__getitem__))
        return chosen

    def _leaders(self) -> list[Symbol]:
        held = self.jets.among(symbols(*self.equations))
        ranked = sorted(held, key=lambda x: (held[x].by.count(self.time), len(held[x].by)))
        highest = {held[x].variable: x for x in ranked}
        is_reacting = not self.question.has("equations")
        return [*(highest[u] for u in self.coordinates if u in highest), *self._reactions * is_reacting]

    def _solved(self, x: Symbol) -> Linear | None:
        if x in self.dependent:
            return self._stage(None)
        if x in self.leaders:
            return self._stage(())
        if jet := self.jets.jet(x):
            for u, by in self.jets.among(self.leaders).values():
                if u == jet.variable and all(jet.by.count(s) >= by.count(s) for s in by):
                    beyond = [s for s in self.jets.independent for _ in range(jet.by.count(s) - by.count(s))]
                    return self._stage(tuple(beyond))
        return None

    def _new_stage(self, by: tuple[Symbol, ...] | None) -> Linear:
        """The equations, differentiated so often; for None, the constraints."""
        equations, unknowns = (self.constraints, self.dependent) if by is None else (self.equations, self.leaders)
        if by:
            equations = [self.total(e, *by) for e in equations]
            unknowns = [self.jets.derivative(x, *by) for x in self.jets.among(unknowns)]
        slopes = jacobian(equations, unknowns)
        if len(equations) != len(unknowns) or set(unknowns) & set(symbols(*(x for row in slopes for x in row))):
            raise Unevaluated("the equations cannot be solved")
        return Linear(equations, unknowns, slopes)

    def _size(self, x: Symbol) -> float:
        u, by = self.jets.jet(x) or (x, ())
        return self.question.sizes.get(u, 1.0) / prod(self.question.sizes.get(s, 1.0) for s in by)


def _stand_in(f: AppliedUndef) -> Expr:
    rng = Random(f.name)
    first, second = (sp.Add(*(sp.Rational(rng.randint(3, 30), 31) * x for x in f.args)) for _ in range(2))
    return 2 + first + sp.sin(second + 1) + first**3 / 7
