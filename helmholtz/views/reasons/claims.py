from helmholtz.claims import reasons
from helmholtz.views.wording import Words

WORDS: Words = {
    reasons.Local: "the answer is local: it holds near almost every point of the region",
    reasons.Generic: "generic {free}: special values may have more solutions, or fewer",
    reasons.Unrelated: "{applications:series} count as unrelated, as they are where their arguments differ",
    reasons.TimesMassMatrix: "the equations that are shown are the typed ones times a mass matrix; that was tested at "
    "a random point, with a probability of error below ${error:.0e}$",
    reasons.FittedMassMatrix: "approximate: the answer is for the equations that are shown, whose numbers were fitted "
    "to the rounded ones that were typed; at random points the two agree to ${misfit:.0e}$ of their terms",
    reasons.ZeroAtPoint: "what vanishes was tested at a random point, with a probability of error below ${error:.0e}$",
    reasons.FiniteIntegrands: "each integrand is finite between the limits of its integral",
}
