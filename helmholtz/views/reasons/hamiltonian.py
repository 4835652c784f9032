from helmholtz.hamiltonian import reasons
from helmholtz.views.wording import Words
from helmholtz.words import counted

_WAYS = {
    reasons.Way.AS_TYPED: "the bracket of the equations as typed",
    reasons.Way.SEPARATED: "constant and log-canonical brackets",
    reasons.Way.MECHANICAL: "a bracket of positions and speeds, with a change of time",
    reasons.Way.RETIMED: "brackets in the time of the invariant density",
    reasons.Way.SYMMETRIES: "a reduction by the symmetries",
    reasons.Way.NAMBU: "Nambu's bracket",
    reasons.Way.LINEAR_CASIMIRS: "Casimirs linear in the momenta",
    reasons.Way.POLYNOMIAL_CASIMIRS: "polynomial Casimirs",
}


def _no_change_of_time(reason: reasons.NoChangeOfTime) -> str:
    multiplier = "$N({shape})$" if reason.shape else "constant $N$"
    return f"no {multiplier} makes the reduced bracket divided by $N$ Poisson: {{cause}}"


def _changes_of_time(reason: reasons.ChangesOfTime) -> str:
    change = "$d(tau) = N({shape}) dt$" if reason.shape else "$d(tau) = N dt$ with a constant $N$"
    bracket = "the bracket on {variables}" if reason.variables else "this reduced bracket"
    return f"a change of time {change} that makes {bracket} Poisson, without a gauge"


def _exhausted(r: reasons.Exhausted) -> str:
    tried = (
        "no polynomial brackets were searched in full"
        if r.degree is None
        else "brackets of degree up to {degree} in the functions of the equations were tried"
    )
    if r.found is None or r.found >= r.needed:
        return tried
    needed = "a first integral" if r.needed == 1 else "{needed} independent first integrals"
    found = {0: "none was", 1: "only one was"}.get(r.found, "only {found} were")
    return f"{tried}; Nambu's bracket needs {needed}, and {found} found"


def _no_structure(reason: reasons.NoStructure) -> str:
    hint = '; the equations have a symmetry, and `symmetry = "auto"` reduces by it' * reason.has_symmetry
    return "no Poisson structure was found: {tried:; }" + hint


def _faults(reason: reasons.Faults) -> str:
    faults = {"the Lagrangian is singular": reason.is_singular, "these components should vanish": reason.has_residuals}
    return ", and ".join(fault for fault, is_present in faults.items() if is_present)


def _poisson_when_reduced(reason: reasons.PoissonWhenReduced) -> str:
    divided, removed = " divided by the multiplier" * reason.is_divided, "{removed}" if reason.removed else "nothing"
    return f"the bracket{divided} is Poisson, and generates the motion (with {removed} removed)"


def _included(reason: reasons.Included) -> str:
    start = "any multipliers that satisfy these relations" if reason.fixes_multipliers else "any starting multipliers"
    return f"every nonholonomic motion is vakonomic, with {start}"


WORDS: Words = {
    reasons.HasControls: "a control system has no nonholonomic bracket; `vakonomic` gives its optimal motion",
    reasons.NonlinearConstraints: "the nonholonomic bracket needs constraints that are linear in the velocities",
    reasons.NotMechanical: "the nonholonomic bracket needs a mechanical Lagrangian: quadratic in the velocities",
    reasons.Tied: "a relation ties {removed} to the other coordinates",
    reasons.NotInvariant: lambda r: ("${{{pair}}}$" if r.pair else "the energy") + " depends on {removed}",
    reasons.NoInvariants: lambda r: f"no closed form was found for {counted(r.missing, 'invariant')} of the symmetry",
    reasons.NotInInvariants: "the motion could not be written in the invariants of the symmetry",
    reasons.NoSymmetry: "no symmetry was found to reduce by",
    reasons.GlobalFormula: "the global formula",
    reasons.CyclicSum: "the cyclic sum",
    reasons.KoonMarsden: "the Koon-Marsden formula",
    reasons.OtherTerms: (
        "with forces, a drift, affine constraints or explicit time, the motion may have terms besides ${{., H}}$"
    ),
    reasons.JacobiIdentity: "the Jacobi identity on {variables}",
    reasons.MixedDerivatives: "the equality of the mixed derivatives by {variables: and }",
    reasons.Volume: "the volume along ${{., {momentum}}}$",
    reasons.Fails: "{condition} cannot hold",
    reasons.ChangesOfTime: _changes_of_time,
    reasons.NoChangeOfTime: _no_change_of_time,
    reasons.PoissonInNewTime: lambda r: (
        "the reduced bracket divided by $N$ is Poisson"
        + ("" if r.has_closed_form else "; such an $N$ exists, but no closed form was found")
    ),
    reasons.NoClosedMultiplier: "no closed form of the multiplier was found",
    reasons.FailsOnMomenta: "no gauge that was found satisfies the Jacobi identity on three momenta",
    reasons.Unfinished: "the computation could not be finished",
    reasons.Tried: "on {variables}: {cause}",
    reasons.ExplicitTime: "none is sought for equations with explicit time",
    reasons.Trivial: "a bracket says nothing of a single variable, or of rest",
    reasons.Seeking: lambda r: _WAYS[r.way],
    reasons.Brackets: "brackets of degree {degree}",
    reasons.Gauge: "a gauge on ({variables})",
    reasons.Exhausted: _exhausted,
    reasons.TriedFlow: lambda r: "on {variables}, {cause}" if r.variables else "no variable is left",
    reasons.NoStructure: _no_structure,
    reasons.Faults: _faults,
    reasons.Passes: "{tests:; }",
    reasons.RegularLagrangian: "the Lagrangian is regular, and its motions include the nonholonomic ones",
    reasons.PreservedMeasure: "the motion preserves the measure with this density",
    reasons.PoissonForFlow: (
        "the bracket generates the motion and, divided by the multiplier if there is one, is Poisson"
    ),
    reasons.PoissonWhenReduced: _poisson_when_reduced,
    reasons.Included: _included,
    reasons.NotIncluded: (
        "a generic nonholonomic motion is not vakonomic, whatever the multipliers (for generic constants)"
    ),
}
