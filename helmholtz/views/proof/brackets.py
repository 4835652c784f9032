"""The parts of a proof for brackets: `jacobiator` and `hamiltonize`."""

from collections.abc import Mapping

from sympy import Expr, Symbol

from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import momentum
from helmholtz.results.bracket import Alternating, Bracket
from helmholtz.results.hamiltonize import Hamiltonization
from helmholtz.results.jacobiator import Jacobiator, ReducedBracket
from helmholtz.results.structure import PoissonStructure
from helmholtz.views.proof.posing import MECHANICS, MOTION, Posing, by_symbol, cover
from helmholtz.views.proof.script import Code


def _entries(table: Alternating) -> dict[tuple[Symbol, ...], Expr]:
    return {tuple(map(Symbol, key.split(","))): value for key, value in table.items()}


def _bracket(posing: Posing, label: str, bracket: Bracket) -> Code:
    script = posing.script
    entries = script.let(f"{label}_entries", _entries(bracket))
    return script.let(label, script.call("Bracket", list(bracket.variables), entries))


def _define(posing: Posing, label: str, table: Mapping[str, Expr]) -> None:
    if table:
        posing.script.do("motion.given", posing.script.let(label, by_symbol(table)))


def _jacobi(posing: Posing, bracket: Code, stated: Jacobiator | ReducedBracket | None = None) -> None:
    script = posing.script
    if stated is None or not stated.jacobiator:
        script.proves("each bracket that is called Poisson is antisymmetric, and satisfies the Jacobi identity")
        script.do("motion.vanish", f"{bracket} is Poisson", Code(f"{bracket}.jacobiator()"))
        return
    script.proves("each Jacobiator is {a, {b, c}} + cyclic of its antisymmetric bracket, and is not zero")
    table = script.let(f"{bracket}_jacobiator", _entries(stated.jacobiator))
    script.do("motion.vanish", f"this is the Jacobiator of {bracket}", Code(f"{bracket}.jacobiator({table})"))
    script.do("motion.differ", "it is not zero", Code(f"{table}.values()"))


@cover.register
def _jacobiator(result: Jacobiator, posing: Posing) -> None:
    script, p = posing.script, posing.problem
    script.omits("the integrability of the distribution, and the formula in a frame")
    (posing.space if p.bivector else posing.motion)()
    script.section("The answer.")
    whole = _bracket(posing, "bracket", result.bracket)
    if p.bivector:
        typed = script.call("Bracket", list(result.variables), script.let("bivector", dict(p.bivector)))
        script.do("check_equal", MOTION, "it is the given one", Code(f"{whole}.pairs()"), Code(f"{typed}.pairs()"))
    _jacobi(posing, whole, result)
    if reduced := result.reduced:
        invariants = by_symbol(result.reduction.invariants) if result.reduction else {}
        own = _bracket(posing, "reduced", reduced.bracket)
        script.do("check_reduced", MOTION, whole, own, script.let("invariants", invariants) if invariants else None)
        _jacobi(posing, own, reduced)
    if not p.bivector:
        script.proves("the bracket is the nonholonomic one of the Lagrangian, and with H it generates the motion")
        _define(posing, "momenta", result.momenta)
        script.do("check_nonholonomic", MECHANICS, script.let("given_L", p.lagrangian), whole, _frame(posing, result))
        if result.hamiltonian is not None:
            script.do("check_generates", MOTION, "z' = {z, H}", whole, script.let("H", result.hamiltonian))


def _frame(posing: Posing, result: Jacobiator) -> Code:
    """The field of each momentum: the user's, or else the virtual displacement of its velocity."""
    script, p = posing.script, posing.problem
    velocities = {y: y for y in p.velocities} or {x: dot(x) for x in p.coordinates}
    if p.frame:
        frame = {momentum(X): {velocities[x]: c for x, c in field.items()} for X, field in p.frame.items()}
        return script.let("frame", frame)
    free = {momentum(x): u for x, u in velocities.items() if momentum(x).name in result.momenta}
    return script.code({p_x: Code(f"mechanics.displacements()[{script.code(u)}]") for p_x, u in free.items()})


@cover.register
def _hamiltonization(result: Hamiltonization, posing: Posing) -> None:
    script, reduction = posing.script, result.reduction
    structures = list(filter(None, [result.structure, result.second_structure]))
    script.omits("any no, the ranks of brackets, and that there are no other Casimirs")
    if not (structures or result.bracket is not None or result.density is not None):
        return
    posing.motion()
    script.section("The answer.")
    _define(posing, "invariants", reduction.invariants if reduction else {})
    stated = [_poisson(posing, s, suffix) for s, suffix in zip(structures, ["", "2"])]
    # Only now, since the checks above are far shorter while the momenta are variables.
    for structure, names in zip(structures, stated):
        _define(posing, "momenta", structure.momenta or (reduction.momenta if reduction else result.momenta))
        script.proves("each structure generates the motion: z' = N {z, H}")
        script.do("check_generates", MOTION, "z' = {2} {{z, {1}}}".format(*names), *names)
    _by_time_alone(result, posing)


def _poisson(posing: Posing, structure: PoissonStructure, suffix: str) -> tuple[Code, Code, Code]:
    script = posing.script
    bracket = _bracket(posing, f"bracket{suffix}", structure.bracket)
    _jacobi(posing, bracket)
    for k, value in enumerate(structure.casimirs, 1):
        script.proves("each Casimir commutes with every variable")
        casimir = script.let(f"C{suffix and '2_'}{k}", value)
        script.do("motion.vanish", f"{casimir} is a Casimir", script.call(f"{bracket}.field", casimir))
    return bracket, script.let(f"H{suffix}", structure.hamiltonian), script.let(f"N{suffix}", structure.multiplier)


def _by_time_alone(result: Hamiltonization, posing: Posing) -> None:
    """The reduced nonholonomic bracket, its measure, and the Hamiltonian in the new time."""
    script, p, rates = posing.script, posing.problem, None
    if result.bracket is not None and result.reduced_hamiltonian is not None:
        script.proves("the reduced bracket and Hamiltonian generate the motion")
        _define(posing, "momenta", result.momenta)
        bracket, H = _bracket(posing, "reduced", result.bracket), script.let("reduced_H", result.reduced_hamiltonian)
        script.do("check_generates", MOTION, f"z' = {{z, {H}}} in the reduced bracket", bracket, H)
        rates = Code(f"dict(zip({bracket}.variables, {bracket}.field({H})))")
    elif p.is_first_order and not result.reduction:
        rates = Code(f"{{z: motion.rate(z) for z in {script.code(list(p.coordinates))}}}")
    if rates and result.density is not None and not p.relations:
        script.proves("the measure is invariant")
        script.do("check_measure", MOTION, rates, script.let("density", result.density))
    if result.hamiltonian is not None and result.shape and result.reducing_multiplier is not None:
        script.proves("in the time with dtau = N dt, the canonical momenta obey Hamilton's equations")
        _define(posing, "canonical_momenta", result.canonical_momenta)
        pairs = list(zip(result.shape, by_symbol(result.canonical_momenta)))
        canonical = script.call("Bracket", [z for pair in pairs for z in pair], dict.fromkeys(pairs, 1))
        H, N = script.let("new_H", result.hamiltonian), script.let("new_N", result.reducing_multiplier)
        script.do("check_generates", MOTION, f"{H} is a Hamiltonian in the new time", canonical, H, N)
        if result.lagrangian is not None:
            script.do("check_retimed", MOTION, dict(pairs), script.let("new_L", result.lagrangian), H, N)
