"""Between a repair and a multiplier that makes it needless.

A multiplier alone shows little. Every single equation has one, and so have most linear systems, and most that a cyclic
coordinate reduces to one equation: a cart and pole with a wrong sign is variational, by a Lagrangian that nobody means.
"""

from dataclasses import replace

from helmholtz.algebra.matrices import gradient
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import is_locally_positive
from helmholtz.inverse.question import Question
from helmholtz.inverse.repair.conditions import is_frictional
from helmholtz.inverse.repair.mend import Mend
from helmholtz.mechanics.lagrangian import restricted_hessian


def is_likely_slip(mend: Mend) -> bool:
    """Coupled equations that show their masses are one term away from being Euler-Lagrange, and not by chance."""
    return len(mend.slips) == 1 and _shows_masses(mend) and not drops_friction(mend)


def may_be_needless(mend: Mend) -> bool:
    """It mends a slip, or takes light damping for the noise of a fit. Other numbers are better mended."""
    return bool(mend.slips) or (drops_friction(mend) and not any(mend.nudges.values()))


def drops_friction_as_a_slip(mend: Mend) -> bool:
    return drops_friction(replace(mend, nudges={}))


def outweighs(question: Question, witness: Witness, mend: Mend) -> bool:
    """Whether a Lagrangian of the equations as typed is the better answer."""
    space = question.space
    if witness.dissipation is not None:
        forces = gradient(witness.dissipation, space.velocities)
        if not all(is_frictional(space, term) for force in forces for term in force.terms()):
            return False  # a D can take many a slip in, as a force that is no friction
    if not _shows_masses(mend) or drops_friction(mend):
        return True
    g = restricted_hessian(space, witness.lagrangian)
    return not any(x.depends_on(space.time, *space.velocities) for x in g.flat) and is_locally_positive(g)


def _shows_masses(mend: Mend) -> bool:
    return len(mend.scales) > 1 and not mend.ledger.is_solved


def drops_friction(mend: Mend) -> bool:
    ledger = mend.ledger
    gone = [slot for slot, c in zip(ledger.slots, mend.coefficients) if slot.coefficient != 0 and not c]
    return any(map(ledger.is_friction, gone))
