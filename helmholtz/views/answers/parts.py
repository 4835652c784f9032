"""The lines that many answers have."""

from collections.abc import Iterator, Mapping, Sequence

from sympy import Basic, Expr, ImmutableMatrix

from helmholtz.views.document import Formula, Paragraph, Part, listed, numbered


def pair(lagrangian: Expr | None, dissipation: Expr | None, note: str = "") -> Iterator[Formula]:
    """The note is on the sign of D."""
    yield from [] if lagrangian is None else [Formula("L", lagrangian)]
    yield from [] if dissipation is None else [Formula("D", dissipation, note)]


def kth_pair(k: int, lagrangians: Sequence[Expr], dissipations: Sequence[Expr], note: str = "") -> Iterator[Formula]:
    """One of several, which are numbered. The note is on L."""
    yield Formula(numbered("L", k, len(lagrangians)), lagrangians[k], note)
    yield from (Formula(numbered("D", k, len(lagrangians)), x) for x in dissipations[k : k + 1])


def lagrange_multipliers(values: Mapping[str, Expr] | None, note: str = "") -> Iterator[Formula]:
    return (Formula(f"lambda_{z}", value, note) for z, value in (values or {}).items())


def multiplier(name: str, matrix: ImmutableMatrix, note: str) -> Formula:
    return Formula(name, matrix if matrix.rows > 1 else matrix[0], note)


def energy(value: Expr, is_conserved: bool | None, caveat: str = "") -> Formula:
    notes = {True: "conserved", False: "not conserved", None: ""}[is_conserved], caveat
    return Formula("E", value, "; ".join(filter(None, notes)))


def case(number: int, assumptions: Sequence[Basic | str], *values: Part) -> Paragraph:
    """The line above the formulas of one case of a table."""
    return Paragraph(
        f"Case {number}", *values, *([", where ", *listed(assumptions, " and ")] if assumptions else []), ":"
    )
