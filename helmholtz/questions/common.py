"""What the jobs share on the way from field elements to results."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Basic

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import as_generator, is_plainly_positive
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import region
from helmholtz.algebra.matrices import Array, determinant
from helmholtz.algebra.ring import closure
from helmholtz.algebra.tidy import UNREADABLE, brief, tidy
from helmholtz.algebra.univariate import is_rootless
from helmholtz.results.result import Result, SystemView
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.question import EVERY_LAGRANGIAN, WITH_ANY_FRICTION
from helmholtz.mechanics.dynamics import MANY, Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import discontinuities, regular_matrices
from helmholtz.mechanics.problem import Problem, ddot, dot
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.verdict import EXACT, Decision, freedom_in_words
from helmholtz.views.document import Block, Details, Heading, Paragraph, sentence
from helmholtz.views.printing import is_negative

LOCAL = "the answer is local: it holds near almost every point of the region"
LARGEST_DETERMINANT, DETERMINANT_TERMS = 6, 2000  # rows and terms of one whose factors are named
_MEANINGS = {
    "variational": "These equations come from a Lagrangian.",
    "not-variational": "No Lagrangian gives these equations, however they are combined or rescaled.",
    "dissipative": "These equations come from a Lagrangian and a dissipation function.",
    "not-dissipative": "No Lagrangian gives these equations, even with a dissipation function.",
}
_WIDEST = " That includes Lagrangians that depend on the time."


def system_view(problem: Problem, sode: Sode) -> SystemView:
    if sode.space.is_first_order:
        return SystemView.of(problem, rates={z: brief(rate) for z, rate in sode.space.psi.items()})
    u, typed = sode.space.velocities, _solved_as_typed(problem, sode)
    if not sode.space.psi and len(typed) < len(u) and (len(u) > MANY or not sode.flow.is_short):
        return SystemView.of(problem)
    accelerations = {
        x: typed[x] if x in typed else brief(sode.accelerations[a], u) for a, x in enumerate(sode.space.free)
    }
    return SystemView.of(problem, accelerations, {x: tidy(psi, u) for x, psi in sode.space.psi.items()})


def check_first_order(problem: Problem, typed: Iterable[sp.Expr]) -> None:
    held = sp.Tuple(*typed).free_symbols
    for x in problem.coordinates:
        if ddot(x) in held:
            raise InputError(f"the candidate holds {x}''; it may depend on the time, positions and velocities only")


def _solved_as_typed(problem: Problem, sode: Sode) -> dict[sp.Symbol, sp.Expr]:
    """The right sides of equations x'' = ..., which a user would rather see unchanged."""
    coordinate = {ddot(x): x for x in problem.coordinates}
    solved_for, found = {*coordinate, *map(dot, sode.space.psi)}, {}
    for equation in problem.equations:
        terms = sp.Add.make_args(equation)
        left = [term for term in terms if not term.free_symbols.isdisjoint(solved_for)]
        if len(left) == 1 and left[0] in coordinate:
            found[coordinate[left[0]]] = sp.Add(*(-term for term in terms if term is not left[0]))
    return found


@dataclass(frozen=True, kw_only=True)
class Judged(Result):
    """A result that states a `Decision`."""

    verdict: str
    reason: str
    class_: str
    freedom: Mapping[str, int] | None
    certificate: Mapping[str, Any] | None

    def document(self) -> Iterator[Block]:
        """What the verdict means; and under details, why."""
        yield Heading(f"Verdict: {self.verdict}")
        if self.verdict == "unknown":
            yield sentence(self.reason)
            return
        among = "" if self.class_ in ("", EVERY_LAGRANGIAN, WITH_ANY_FRICTION) else f" That is among {self.class_}."
        yield Paragraph(
            _MEANINGS[self.verdict], among or (_WIDEST if self.verdict == "not-variational" else ""), self._count()
        )
        if self.certificate and (error := self.certificate.get("error_probability")):
            yield Paragraph(f"The probability of error is below {error:.0e}.")
        yield Details(sentence(self.reason))

    def _count(self) -> str:
        if not self.freedom:
            return ""
        if "functions" in self.freedom:
            return f" There are infinitely many, which depend on {freedom_in_words(self.freedom)}."
        if (count := self.freedom["constants"]) == 1:
            return " It is unique, up to a constant factor and a total time derivative."
        return f" There are {count} independent ones, up to total time derivatives."


def stated(decision: Decision, dissipative: bool) -> dict[str, Any]:
    """The fields of `Judged`."""
    kind = "dissipative" if dissipative else "variational"
    verdict = {True: kind, False: f"not-{kind}", None: "unknown"}[decision.exists]
    if decision.certificate == EXACT:  # it has no ranks, by which one verdict could be told from another
        decision = replace(decision, certificate={**EXACT, "verdict": verdict})
    return {"verdict": verdict} | {key: value for key, value in vars(decision).items() if key != "exists"}


def shown_matrix(matrix: Array, show: Callable[[Element], sp.Expr] = brief) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(*matrix.shape, [show(x) if x else sp.S.Zero for x in matrix.flat])


def reactions(dynamics: Dynamics, witness: Witness) -> dict[str, sp.Expr]:
    """The Lagrange multiplier of each constraint, by dependent coordinate."""
    return {z.name: brief(x, dynamics.sode.space.velocities) for z, x in witness.lagrange_multipliers(dynamics).items()}


def elements_of(witnesses: Iterable[Witness]) -> list[Element]:
    return [x for w in witnesses for part in w.parts for x in (part.lagrangian, part.dissipation) if x is not None]


def generic(problem: Problem) -> list[str]:
    """What every answer about a problem with constants or arbitrary functions takes for granted."""
    free = ", ".join(map(str, (*problem.parameters, *problem.unknowns, *problem.functions)))
    return [f"generic {free}: special values may have more solutions, or fewer"] if free else []


def pointer_to_classify(problem: Problem) -> list[str]:
    names = ",".join(x.name for x in (problem.unknowns or problem.parameters)[:4])
    return [f"`classify --unknowns {names}` finds the special values"] if names and not problem.is_first_order else []


def assumptions(field: Field, elements: Iterable[Element], nonzero: Iterable[Element] = ()) -> list[Basic]:
    """Where these elements are real and finite, and those of `nonzero` do not vanish."""
    elements, nonzero = list(elements), list(nonzero)
    signs = region(field, [*elements, *nonzero])
    angles = [g for g in closure(g for x in elements for g in x.generators) if g.kind == "atan"]
    factors = divisors([*elements, *nonzero, *(g.arguments[0] for g in angles)])  # an arctangent jumps at a pole
    factors += [f for x in nonzero if x for f, _ in x.factors()[1]]
    inequations: list[Element] = []
    roots = ((f, as_generator(f)) for f in factors)  # a root vanishes with its radicand
    for f in (g.arguments[0] if g and g.kind == "root" else f for f, g in roots):
        if not any(f == known or f == -known for known in [*signs, *inequations]) and not never_zero(f):
            inequations.append(f)
    return [*(relation(sp.Gt, x) for x in signs), *(relation(sp.Ne, x) for x in inequations)]


def constants_of_regularity(dynamics: Dynamics, witness: Witness) -> list[Element]:
    """The factors of the determinants that hold parameters only: where one vanishes, L is singular everywhere."""
    space, factors = dynamics.sode.space, list[Element]()
    is_small = space.free and len(space.coordinates) <= LARGEST_DETERMINANT and not dynamics.is_large
    if is_small and not witness.lagrangian.symbols <= set(space.unconstrained().variables):
        for matrix in regular_matrices(space, witness.lagrangian):
            with attempt("the determinant of the Hessian"), space.field.limited(DETERMINANT_TERMS):
                factors += [f for f, _ in determinant(matrix).factors()[1]]
    return [f for f in factors if f.symbols.isdisjoint(space.unconstrained().variables)]


def assumed_of_unknowns(problem: Problem) -> list[Basic]:
    return [r for r in problem.assume if r.free_symbols & set(problem.unknowns)]


def is_excluded(problem: Problem, values: Mapping[sp.Expr, sp.Expr]) -> bool:
    """Whether these values of the unknowns plainly break `assume`, given the constants that it makes positive."""
    strict = (r for r in problem.assume if isinstance(r, sp.Gt | sp.Lt))
    signs = {r.gts: sp.Dummy(positive=True) for r in strict if r.gts.is_Symbol and r.lts.is_nonnegative}
    differences = ((r.func, (r.lhs - r.rhs).xreplace(values).xreplace(signs)) for r in assumed_of_unknowns(problem))
    return any(x.is_real is False or x is sp.nan or compare(x, 0) is sp.S.false for compare, x in differences)


def check_coefficients(degree: int, count: int, most: int) -> None:
    if count > most:
        raise InputError(
            f"degree {degree} needs {count} coefficients, past the limit of {most}; "
            "lower `degree`, or restrict `variables` or `shape`"
        )


def positive(field: Field, elements: Iterable[Element]) -> list[Basic]:
    """Where these elements are real."""
    return [relation(sp.Gt, x) for x in region(field, elements)]


def between_limits(formulas: Iterable[sp.Expr]) -> list[str]:
    """What an unevaluated integral needs. Only the side of a pole that is linear in its variable is stated apart."""
    integrals = [i for formula in formulas for i in formula.atoms(sp.Integral)]
    has_pole = any(p.exp.is_negative and p.base.has(*i.variables) for i in integrals for p in i.function.atoms(sp.Pow))
    return ["each integrand is finite between the limits of its integral"] if has_pole else []


def off_jumps(space: EvolutionSpace, lagrangians: Iterable[Element]) -> tuple[Basic, ...]:
    """Where a Lagrangian or a momentum jumps, the motion would get a kick that the equations do not have."""
    return tuple(relation(sp.Ne, wall) for wall in discontinuities(space, *lagrangians))


def never_zero(x: Element) -> bool:
    """A sum of squares with a term that is a number or an exponential, or a polynomial without real roots."""
    bare = any(all(g.kind == "exp" or not g.symbols for g in term.generators) for term in x.terms())
    return (bare and is_plainly_positive(x)) or is_rootless(x)


def subtracted(x: Element) -> Element:
    """Its negative terms, without their sign."""
    return x.field.sum(-term for term in x.terms() if term.numerator.leading_coefficient() < 0)


def relation(kind: type, x: Element) -> Basic:
    """x compared with zero, written with its negative terms on the other side, and a bare number on the right."""
    is_short = 1 < len(x.numerator) <= 3 and not x.denominator
    right = subtracted(x) if is_short else x.field.zero
    left = (x + right).expr() if x.size > UNREADABLE else tidy(x + right)
    if not is_short and all(map(is_negative, sp.Add.make_args(left))):
        left, right = sp.S.Zero, -x
    written = kind(left, right.expr() if right.size > UNREADABLE else tidy(right), evaluate=False)
    return written.reversed if written.lhs.is_number else written
