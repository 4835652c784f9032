"""The parts of a proof for Lagrangians of ordinary equations, and for the noes that rest on the hierarchy."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.geometry.jets import ddot, dot
from helmholtz.inverse.claims.lagrangians import Examined
from helmholtz.inverse.obstructions.explanation import explain
from helmholtz.inverse.reasons import AlgebraicObstruction
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.paths import examined
from helmholtz.results.classify import Classification
from helmholtz.results.compare import Comparison
from helmholtz.results.decide import Verdict
from helmholtz.results.judged import Judged
from helmholtz.results.repair import Repair
from helmholtz.results.search import Branches
from helmholtz.results.solve import Solution
from helmholtz.results.verify import Verification
from helmholtz.views.printing import with_primes
from helmholtz.views.proof import fields
from helmholtz.views.proof.posing import MECHANICS, MOTION, Posing, by_symbol, cover, numbered
from helmholtz.views.proof.script import Code

MOST_EVERYWHERE = 5  # equations, up to which the hierarchy is also solved with formulas


def lagrangians(
    posing: Posing,
    found: Sequence[Expr],
    dissipations: Sequence[Expr | None] = (),
    reactions: Sequence[Mapping[str, Expr]] = (),
    label: str = "L",
) -> None:
    """Each gives the motion, and is regular."""
    script, p = posing.script, posing.problem
    for name, lagrangian, friction, own in zip_longest(numbered(label, found), found, dissipations, reactions):
        L, D = script.let(name, lagrangian), script.let_if(name.replace("L", "D"), friction)
        if p.options.paths:
            script.proves("each Lagrangian is regular, and has the paths of the equations")
            script.do("motion.vanish", f"{L} has the same paths", script.call("across_paths", MECHANICS, L))
            script.do("motion.rank", f"the Hessian of {L} is regular", script.call("mechanics.hessian", L))
        elif p.is_first_order:
            script.proves("each Lagrangian is linear in the rates and regular, and gives the equations")
            script.do("check_first_order", MOTION, str(L), list(p.coordinates), L)
        else:
            script.proves("each Lagrangian is regular, and gives the equations")
            if D and posing.is_extension:  # its forces are the reaction of the constraints
                whole = script.call("list", Code(f"mechanics.unbalanced({L}, {D}).values()"))
                script.do("motion.vanish", f"{L} and {D} give the equation of every coordinate", whole)
                D = None
            script.do("check_lagrangian", MECHANICS, str(L), L, D)
        if own and not p.velocities:
            table = script.let("reactions", {dot(x): value for x, value in by_symbol(own).items()})
            script.do("check_table", MOTION, "the Lagrange multipliers are as stated", _unbalanced(posing, L, D), table)


def _unbalanced(posing: Posing, L: Code, D: Code | None) -> Code:
    return posing.script.call("mechanics.unbalanced", L, D)


@cover.register
def _solution(result: Solution, posing: Posing) -> None:
    script = posing.script
    if result.repair:
        repaired(posing, result.repair)
    elif not result.lagrangians:
        _no(result, posing)
    if not result.lagrangians:
        return
    posing.motion()
    script.section("The answer.")
    frictions = result.dissipations or [result.dissipation]
    lagrangians(posing, result.lagrangians, frictions, result.lagrange_multipliers)
    if result.family is not None:
        script.section("The family, for all values of its constants. It is regular for most of them.")
        lagrangians(posing, [result.family], [result.family_dissipation], label="family_L")
    if conserved := [f for integrals in result.pair_integrals.values() for f in integrals]:
        script.proves("the integrals that pairs of Lagrangians give are conserved")
        rates = script.call("map", Code("motion.rate"), script.let("pair_integrals", conserved))
        script.do("motion.vanish", "the integrals of the pairs are conserved", rates)
    if form := result.dissipative_form:
        if form.assumptions:
            posing.within("damped_L", form.assumptions).motion()
        script.section("The form with a dissipation function.")
        lagrangians(posing, [form.lagrangian], [form.dissipation], label="damped_L")


@cover.register
def _verdict(result: Verdict, posing: Posing) -> None:
    _no(result, posing, result.jacobi)


def _no(result: Judged, posing: Posing, tensors: Sequence[ImmutableMatrix] = ()) -> None:
    script, p, reason = posing.script, posing.problem, result.reason
    is_free = not (p.constraints or p.forces or p.options.paths or p.options.dissipative or p.is_first_order)
    if not (isinstance(reason, AlgebraicObstruction) and is_free and result.certificate):
        is_no = result.verdict.startswith("not-")
        script.omits(
            "a no that does not rest on the algebraic hierarchy" if is_no else "a verdict without a Lagrangian"
        )
        return
    n, levels = len(p.coordinates), reason.symmetry.levels
    is_everywhere = n <= MOST_EVERYWHERE
    script.proves("no regular Lagrangian has these equations on a region that holds the point which it prints")
    if is_everywhere:
        script.proves("nor on any open set near that point; `check_no_multiplier` says why one point suffices")
    posing.motion()
    script.section("The Jacobi endomorphism Phi, and as many covariant derivatives as it takes.")
    computed = script.let("tensors", script.call("jacobi_tensors", MOTION, list(p.coordinates), levels))
    for k, entries in enumerate([list(tensor) for tensor in tensors[:levels]] or _phi(p)):
        stated = script.let("nabla_" * k + "Phi", entries)
        script.do("check_equal", MOTION, f"{stated} is as stated", Code(f"list({computed}[{k}])"), stated)
    script.do("check_no_multiplier", MOTION, computed, everywhere=is_everywhere)


def _phi(problem: Problem) -> list[list[Expr]]:
    """If it is short. Other equations have no Lagrangian either, so only this shows a slip in copying them."""
    return [[x.expr() for x in tensor.flat] for tensor in explain(plain_system(problem), 0).tensors]


@cover.register
def _repair(result: Repair, posing: Posing) -> None:
    if not result.lagrangians:
        posing.script.omits("a repair without a Lagrangian")
    elif result.equations:
        repaired(posing, result)
    else:
        posing.motion()
        lagrangians(posing, result.lagrangians, [result.dissipation])


def with_repair(posing: Posing, repair: Repair | Repaired) -> Posing:
    posing.script.note("The equations here are the REPAIRED ones. Nothing is shown of those that were typed.")
    posing.script.omits("that the repair is the smallest")
    if isinstance(repair, Repair) and repair._posed:
        posing = replace(posing, problem=pickle.loads(repair._posed))
        posing.script.dependent += posing.problem.coordinates
    return posing.restated(equations=repair.equations, forces=by_symbol(repair.forces), lagrangian=None)


def repaired(posing: Posing, repair: Repair | Repaired) -> None:
    (posing := with_repair(posing, repair)).motion()
    posing.script.section("Their Lagrangian.")
    lagrangians(posing, repair.lagrangians, [repair.dissipation])


@cover.register
def _verification(result: Verification, posing: Posing) -> None:
    script, p, lagrangian = posing.script, posing.problem, result.lagrangian
    if p.options.paths:  # a length stands for its square
        lagrangian = examined(Examined(p, plain_system(p.motion_alone(), lagrangian), lagrangian, None)).lagrangian
    posing.motion()
    script.section("The candidate.")
    if result.valid:
        reactions = [result.lagrange_multipliers] if result.lagrange_multipliers else []
        lagrangians(posing, [lagrangian], [result.dissipation], reactions)
        return
    is_plain = not (posing.is_extension or p.options.zero_multipliers or p.is_first_order)
    if not (is_plain or (p.is_first_order and result.residuals)):
        script.omits("this way of being wrong")
        return
    L, D = script.let("L", lagrangian), script.let_if("D", result.dissipation)
    if not result.residuals:
        script.proves("the candidate is singular")
        _singular(posing, L)
        return
    script.proves("the candidate does not give the equations")
    if p.options.paths:
        script.do("motion.differ", f"{L} has other paths", script.call("across_paths", MECHANICS, L))
        return
    stated = script.let("residuals", {dot(x): value for x, value in by_symbol(result.residuals).items()})
    own = _unbalanced(posing, L, D) if p.is_first_order else script.call("mechanics.by_velocity", L, D)
    script.do("check_table", MOTION, f"the equations of {L} leave these residuals", own, stated)
    script.do("motion.differ", "they are not zero", Code(f"{stated}.values()"))


def _singular(posing: Posing, L: Code) -> None:
    posing.script.do("check_singular", MECHANICS, str(L), L)


@cover.register
def _comparison(result: Comparison, posing: Posing) -> None:
    script = posing.script
    script.section("The two Lagrangians.")
    posing.space()
    (L1, D1), (L2, D2) = (
        (script.let(f"L{k}", lagrangian), script.let_if(f"D{k}", friction))
        for k, lagrangian, friction in zip((1, 2), result.lagrangians, result.dissipations)
    )
    first, second = script.call("mechanics.equations", L1, D1), script.call("mechanics.equations", L2, D2)
    for k, own, table in zip((1, 2), (first, second), result.accelerations):
        if table:
            stated = script.let(f"accelerations{k}", {ddot(x): value for x, value in by_symbol(table).items()})
            left = Code(f"[put(motion.on(e), {stated}) for e in {own}]")
            script.do("motion.vanish", f"{stated} solve the equations of their Lagrangian", left)
    if result.scale is not None:
        script.proves("the equations of the second Lagrangian are a constant times those of the first")
        scale = script.let("scale", result.scale)
        script.do("check_scale", MOTION, scale)
        script.do("check_equal", MOTION, f"the equations of {L2} are {scale} times those of {L1}", second, first, scale)
        if result.gauge is not None:
            script.proves("they differ by that factor and a total derivative")
            rest = Code(f"{L2} - {scale}*{L1} - jets.total({script.let('gauge', result.gauge)}, motion.time)")
            script.do("motion.vanish", "the rest is the total derivative of the gauge function", [rest])
    elif None in result.accelerations:
        script.proves("one Lagrangian is regular, and the other is singular")
        regular, singular = (L1, L2) if result.accelerations[0] else (L2, L1)
        script.do("motion.rank", f"{regular} is regular", script.call("mechanics.constrained_hessian", regular))
        _singular(posing, singular)
    elif result.relation == "alternative":
        script.proves("both Lagrangians are regular, and have the same motions")
        script.omits("that they differ by more than a factor and a total derivative")
        script.do("mechanics.move", L1, D1)
        script.do("check_lagrangian", MECHANICS, str(L2), L2, D2)
    else:
        script.proves("the Lagrangians have different motions")
        script.do("mechanics.move", L1, D1)
        script.do("motion.differ", f"the motions of {L1} do not solve the equations of {L2}", second)


@cover.register
def _classification(result: Classification, posing: Posing) -> None:
    posing.script.omits("the noes of the table, and that its cases are all")
    for stratum in (s for s in result.strata if s.lagrangians):
        if (own := posing.on_stratum(stratum, stratum.assumptions)) is None:
            continue
        found = [posing.solved(lagrangian, stratum.solution) for lagrangian in stratum.lagrangians]
        frictions = [posing.solved(friction, stratum.solution) for friction in stratum.dissipations]
        if own.problem.is_partial or own.problem.is_of_higher_order:
            fields.lagrangians(own, stratum.substitution or {}, found, frictions)
        else:
            own.motion()
            lagrangians(own, found, frictions)


@cover.register
def _branches(result: Branches, posing: Posing) -> None:
    posing.script.omits("that there are no other branches")
    for k, branch in enumerate((b for b in result.branches if b.lagrangians), 1):
        zero = (*(Symbol(name) - value for name, value in branch.values.items()), *branch.zero)
        name = " and ".join(f"{with_primes(e)} = 0" for e in zero) or "the constants are generic"
        if own := posing.on_values(f"Branch {k}", name, zero):
            own.motion()
            lagrangians(own, branch.lagrangians, branch.dissipations, branch.lagrange_multipliers)
