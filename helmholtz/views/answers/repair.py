from collections.abc import Iterator, Sequence

from sympy import Expr, Float, Rational, Symbol, expand_mul, fraction

from helmholtz.algebra.decimals import prime_to_ten
from helmholtz.geometry.jets import ddot
from helmholtz.inverse.repair.statements import Change, Repaired
from helmholtz.results.repair import KeptFriction, NoSmallRepair, ReadAsKinematics, Repair, Repairing
from helmholtz.results.system import SystemView
from helmholtz.views.answers import document
from helmholtz.views.answers.judged import chance_of_error
from helmholtz.views.answers.system import abridged, convention
from helmholtz.views.document import (
    Block,
    Details,
    Formula,
    Heading,
    Items,
    Paragraph,
    Part,
    headline,
    listed,
    sentence,
)
from helmholtz.views.wording import Words

MOST_REPEATED = 12  # equations, that are shown again although only their round-off has changed
MOST_LISTED = 12  # changes of last digits that are printed unasked
LARGE = 0.5  # a share by which only a term that is small beside the others changes
ROUND_OFF = 1e-9  # changes below this are all alike, and are not listed
ENDLESS, SHOWN_DIGITS = 100, 6  # a denominator that is no simple fraction, and the digits then shown
WORDS: Words = {
    NoSmallRepair: lambda no: (
        f"no change of {'up to ' * (no.most > 1)}{_terms(no.most)} was found that makes these equations "
        "Euler-Lagrange, nor one of a few per cent in their numbers. That is no proof that there is none"
    ),
    ReadAsKinematics: lambda read: (
        "the equations for the rates were taken to be "
        + ", ".join(f"${x}' = {v}$" for x, v in read.pairs)
        + ", from which they differ by small terms"
    ),
    KeptFriction: "the equations hold friction, which was kept in a dissipation function, as with `--dissipative`",
    Repairing: "looking for a repair",
}
_SLIPS = {"sign": " (a wrong sign)", "factor": " (a wrong factor)", "constant": " (a wrong factor)"}
_CAUSES = {
    "rounding": "These equations are Euler-Lagrange equations but for the last digits of their numbers.",
    "fit": "These equations lie near Euler-Lagrange equations, as fitted ones do. Their numbers are further off than "
    "rounding explains.",
}


@document.register
def _repair(result: Repair) -> Iterator[Block]:
    yield headline("Repair", _summary(result))
    if result.verdict == "unknown":
        yield sentence(result.reason)
    elif result.verdict == "needless":
        yield from _needless(result)
    else:
        yield from _choices(result) if result.alternatives else changes(result, result._is_renumbered)
    if result.verdict != "needless":
        yield from _as_typed(result)
    if result._has_friction and (result.cause in ("mistake", "fit") or not result.equations):
        yield Paragraph("Some terms look like friction; `--dissipative` keeps those, in a dissipation function.")
    if result.changes:
        yield from _odd_friction(result)
        yield from repaired(result, result.system, " (of the first)" if result.alternatives else "")


def changes(repair: Repair | Repaired, is_renumbered: bool, is_explained: bool = False) -> Iterator[Block]:
    slips = [c for c in repair.changes if c.kind not in _CAUSES]
    nudges = [c for c in repair.changes if c.kind in _CAUSES]
    if repair.misfit is not None:
        yield Paragraph(
            "Once they are combined, these equations lie near Euler-Lagrange equations. The "
            f"Lagrangian was fitted to their accelerations, which change by about {_percent(repair.misfit)} (root mean "
            "square, at sample points with every variable between -2 and 2). `--verbose` and `--json` give the changes."
        )
        yield Details(Items([Paragraph(*_change(c, is_renumbered), ".") for c in nudges]))
        return
    if repair.cause in _CAUSES and not is_explained:
        yield Paragraph(_CAUSES[repair.cause])
    if slips:
        yield Paragraph("With every term on the left:")
        yield Items([Paragraph(*_change(c, is_renumbered), ".") for c in slips])
    if nudges:
        lines = [Paragraph(*_change(c, is_renumbered), ".") for c in sorted(nudges, key=_share, reverse=True)]
        shown = 0 if all(map(_is_round_off, nudges)) else MOST_LISTED
        yield Paragraph(_moves(nudges, bool(slips)), ":" if shown else ". That is the round-off of floats.")
        yield from [Items(lines[:shown])] if shown else []
        if lines[shown:]:
            yield Paragraph(f"`--verbose` and `--json` list {'the others' if shown else 'them'}.")
            yield Details(Items(lines[shown:]))


