"""`integrals`: first integrals and point symmetries from the equations alone, and the test of a proposed integral."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Expr, Ne, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.kinks import has_step, jumps
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.validity import never_zero, relation
from helmholtz.errors import InputError
from helmholtz.invariants import symmetries
from helmholtz.invariants.counting import count_quadratic, involution
from helmholtz.invariants.integrals import KNOWN, POLYNOMIALS, Integrals
from helmholtz.invariants.noether import Integral, in_scale_of, noether_integrals
from helmholtz.invariants.state import StateSpace
from helmholtz.mechanics.problem import Candidate, Problem
from helmholtz.questions import special_integrals
from helmholtz.questions.any_motion import AnyMotion, motion_of
from helmholtz.questions.asking.strangers import check_known_functions
from helmholtz.questions.legacy import Result, between_limits, generic, off_jumps
from helmholtz.questions.quasi import validity
from helmholtz.results.strata import IntegralStratum
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown
from helmholtz.views.answers import strata as table
from helmholtz.views.document import Block, Details, Formula, Heading, Paragraph, Plot
from helmholtz.words import as_typed

LARGEST_COUNTED = 3  # free coordinates
LARGEST_BRACKETED = 9
_ALL = "until no more could be independent"
_ALL_STEADY = f"{_ALL} without the time"
SYMMETRY_WORK = 2_000_000  # for the symmetries, and again for the brackets: about two seconds


@dataclass(frozen=True)
class PointSymmetry:
    generator: Mapping[str, Expr]  # its components along the time and the coordinates
    integral: Expr | None = None  # Noether's, if it has one for the `lagrangian`


@dataclass(frozen=True, kw_only=True)
class FirstIntegrals(Result):
    integrals: tuple[Expr, ...]
    independent: int
    class_: str  # what was searched
    exhaustive: bool = False  # whether they give all that are free of the time and of degree at most two
    certificate: Mapping[str, Any] | None = None  # of that count
    symmetries: tuple[PointSymmetry, ...] = ()
    lagrangian: Expr | None = None  # given or found; the brackets and Noether's integrals are its own
    involution: tuple[tuple[int, int], ...] | None = None  # the pairs that commute, counted from 1
    integrable: bool | None = None  # True, or not known
    strata: tuple[IntegralStratum, ...] | None = None  # with unknowns; all else is about generic values
    counted: str = ""  # which integrals the strata count

    def listing(self) -> tuple[object, ...]:
        return (*self.integrals, *(s for s in self.strata or () if s.dimension or s.integrals))

    def document(self) -> Iterator[Block]:
        yield Heading("First integrals, verified" if self.integrals else "First integrals: none found")
        yield from (Formula(f"I_{k}", f) for k, f in enumerate(self.integrals, 1))
        searched = Paragraph(f"Searched: {self.class_}.")
        others = {_ALL: "", _ALL_STEADY: " Any other depends on the time."}.get(self.class_, " Others may exist.")
        count = Paragraph(f"Functionally independent: {self.independent}.{others}")
        yield count if self.integrals else searched
        yield from ([Details(searched)] if self.integrals else [])
        if self.exhaustive and self.certificate:
            yield Paragraph(
                f"There are {'no others' if self.integrals else 'none'} that are free of the time and of degree at "
                f"most two in the velocities. The chance of error is below {self.certificate['error_probability']:.0e}."
            )
        if self.lagrangian is not None and self.system.lagrangian is None and (self.involution or self.symmetries):
            yield Formula("L", self.lagrangian, "found; brackets and Noether's theorem refer to it")
        if self.involution is not None and len(self.integrals) > 1:
            pairs = ", ".join(f"(I_{a}, I_{b})" for a, b in self.involution)
            everything = 2 * len(self.involution) == len(self.integrals) * (len(self.integrals) - 1)
            yield Paragraph(f"In involution: {'all' if everything else pairs or 'no pair'}.")
        if self.integrable:
            yield Paragraph("They make the system integrable, in Liouville's sense.")
        if self.symmetries:
            yield Heading("Point symmetries")
        for k, symmetry in enumerate(self.symmetries, 1):
            field = Add(*(c * Symbol(f"partial_{x}") for x, c in symmetry.generator.items()))
            listed = [f"I_{j}" for j, f in enumerate(self.integrals, 1) if f == symmetry.integral]
            yield Formula(f"X_{k}", field, f"conserves {listed[0]}" if listed else "")
            if symmetry.integral is not None and not listed:
                yield Formula(None, symmetry.integral, "is conserved by it")
        yield from table.special_integrals(self.strata, self.counted) if self.strata else ()


@dataclass(frozen=True, kw_only=True)
class Conservation(Result):
    valid: bool
    integral: Expr
    residuals: Mapping[str, Expr]  # its `rate` along the motion, or a `jump` of it

    def document(self) -> Iterator[Block]:
        yield Heading(f"Candidate: {'valid' if self.valid else 'not valid'}")
        yield Formula("I", self.integral, "conserved" if self.valid else "")
        yield from (
            Formula(name, value, "should vanish" if name == "rate" else "where this vanishes")
            for name, value in self.residuals.items()
        )


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    motion = motion_of(problem)
    yield motion.view
    if problem.candidate is not None:
        yield _judged(problem, motion, problem.candidate)
        return
    yield "looking for first integrals"
    with motion.state.field.tentatively():
        for result in _Finder(problem, motion).results():
            yield result
        if problem.unknowns:
            yield "splitting the values of the unknowns"
            for survey in special_integrals.surveys(problem, motion):
                yield survey.added_to(result)


def plots(problem: Problem, result: Result) -> Iterator[Plot]:
    return table.plane_of_integrals(problem.unknowns, getattr(result, "strata", None) or ())


def _judged(problem: Problem, motion: AnyMotion, candidate: Candidate) -> Result:
    if candidate.integral is None or candidate != Candidate(integral=candidate.integral):
        raise InputError("the candidate of `integrals` is one function: --candidate integral=F")
    check_known_functions(problem, [candidate.integral], "candidate")
    state, f = motion.state, motion.read(candidate.integral)
    steps = [(wall, _is_crossed(state, wall)) for wall in jumps([f]) if has_step(f, wall)]
    crossed = [wall for wall, is_crossed in steps if is_crossed]
    faults = {"rate": rate} if is_nonzero(rate := state.flow(f)) else dict(zip(["jump"], crossed))
    if not faults and (unsure := [wall for wall, is_crossed in steps if is_crossed is None]):
        reason = f"the candidate jumps where {unsure[0]} = 0, and it is not known whether motions cross there"
        return Unknown(system=motion.view, reason=as_typed(reason))
    off_walls = () if faults else tuple(relation(Ne, wall) for wall in [*jumps([f]), *state.cuts([f])])
    constant = not any(f.depends_on(x) for x in state.variables[1:])
    return Conservation(
        system=motion.view,
        valid=not faults,
        integral=candidate.integral,
        residuals={name: tidy(state.restored(x), state.speeds) for name, x in faults.items()},
        where=off_walls,
        assumptions=(*off_walls, *validity(problem, [f]), *(generic(problem) if faults else ())),
        warnings=("the candidate is a constant",) if constant and not faults else (),
    )


def _is_crossed(state: StateSpace, wall: Element) -> bool | None:
    """It is not, if its rate is a finite multiple of it. None if the multiple may be infinite on it."""
    if not (rate := state.flow(wall)):
        return False
    if not any(f in (wall, -wall) and k > 0 for f, k in rate.factors()[1]):
        return True
    for pole in divisors([rate, *inner_arguments([rate])]):
        are_coprime = pole not in (wall, -wall) and all(g.kind == "symbol" for g in (pole * wall).generators)
        if pole.symbols & wall.symbols and not (are_coprime or never_zero(pole)):
            return None
    return False


def _speeds_in_words(state: StateSpace) -> str:
    return "velocities" if state.positions else "variables"


class _Finder:
    def __init__(self, problem: Problem, motion: AnyMotion) -> None:
        self.problem, self.motion, self.state, self._shown = problem, motion, motion.state, list[Expr]()
        factors = [f for f in map(motion.read, problem.options.factors) if f.symbols & set(self.state.variables)]
        self.integrals = Integrals(self.state, motion.momenta, factors)
        self.noether: list[Integral] = []
        if motion.sode and motion.lagrangian:
            with attempt("Noether's integrals"), self.state.field.working(SYMMETRY_WORK):
                self.noether = noether_integrals(motion.sode, motion.lagrangian)

    def results(self) -> Iterator[FirstIntegrals]:
        state, motion = self.state, self.motion
        known = [*filter(None, [motion.energy]), *(integral.value for integral in self.noether)]
        steps = self.integrals.search(self.problem.options.degree, known)
        yield from (self._listed() for _ in state.field.exploring(steps))
        yield (result := self._listed())
        with attempt("point symmetries"):
            with state.field.working(SYMMETRY_WORK):
                found_symmetries = self._symmetries()
            yield (result := replace(result, symmetries=found_symmetries))
        if motion.sode and motion.lagrangian and motion.is_free and len(state.speeds) <= LARGEST_BRACKETED:
            with attempt("Poisson brackets"):
                with state.field.working(SYMMETRY_WORK):
                    found = involution(state, motion.lagrangian, self.integrals.values)
                pairs = tuple((a + 1, b + 1) for a, b in found.commuting)
                yield (result := replace(result, involution=pairs, integrable=found.is_integrable or None))
        if state.positions and len(state.speeds) <= LARGEST_COUNTED:
            count = count_quadratic(state, self.problem.options.seed)
            if count.freedom == {"constants": 1 + self.integrals.dimension(2)}:
                yield replace(result, exhaustive=True, certificate=count.certificate)

    def _listed(self) -> FirstIntegrals:
        values, lagrangian, sode = self.integrals.values, self.motion.lagrangian, self.motion.sode
        off_walls = off_jumps(sode.space, [lagrangian]) if sode and lagrangian else ()
        off_walls += tuple(relation(Ne, cut) for cut in self.state.cuts(values))
        self._shown += map(self._show, values[len(self._shown) :])
        return FirstIntegrals(
            system=self.motion.view,
            integrals=tuple(self._shown),
            independent=self.integrals.rank,
            class_=self._class(),
            lagrangian=self.problem.lagrangian or (tidy(lagrangian, self.state.speeds) if lagrangian else None),
            where=off_walls,
            assumptions=(
                *off_walls,
                *validity(self.problem, map(self.state.restored, [*self.state.rates, *values])),
                *between_limits(self._shown),
                *generic(self.problem),
            ),
        )

    def _class(self) -> str:
        if self.integrals.is_full:
            return _ALL_STEADY if self.state.is_autonomous else _ALL
        searched, speeds = self.integrals.polynomials.searched, _speeds_in_words(self.state)
        polynomials = f"polynomials to degree {max(searched, default=0)} in the {speeds}"
        if self.state.positions and searched:
            degrees = ", ".join(str(searched[k]) for k in sorted(searched))
            polynomials += f", with coefficients of degree {degrees} in the functions that the equations hold"
        others = [kind.words for kind in self.integrals.finished if kind not in (POLYNOMIALS, KNOWN)]
        return "; ".join([polynomials, *others])

    def _symmetries(self) -> tuple[PointSymmetry, ...]:
        """Noether's come first. Under constraints or forces, the field of such an integral need be no symmetry."""
        state, scaled = self.state, (in_scale_of(self.state, i, self.integrals.values) for i in self.noether)
        noether = [(i.generator, i.value) for i in scaled if i.generator]
        others = symmetries.point_symmetries(state)
        kept = [
            (y, f)
            for y, f in noether
            if symmetries.keeps_walls(state, y)
            and (self.motion.is_free or len(symmetries.independent(state, [*others, y])) == len(others))
        ]
        pairs: list[tuple[Any, Element | None]] = [*kept, *((y, None) for y in others)]
        chosen = (pairs[k] for k in symmetries.independent(state, [y for y, _ in pairs]))
        return tuple(
            PointSymmetry({x.name: self._show(c) for x, c in y.items()}, f and self._show(f)) for y, f in chosen
        )

    def _show(self, f: Element) -> Expr:
        return tidy(self.state.restored(f), self.state.speeds if self.state.positions else ())
