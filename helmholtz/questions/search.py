"""`search`: the values of unknown constants for which a Lagrangian exists within the ansatz."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Eq, Expr, Ne, Symbol

from helmholtz.algebra import elimination
from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.claims import elements_of
from helmholtz.inverse.question import EVERY_LAGRANGIAN, Question
from helmholtz.inverse.search import ParameterSearch, SolvedBranch
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.common import assumed_of_unknowns, check_coefficients, is_excluded, reactions
from helmholtz.questions.echo import system_view
from helmholtz.questions.legacy import Result, generic, positive
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed, numbered
from helmholtz.words import plural

DEFAULT_DEGREE = 2
DEFAULT_SIZE = 400  # coefficients, beyond which the degree is not raised unasked
MOST_COEFFICIENTS = 20_000
LONGEST_TIDIED = 40  # terms


@dataclass(frozen=True, kw_only=True)
class Region:
    """Some unknowns in terms of the rest, where nothing in `nonzero` vanishes and everything in `zero` does."""

    values: Mapping[str, Expr]
    nonzero: tuple[Expr, ...]
    zero: tuple[Expr, ...] = ()

    def describe(self) -> Paragraph:
        relations = [Eq(Symbol(x), value, evaluate=False) for x, value in self.values.items()]
        relations += [Eq(f, 0, evaluate=False) for f in self.zero] + [Ne(f, 0, evaluate=False) for f in self.nonzero]
        return Paragraph("Where ", *listed(relations), ".") if relations else Paragraph("For all values.")


@dataclass(frozen=True, kw_only=True)
class Branch(Region):
    """`dimension` is that of the multipliers within the ansatz. `dissipation` goes with the first Lagrangian."""

    dimension: int
    lagrangians: tuple[Expr, ...]
    dissipation: Expr | None
    dissipations: tuple[Expr, ...]
    lagrange_multipliers: tuple[Mapping[str, Expr], ...]

    def document(self) -> Iterator[Block]:
        yield self.describe()
        for k, lagrangian in enumerate(self.lagrangians):
            yield Formula(numbered("L", k, len(self.lagrangians)), lagrangian, "verified")
            if self.dissipations:
                yield Formula(numbered("D", k, len(self.lagrangians)), self.dissipations[k])
            for z, value in self.lagrange_multipliers[k].items() if self.lagrange_multipliers else ():
                yield Formula(f"lambda_{z}", value, "Lagrange multiplier")


@dataclass(frozen=True, kw_only=True)
class Branches(Result):
    """Together with `unresolved`, the branches cover every solution within the `ansatz`."""

    branches: tuple[Branch, ...]
    unresolved: tuple[Region, ...]
    degree: int
    ansatz: str
    class_: str = EVERY_LAGRANGIAN

    def listing(self) -> tuple[Branch, ...]:
        return self.branches

    def document(self) -> Iterator[Block]:
        count = len(self.branches)
        yield Heading(f"{count or 'No'} {plural('branch', count)}")
        yield Paragraph(f"Ansatz: {self.ansatz}.", "" if self.class_ == EVERY_LAGRANGIAN else f" Class: {self.class_}.")
        if not self.branches:
            yield Paragraph("There may be Lagrangians outside it: `classify` examines every value, with no ansatz.")
        for k, branch in enumerate(self.branches, 1):
            yield Heading(f"Branch {k}: multipliers of dimension {branch.dimension}")
            yield from branch.document()
        if self.unresolved:
            yield Heading("Unresolved: there may be more solutions")
            yield from (region.describe() for region in self.unresolved)


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if not problem.unknowns:
        raise InputError("`search` needs `unknowns`: the constants in the equations whose values are sought")
    question, asked = Question.of(problem), problem.options.degree
    dynamics = question.dynamics
    system = system_view(problem, dynamics.sode)
    if dynamics.extension:
        system = replace(system, accelerations=system_view(problem, dynamics.extension).accelerations)
    yield system
    search = ParameterSearch(question, problem.unknowns)
    for degree in (degrees := _degrees(search, asked)):
        yield f"degree {degree}"
        try:
            with search.field.tentatively():
                findings = search.up_to(degree)
        except Undecided:
            if asked is None and degree:
                return  # the answer for the last degree stands
            raise
        caveats = [*search.caveats(), *(["some branches could not be resolved"] if findings.unresolved else [])]
        found = [f for f in findings.found if not is_excluded(problem, _values(f.branch))]
        if caveats and not found:
            if degree < degrees[-1]:
                continue
            raise Undecided(f"no branch was found, but {caveats[0]}")
        yield Branches(
            system=system,
            branches=tuple(map(_branch, found)),
            unresolved=tuple(Region(**_region(branch)) for branch in findings.unresolved),
            degree=degree,
            ansatz=_ansatz(search, degree),
            class_=question.in_words(),
            assumptions=(
                *assumed_of_unknowns(problem),
                *positive(search.field, _elements(found)),
                *generic(replace(problem, unknowns=())),
            ),
            complete=not caveats,
            stopped=caveats[0] if caveats else "",
        )


def _degrees(search: ParameterSearch, asked: int | None) -> list[int]:
    if asked is None:
        return [d for d in range(DEFAULT_DEGREE + 1) if not d or search.size(d) <= DEFAULT_SIZE]
    check_coefficients(asked, search.size(asked), MOST_COEFFICIENTS)
    return [asked]


def _elements(found: list[SolvedBranch]) -> list[Element]:
    return [x for finding in found for x in (*elements_of(finding.witnesses), *finding.branch.values.values())]


def _values(branch: elimination.Locus) -> dict[Expr, Expr]:
    return {x: value.expr() for x, value in branch.values.items()}


def _region(branch: elimination.Locus) -> dict[str, Any]:
    values = {x.name: tidy(branch.values[x]) for x in sorted(branch.values, key=str)}
    return {"values": values, "nonzero": tuple(map(tidy, branch.nonzero)), "zero": tuple(map(tidy, branch.residual))}


def _branch(finding: SolvedBranch) -> Branch:
    space, witnesses = finding.dynamics.sode.space, finding.witnesses
    dissipations = tuple(_shown(w.dissipation, space.velocities) for w in witnesses if w.dissipation is not None)
    return Branch(
        **_region(finding.branch),
        dimension=finding.dimension,
        lagrangians=tuple(_shown(w.lagrangian, space.velocities) for w in witnesses),
        dissipation=dissipations[0] if dissipations else None,
        dissipations=dissipations,
        lagrange_multipliers=tuple(reactions(finding.dynamics, w) for w in witnesses if space.psi),
    )


def _shown(x: Element, velocities: tuple[Symbol, ...]) -> Expr:
    """There may be many branches, so long formulas are left as they are."""
    return tidy(x, velocities) if x.size <= LONGEST_TIDIED else x.expr()


def _ansatz(search: ParameterSearch, degree: int) -> str:
    options = search.options
    names = "" if options.variables is None else f" in {', '.join(map(str, options.variables))} and their functions"
    kind = f"polynomial of degree {degree}{names}" if degree else "constant"
    if options.factors:
        kind += ", or that times one of the factors"
    words = "the given metric" if options.form == "natural" else f"a {options.shape} multiplier, {kind}"
    if search.has_fields:
        words += f"; L quadratic in the velocities, with forces polynomial of degree {search.field_degree(degree)}"
    return words
