"""The parts of a proof for first integrals, Darboux polynomials, symmetries and the Hamiltonian of `analyze`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Expr

from helmholtz.results.analyze import Analysis
from helmholtz.results.integrals import Conservation, FirstIntegrals
from helmholtz.views.proof.lagrangians import lagrangians, with_repair
from helmholtz.views.proof.posing import MECHANICS, MOTION, Posing, by_symbol, cover, numbered
from helmholtz.views.proof.script import Code


def conserved(posing: Posing, found: Sequence[Expr], independent: int = 0, label: str = "I") -> list[Code]:
    script, names = posing.script, []
    for name, value in zip(numbered(label, found), found):
        script.proves("each first integral is constant along every motion")
        names.append(integral := script.let(name, value))
        script.do("motion.vanish", f"{integral} is conserved", [script.call("motion.rate", integral)])
    if found and independent:
        claim = f"{independent} of them are functionally independent" if independent > 1 else "not all are constants"
        script.do("check_independent", MOTION, claim, names, independent)
    return names


def symmetry(posing: Posing, name: str, generator: Mapping[str, Expr]) -> None:
    posing.script.proves("each symmetry maps motions to motions")
    field = posing.script.let(name, by_symbol(generator))
    posing.script.do("check_symmetry", MOTION, str(field), field)


@cover.register
def _integrals(result: FirstIntegrals, posing: Posing) -> None:
    script = posing.script
    script.omits("that there are no other integrals or symmetries, and the brackets of the integrals")
    if result.integrals or result.symmetries:
        posing.motion()
        script.section("The answer.")
        names = conserved(posing, result.integrals, result.independent)
        if result.momenta and result.in_momenta:
            momenta = script.let("momenta", by_symbol(result.momenta))
            restated = Code(f"[put(f, {momenta}) for f in {script.let('in_momenta', list(result.in_momenta))}]")
            script.do("check_equal", MOTION, "they are the same in the momenta", restated, names)
    ordered = sorted(zip(numbered("Y", result.symmetries), result.symmetries), key=lambda y: bool(y[1].assumptions))
    for name, found in ordered:
        if found.assumptions:
            posing.within(name, found.assumptions).motion()
        symmetry(posing, name, found.generator)
        if found.integral is not None:
            conserved(posing, [found.integral], label=f"{name}_integral")
    for stratum in (s for s in result.strata or () if s.integrals or s.darboux):
        if own := posing.on_stratum(stratum, stratum.assumptions):
            own.motion()
            conserved(own, [posing.solved(f, stratum.solution) for f in stratum.integrals], stratum.independent)
            for name, polynomial, cofactor in zip(numbered("P", stratum.darboux), stratum.darboux, stratum.cofactors):
                script.proves("each Darboux polynomial P has the rate K P")
                P, K = script.let(name, polynomial), script.let(name.replace("P", "K"), cofactor)
                script.do("motion.vanish", f"the rate of {P} is {K} {P}", [Code(f"motion.rate({P}) - {K}*{P}")])


@cover.register
def _conservation(result: Conservation, posing: Posing) -> None:
    script = posing.script
    if not (result.valid or "rate" in result.residuals):
        script.omits("the jump of a candidate")
        return
    posing.motion()
    script.section("The candidate.")
    if result.valid:
        conserved(posing, [result.integral])
        return
    script.proves("the candidate is not conserved")
    candidate, rate = script.let("I", result.integral), script.let("rate", result.residuals["rate"])
    script.do("check_equal", MOTION, "this is its rate", [script.call("motion.rate", candidate)], [rate])
    script.do("motion.differ", "that is not zero", [rate])


@cover.register
def _analysis(result: Analysis, posing: Posing) -> None:
    script = posing.script
    posing = with_repair(posing, result.repair) if result.repair else posing
    if not posing.problem.equations:
        posing = replace(
            posing, problem=replace(posing.problem, lagrangian=posing.problem.lagrangian or result.lagrangian)
        )
    posing.motion()
    script.section("The answer.")
    friction = result.dissipation or posing.problem.dissipation
    L = script.let("L", result.lagrangian)
    if posing.problem.equations or result.lagrangian != posing.problem.lagrangian:
        script.proves("the Lagrangian gives the equations")
        equations = script.call("mechanics.equations", L, script.let_if("D", friction))
        script.do("motion.vanish", f"the equations of {L} hold on every motion", equations)
        script.do("motion.rank", f"{L} is regular", script.call("mechanics.constrained_hessian", L))
    script.proves("the energy and the momenta are those of the Lagrangian, and so is any Hamiltonian")
    energy, momenta = script.let("energy", result.energy), script.let("momenta", by_symbol(result.momenta))
    script.do("check_equal", MOTION, "this is the energy", [script.call("mechanics.energy", L)], [energy])
    script.do("check_momenta", MECHANICS, L, momenta)
    if result.hamiltonian is not None:
        script.do("check_hamiltonian", MECHANICS, L, momenta, script.let("H", result.hamiltonian))
    if result.energy_conserved is not None:
        check, claim = ("vanish", "is") if result.energy_conserved else ("differ", "is not")
        script.do(f"motion.{check}", f"the energy {claim} conserved", [script.call("motion.rate", energy)])
    conserved(posing, result.integrals, result.independent)
    lagrangians(posing, result.alternatives, label="other_L")
    script.omits("the generators of the integrals, the balance of power, and the form for a manipulator")
