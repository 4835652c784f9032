"""The claims of each verb's answer, evaluated at points of every sign that its own region allows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from helmholtz.geometry.jets import dot
from helmholtz.testing.calculus import add, derivation, inner, jacobian, minus, partial, symbols
from helmholtz.testing.claims import (
    Bracket,
    Claim,
    Findings,
    are_equal,
    are_independent,
    is_conserved,
    is_lagrangian,
    is_structure,
    is_symmetry,
    tested,
)
from helmholtz.testing.motions import Motion
from helmholtz.testing.points import Unevaluated
from helmholtz.testing.questions import Question

Claims = Iterator[tuple[Motion, Iterable[Claim]]]


def evaluated(question: Question, answer: Any) -> Findings:
    """Whether the formulas of an answer are real, regular and right wherever its `assumptions` hold, and whether its
    `where` names all that those leave out. Nothing is checked in quasi-velocities, or of numbers that were rounded.
    """
    findings = Findings()
    with suppress(Unevaluated):
        if question.verb in _CLAIMS and type(answer).__name__ != "Unknown" and not answer.rounded:
            findings += _headline(posed(question, answer), answer)
            for motion, claims in _CLAIMS[question.verb](question, answer):
                findings += tested(motion, claims)
    return findings


def _headline(motion: Motion, answer: Any) -> Findings:
    """For positive constants, an inequality on the motion that `where` does not name leaves nothing out."""
    constants, silent = set(motion.question.constants), []
    named = motion.inequalities(answer.where)
    for f in motion.inequalities(a for a in answer.assumptions if a not in answer.where):
        if f.free_symbols <= constants:
            named.append(f)
        elif all(x in constants or x in motion.jets.independent or motion.jets.jet(x) for x in f.free_symbols):
            silent.append(f)
    claims = (
        Claim(f"the headline hides {f} > 0", [[minus(sp.Abs(f, evaluate=False), f)]], 0, [abs(f)]) for f in silent
    )
    return tested(motion.within([*named, *constants]), claims)


def members(motion: Motion, zero: Sequence[Expr], nonzero: Sequence[Expr] = ()) -> Iterator[Motion]:
    """The generic member of each component of a set of values of the unknowns."""
    unknowns = motion.question.keys["unknowns"]
    if not set(unknowns) <= set(motion.question.constants):
        return
    with suppress(NotImplementedError):
        for values in sp.solve(zero, unknowns, dict=True, simplify=False, check=False) if zero else [{}]:
            yield motion.within([f**2 for f in nonzero], values)


def posed(question: Question, answer: Any) -> Motion:
    """In the variables of the answer."""
    if question.has("eliminated") and not answer.system.rates:
        question = _in_second_order(question, answer.system.eliminated)
    if substitution := getattr(answer, "substitution", None):
        question = _in_potentials(question, substitution)
    return Motion(question)


def motion_of(question: Question, answer: Any, *names: Mapping[str, Expr] | None) -> Motion:
    """Where the assumptions of the answer hold, and with its names for functions."""
    motion = posed(question, answer)
    definitions = {Symbol(name): motion.read(f) for table in names for name, f in (table or {}).items()}
    return motion.within(motion.inequalities(answer.assumptions), {x: f for x, f in definitions.items() if x != f})


def _in_second_order(question: Question, eliminated: Mapping[str, Expr]) -> Question:
    """Only where each variable that is eliminated is a velocity."""
    values = {w: eliminated.get(w.name) for w in question.keys["eliminated"]}
    if not all(isinstance(v, Symbol) for v in values.values()):
        raise Unevaluated("the answer is in other variables")
    values |= {dot(w): dot(v) for w, v in values.items()}
    equations = [e for typed in question.keys["equations"] if (e := typed.xreplace(values)) != 0]
    kept = [x for x in question.coordinates if x not in values]
    return question.changed(coordinates=kept, equations=equations, eliminated=None)


def _in_potentials(question: Question, substitution: Mapping[str, Expr]) -> Question:
    new = {u: substitution.get(u.name, u) for u in question.coordinates}
    if not all(w.is_Symbol for w in new.values()):
        raise Unevaluated("the potentials are SymPy's functions")
    restated = question.changed(
        coordinates=[Symbol(w.name.rpartition("_")[0]) if w != u else u for u, w in new.items()]
    )
    equations = question.keys["equations"]
    held = question.jets.among(symbols(*equations))
    values = {x: restated.jets.derivative(new[u], *by) for x, (u, by) in held.items()}
    return restated.changed(equations=[e.xreplace(values) for e in equations])


def lagrangians_of(record: Any) -> list[tuple[Expr, Expr | None]]:
    """Each with its dissipation function."""
    dissipations = getattr(record, "dissipations", None) or [getattr(record, "dissipation", None)]
    return list(zip(record.lagrangians, chain(dissipations, repeat(None))))


def _lagrangians(motion: Motion, record: Any) -> list[Claim]:
    return [claim for pair in lagrangians_of(record) for claim in is_lagrangian(motion, *pair)]


def _solve(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer)
    traces = [is_conserved(motion, f) for own in answer.pair_integrals.values() for f in own]
    family = [] if answer.family is None else [*is_lagrangian(motion, answer.family, answer.family_dissipation)][:1]
    yield motion, [*_lagrangians(motion, answer), *traces, *family]
    if form := answer.dissipative_form:
        motion = motion.within(motion.inequalities(form.assumptions))
        yield motion, is_lagrangian(motion, form.lagrangian, form.dissipation)


def _verify(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer)
    claims = list(is_lagrangian(motion, question.keys["lagrangian"], question.keys.get("dissipation")))
    if answer.valid:
        yield motion, [claim._replace(real=()) for claim in claims]
    elif answer.residuals:
        yield motion, [Claim("the candidate is right", claims[0].rows, claims[0].rank + 1, is_everywhere=False)]


def _repair(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer)
    if answer.equations:
        forces = {Symbol(x): force for x, force in answer.forces.items()}
        motion = motion_of(motion.question.changed(equations=answer.equations, forces=forces), answer)
    yield motion, _lagrangians(motion, answer)


def _conserved(motion: Motion, answer: Any) -> Iterator[Claim]:
    laws = getattr(answer, "currents", getattr(answer, "conservation_laws", None))
    for law in laws or ():
        flux = {Symbol(s): motion.read(f) for s, f in law.flux.items()}
        flux |= {} if law.density is None else {motion.time: motion.read(law.density)}
        divergence = add(motion.total(f, s) for s, f in flux.items())
        yield Claim(f"the current {flux} is not conserved", [[divergence]], 0, list(flux.values()))
    if laws is None:
        yield from (is_conserved(motion, f) for f in answer.integrals)
        yield are_independent(motion, answer.integrals, answer.independent)


def _analyze(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer, answer.momenta)
    if answer.repair:
        return
    dissipation = question.keys.get("dissipation") if answer.dissipation is None else answer.dissipation
    claims = [*is_lagrangian(motion, answer.lagrangian, dissipation), *_conserved(motion, answer)]
    energy = motion.read(answer.energy)
    if answer.hamiltonian is not None:
        claims.append(are_equal(motion, "the Hamiltonian", answer.hamiltonian, energy))
    if not hasattr(answer, "currents"):
        lagrangian = motion.read(answer.lagrangian)
        (momenta,) = jacobian([lagrangian], motion.velocities)
        if not motion.constraints:
            claims.append(are_equal(motion, "the energy", energy, minus(inner(momenta, motion.velocities), lagrangian)))
        if answer.energy_conserved is not None:
            rate = [[motion.total(energy)]]
            claims.append(Claim("`energy_conserved` is wrong", rate, 1 - answer.energy_conserved, is_everywhere=False))
    yield motion, claims


def _integrals(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer, getattr(answer, "momenta", None))
    if not hasattr(answer, "integrals"):
        return
    claims = list(_conserved(motion, answer))
    for f, same in zip(answer.integrals, answer.in_momenta or ()):
        claims.append(are_equal(motion, "the integral in momenta", same, motion.read(f)))
    yield motion, claims
    for symmetry in answer.symmetries if not motion.constraints else ():
        own = motion.within(motion.inequalities(symmetry.assumptions))
        noether = [] if symmetry.integral is None else [is_conserved(own, symmetry.integral)]
        yield own, [is_symmetry(own, symmetry.generator), *noether]
    yield from _strata(motion, answer.strata, lambda own, s: [is_conserved(own, f) for f in s.integrals])


def _strata(motion: Motion, strata: Iterable[Any] | None, claims: Callable[[Motion, Any], Iterable[Claim]]) -> Claims:
    for stratum in strata or ():
        if getattr(stratum, "substitution", None) or not (own := list(claims(motion, stratum))):
            continue
        region = motion.inequalities(getattr(stratum, "assumptions", ()))
        for member in members(motion, *equations_of(stratum, motion.read)):
            yield member.within(region), own


def equations_of(stratum: Any, read: Callable[[Expr], Expr]) -> tuple[list[Expr], list[Expr]]:
    """What vanishes on a stratum or a branch, and what does not."""
    solved = [Symbol(name) - value for name, value in getattr(stratum, "values", {}).items()]
    return [read(f) for f in (*solved, *stratum.zero)], [read(f) for f in stratum.nonzero]


def _family(question: Question, answer: Any) -> Claims:
    strata = answer.strata if question.verb == "classify" else answer.branches
    return _strata(motion_of(question, answer), strata, _lagrangians)


def _jacobiator(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer, answer.momenta)
    if answer.abbreviations:
        return
    bracket = Bracket(motion, answer.bracket)
    cycles = bracket.jacobiator()
    errors = [minus(motion.read(answer.jacobiator[key]), value) for key, value in cycles.items()]
    claims = [Claim("the Jacobiator is wrong", [errors], 0, bracket.entries)]
    at_rest = dict.fromkeys(motion.velocities, S.Zero)
    is_driven = question.has("forces", "dissipation") or any(c.xreplace(at_rest) != 0 for c in motion.constraints)
    if answer.hamiltonian is not None and not is_driven and motion.time not in symbols(*motion.stated):
        claims.append(bracket.generates(motion, answer.hamiltonian))
    yield motion, claims


def _hamiltonize(question: Question, answer: Any) -> Claims:
    for structure in filter(None, (getattr(answer, key, None) for key in ("structure", "second_structure"))):
        orbits = (answer.reduction.momenta, answer.reduction.invariants) if answer.reduction else ()
        motion = motion_of(question, answer, structure.momenta, *orbits)
        yield motion, is_structure(motion, structure)


def _vakonomic(question: Question, answer: Any) -> Claims:
    """The rates solve the equations of L + lambda (z' - Psi), and H is its energy."""
    if not (answer.regular and question.has("lagrangian")) or question.has("forces", "dissipation"):
        return
    if [f"lambda_{z}" for z in answer.system.constraints] != list(answer.lagrange_multipliers):
        return  # with abs, the echo is that of all sides, and need not be solved for the same velocities
    motion = motion_of(question, answer, answer.momenta)
    lagrangian = motion.read(question.keys["lagrangian"])
    rates = {Symbol(name): motion.read(f) for name, f in answer.rates.items()}
    solved = {
        motion.jets.derivative(Symbol(z), motion.time): motion.read(f) for z, f in answer.system.constraints.items()
    }
    multipliers = [motion.read(f) for f in answer.lagrange_multipliers.values()]
    slips = [v - f for v, f in solved.items()]
    momenta = [
        add([partial(lagrangian, v), inner(multipliers, (partial(c, v) for c in slips))]) for v in motion.velocities
    ]
    claims = []
    if answer.hamiltonian is not None:
        energy = minus(inner(momenta, motion.velocities), lagrangian)
        claims.append(are_equal(motion, "the Hamiltonian", answer.hamiltonian, energy))
    errors = []
    for x, p in zip(motion.coordinates, momenta):
        force = add([partial(lagrangian, x), inner(multipliers, (partial(c, x) for c in slips))])
        errors.append(minus(_along(motion, rates, solved)(p), force))
    yield motion, [*claims, Claim("the rates are not vakonomic", [errors], 0, list(rates.values()))]


def _along(motion: Motion, rates: Mapping[Symbol, Expr], solved: Mapping[Symbol, Expr]) -> Callable[[Expr], Expr]:
    """The derivative along the vakonomic motion."""

    def rate(x: Symbol) -> Expr:
        return along(solved[x]) if x in solved else rates[dot(x)] if dot(x) in rates else motion.total(x)

    return (along := derivation(rate))


def _integrator(question: Question, answer: Any) -> Claims:
    motion = motion_of(question, answer)
    dissipation = question.keys.get("dissipation") if answer.dissipation is None else answer.dissipation
    yield motion, () if answer.repair else is_lagrangian(motion, answer.lagrangian, dissipation)


_CLAIMS: dict[str, Callable[[Question, Any], Claims]] = {
    "solve": _solve,
    "verify": _verify,
    "repair": _repair,
    "analyze": _analyze,
    "integrals": _integrals,
    "classify": _family,
    "search": _family,
    "jacobiator": _jacobiator,
    "hamiltonize": _hamiltonize,
    "vakonomic": _vakonomic,
    "integrator": _integrator,
}
