from collections.abc import Iterator

from sympy import StrictGreaterThan, StrictLessThan

from helmholtz.errors import Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.results.verify import Verification
from helmholtz.views.answers import document, parts, plots
from helmholtz.views.answers.system import convention
from helmholtz.views.checks import described, plots_of
from helmholtz.views.document import Block, Formula, Paragraph, Plot, headline, listed
from helmholtz.views.paths import time_change


@document.register
def _verification(result: Verification) -> Iterator[Block]:
    yield headline("Candidate", "valid" if result.valid else "not valid")
    yield from parts.pair(result.lagrangian, result.dissipation)
    yield from _residuals(result) if result.residuals else _region(result)
    if result.time_change:
        yield from time_change(result.time_change, result.system)
    if not result.regular:
        yield Paragraph(f"It is not regular: its {_irregularity(result)}.")
    yield from parts.lagrange_multipliers(result.lagrange_multipliers)
    yield from described(result.cross_checks)


@plots.register
def _plots(result: Verification, problem: Problem) -> Iterator[Plot]:
    if result.system._is_paths:
        raise Undecided("the two motions run in different times")
    return plots_of(problem.motion_alone(), result.lagrangian, result.dissipation)


def _residuals(result: Verification) -> Iterator[Block]:
    beyond = ", beyond a change of time" if result.system._is_paths else ""
    yield Paragraph(f"Along the given motion its equations leave these residuals{beyond}, which should vanish:")
    yield from (Formula(f"E_{x}", residual) for x, residual in result.residuals.items())
    if result.opposite_dissipation:
        yield Paragraph(
            f"It is valid with the opposite sign of $D$. Here {convention(result.system)}, "
            "so $D$ is minus Rayleigh's function."
        )
    elif result._may_be_mistyped:
        yield Paragraph("If the equations may be at fault, `repair` looks for a wrong term or number in them.")


def _region(result: Verification) -> Iterator[Block]:
    change = ", after a change of time" if result.system._is_paths else ""
    yield Paragraph(f"Its equations hold identically along the given motion{change}.")
    if region := [a for a in result.assumptions if isinstance(a, StrictGreaterThan | StrictLessThan)]:
        advice = " Use `assume` to check another region." if result.where else ""
        yield Paragraph("That is where ", *listed(region, " and "), f".{advice}")


def _irregularity(result: Verification) -> str:
    if result.system.rates:
        return "two-form is singular, or it is not linear in the velocities"
    return "Hessian or $k$-matrix is singular" if result.system.constraints else "Hessian is singular"
