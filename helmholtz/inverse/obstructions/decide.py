"""Whether an unconstrained system has a regular Lagrangian near a generic point, and how many multipliers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import doubts, is_nonzero
from helmholtz.algebra.matrices import Array, determinant, is_regular
from helmholtz.algebra.pieces import Pieces
from helmholtz.errors import Undecided
from helmholtz.geometry.jets import ddot
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.obstructions.closure import examine
from helmholtz.inverse.obstructions.hierarchy import Hierarchy, Motion
from helmholtz.inverse.obstructions.reasons import reason_for
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Blocks, Driven, Ground
from helmholtz.mechanics.system import System
from helmholtz.pde.reasons import Untrusted
from helmholtz.pde.verdict import EXACT, QUICK, Decision, confirmed
from helmholtz.reason import Reason


def decide_free(question: Question, *, effort: float = QUICK) -> Decision:
    """`effort` bounds the work at each random point, in billions of steps; beyond it, `exists` is None."""
    try:
        return plain_obstruction(question) or _decide(question, effort)
    except Undecided as why:
        return _in_a_wider_class(question, effort) or _by_blocks(question, effort) or Decision(None, why.reason)


def plain_obstruction(question: Question) -> Decision | None:
    """What rules the class out without any computation."""
    class_, space = question.class_, question.space
    system, metric = question.system, class_.metric
    if class_.autonomous and question.is_free:
        for acceleration, slope in _time_slopes(system):
            if no := _no_if(partial(is_nonzero, slope), Driven(acceleration, space.time)):
                return no
    if metric is None:
        return None
    if no := _no_if(lambda: not (class_.admits_hessian(metric) or doubts(metric.flat)), Because(Ground.METRIC_OUTSIDE)):
        return no
    return None if space.psi else _no_if(partial(_is_singular, metric), Because(Ground.METRIC_SINGULAR))


def _no_if(test: Callable[[], bool], reason: Reason) -> Decision | None:
    return Decision(False, reason, None, EXACT, (test,)) if test() else None


def _is_singular(metric: Array) -> bool:
    return not is_regular(metric) and not is_nonzero(determinant(metric))


def _time_slopes(system: System) -> Iterator[tuple[Symbol | None, Element]]:
    """Of the accelerations; or of the forces, since long accelerations are solved for only if the mass has the time."""
    t = system.space.time
    if not any(t in x.symbols for x in system.flow.data):
        return
    if system.flow.is_short or (system.flow.mass is not None and any(t in x.symbols for x in system.flow.mass.flat)):
        yield from ((ddot(x), force.diff(t)) for x, force in zip(system.space.free, system.accelerations))
    else:
        yield from ((None, Pieces.of(force).diff(t).total()) for force in system.flow.forcing)


def with_witness(hierarchy: Hierarchy | None) -> Decision:
    """What a verified Lagrangian of the class shows, given the hierarchy of two or more equations.

    If that leaves one function, any other multiplier is f g. Both two-forms are closed, so df ^ Omega = 0, and f is
    constant. A special point can only raise the hierarchy's rank, so this count is exact.
    """
    if hierarchy is None or hierarchy.rank > 1:
        return Decision(True, Because(Ground.FOUND), certificate=EXACT)
    return Decision(True, Because(Ground.FOUND_UNIQUE), {"constants": 1}, EXACT, (lambda: hierarchy.rank == 1,))


def _decide(question: Question, effort: float) -> Decision:
    system, multiplier = question.system, question.class_.multiplier
    if _is_one_free_equation(question):
        freedom = {"functions": 1, "variables": len(multiplier.variables) - 1}
        return Decision(True, Because(Ground.ONE_EQUATION), freedom, EXACT, (partial(_is_one_free_equation, question),))
    if reasons := doubts(system.flow.data):
        raise Undecided(Untrusted(reasons[0]))
    motion = Motion(system, effort)
    found, certificate = confirmed(
        motion.generators, partial(examine, motion, multiplier), question.options.seed, effort
    )
    return Decision(found.exists, reason_for(found, multiplier), freedom=found.freedom, certificate=certificate)


def _is_one_free_equation(question: Question) -> bool:
    """With no restriction on its multiplier, except perhaps that it be free of the time."""
    space, class_ = question.space, question.class_
    return len(space.free) == 1 and class_.multiplier.absent == ({space.time} if class_.autonomous else set())


def _in_a_wider_class(question: Question, effort: float) -> Decision | None:
    """A no without the restrictions, which is far cheaper to prove."""
    if not question.class_.is_everything:
        with attempt("jets without the restrictions"):
            wider = _decide(replace(question, class_=LagrangianClass(question.space)), effort)
            return wider if wider.exists is False else None
    return None


def _by_blocks(question: Question, effort: float) -> Decision | None:
    """A yes for every uncoupled block. A no for one proves nothing, since a multiplier may pair it with another."""
    if not question.system.flow.is_short or len(blocks := question.system.uncoupled_blocks()) < 2:
        return None
    parts = []
    for block in blocks:
        if not (part := decide_free(question.about(question.system.part(block)), effort=effort / len(blocks))).exists:
            return None
        parts.append(part)
    certificate = _joined([part.certificate or {} for part in parts], question.options.seed)
    return Decision(True, Blocks(len(blocks)), None, certificate, tuple(part.is_proved for part in parts))


def _joined(certificates: Sequence[Mapping[str, Any]], seed: int) -> dict[str, Any]:
    error = sum(certificate["error_probability"] for certificate in certificates)
    return {"method": "blocks", "seed": seed, "blocks": list(certificates), "error_probability": error}
