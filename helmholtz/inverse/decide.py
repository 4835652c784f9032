"""Whether an unconstrained system has a regular Lagrangian near a generic point, and how many multipliers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from helmholtz.algebra.independence import doubts, is_nonzero
from helmholtz.algebra.matrices import is_regular
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Decision
from helmholtz.inverse.closure import examine, is_restricted
from helmholtz.inverse.conditions import Multiplier, given_metric, helmholtz_conditions
from helmholtz.inverse.hierarchy import Motion, hierarchy_at_point
from helmholtz.inverse.reasons import class_in_words, reason_for
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.problem import Options
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.verdict import QUICK, THOROUGH, confirmed

__all__ = ["QUICK", "THOROUGH", "decide_free", "with_witness"]
EXACT = {"method": "exact", "error_probability": 0.0}


def decide_free(dynamics: Dynamics, options: Options, *, effort: float = QUICK) -> Decision:
    """`effort` bounds the work at each random point, in billions of steps; beyond it, `exists` is None."""
    multiplier = Multiplier.allowed_by(dynamics.sode.space, options)
    try:
        decision = _decide(dynamics.sode, multiplier, options, effort)
    except Undecided as why:
        decision = _in_parts(dynamics.sode, multiplier, options, effort) or Decision(None, str(why))
    return replace(decision, class_=class_in_words(multiplier, options))


def with_witness(decision: Decision, sode: Sode, options: Options, *, effort: float = QUICK) -> Decision:
    """What a verified Lagrangian of the class adds to an open decision.

    If the hierarchy leaves one function, any other multiplier is f g. Both two-forms are closed, so df ^ Omega = 0,
    and f is constant for n >= 2. A special point can only raise the hierarchy's rank, so this count is exact.
    """
    multiplier = Multiplier.allowed_by(sode.space, options)
    unique = len(sode.space.free) > 1 and hierarchy_at_point(sode, multiplier, options.seed, effort=effort).rank == 1
    reason = "a Lagrangian was found and verified"
    if unique:
        reason += ", and the algebraic conditions leave its multiplier unique up to a constant factor"
    return Decision(True, reason, decision.class_, {"constants": 1} if unique else None, EXACT)


def _decide(sode: Sode, multiplier: Multiplier, options: Options, effort: float) -> Decision:
    space = sode.space
    if options.autonomous:
        for x, force in zip(space.free, sode.accelerations):
            if is_nonzero(force.diff(space.time)):
                reason = f"{x}'' depends on {space.time}, as no acceleration from a time-independent Lagrangian does"
                return Decision(False, reason, certificate=EXACT)
    if options.form == "natural":
        return _natural(sode, multiplier, options)
    timeless = {space.time} if options.autonomous else set()
    if len(space.free) == 1 and set(space.variables) - set(multiplier.variables) == timeless:
        return _one_equation(len(multiplier.variables))
    if reasons := doubts(sode.accelerations):
        raise Undecided(f"no obstruction or count can be trusted, because {reasons[0]}")
    motion = Motion(sode, effort)
    finding, certificate = confirmed(motion.generators, partial(examine, motion, multiplier), options.seed, effort)
    return Decision(finding.exists, reason_for(finding, multiplier), freedom=finding.freedom, certificate=certificate)


def _one_equation(variables: int) -> Decision:
    reason = (
        "for one equation the only condition is Gamma(g) + g dF/du = 0, whose solutions are any one of them "
        "times an arbitrary function of the first integrals"
    )
    return Decision(True, reason, freedom={"functions": 1, "variables": variables - 1}, certificate=EXACT)


def _natural(sode: Sode, multiplier: Multiplier, options: Options) -> Decision:
    """The multiplier is the given metric, so there is nothing to solve for."""
    if not is_regular(metric := given_metric(sode.space, options)):
        raise InputError("`metric` must be invertible")
    absent = [x for x in sode.space.variables if x not in multiplier.variables]
    outside = [g for pair, g in np.ndenumerate(metric) if tuple(sorted(pair)) not in multiplier.unknowns]
    if any(map(is_nonzero, [*outside, *(g.diff(x) for g in metric.flat if g for x in absent)])):
        return Decision(False, "the given metric breaks the restrictions on the multiplier", certificate=EXACT)
    solution = multiplier.solution(metric)
    for label, equation in helmholtz_conditions(sode, multiplier).equations.items():
        if is_nonzero(equation(solution)):
            return Decision(False, f"the given metric fails the Helmholtz condition {label}", certificate=EXACT)
    reason = "the given metric satisfies the Helmholtz conditions"
    return Decision(True, reason, freedom={"constants": 1}, certificate=EXACT)


def _in_parts(sode: Sode, multiplier: Multiplier, options: Options, effort: float) -> Decision | None:
    """What smaller or wider questions settle: a no without the restrictions, or a yes for every uncoupled block.

    A no for one block proves nothing, since a multiplier may pair it with another.
    """
    if options.form == "natural":
        return None
    space = sode.space
    with suppress(Undecided):
        if is_restricted(multiplier):
            wider = _decide(sode, Multiplier(space, space.variables), Options(seed=options.seed), effort)
            if wider.exists is False:
                return wider
    if len(blocks := uncoupled_blocks(sode)) > 1:
        with suppress(Undecided):
            parts = []
            for block in blocks:
                part = sode.part(block)
                variables = tuple(x for x in part.space.variables if x in multiplier.variables)
                allowed = Multiplier(part.space, variables, multiplier.diagonal)
                parts.append(_decide(part, allowed, options, effort / len(blocks)))
                if not parts[-1].exists:
                    return None
            reason = f"the system falls into {len(blocks)} uncoupled blocks, and each has a Lagrangian of its own"
            return Decision(True, reason, certificate=_joined([part.certificate or {} for part in parts], options.seed))
    return None


def _joined(certificates: Sequence[Mapping[str, Any]], seed: int) -> dict[str, Any]:
    error = sum(certificate["error_probability"] for certificate in certificates)
    return {"method": "blocks", "seed": seed, "blocks": list(certificates), "error_probability": error}


def uncoupled_blocks(sode: Sode) -> list[list[int]]:
    """The finest partition of the coordinates such that each acceleration is written with its own part alone."""
    space, blocks = sode.space, list[set[int]]()
    for a, force in enumerate(sode.accelerations):
        symbols = force.symbols
        linked = {a} | {b for b, pair in enumerate(zip(space.free, space.velocities)) if symbols & set(pair)}
        blocks = [*(b for b in blocks if not b & linked), linked.union(*(b for b in blocks if b & linked))]
    return sorted(map(sorted, blocks))
