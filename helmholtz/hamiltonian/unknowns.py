"""The values of a candidate's unknown constants and functions for which its residuals vanish."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elimination import branches
from helmholtz.pde.trials import coefficients_in


@dataclass(frozen=True)
class Case:
    """`values` are those of constants, of functions and of their derivatives."""

    values: dict[Expr, Expr]
    zero: tuple[Expr, ...]
    nonzero: tuple[Expr, ...]


def cases(
    residuals: Iterable[Element], variables: Sequence[Symbol], constants: Sequence[Symbol], functions: Sequence[Expr]
) -> Iterator[Case]:
    """A function and its derivatives are solved for as if they were numbers, the highest derivative first.

    The equations are the coefficients of whatever varies with a variable that none of the functions holds; and
    where no function is left, with any variable. The value of a constant may still vary: that is one more condition.
    """
    residuals = list(residuals)
    field, free = residuals[0].field, set(variables) - sp.Tuple(*functions).free_symbols
    parts = [c for x in residuals for c in coefficients_in(x, free)]
    equations = [e.expr() for c in parts for e in ([c] if c.expr().has(*functions) else coefficients_in(c, variables))]
    derivatives = {d for e in equations for d in e.atoms(sp.Derivative) if d.expr in functions}
    jets = [*sorted(derivatives, key=lambda d: (-d.derivative_count, str(d))), *functions]
    letters = {jet: sp.Dummy(f"j{k}") for k, jet in enumerate(jets)}
    back = {letter: jet for jet, letter in letters.items()}

    def restored(x: Element) -> Expr:
        return x.expr().xreplace(back)

    for locus in branches(field, [field(e.xreplace(letters)) for e in equations], [*letters.values(), *constants]):
        if not locus.is_empty:
            values = {back.get(x, x): restored(value) for x, value in locus.values.items()}
            yield Case(values, tuple(map(restored, locus.residual)), tuple(map(restored, locus.nonzero)))
