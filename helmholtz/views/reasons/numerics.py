from helmholtz.numerics import reasons as r
from helmholtz.views.wording import Words
from helmholtz.words import counted

_STAGES = {
    "terms": "smoothing the recording and choosing terms",
    "errors": "fitting the whole recording, and drawing noise for the standard errors",
    "neighbours": "trying the next simpler and the next richer model",
}


def _nothing_fits(reason: r.NothingFits) -> str:
    missed = "misses {misfit:.0%} of the acceleration of {coordinate}, beyond the noise"
    if reason.is_given:
        return f"the given Lagrangian does not fit: at best it {missed}. It has friction only if `dissipation` is given"
    return (
        f"no Lagrangian with passive friction fits: the best that was found {missed}. "
        "A coordinate or a driving force may not have been recorded, or a term be needed in `factors`"
    )


def _in_degrees(reason: r.InDegrees) -> str:
    why = ", since radians do not fit as well" if reason.is_inferred else ""
    return f"the recording has {{angles:series}} in degrees{why}. The model and all figures are in radians"


def _delayed(reason: r.Delayed) -> str:
    lag = {0.5: "half a step", 1: "one step"}.get(abs(reason.steps), f"{abs(reason.steps):g} steps")
    when = f"{lag} {'after' if reason.steps > 0 else 'before'} their rows"
    held = ", as if each is held until the next row" if reason.steps == 0.5 else ""
    return f"the forces fit best if they act {when}{held}. The model takes them so"


def _free_scale(reason: r.FreeScale) -> str:
    if len(reason.terms) == 1:
        return "motion alone does not show the scale of $L$, so the coefficient of {terms} was set"
    return "motion alone does not show the scales of uncoupled parts: the coefficients of {terms:series} were set"


WORDS: Words = {
    r.TooShort: lambda reason: (
        f"the recording is too short: there is too little unbroken motion in its {counted(reason.rows, 'row')} "
        "to fit a model and to test it"
    ),
    r.OnlyNoise: (
        "no Lagrangian fits: {coordinates:series} cannot be told from noise. "
        "If there is motion, it needs about eight rows to a period"
    ),
    r.NothingFits: _nothing_fits,
    r.NoDefiniteMass: "no constants were found that make the mass matrix positive definite all along the recording",
    r.FeedsEnergy: (
        "no Lagrangian with passive friction fits: the motion gains energy from a source that was not recorded, "
        "as a self-excited oscillator does"
    ),
    r.Misfit: "it misses {misfit:.0%} of the acceleration of {coordinate}",
    r.PoorForecast: "it does not forecast {coordinate}",
    r.LessThanASwing: "the recording is too short for any motion to repeat",
    r.Undetermined: "the data do not fix how much there is of {terms:series}",
    r.GainsEnergy: "the motion gains a little energy from a source that was not recorded",
    r.ActiveFriction: "its friction feeds energy in",
    r.NearlySingular: "its mass all but vanishes somewhere on the motion",
    r.OnASurface: "the positions keep to one curve or surface, and say nothing of the forces off it",
    r.OnACircle: lambda reason: (
        f"{{coordinates:series}} keep to a circle about ({reason.centre[0]:g}, {reason.centre[1]:g}), "
        "and say nothing of the forces off it: give the angle about that point instead"
    ),
    r.OneOrbit: (
        "the motion has one amplitude throughout. A steady response to a drive that was not recorded would look "
        "the same; a run at another amplitude would tell"
    ),
    r.OtherFriction: (
        "the standard errors take the law of friction to be right. If $D$ may also hold {other}, "
        "that of {term} is {error:.2g}"
    ),
    r.BeyondNoise: (
        "the model's errors are more than white noise in the positions explains. The standard errors allow for their "
        "scatter, but not for a flaw that persists, and terms of $L$ as slight as these errors were left out"
    ),
    r.Outliers: lambda reason: f"left out as outliers: {counted(reason.rows, 'row')}",
    r.Fragments: lambda reason: f"left out in stretches too short to use: {counted(reason.rows, 'row')}",
    r.Incomplete: lambda reason: f"left out for a missing value: {counted(reason.rows, 'row')}",
    r.Motionless: "left out for never changing: {names:series}",
    r.RoughStretches: "{share:.0%} of the recording fits far worse than the rest, and was given little weight",
    r.AtRest: "left out because nothing moves: {share:.0%} of the time",
    r.Thinned: "the coefficients rest on {share:.0%} of this long recording, in stretches from all over it",
    r.FreeScale: _free_scale,
    r.Delayed: _delayed,
    r.InDegrees: _in_degrees,
    r.Stage: lambda reason: _STAGES[reason.name],
}
