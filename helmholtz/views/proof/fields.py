"""The parts of a proof for field equations, and for equations of higher order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.fields.claims.currents import ConservationLaw
from helmholtz.fields.potentials import in_potentials
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.problem import Problem
from helmholtz.results.fields import (
    ConservationLaws,
    FieldAnalysis,
    FieldComparison,
    FieldSolution,
    FieldVerdict,
    FieldVerification,
)
from helmholtz.views.proof.posing import JETS, MOTION, Posing, by_symbol, cover, numbered
from helmholtz.views.proof.script import Code


def _posed(posing: Posing, substitution: Mapping[str, Expr]) -> tuple[Problem, Code]:
    """The problem in its potentials, and the name of its equations as they were typed."""
    script, p = posing.script, posing.problem
    problem = in_potentials(p, by_symbol(substitution))
    script.dependent += problem.coordinates
    script.section("The problem. Each equation is an expression that vanishes.")
    posing.region()
    if substitution:
        script.note("The fields are derivatives of potentials, as in `substitution`.")
        script.do("motion.given", script.let("substitution", by_symbol(substitution)))
    if p.equations:
        return problem, script.let("equations", list(p.equations))
    L, D = script.let("given_L", p.lagrangian), script.let_if("given_D", p.dissipation)
    return problem, script.let("equations", _expressions(posing, problem, L, D))


def _expressions(posing: Posing, problem: Problem, L: Code, D: Code | None = None) -> Code:
    time = problem.time if D else None
    return posing.script.call("euler_lagrange", JETS, list(problem.coordinates), L, D, time)


def _solve(posing: Posing, problem: Problem, equations: Code) -> list[Symbol]:
    leaders = list(FieldSystem.of(problem).leaders)
    posing.script.do("motion.solve", equations, leaders)
    return leaders


def lagrangians(
    posing: Posing,
    substitution: Mapping[str, Expr],
    found: Sequence[Expr],
    dissipations: Sequence[Expr | None],
    multiplier: ImmutableMatrix | None = None,
) -> tuple[Problem, Code]:
    """The `multiplier` is that of the first."""
    script, (problem, equations) = posing.script, _posed(posing, substitution)
    script.section("The answer.")
    script.proves("the Euler-Lagrange equations of each Lagrangian are equivalent to the given equations")
    leaders = None
    for name, lagrangian, friction in zip_longest(numbered("L", found), found, dissipations):
        L, D = script.let(name, lagrangian), script.let_if(name.replace("L", "D"), friction)
        expressions = _expressions(posing, problem, L, D)
        if multiplier is not None:
            script.do("check_multiplier", MOTION, str(L), expressions, script.let("multiplier", multiplier), equations)
            multiplier = None
        else:
            leaders = leaders or _solve(posing, problem, equations)
            script.do("check_equivalent", MOTION, str(L), expressions, leaders)
    return problem, equations


@cover.register
def _verdict(result: FieldVerdict, posing: Posing) -> None:
    posing.script.omits("a verdict on field equations without a Lagrangian")


@cover.register
def _solution(result: FieldSolution, posing: Posing) -> None:
    if not result.lagrangians:
        posing.script.omits("a verdict on field equations without a Lagrangian")
        return
    frictions = result.dissipations or [result.dissipation]
    lagrangians(posing, result.substitution, result.lagrangians, frictions, result.multiplier)


@cover.register
def _verification(result: FieldVerification, posing: Posing) -> None:
    script = posing.script
    if result.valid:
        lagrangians(posing, result.substitution, [result.lagrangian], [result.dissipation], result.multiplier)
    elif result.residuals:
        problem, equations = _posed(posing, result.substitution)
        L, D = script.let("L", result.lagrangian), script.let_if("D", result.dissipation)
        _differ(posing, problem, equations, _expressions(posing, problem, L, D), result.residuals)
    else:
        script.omits("that a density is singular")


def _differ(posing: Posing, problem: Problem, equations: Code, others: Code, residuals: Mapping[str, Expr]) -> None:
    script = posing.script
    script.proves("the equations of the Lagrangian do not hold on all solutions")
    _solve(posing, problem, equations)
    stated = script.let("residuals", [residuals.get(u.name, 0) for u in problem.coordinates])
    script.do("check_equal", MOTION, "its equations leave these residuals", others, stated)
    script.do("motion.differ", "they are not zero", others)


@cover.register
def _comparison(result: FieldComparison, posing: Posing) -> None:
    script, other, friction = posing.script, result.lagrangians[1], result.dissipations[1]
    if result.relation == "alternative":
        lagrangians(posing, {}, [other], [friction], result.multiplier)
        return
    problem, equations = _posed(posing, {})
    L, D = script.let("L", other), script.let_if("D", friction)
    others = _expressions(posing, problem, L, D)
    if result.scale is not None:
        script.proves("the equations of the second Lagrangian are a constant times those of the first")
        scale = script.let("scale", result.scale)
        script.do("check_scale", MOTION, scale)
        script.do("check_equal", MOTION, f"the equations of {L} are {scale} times those", others, equations, scale)
        if result.flux is not None:
            flux, first = script.let("flux", by_symbol(result.flux)), script.let("given_L", result.lagrangians[0])
            rest = Code(f"{L} - {scale}*{first} - divergence(motion, {flux})")
            script.do("motion.vanish", "the rest is the divergence of the flux", [rest])
    elif result.residuals:
        _differ(posing, problem, equations, others, result.residuals)
    else:
        script.omits("that one set of equations is a mere consequence of the other")


def _current(problem: Problem, law: ConservationLaw) -> dict[Symbol, Expr]:
    return ({} if law.density is None else {problem.time: law.density}) | by_symbol(law.flux)


def _have_equations_put_in(problem: Problem, laws: Sequence[ConservationLaw]) -> bool:
    system = FieldSystem.of(problem)

    def is_as_found(law: ConservationLaw) -> bool:
        current = {s: system.field(f) for s, f in _current(problem, law).items()}
        return system.divergence(current) == system.field(law.multiplier[0]) * system.equations[0]

    may_be_shortened = (law for law in laws if len(system.equations) == 1 and not law.generator)
    return system.is_evolutionary or not all(map(is_as_found, may_be_shortened))


def _laws(posing: Posing, problem: Problem, equations: Code, laws: Sequence[ConservationLaw]) -> None:
    """Where the equations were put into a current, it is checked on their solutions only."""
    script = posing.script
    on_solutions = bool(laws) and _have_equations_put_in(problem, laws)
    if on_solutions:
        _solve(posing, problem, equations)
    for name, law in zip(numbered("J", laws), laws):
        script.proves("the divergence of each current vanishes on every solution")
        current = script.let(name, _current(problem, law))
        if on_solutions:
            script.do("motion.vanish", f"{current} is conserved", [script.call("divergence", MOTION, current)])
        else:
            multiplier = script.let(name.replace("J", "Q"), list(law.multiplier))
            script.do("check_current", MOTION, str(current), current, multiplier, equations)


@cover.register
def _conservation_laws(result: ConservationLaws, posing: Posing) -> None:
    posing.script.omits("that the conservation laws are independent, or all")
    if result.conservation_laws:
        _laws(posing, *_posed(posing, {}), result.conservation_laws)


@cover.register
def _analysis(result: FieldAnalysis, posing: Posing) -> None:
    script, p = posing.script, posing.problem
    if p.equations:
        lagrangians(posing, result.substitution, [result.lagrangian], [result.dissipation or p.dissipation])
    problem = in_potentials(p, by_symbol(result.substitution))
    problem = replace(
        problem, equations=(), lagrangian=result.lagrangian, dissipation=result.dissipation or p.dissipation
    )
    posing = replace(posing, problem=problem)
    problem, equations = _posed(posing, {})
    script.omits("the energy-momentum tensor as a whole, and the generators of the currents")
    _laws(posing, problem, equations, result.currents)
    if result.hamiltonian is not None and result.energy is not None:
        script.proves("with the momenta put in, the Hamiltonian density is the energy density")
        L, momenta = script.let("given_L", result.lagrangian), script.let("momenta", by_symbol(result.momenta))
        script.do("check_density", MOTION, problem.time, L, momenta, script.let("H", result.hamiltonian))