def repaired(repair: Repair | Repaired, system: SystemView, which: str = "") -> Iterator[Block]:
    equations = [Heading(f"Repaired equations{which}"), *abridged([Formula(e, 0) for e in repair.equations])]
    if is_scaled := any(abs(f) != 1 for f in repair.factors):
        equations.append(Paragraph("In this order, they have been multiplied by ", *listed(repair.factors), "."))
    if len(repair.equations) > MOST_REPEATED and all(c.kind in _CAUSES and _is_round_off(c) for c in repair.changes):
        scaled = ", each times a number" if is_scaled else ""
        yield Paragraph(f"Otherwise the repaired equations are the typed ones{scaled}.")
        yield Details(*equations)
    else:
        yield from equations
    yield Heading("Lagrangian of the repaired equations, verified")
    yield from _lagrangian(repair, system)


def _lagrangian(repair: Repair | Repaired, system: SystemView) -> Iterator[Block]:
    yield Formula("L", repair.lagrangians[0])
    if repair.dissipation is not None:
        yield Formula("D", repair.dissipation, convention(system))
    yield from (Formula(f"Q_{x}", force, "known force, outside $L$") for x, force in repair.forces.items())


def _summary(result: Repair) -> str:
    if result.verdict == "unknown":
        return "no small one was found"
    if result.verdict == "needless":
        given = "" if _needs_no_multiplier(result) else ", given a multiplier"
        return f"none is needed{given}" + ", if the damping may feed energy in" * (result._is_passive is False)
    if result.cause in _CAUSES:
        return "rounding only" if result.cause == "rounding" else "small changes of the numbers"
    size = _terms(sum(c.kind not in _CAUSES for c in result.changes))
    if any(c.kind in _CAUSES for c in result.changes):
        size += " and some digits"
    size += ", in several ways that are equally small" if result.alternatives else ""
    return f"{size}; or else a multiplier" if result.as_typed == "variational" else size


def _needs_no_multiplier(result: Repair) -> bool:
    return bool(result.factors) and all(abs(f) == 1 for f in result.factors) and not result._is_indefinite


def _needless(result: Repair) -> Iterator[Block]:
    if not result.factors:
        yield Paragraph("These equations come from a Lagrangian, once they are combined or rescaled.")
    elif _needs_no_multiplier(result):
        kind = "friction" if result._is_passive else "a dissipation function"
        friction = f", with {kind}" if result.dissipation else ""
        yield Paragraph(f"As they stand, these are Euler-Lagrange equations{friction}.")
    else:
        yield Paragraph("Multiplied by ", *listed(result.factors), ", these are Euler-Lagrange equations.")
    if result._is_indefinite:
        yield Paragraph("The kinetic energies are of opposite signs. If that was not meant, a sign is wrong.")
    yield from _odd_friction(result)
    if result.alternatives:
        yield Paragraph(
            "If they were meant to be Euler-Lagrange equations with no multiplier, one term is wrong. "
            "With every term on the left, any one of these mends that:"
        )
        yield _options(result.alternatives, result._is_renumbered)
    if result.lagrangians:
        yield Heading("Lagrangian, verified")
        yield from _lagrangian(result, result.system)
    else:
        yield Paragraph("No closed form was found; `solve` looks further.")


def _odd_friction(result: Repair) -> Iterator[Block]:
    if result._is_magnetic:
        yield Paragraph("Part of the force is magnetic or gyroscopic. If none was meant, a damper is wrong.")
    if not result._is_passive:
        doubt = "was not shown to take energy away" if result._is_passive is None else "can feed energy in"
        yield Paragraph(f"$D$ {doubt}. If it is meant as friction, check the signs of the forces with a velocity.")


