"""`integrals`: first integrals and point symmetries from the equations alone, and the test of a proposed integral."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from sympy import Basic, Expr, Symbol

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.claims.check import Definition, Fields, check
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, off_jumps
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.invariants.census import Census
from helmholtz.invariants.claims import (
    Conserved,
    Generated,
    GivesMotion,
    Independent,
    Proposed,
    Scope,
    Symmetric,
)
from helmholtz.invariants.claims_on_lists import Commuting, Counted, Expressed, InMomenta
from helmholtz.invariants.further import all_symmetries, of_noether
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.noether import Integral, in_scale_of, noether_integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.poisson import CanonicalAlgebra, PoissonAlgebra
from helmholtz.invariants.reasons import Kind, Sought, UnsureJump
from helmholtz.invariants.symmetries import Symmetry
from helmholtz.inverse.supplied import state_of
from helmholtz.mechanics.canonical import typed_momenta
from helmholtz.mechanics.problem import Candidate, Problem, momentum
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Search
from helmholtz.questions import shaped_integrals, special_integrals
from helmholtz.questions.asking.strangers import check_known_functions
from helmholtz.questions.echo import system_view
from helmholtz.reason import Reason
from helmholtz.results.integrals import (
    Beside,
    CandidateCases,
    Conservation,
    ConstantCandidate,
    Extra,
    FirstIntegrals,
    PointSymmetry,
    SeekingIntegrals,
)
from helmholtz.results.strata import Splitting
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown

LARGEST_BRACKETED = 9  # coordinates
LETTERS = "IJFQ"  # for the integrals: the first that the problem does not use
SYMMETRY_WORK = 2_000_000  # for the symmetries, and again for the brackets: about two seconds


def run(problem: Problem) -> Iterator[FirstIntegrals | Conservation | CandidateCases | Unknown | SystemView | Reason]:
    state = state_of(problem)
    yield (view := system_view(problem, state.system))
    if problem.candidate is not None:
        shape = _proposed(problem.candidate)
        if problem.unknowns:
            yield from state.field.exploring(shaped_integrals.tables(problem, view, state, shape))
        else:
            yield _judged(problem, view, state, shape)
        return
    yield SeekingIntegrals()
    with state.field.tentatively():
        for result in (finder := _Finder(problem, view, state)).results():
            yield result
        if finer := finder.integrals.counted.finer:  # a field chooses its basic angles once
            hinted = replace(problem, options=replace(problem.options, factors=(*problem.options.factors, finer[0])))
            for again in _Finder(hinted, view, state_of(hinted)).results():
                if again.independent >= result.independent:
                    yield (result := again)
        if problem.unknowns:
            yield Splitting()
            yield from (survey.added_to(result) for survey in special_integrals.surveys(problem, state))


def _proposed(candidate: Candidate) -> Expr:
    if candidate.integral is None or candidate != Candidate(integral=candidate.integral):
        raise InputError("the candidate of `integrals` is one function: --candidate integral=F")
    return candidate.integral


def _judged(problem: Problem, view: SystemView, state: OnSheet, integral: Expr) -> Conservation | Unknown:
    check_known_functions(problem, [integral], "candidate")
    claim = Proposed(problem, state, state.system.read(integral))
    if claim.doubtful_walls:
        return Unknown(system=view, reason=UnsureJump(claim.doubtful_walls[0].expr()))
    found = check(claim)
    return Conservation(
        system=view,
        integral=integral,
        **found.statement,
        warnings=(ConstantCandidate(),) if not claim.faults and claim.is_constant else (),
        _claims=(found,),
    )


def _stating(result: FirstIntegrals, claim: Verified[Fields]) -> FirstIntegrals:
    return result._with_parts(claim, **claim.statement)


def _beyond(result: FirstIntegrals, region: Region) -> tuple[Basic | str, ...]:
    return tuple(a for a in (result.region & region).conditions if a not in result.assumptions)


class _Finder:
    def __init__(self, problem: Problem, view: SystemView, state: OnSheet) -> None:
        self.problem, self.view, self.state, self.manifold = problem, view, state, Manifold(problem)
        self.system = system = state.system
        is_plain = not (system.space.quasi or system.space.is_first_order)  # as Noether's theorem and the brackets ask
        self.lagrangian = system.lagrangian if is_plain and system.given_lagrangian is not None else None
        factors = [f for f in map(state.read, problem.options.factors) if f.symbols & set(self.state.variables)]
        self.integrals, self._claims = Integrals(self.state, state.momenta, factors), dict[int, Conserved]()
        options = problem.options
        self.census = Census(state, options.seed, options.degree, options.variables)
        self.noether, self._extras = list[Integral](), Search(state.field)
        if self.lagrangian:
            with self._extras.attempt(Beside(Extra.NOETHER), SYMMETRY_WORK):
                self.noether = noether_integrals(system, self.lagrangian)

    def results(self) -> Iterator[FirstIntegrals]:
        """Each with what has been abandoned by then."""
        for result in self._stages():
            told = self._abandoned(result)
            yield replace(result, abandoned=told) if told else result
        if (abandoned := self._abandoned(result)) != told:
            yield replace(result, abandoned=abandoned)

    def _abandoned(self, result: FirstIntegrals) -> tuple[Abandoned, ...]:
        """Those that the count leaves nothing to find do not matter."""
        # Without positions, the search also takes the functions that the rates hold, and the count does not.
        is_counted = self.state.positions or len(self.state.generators) == self.state.dimension
        is_whole = result.missing == 0 and is_counted
        settled = [Sought(Kind.POLYNOMIALS, k) for k in range(1, (result.degree or 0) + 1) if is_whole]
        return (*(search for search in self.integrals.abandoned if search.name not in settled), *self._extras.abandoned)

    def _stages(self) -> Iterator[FirstIntegrals]:
        state = self.state
        known = [*filter(None, [state.energy]), *(integral.value for integral in self.noether)]
        steps = self.integrals.search(self.problem.options.degree, known, census=self.census)
        if self.problem.eliminated and not (state.positions or state.is_on_level or self.census.is_restricted):
            steps = chain(self.integrals.as_mechanics(self.problem.eliminated, self.problem.options.degree), steps)
        for _ in state.field.exploring(steps):
            yield self._with_count(self._listed(), top) if (top := self.integrals.reached) else self._listed()
        if not (state.is_autonomous or self.integrals.is_full or self.census.is_restricted):
            with attempt("the integrals of symmetries"):  # they may hold a quadrature, as with an arbitrary force
                self.integrals.add(integral.value for _, integral in self._symmetries if integral)
        yield (result := self._listed())
        yield (result := self._with_count(result, self.problem.options.degree))
        if (algebra := self._algebra()) and len(algebra.state.speeds) <= LARGEST_BRACKETED:
            with state.field.tentatively():  # a sign that is taken in the momenta says nothing of the velocities
                with self._extras.attempt(Beside(Extra.MOMENTA), SYMMETRY_WORK):
                    result = self._with_momenta(result, algebra)
                with self._extras.attempt(Beside(Extra.BRACKETS), SYMMETRY_WORK):
                    result = _stating(result, check(Commuting(algebra)))
                    result = self._with_algebra(result, algebra)
            yield result
        with self._extras.attempt(Beside(Extra.SYMMETRIES)):
            yield self._with_symmetries(result)

    def _algebra(self) -> PoissonAlgebra | None:
        system, found = self.system, self.integrals.values
        if (momenta := typed_momenta(self.problem)) and system.given_lagrangian is not None:
            return CanonicalAlgebra(OnSheet.of(replace(system, eliminated=momenta)), system.lagrangian, found)
        return PoissonAlgebra(self.state, self.lagrangian, found) if self.lagrangian and system.is_free else None

    def _with_count(self, result: FirstIntegrals, top: int | None) -> FirstIntegrals:
        """Unasked, it ends where more would say little: with a full list, or with decimals that it must outlast."""
        found = self.integrals.found
        if top is None and (self.problem.decimals or self.integrals.is_full):
            top = 2 if self.problem.decimals else max([2, *(k for _, k in found if k)])
        count = None if self.state.is_on_level else self.census.count(found, top)
        if count is None or not (claim := Counted(self.census, count, state_of)).holds():
            return result
        only_functions = self.integrals.generate_all(len(count.dimensions))
        return replace(_stating(result, check(claim)), _lacks_only_functions=only_functions)

    def _with_momenta(self, result: FirstIntegrals, algebra: PoissonAlgebra) -> FirstIntegrals:
        typed = self.problem.momenta  # in a Hamiltonian
        names = [typed.get(x) or momentum(x) for x in self.state.positions]
        is_free = bool(typed) or {p.name for p in names}.isdisjoint(self.problem.names())
        return _stating(result, check(InMomenta(algebra, names))) if is_free and algebra.is_canonical else result

    def _with_algebra(self, result: FirstIntegrals, algebra: PoissonAlgebra) -> FirstIntegrals:
        brackets, degrees = {pair: x for pair, x in algebra.brackets.items() if x}, self._degrees
        top = max((degrees[a] + degrees[b] - 1 for a, b in brackets), default=0)
        meanings = map(self.state.field, map(Symbol, result.momenta)) if result.momenta else algebra.momenta
        renamed = dict(zip(self.state.speeds, meanings)) if algebra.is_canonical else {}
        found = self._expressed(list(brackets.values()), algebra.functions, top, renamed)
        table = {
            f"{a + 1},{b + 1}": formula for (a, b), formula in zip(brackets, found.statement) if formula is not None
        }
        return result._with_parts(found, algebra=table)

    def _expressed(
        self, targets: list[Element], functions: list[Element], top: int, renamed: dict[Symbol, Element] | None
    ) -> Verified[list[Expr | None]]:
        named = dict(zip(map(Symbol, self._names), functions))
        return check(Expressed(self.state, targets, named, self._degrees, top, renamed))

    @property
    def _degrees(self) -> list[int]:
        return [k or 1 for _, k in self.integrals.found]

    @property
    def _names(self) -> tuple[str, ...]:
        used = {name[0] for name in self.problem.names()}
        letter = next((x for x in LETTERS if x not in used), "Integral")
        return tuple(f"{letter}_{k + 1}" for k in range(len(self.integrals.found)))

    def _listed(self) -> FirstIntegrals:
        lagrangian, state = self.lagrangian, self.state
        conserved = list(map(self._conserved, self.integrals.values))
        count = check(Independent(state, conserved, self.integrals.rank, state.whole.data, self.manifold))
        walls = off_jumps(self.system.space, [lagrangian]).where if lagrangian else ()
        scope = check(Scope(self.integrals, Region.only(*walls) & generically(self.problem)))
        return FirstIntegrals(
            system=self.view,
            integrals=tuple(claim.verified.statement for claim in conserved),
            names=self._names,
            variables=self._variables,
            _has_all=self.integrals.rank == state.dimension,
            _in_velocities=bool(state.positions),
            **count.statement,
            **scope.statement,
            lagrangian=self._lagrangian and self._lagrangian.statement,
            _claims=(count, scope),
            _parts=(*(claim.verified for claim in conserved), *filter(None, [self._lagrangian])),
        )

    @property
    def _variables(self) -> tuple[str, ...] | None:
        census = self.census
        return (
            tuple(map(str, census.positions if self.state.positions else census.speeds))
            if census.is_restricted
            else None
        )

    @cached_property
    def _lagrangian(self) -> Verified[Expr] | None:
        """The motion was derived from one that is given."""
        if (typed := self.problem.lagrangian) is not None:
            return check(
                Definition(lambda write: write.as_(typed, read_apart(self.state.field, typed)), defines="lagrangian")
            )
        return check(GivesMotion(self.system, self.lagrangian)) if self.lagrangian else None

    def _conserved(self, f: Element) -> Conserved:
        """One claim for each, so that it is checked and tidied once."""
        whole = self.system.energy if f is self.state.energy else None
        return self._claims.setdefault(id(f), Conserved(self.state, f, self.manifold, whole))

    @cached_property
    def _symmetries(self) -> list[tuple[Symmetry, Integral | None]]:
        noether = self.noether or self.integrals.affine or []
        with self.state.field.tentatively(), self._extras.attempt(Beside(Extra.SYMMETRIES), SYMMETRY_WORK):
            return all_symmetries(self.state, noether, self.integrals.values)
        return of_noether(self.state, noether)

    def _in_scale(self) -> Iterator[tuple[Symmetry, Integral | None]]:
        """Each in the scale of its integral in the list."""
        for generator, integral in self._symmetries:
            scaled = integral and in_scale_of(self.state, integral, self.integrals.values)
            yield (scaled and scaled.generator) or generator, scaled

    def _with_symmetries(self, result: FirstIntegrals) -> FirstIntegrals:
        shown, parts, unlisted = list[PointSymmetry](), list[Verified[Any]](), dict[int, Element]()
        for generator, integral in self._in_scale():
            with self.state.field.tentatively():  # what one of them needs narrows neither the others nor the integrals
                claim = Symmetric(self.state, generator, self.manifold, integral)
                if not claim.holds():  # some hold on one sheet
                    continue
                own: list[Verified[Any]] = [symmetry := check(claim)]
                value = None
                if integral and self.lagrangian and Generated(self.system, self.lagrangian, integral).holds():
                    own.append(value := self._conserved(integral.value).verified)
                    if value.statement not in result.integrals:
                        unlisted[len(shown)] = integral.value
            needs = _beyond(result, Region.common(part.region for part in own))
            shown.append(PointSymmetry(symmetry.statement, value and value.statement, assumptions=needs))
            parts += own
        with attempt("Noether's integrals in terms of those listed"), self.state.field.working(SYMMETRY_WORK):
            parts.append(formulas := self._expressed(list(unlisted.values()), self.integrals.values, 2, None))
            for k, formula in zip(unlisted, formulas.statement):
                shown[k] = replace(shown[k], in_integrals=formula)
        return result._with_parts(*parts, symmetries=tuple(shown))
