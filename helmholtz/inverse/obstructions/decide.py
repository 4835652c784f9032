"""Whether an unconstrained system has a regular Lagrangian near a generic point, and how many multipliers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.independence import doubts, is_nonzero
from helmholtz.algebra.matrices import Array, determinant, is_regular
from helmholtz.algebra.pieces import Pieces
from helmholtz.errors import Undecided
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.obstructions.closure import examine
from helmholtz.inverse.obstructions.hierarchy import Hierarchy, Motion
from helmholtz.inverse.obstructions.reasons import reason_for
from helmholtz.inverse.question import Question
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.verdict import EXACT, QUICK, Decision, confirmed

FOUND = "a Lagrangian was found and verified"


def decide_free(question: Question, *, effort: float = QUICK) -> Decision:
    """`effort` bounds the work at each random point, in billions of steps; beyond it, `exists` is None."""
    try:
        return plain_obstruction(question) or _decide(question, effort)
    except Undecided as why:
        return _in_a_wider_class(question, effort) or _by_blocks(question, effort) or Decision(None, str(why))


def plain_obstruction(question: Question) -> Decision | None:
    """What rules the class out without any computation."""
    class_, space = question.class_, question.space
    if class_.autonomous and question.is_free and (driven := _driven(question.dynamics.sode)):
        reason = f"{driven} depends on {space.time}, as no acceleration from a time-independent Lagrangian does"
        return Decision(False, reason, certificate=EXACT)
    if class_.metric is not None and not class_.admits_hessian(class_.metric) and not doubts(class_.metric.flat):
        return Decision(False, "the given metric breaks the restrictions on the multiplier", certificate=EXACT)
    if class_.metric is not None and not space.psi and _is_singular(class_.metric):
        return Decision(False, "the given metric is singular", certificate=EXACT)
    return None


def _is_singular(metric: Array) -> bool:
    return not is_regular(metric) and not is_nonzero(determinant(metric))


def _driven(sode: Sode) -> str:
    """An acceleration that depends on the time, if there is one. Long ones are solved for only if the mass does."""
    t = sode.space.time
    if not any(t in x.symbols for x in sode.data):
        return ""
    if sode.flow.is_short or (sode.mass is not None and any(t in x.symbols for x in sode.mass.flat)):
        return next(
            (f"{x}''" for x, force in zip(sode.space.free, sode.accelerations) if is_nonzero(force.diff(t))), ""
        )
    slopes = (Pieces.of(force).diff(t).total() for force in sode.forcing)
    return "one of the accelerations" if any(map(is_nonzero, slopes)) else ""


def with_witness(hierarchy: Hierarchy | None) -> Decision:
    """What a verified Lagrangian of the class shows, given the hierarchy of two or more equations.

    If that leaves one function, any other multiplier is f g. Both two-forms are closed, so df ^ Omega = 0, and f is
    constant. A special point can only raise the hierarchy's rank, so this count is exact.
    """
    if hierarchy is None or hierarchy.rank > 1:
        return Decision(True, FOUND, certificate=EXACT)
    reason = f"{FOUND}, and the algebraic conditions leave its multiplier unique up to a constant factor"
    return Decision(True, reason, freedom={"constants": 1}, certificate=EXACT)


def _decide(question: Question, effort: float) -> Decision:
    sode, space, multiplier = question.dynamics.sode, question.space, question.class_.multiplier
    if len(space.free) == 1 and multiplier.absent == ({space.time} if question.class_.autonomous else set()):
        reason = (
            "for one equation the only condition is Gamma(g) + g dF/du = 0, whose solutions are any one of them "
            "times an arbitrary function of the first integrals"
        )
        freedom = {"functions": 1, "variables": len(multiplier.variables) - 1}
        return Decision(True, reason, freedom=freedom, certificate=EXACT)
    if reasons := doubts(sode.data):
        raise Undecided(f"no obstruction or count can be trusted, because {reasons[0]}")
    motion = Motion(sode, effort)
    found, certificate = confirmed(
        motion.generators, partial(examine, motion, multiplier), question.options.seed, effort
    )
    return Decision(found.exists, reason_for(found, multiplier), freedom=found.freedom, certificate=certificate)


def _in_a_wider_class(question: Question, effort: float) -> Decision | None:
    """A no without the restrictions, which is far cheaper to prove."""
    if not question.class_.is_everything:
        with attempt("jets without the restrictions"):
            wider = _decide(replace(question, class_=LagrangianClass(question.space)), effort)
            return wider if wider.exists is False else None
    return None


def _by_blocks(question: Question, effort: float) -> Decision | None:
    """A yes for every uncoupled block. A no for one proves nothing, since a multiplier may pair it with another."""
    if not question.dynamics.sode.flow.is_short or len(blocks := question.dynamics.sode.uncoupled_blocks()) < 2:
        return None
    certificates = []
    for block in blocks:
        if not (part := decide_free(question.about(question.dynamics.part(block)), effort=effort / len(blocks))).exists:
            return None
        certificates.append(part.certificate or {})
    reason = f"the system falls into {len(blocks)} uncoupled blocks, and each has a Lagrangian of its own"
    return Decision(True, reason, certificate=_joined(certificates, question.options.seed))


def _joined(certificates: Sequence[Mapping[str, Any]], seed: int) -> dict[str, Any]:
    error = sum(certificate["error_probability"] for certificate in certificates)
    return {"method": "blocks", "seed": seed, "blocks": list(certificates), "error_probability": error}