def _choices(result: Repair) -> Iterator[Block]:
    yield Paragraph("The equations alone cannot tell which was meant. With every term on the left, any one of these:")
    yield _options([result, *result.alternatives], result._is_renumbered)
    if nudges := [c for c in result.changes if c.kind in _CAUSES]:
        yield Paragraph(_moves(nudges, True), ".")
        yield Details(Items([Paragraph(*_change(c, result._is_renumbered), ".") for c in nudges]))


def _options(repairs: Sequence[Repair | Repaired], is_renumbered: bool) -> Items:
    lines = []
    for repair in repairs:
        first, *others = [_change(c, is_renumbered) for c in repair.changes if c.kind not in _CAUSES]
        more = [part for head, *rest in others for part in (f"; and {head[0].lower()}{head[1:]}", *rest)]
        lines.append(Paragraph(*first, *more, "."))
    return Items(lines)


def _as_typed(result: Repair) -> Iterator[Block]:
    if result.as_typed == "variational":
        yield Paragraph("As typed they also have a Lagrangian, but only through a multiplier; `solve` looks for it.")
    elif result.as_typed == "dissipative":
        yield Paragraph(
            "As typed they also have an $L$ and a $D$, but only with a multiplier, a magnetic term, or a $D$ that is "
            "no friction."
        )
    elif result.as_typed:
        least = " So no change of fewer terms will do." if result.least else ""
        yield Paragraph(f"As typed, no Lagrangian gives them, however they are combined or rescaled.{least}")
        yield from chance_of_error(result.certificate)
    if result.cause == "mistake" and not result.least and result.as_typed not in ("variational", "dissipative"):
        yield Paragraph("No smaller repair was found; it is not proved that there is none.")
    if result._is_indefinite:
        yield Paragraph("The kinetic energies are still of opposite signs.")


def _change(change: Change, is_renumbered: bool) -> list[Part]:
    where: list[Part] = [f"In equation {change.equation}, "]
    if is_renumbered:
        where = ["In the equation for ", ddot(Symbol(change.coordinate)), ", "]
    if change.typed == 0:
        return [*where, "the term ", change.repaired, " is missing"]
    if change.repaired == 0:
        return [*where, change.typed, " should not be there"]
    shown = _approximately(change.repaired) if change.kind in _CAUSES else change.repaired
    typed = _approximately(change.typed) if change.kind in _CAUSES else change.typed
    about = "" if shown == change.repaired else "about "
    return [*where, typed, f" should be {about}", shown, _SLIPS.get(change.kind, "")]


def _approximately(term: Expr) -> Expr:
    """A number of an equation that was rescaled may never end. The repaired equations have the exact ones."""
    number, rest = term.as_coeff_Mul()
    return term if not number.is_Rational or prime_to_ten(number.q) < ENDLESS else Float(number, SHOWN_DIGITS) * rest


def _moves(nudges: Sequence[Change], has_slips: bool) -> str:
    kept, also = [share for share in map(_share, nudges) if share < LARGE], "also " * has_slips
    count = f"One number {also}changes" if len(nudges) == 1 else f"{len(nudges)} numbers {also}change"
    if not kept:
        return count
    most = _percent(max(kept))
    aside = "" if len(kept) == len(nudges) else ", apart from small terms"
    return f"{count}, by {'' if len(nudges) == 1 else 'at most '}{most}{aside}"


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share > 1e-6 else f"a share of {share:.0e}"


def _is_round_off(change: Change) -> bool:
    return (max(map(abs, _numbers(change.typed).values())) if change.repaired == 0 else _share(change)) < ROUND_OFF


def _share(change: Change) -> float:
    """Of its number by which a term changes."""
    old, new = _numbers(change.typed), _numbers(change.repaired)
    return max((abs(float((new.get(rest, 0) - x) / x)) for rest, x in old.items() if x), default=1.0)


def _numbers(term: Expr) -> dict[Expr, Rational | Float]:
    """In front of each product in its numerator."""
    number, rest = term.as_coeff_Mul()
    return {product: number * x for product, x in expand_mul(fraction(rest)[0]).as_coefficients_dict().items()}


def _terms(count: int) -> str:
    return "one term" if count == 1 else f"{count} terms"
