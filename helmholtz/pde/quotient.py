"""How many solutions a linear PDE has, if those that differ by a solution of further equations count as one.

Exact completion leaves some derivatives free, and their number up to an order is a polynomial in that order. The
count is the leading term of the difference between two such polynomials.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from helmholtz.algebra.independence import doubts
from helmholtz.errors import Undecided
from helmholtz.pde.completion import Completion
from helmholtz.pde.first_order import separated
from helmholtz.pde.reasons import Untrusted
from helmholtz.pde.system import Linear, LinearPDE

Monomial = tuple[int, ...]
Polynomial = list[int]  # by rising powers


def freedom_modulo(pde: LinearPDE, forms: Iterable[Linear]) -> dict[str, int]:
    """That of the values of these forms on the solutions, singular ones included."""
    both = with_and_without(pde, forms)
    if reasons := doubts(both[1].coefficients()):
        raise Undecided(Untrusted(reasons[0]))
    completions = [Completion(separated(own)) for own in both]
    for completion in completions:
        completion.is_regular()
    return freedom_between(*completions)


def with_and_without(pde: LinearPDE, forms: Iterable[Linear]) -> tuple[LinearPDE, LinearPDE]:
    """For all its solutions, and for those on which the forms vanish."""
    whole = replace(pde, invertible=())
    return whole, replace(whole, equations={**pde.equations, **{f"hidden {k}": e for k, e in enumerate(forms) if e}})


def freedom_between(whole: Completion, hidden: Completion) -> dict[str, int]:
    """Of those two, once they are complete."""
    # The generating function of the free derivatives is this over (1 - z)^variables.
    numerator, variables = _minus(_numerator(whole), _numerator(hidden)), len(whole.pde.variables)
    while variables and not sum(numerator):
        numerator, variables = [sum(numerator[: k + 1]) for k in range(len(numerator))], variables - 1
    return {"functions": sum(numerator), "variables": variables} if variables else {"constants": sum(numerator)}


def _numerator(completion: Completion) -> Polynomial:
    return list(map(sum, zip_longest(*map(_hilbert, completion.leaders()), fillvalue=0)))


def _hilbert(leaders: Sequence[Monomial]) -> Polynomial:
    """The numerator for the monomials that no leader divides. The last takes away its multiples that were left."""
    if not leaders:
        return [1]
    *others, last = leaders
    quotients = sorted(
        {tuple(max(a - b, 0) for a, b in zip(other, last)) for other in others}, key=lambda m: (sum(m), m)
    )
    least = [m for k, m in enumerate(quotients) if not any(all(a <= b for a, b in zip(n, m)) for n in quotients[:k])]
    return _minus(_hilbert(others), [0] * sum(last) + _hilbert(least))


def _minus(first: Polynomial, second: Polynomial) -> Polynomial:
    return [a - b for a, b in zip_longest(first, second, fillvalue=0)]
