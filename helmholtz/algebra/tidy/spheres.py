"""On a quadric such as g1^2 + g2^2 + g3^2 = 1, a polynomial has one homogeneous form, which shows its symmetry."""

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, Symbol

from helmholtz.errors import CheckFailed

LARGEST = 40  # operations of a sum that is tried


def on_quadric(expr: Basic, relation: Expr, coordinates: Sequence[Symbol], constants: Sequence[Symbol]) -> Basic:
    """With each coefficient in its homogeneous form, if that is shorter. They are equal where `relation` vanishes."""
    used = [x for x in coordinates if relation.has(x)]
    constant = relation.xreplace(dict.fromkeys(used, sp.S.Zero))
    if (
        constant == 0
        or not (unit := sp.Poly(1 - relation / constant, *used)).is_homogeneous
        or unit.total_degree() != 2
    ):
        return expr

    def changed(x: Basic) -> Basic:
        if (
            x.is_Add
            and x.has(*used)
            and x.free_symbols <= {*used, *constants}
            and sp.count_ops(x) <= LARGEST
            and x.is_polynomial()
        ):
            given = sp.Poly(x, *used)
            top, whole = given.total_degree(), sp.Poly(0, *used)
            for monomial, c in given.terms():
                whole += sp.Poly({monomial: c}, *used) * unit ** ((top - sum(monomial)) // 2)
            short = sp.expand(whole.as_expr())
            if short != 0 and whole != unit and len(sp.Add.make_args(short)) < len(sp.Add.make_args(sp.expand(x))):
                if sp.Poly(short - x, *used).rem(sp.Poly(relation, *used)):
                    raise CheckFailed("a short form differs from its formula on the quadric")
                return short
        args = tuple(map(changed, x.args))
        if args == x.args or isinstance(x, sp.Derivative | sp.Subs | sp.Integral):  # these leave the quadric
            return x
        return x.func(*args, evaluate=False) if x.is_Relational or x.is_Add else x.func(*args)

    return changed(expr)
