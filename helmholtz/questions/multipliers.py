"""`multipliers`: a basis of all multipliers that are polynomials up to a degree."""

from collections.abc import Iterator

from helmholtz.algebra.independence import doubts
from helmholtz.claims.check import check
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.claims.multipliers import IsBasis, for_all_multipliers
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.mechanics.problem import Problem
from helmholtz.pde import trials
from helmholtz.questions.echo import system_view
from helmholtz.results.multipliers import MayBeNoBasis, Multipliers, NoBasis
from helmholtz.results.system import SystemView

DEFAULT_DEGREE = 2
MOST_COEFFICIENTS = 1_000_000
AT_ONCE = 20_000  # coefficients beyond which lower degrees are answered first, in case time runs out


def run(problem: Problem) -> Iterator[Multipliers | SystemView]:
    options = problem.options
    if problem.constraints or problem.forces:
        raise InputError("`multipliers` is for systems without constraints or known forces; use `solve` for these")
    posed = formulate(for_all_multipliers(problem))
    assert isinstance(posed, OnMultiplier)
    system, multiplier, pde = posed.system, posed.multiplier, posed.pde
    generators = [system.field.generator(x) for x in multiplier.variables]
    top = DEFAULT_DEGREE if options.degree is None else options.degree
    sizes = [len(pde.unknowns) * trials.count_monomials(generators, degree) for degree in range(top + 1)]
    trials.check_coefficients(top, sizes[-1], MOST_COEFFICIENTS)
    if reasons := doubts(system.accelerations):
        raise Undecided(NoBasis(reasons[0]))
    unsure = doubts([*system.accelerations, *map(system.field, options.factors)])[:1]
    view = system_view(problem, system)
    seeds = [seed for factor in (None, *map(system.field, options.factors)) for seed in trials.unit_seeds(pde, factor)]
    claim = None
    for degree in [d for d in range(top) if sizes[d + 1] > AT_ONCE] + [top]:
        found = check(claim := IsBasis(problem, posed, seeds, degree, lower=claim))
        yield Multipliers(
            system=view,
            **found.statement,
            factors=options.factors,
            warnings=tuple(map(MayBeNoBasis, unsure)),
            complete=degree == top,
            _claims=(found,),
        )
