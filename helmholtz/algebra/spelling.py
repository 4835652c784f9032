"""The text of a polynomial, by which to sort or to look it up. python-flint 0.9 never frees that of `str(poly)`."""

from itertools import compress

from flint import fmpq_mpoly

from helmholtz.algebra.sparse_polynomials import SparsePolynomial


def spelled(poly: fmpq_mpoly) -> str:
    if isinstance(poly, SparsePolynomial):
        return str(poly)
    names, terms = poly.context().names(), []
    for exponents, number in zip(poly.monoms(), poly.coeffs()):
        powers = [x if k == 1 else f"{x}^{k}" for x, k in compress(zip(names, exponents), exponents)]
        size = [] if powers and abs(number) == 1 else [str(abs(number))]
        terms.append(("- " if number < 0 else "+ ") + "*".join([*size, *powers]))
    text = " ".join(terms) or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"
