"""The dissipative inverse problem: L and D with d/dt dL/du - dL/dx = dD/du (inverse-problem paper, section 5.3)."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Answer, Decision, Witness
from helmholtz.inverse.constrained import decide_constrained, solve_constrained
from helmholtz.inverse.dissipative_parts import energy_remark
from helmholtz.inverse.dissipative_search import DissipativeSearch
from helmholtz.inverse.free import solve_free
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.problem import Options
from helmholtz.pde.decide import decide

GLANCE_TERMS = 3000  # the swell at which `natural_dissipative_form` gives up
GLANCE_FREEDOM = 6  # degrees of freedom, beyond which it tries diagonal metrics only


def solve_dissipative(dynamics: Dynamics, options: Options) -> Iterator[Answer]:
    """Ever better answers."""
    if _has_given_parts(dynamics, options):
        yield from solve_constrained(dynamics, replace(options, dissipative=True))
        return
    search = DissipativeSearch(dynamics, options)
    for _ in search.physical():
        yield _answer(dynamics, options, search.best())
    if search.best():
        return
    yield Answer(decision := _by_theory(search))
    if decision.exists is False:
        return
    for _ in search.general():
        yield _answer(dynamics, options, search.best())
    for answer in () if search.best() else solve_free(dynamics, options):
        if answer.witnesses:
            zero = dynamics.sode.field.zero
            yield _answer(dynamics, options, tuple(Witness(w.lagrangian, zero) for w in answer.witnesses))


def decide_dissipative(dynamics: Dynamics, options: Options) -> Decision:
    """A verified solution of low degree settles existence far sooner than jets do."""
    if _has_given_parts(dynamics, options):
        return decide_constrained(dynamics, replace(options, dissipative=True))
    search = DissipativeSearch(dynamics, options)
    if not _is_always_dissipative(search) and any(True for _ in search.physical()):
        return _found(options)
    decision = _by_theory(search)
    return _found(options) if decision.exists is None and any(True for _ in search.general()) else decision


def natural_dissipative_form(dynamics: Dynamics) -> Witness | None:
    """A mechanical L with a D, if one is quickly found."""
    if _has_given_parts(dynamics, Options()):
        return None
    with suppress(Undecided), dynamics.sode.field.limited(GLANCE_TERMS):
        shape = "full" if len(dynamics.mass) <= GLANCE_FREEDOM else "diagonal"
        search = DissipativeSearch(dynamics, Options(form="mechanical", shape=shape))
        list(search.physical())
        return next((witness for witness in search.best()[:1] if witness.dissipation), None)
    return None


def _has_given_parts(dynamics: Dynamics, options: Options) -> bool:
    """Constraints, known forces or a given metric: then the problem is posed on L itself."""
    return bool(dynamics.sode.space.psi) or dynamics.forces is not None or options.form == "natural"


def _answer(dynamics: Dynamics, options: Options, witnesses: tuple[Witness, ...]) -> Answer:
    remark = energy_remark(dynamics.sode.space, witnesses[0], witnesses[0].forces(dynamics))
    return Answer(_found(options), witnesses, remarks=(remark,))


def _found(options: Options) -> Decision:
    return Decision(True, "a Lagrangian and a dissipation function were found and verified", _class(options))


def _class(options: Options) -> str:
    limited = options.variables is not None or options.shape == "diagonal" or options.autonomous
    kind = "regular Lagrangians" if options.form == "any" else "regular Lagrangians quadratic in the velocities"
    return f"{kind}{' whose Hessian is as the options ask' * limited}, with any dissipation function"


def _is_always_dissipative(search: DissipativeSearch) -> bool:
    multiplier, space = search.multiplier, search.space
    return len(space.free) <= 2 and multiplier.variables == space.variables and not multiplier.diagonal


def _by_theory(search: DissipativeSearch) -> Decision:
    options, pde = search.options, search.pde
    if _is_always_dissipative(search):
        reason = "with at most two degrees of freedom, conditions (58)-(61) always have a regular solution"
        return Decision(True, reason, _class(options))
    outcome = decide(pde, options.seed)
    return Decision(outcome.exists, outcome.reason, _class(options), outcome.freedom, outcome.certificate)
