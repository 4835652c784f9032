"""What a relation must leave as it is, verb by verb, and how the formulas of two answers must agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from helmholtz.testing.answers import equations_of, lagrangians_of, members
from helmholtz.testing.calculus import inner, jacobian, times
from helmholtz.testing.claims import Findings, are_equal, are_independent, is_conserved, is_lagrangian, span, tested
from helmholtz.testing.motions import Motion
from helmholtz.testing.points import FEWEST_POINTS, Point, Unevaluated
from helmholtz.testing.questions import Question
from helmholtz.testing.relations import Changed, Depth

FIT_TOLERANCE = 0.05  # between the accelerations of two models of one recording, as a share of their size
RATE_TOLERANCE = 1e-6  # between rates in double precision and in mpmath
ROUND_OFF = 1e-11  # of the largest rate: what a solved mass matrix may leave in one that is zero
_OPEN = "unknown", "nearly-variational", "nearly-dissipative"


class Fact(NamedTuple):
    """Something of an answer that no relation up to this depth may change. None is open."""

    name: str
    depth: Depth = Depth.TIMED
    value: Callable[[Any], Any] | None = None  # by default the key of that name
    is_yield: bool = False  # a count of what was found, which may be less without a fault

    def of(self, answer: Any) -> Any:
        with suppress(AttributeError):  # as of an `Unknown`
            value = self.value(answer) if self.value else getattr(answer, self.name)
            return None if value in _OPEN else dict(value) if isinstance(value, Mapping) else value
        return None


def _found(name: str, value: Callable[[Any], Any], depth: Depth = Depth.TIMED) -> Fact:
    return Fact(name, depth, value, is_yield=True)


def _as_typed(repair: Any) -> bool | None:
    """Whether they have a Lagrangian. A repair may keep friction unasked, and its verdict is then of another class."""
    if repair.dissipation is not None or "dissipative" in str(repair.as_typed):
        return None
    return True if repair.verdict == "needless" else repair.as_typed and repair.as_typed == "variational"


_VERDICT = Fact("verdict"), Fact("freedom", value=lambda a: None if getattr(a, "substitution", None) else a.freedom)
_CLOSED_FORM = _found("a Lagrangian", lambda a: bool(a.lagrangians))
FACTS: dict[str, tuple[Fact, ...]] = {
    "conditions": (Fact("nonholonomic"), Fact("as_written", Depth.TEXT)),
    "decide": (
        *_VERDICT,
        Fact("douglas_case"),
        Fact("jordan_blocks", value=lambda a: a.jordan_blocks and sorted(a.jordan_blocks)),
    ),
    "multipliers": (Fact("dimension", Depth.LINEAR, lambda a: len(a.basis) if a.complete else None),),
    "solve": (*_VERDICT, Fact("as_written", Depth.TEXT), _CLOSED_FORM),
    "verify": (Fact("valid"), Fact("regular")),
    "repair": (
        Fact("as_typed", value=_as_typed),
        Fact("least", Depth.TEXT, lambda a: len(a.changes) if a.least else None),
        _CLOSED_FORM,
    ),
    "analyze": (
        Fact("energy_conserved", Depth.POINT, lambda a: None if a.system._is_found else a.energy_conserved),
        _found("integrals", lambda a: a.independent, Depth.POINT),
        _found("a Hamiltonian", lambda a: a.hamiltonian is not None),
    ),
    "integrals": (
        Fact("valid"),
        _found("integrals", lambda a: len(getattr(a, "conservation_laws", ())) or a.independent, Depth.POINT),
    ),
    "extend": (Fact("unknowns", Depth.LINEAR, lambda a: len(a.unknowns)),),
    "compare": (Fact("relation"),),
    "search": (),
    "classify": (),
    "jacobiator": (Fact("poisson"), Fact("integrable")),
    "hamiltonize": (Fact("valid"), Fact("canonical", Depth.TEXT), _found("a structure", lambda a: bool(a.structure))),
    "vakonomic": (
        Fact("regular"),
        Fact("included", value=lambda a: a.nonholonomic.included),
        Fact("abnormal", Depth.LINEAR, lambda a: None if a.abnormal is None else bool(a.abnormal)),
    ),
    "identify": (_found("a model", lambda a: a.verdict == "identified"),),
    "motion": (),
    "integrator": (),
}


def compared(changed: Changed, before: Any, after: Any) -> Findings:
    """The answer to `changed.original` against that to `changed.question`, where both of their regions hold."""
    pair = _Pair(changed, before, after)
    if pair.is_apart():
        return Findings()
    findings = Findings()
    for fact in FACTS[changed.original.verb]:
        if pair.keeps(fact.depth):
            findings += _set_against(fact.name, fact.of(before), fact.of(after), is_yield=fact.is_yield)
    if (formulas := getattr(pair, changed.original.verb, None)) and "Unknown" not in map(_kind, (before, after)):
        with suppress(Unevaluated):
            for found in formulas():
                findings += found
    return findings


def _kind(answer: Any) -> str:
    return type(answer).__name__


def _set_against(name: str, *values: Any, is_yield: bool = False) -> Findings:
    first, second = values
    if first == second:
        return Findings(checks=first is not None)
    difference = (f"{name}: {first} became {second}",)
    return Findings(losses=difference) if is_yield or None in (first, second) else Findings(difference, checks=1)


class _Pair:
    """Each method with the name of a verb compares its formulas, in the variables of the original."""

    def __init__(self, changed: Changed, before: Any, after: Any) -> None:
        self.changed, self.question, self.before, self.after = changed, changed.original, before, after
        self.is_exact = not (before.rounded or after.rounded)

    def keeps(self, depth: Depth) -> bool:
        """Potentials and the multipliers of fields are sought in classes that depend on the coordinates."""
        return self.changed.depth <= (min(depth, Depth.LINEAR) if self.question.has("independent") else depth)

    def common(self) -> Motion:
        """The original motion, where the assumptions of both answers hold."""
        is_substituted = any(getattr(answer, "substitution", None) for answer in (self.before, self.after))
        is_eliminated = self.question.has("eliminated") and not self.before.system.rates
        if is_substituted or is_eliminated or not self.is_exact:
            raise Unevaluated("the answers are in other variables")
        motion = Motion(self.question)
        relations = (a for a in self.after.assumptions if isinstance(a, sp.Gt | sp.Ge | sp.Lt | sp.Le))
        theirs = [motion.read(self.changed.back(a.gts - a.lts)) for a in relations]
        return motion.within([*motion.inequalities(self.before.assumptions), *theirs])

    def is_apart(self) -> bool:
        """Whether they are about different sides or branches."""
        if not any(isinstance(a, sp.Gt | sp.Lt) for a in (*self.before.assumptions, *self.after.assumptions)):
            return False
        try:
            return next(self.common().points(), None) is None
        except Unevaluated:
            return bool(self.before.where or self.after.where)

    def solve(self) -> Iterator[Findings]:
        motion, back = self.common(), self.changed.back
        theirs = [(back(f), d and back(d) / self.changed.pace) for f, d in lagrangians_of(self.after)]
        yield tested(motion, (claim for pair in theirs for claim in is_lagrangian(motion, *pair)))
        most = (self.before.freedom or {}).get("constants")
        counts_hessians = not self.question.has("constraints", "dissipative", "independent", "forces")
        if most and counts_hessians:
            every = [motion.read(f) for f in (*self.before.lagrangians, *(f for f, _ in theirs))]
            masses = [jacobian(motion.euler(f), motion.leaders) for f in every]
            if (found := span(motion, masses)) > most:
                yield Findings((f"the Lagrangians span {found} dimensions, and the freedom is {most}",))

    def multipliers(self) -> Iterator[Findings]:
        motion, after = self.common(), self.after
        if not (self.keeps(Depth.LINEAR) and self.before.complete and after.complete) or motion.constraints:
            return
        frame = self._frame(motion)
        ours = [[[motion.read(x) for x in row] for row in g.tolist()] for g in self.before.basis]
        theirs = [
            _pulled(g.applyfunc(lambda x: motion.read(self.changed.back(x))).tolist(), frame) for g in after.basis
        ]
        if found := span(motion, ours + theirs):
            yield _set_against("the span of the multipliers", len(ours), found)

    def conditions(self) -> Iterator[Findings]:
        """The Jacobi endomorphism is a tensor, of the dimension of a squared frequency."""
        motion, first, second = self.common(), self.before.jacobi_endomorphism, self.after.jacobi_endomorphism
        if first is not None and second is not None and not motion.constraints:
            ours, theirs = motion.read(first.trace()), self.changed.back(second.trace()) / self.changed.pace**2
            yield tested(motion, [are_equal(motion, "the trace of the Jacobi endomorphism", theirs, ours)])

    def analyze(self) -> Iterator[Findings]:
        motion = self.common()
        if hasattr(self.after, "currents") or self.before.repair or self.after.repair:
            return
        claims = [is_conserved(motion, self.changed.back(f)) for f in self.after.integrals]
        if self.question.has("lagrangian") and self.keeps(Depth.POINT):
            ours = motion.read(self.before.energy)
            claims.append(are_equal(motion, "the energy", self.changed.back(self.after.energy), ours))
        yield tested(motion, claims)

    def integrals(self) -> Iterator[Findings]:
        before, after = self.before, self.after
        if not hasattr(before, "dimensions") or hasattr(before, "conservation_laws"):
            return
        is_kept = self.keeps(Depth.POINT if before._in_velocities else Depth.LINEAR)
        if is_kept:
            degree = min(len(before.dimensions), len(after.dimensions))
            yield _set_against("dimensions", *(a.dimensions[: degree or None] or None for a in (before, after)))
            yield from self._strata(before.strata, after.strata, Fact("dimension"), is_partition=True)
        motion, theirs = self.common(), [self.changed.back(f) for f in after.integrals]
        claims = [is_conserved(motion, f) for f in theirs]
        has_quadrature = sp.Tuple(*before.integrals, *theirs).has(sp.Integral)
        if is_kept and before.missing == 0 and not (before.variables or has_quadrature):
            graded = set(motion.state) - set(motion.coordinates if before._in_velocities else ())
            counted = [f for f in theirs if not f.has(motion.time) and _degree(f, graded) <= before.degree]
            claim = are_independent(motion, [*before.integrals, *counted], before.independent)
            claims.append(claim._replace(denial="an integral is missing from a list that is said to be whole"))
        yield tested(motion, claims)

    def compare(self) -> Iterator[Findings]:
        if self.before.scale is not None and self.after.scale is not None:
            motion = self.common()
            ours = motion.read(self.before.scale)
            yield tested(motion, [are_equal(motion, "the scale", self.changed.back(self.after.scale), ours)])

    def classify(self) -> Iterator[Findings]:
        for fact in _VERDICT if self.keeps(Depth.TIMED) else ():
            yield from self._strata(self.before.strata, self.after.strata, fact, is_partition=True)

    def search(self) -> Iterator[Findings]:
        answers = self.before, self.after
        if self.keeps(Depth.LINEAR) and all(a.complete and not a.unresolved for a in answers):
            yield from self._strata(self.before.branches, self.after.branches, Fact("dimension"), is_partition=False)

    def hamiltonize(self) -> Iterator[Findings]:
        """A change of time alone, and a measure, are about one reduction."""
        before, after = self.before, self.after
        if getattr(before, "removed", None) is None or after.removed is None or not self.keeps(Depth.LINEAR):
            return
        ours, theirs = set(before.removed), {x for z in after.removed for x in self.changed.back(z).free_symbols}
        for fact in (Fact("by_time_alone"), Fact("invariant_measure")) if ours == theirs else ():
            yield _set_against(fact.name, fact.of(before), fact.of(after))
            yield from self._strata(before.strata, after.strata, fact, is_partition=True)

    def motion(self) -> Iterator[Findings]:
        """Both functions give the rates of the original equations."""
        motion = self.common()
        for answer, back, pace in (self.before, motion.read, S.One), (self.after, self.changed.back, self.changed.pace):
            if answer.inputs:
                return
            state, constants = [back(z) for z in answer.variables], [back(c) for c in answer.parameters]
            rates, time = [times(pace, motion.total(z)) for z in state], back(answer.system.time)
            for point in islice(motion.points(state), FEWEST_POINTS):
                t, z, c, wanted = ([float(point[f]) for f in own] for own in ([time], state, constants, rates))
                found, round_off = answer(*t, z, *c), ROUND_OFF * max(map(abs, wanted))
                is_right = np.allclose(found, wanted, rtol=RATE_TOLERANCE, atol=round_off)
                yield Findings(() if is_right else (f"the rates at {point} are {found}, not {wanted}",), checks=1)

    def integrator(self) -> Iterator[Findings]:
        if not (self.after.repair or self.question.has("dissipation") or self.after.dissipation):
            motion = self.common()
            yield tested(motion, is_lagrangian(motion, self.changed.back(self.after.lagrangian)))

    def identify(self) -> Iterator[Findings]:
        """Both models have the same accelerations at recorded states."""
        if not self.before.verdict == self.after.verdict == "identified":
            return
        back, columns, jets = self.changed.back, self.question.keys["columns"], self.question.jets
        models = [(self.before.lagrangians[0], self.before.dissipation or S.Zero)]
        models.append((back(self.after.lagrangians[0]), back(self.after.dissipation or S.Zero) / self.changed.pace))
        t, q = self.question.time, self.question.coordinates
        recorded = {**columns, **{jets.derivative(x, t): np.gradient(columns[x], columns[t]) for x in q}}
        rows = range(1, len(columns[t]), len(columns[t]) // 12)
        states = [{x: sp.Rational(column[k]) for x, column in recorded.items()} for k in rows]
        found = []
        for lagrangian, dissipation in models:
            keys = {"time": t, "coordinates": q, "lagrangian": lagrangian, "dissipation": dissipation}
            motion = Motion(Question("motion", keys))
            at = (next(motion.within((), state).points()) for state in states)
            found.append(np.array([[float(point[a]) for a in motion.leaders] for point in at]))
        error = max(np.linalg.norm(found[0] - found[1], axis=0) / np.linalg.norm(found[0], axis=0))
        yield Findings((f"the accelerations differ by {error:.0%}",) if error > FIT_TOLERANCE else (), checks=1)

    def _frame(self, motion: Motion) -> list[list[Expr]]:
        """The slopes of the new coordinates by the old."""
        return jacobian([self.changed.back(x) for x in self.after.system.coordinates], motion.coordinates)

    def _strata(self, ours: Any, theirs: Any, fact: Fact, is_partition: bool) -> Iterator[Findings]:
        """At a generic member of each stratum of either table."""
        if ours is None or theirs is None:
            return
        motion = self.common()
        readers = motion.read, lambda f: motion.read(self.changed.back(f))
        tables = [[(s, *equations_of(s, read)) for s in own] for own, read in zip((ours, theirs), readers)]
        for stratum, zero, nonzero in (*tables[0], *tables[1]):
            for member in members(motion, zero, nonzero) if getattr(stratum, "verdict", "") != "undefined" else ():
                for point in islice(member.points(), 1):
                    holding = [[s for s, *own in table if _lies_in(point, *own)] for table in tables]
                    where = f"{fact.name} at {dict(member.definitions) or 'generic values'}"
                    first, second = ([fact.of(s) for s in own] for own in holding)
                    if is_partition and len(first) == len(second) == 1:
                        yield _set_against(where, *first, *second)
                    elif is_partition:
                        yield Findings((f"{where}: the strata are no partition",))
                    elif None not in first + second:  # branches may overlap
                        yield _set_against(where, max(first, default=0), max(second, default=0))


def _lies_in(point: Point, zero: Sequence[Expr], nonzero: Sequence[Expr]) -> bool:
    with suppress(ArithmeticError):
        return all(map(point.sign, nonzero)) and not any(map(point.sign, zero))
    return False


def _pulled(metric: list[list[Expr]], frame: list[list[Expr]]) -> list[list[Expr]]:
    columns = list(zip(*frame))
    return [[inner(a, (inner(row, b) for row in metric)) for b in columns] for a in columns]


def _degree(f: Expr, variables: set[Symbol]) -> float:
    """An upper bound, which is infinite unless it is a polynomial in them."""
    if not f.free_symbols & variables:
        return 0
    if f.is_Add or f.is_Mul:
        return (max if f.is_Add else sum)(_degree(part, variables) for part in f.args)
    if f.is_Pow and f.exp.is_Integer and f.exp > 0:
        return int(f.exp) * _degree(f.base, variables)
    return 1 if f.is_Symbol else inf
