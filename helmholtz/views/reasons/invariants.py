from helmholtz.invariants.reasons import (
    FromCyclic,
    FromEquations,
    FromSymmetry,
    FromTrace,
    Kind,
    Searched,
    Sought,
    Transformation,
    UnsureJump,
    UntilFull,
)
from helmholtz.views.wording import Words

_TRANSFORMATIONS = {
    Transformation.IDENTITY: "integrable constraint",
    Transformation.TIME_TRANSLATION: "time translation",
    Transformation.TRANSLATION: "translation",
    Transformation.BOOST: "boost",
    Transformation.ROTATION: "rotation",
    Transformation.SCALING: "scaling",
    Transformation.OTHER: "symmetry",
}
_KINDS = {
    Kind.POLYNOMIALS: "polynomials of degree {degree}",
    Kind.KNOWN: "integrals of the Lagrangian",
    Kind.AFFINE: "sums of momenta whose weights are affine in the time and in neighbouring coordinates",
    Kind.LOCAL: "sums of products of neighbours, of degree {degree}",
    Kind.PLAIN_LOGARITHMS: "sums of the variables, their logarithms and those of the denominators",
    Kind.BALANCES: "linear integrals and monomials",
    Kind.PLANAR: "Darboux and Liouvillian integrals of two variables",
    Kind.LOGARITHMS: "sums of logarithms, products of powers, and fractions",
    Kind.QUADRATURES: "unevaluated integrals of a last multiplier",
    Kind.WITH_TIME: "low degrees with functions of the time",
}


def _searched(reason: Searched) -> str:
    speeds = "momenta" if reason.has_momenta else "velocities" if reason.has_positions else "variables"
    polynomials = f"polynomials to degree {{degree}} in the {speeds}"
    if reason.counted:
        polynomials += ", with any coefficients" + " to degree {counted}" * (reason.counted < reason.degree)
    if reason.coefficients:
        polynomials += ", and beyond it" if reason.counted else ","
        polynomials += " with coefficients of degree {coefficients} in the functions that the equations hold"
    kinds = [*([polynomials] if reason.degree else []), *(_KINDS[kind] for kind in reason.kinds)]
    kinds += ["sums of products of neighbours, to degree {local}"] * bool(reason.local)
    return "; ".join(kinds) or "nothing to its end"


WORDS: Words = {
    FromSymmetry: lambda r: _TRANSFORMATIONS[r.transformation],
    FromCyclic: "translation in {coordinate}",
    FromEquations: lambda r: "of degree {degree} in the velocities" if r.degree else "from the equations",
    FromTrace: lambda r: "$tr((g1^-1 g{number})^{power})$" if r.power > 1 else "$tr(g1^-1 g{number})$",
    Sought: lambda r: _KINDS[r.kind],
    Searched: _searched,
    UntilFull: lambda r: "until no more could be independent" + " without the time" * r.is_steady,
    UnsureJump: "the candidate jumps where ${wall} = 0$, and it is not known whether motions cross there",
}
