from helmholtz.checks import reasons
from helmholtz.checks.reasons import Finding, Obstacle
from helmholtz.views.wording import Words

_OBSTACLES = {
    Obstacle.FIRST_ORDER: "the equations are of first order",
    Obstacle.CONSTRAINTS: "there are constraints",
    Obstacle.NO_CONSTRAINTS: "there are no constraints",
    Obstacle.FORCES: "there are forces that do not come from the Lagrangian",
    Obstacle.NOT_LINEAR_AND_STEADY: (
        "it needs a Lagrangian and linear, homogeneous constraints that do not depend on the time"
    ),
    Obstacle.REACTIONS: "the Lagrange multipliers do not vanish",
}
_FINDINGS = {
    Finding.SCALED_POISSON: "the Jacobiator of bracket/$N$ vanishes",
    Finding.SCALED_NOT_POISSON: "bracket/$N$ fails the Jacobi identity on {variables}",
    Finding.CARTAN_DEGENERATE: "the Cartan two-form is degenerate",
    Finding.CARTAN_NOT_POISSON: "the Jacobi identity fails on {variables}",
    Finding.CARTAN_AGREES: "the bracket of the Cartan form is Poisson and, with the energy, generates the given motion",
    Finding.BRACKET_DIFFERS: "the bracket and the energy give another rate of {variables}",
    Finding.VAKONOMIC_SINGULAR: "the vakonomic system is singular",
    Finding.VAKONOMIC_DIFFERS: "they give another rate of {variables}",
    Finding.VAKONOMIC_AGREES: "they are the given equations",
    Finding.SINGULAR_ON_CONSTRAINTS: "the Lagrangian is singular on the constraints",
    Finding.MOMENTA_DIFFER: "with $p = dL/dz'$, the vakonomic equations give another rate of {variables}",
    Finding.MOMENTA_AGREE: "with $p_z = dL/dz'$, the motion solves the vakonomic equations",
    Finding.NO_TRAJECTORIES: "the Lagrangian is singular, so it has no trajectories of its own",
}


def _bracket(found: reasons.BracketAgrees) -> str:
    poisson, holonomic = ("" if fact else "not " for fact in (found.is_poisson, found.is_holonomic))
    facts = f"it is {poisson}Poisson, and the constraints are {holonomic}integrable"
    return f"the bracket generates the given motion; {facts}"


WORDS: Words = {
    reasons.Inapplicable: lambda reason: _OBSTACLES[reason.obstacle],
    reasons.Found: lambda found: _FINDINGS[found.finding],
    reasons.BracketAgrees: _bracket,
    reasons.Value: "{symbol} = {number:.6g}",
    reasons.Start: lambda start: (
        "from {values}" + (", with the stand-in values {stand_ins}" if start.stand_ins else "")
    ),
    reasons.Parting: "approximate: the two motions differ by ${distance:.1e}$ up to {time} = {end:.3g}, {start}",
}
