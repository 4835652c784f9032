"""Functions with a rational differential and known poles: a fraction, logarithms, and arctangents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import atan, local_sign
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.univariate import coefficients
from helmholtz.errors import Undecided
from helmholtz.invariants.planar.plane import Curves, PolynomialPlane
from helmholtz.pde import ansatz, trials
from helmholtz.pde.powers import ProductOfPowers
from helmholtz.pde.quadrature.logarithms import square_root
from helmholtz.pde.system import Linear, LinearPDE, Unknown


class Angle(NamedTuple):
    """A curve f = U^2 - r^2 V^2, with r^2 constant, has the closed form r dlog((U + r V)/(U - r V)) = `form`/f."""

    curve: Element
    form: Sequence[Element]  # along u and v


def with_rate(plane: PolynomialPlane, curves: Curves, rate: Element) -> ProductOfPowers | None:
    """The exponential of a function that has these poles in its differential, changes at this rate, and is no constant.

    Arctangents are tried only where logarithms will not do.
    """
    if found := _with_rate(plane, curves, rate, []):
        return found
    angles = [angle for f, _ in curves.powers for angle in _angles(plane, f)]
    return _with_rate(plane, curves, rate, angles) if angles else None


def _with_rate(plane: PolynomialPlane, curves: Curves, rate: Element, angles: list[Angle]) -> ProductOfPowers | None:
    field, flow, rest = plane.field, plane.flow, Unknown("R", plane.variables)
    rates = [flow(f) / f for f, _ in curves.powers]
    rates += [field.dot(zip(angle.form, plane.rates)) / angle.curve for angle in angles]
    weights = [Unknown("a", ()) for _ in rates]
    equation = flow(Linear.of(field, rest)) + Linear.gather(field, [((a, ()), k) for a, k in zip(weights, rates)])
    pde = LinearPDE.of(field, plane.variables, [equation - rate])
    degree = sum(plane.degree(f) * (k - 1) for f, k in curves.powers) + max(curves.growth, 0)
    over = field.product(f.inverse() ** (k - 1) for f, k in curves.powers)
    space = [*(trials.single({a: field.one}) for a in weights), plane.polynomials({rest: over}, degree)]
    if rate:
        solutions = filter(None, [ansatz.particular(pde, space)])
    else:
        moving = set(plane.variables)
        solutions = filter(lambda s: s.keys() != {rest} or s[rest].symbols & moving, ansatz.solve(pde, space))
    if (s := next(solutions, None)) is None:
        return None
    found = ProductOfPowers([(f, s[a]) for (f, _), a in zip(curves.powers, weights) if a in s], s.get(rest, field.zero))
    for angle, a in zip(angles, weights[len(curves.powers) :]):
        found = _with_angle(plane, found, angle, s[a]) if a in s else found
    return found


def _angles(plane: PolynomialPlane, f: Element) -> Iterator[Angle]:
    """One, if f splits in two over a quadratic extension. Each part gives a closed form over f (Ruppert)."""
    field, degree = plane.field, plane.degree(f)
    if degree % 2:
        return
    (x, y), unknowns = plane.variables, [Unknown(name, plane.variables) for name in "pq"]
    p, q = (Linear.of(field, w) * slope for w, slope in zip(unknowns, plane.slopes))
    pde = LinearPDE.of(field, plane.variables, [(p.diff(y) - q.diff(x)) * f - p * f.diff(y) + q * f.diff(x)])
    space = [plane.polynomials({w: field.one}, degree - 1) for w in unknowns]
    if len(ansatz.CoefficientMatrix(pde, space).modular_nullspace()) != 2:
        return
    k, slopes = _axis(plane, f), plane.partials(f)
    top = coefficients(slopes[k], plane.generators[k])
    for solution in ansatz.solve(pde, space):
        form = [solution.get(w, field.zero) for w in unknowns]
        # The residues become opposite, once their sum at infinity is taken out.
        mean = form[k].collect([plane.generators[k]]).get((len(top) - 1,), field.zero) / top[-1]
        if any(form := [w - mean * slope for w, slope in zip(form, slopes)]):
            yield Angle(f, form)
            return


def _axis(plane: PolynomialPlane, f: Element) -> int:
    return int(plane.generators[1] in f.generators)


def _with_angle(plane: PolynomialPlane, product: ProductOfPowers, angle: Angle, weight: Element) -> ProductOfPowers:
    """Times the exponential of the angle's integral, in its real form. On f = 0, the residue w/slope is r or -r."""
    field, f, k = plane.field, angle.curve, _axis(plane, angle.curve)
    w, slope, degree = angle.form[k], plane.partials(f)[k], plane.degree(f)
    a, b = _multiples(plane, f, [w**2, slope**2], 0)[0]
    u, v = min(_multiples(plane, f, [slope, w], degree // 2), key=lambda pair: sum(x.size for x in pair))
    square = -b / a
    is_real = local_sign(square) > 0
    r = square_root(square if is_real else -square)
    if is_real:
        parts = [g / constant_factor(array([g]), plane.variables) for g in (u + r * v, u - r * v)]
        own = field.sum(a for g, a in product.powers if g is f)
        others = [(g, a) for g, a in product.powers if g is not f]
        return replace(product, powers=[*others, *zip(parts, (own + weight * r, own - weight * r))])
    # An arctangent jumps at the poles of its argument, so the plainer of the two goes below.
    below = min(u, v, key=lambda g: (plane.degree(g), g.size, _axis(plane, g)))
    turn = -atan(r * v / u) if below is u else atan(u / (r * v))
    return replace(product, exponent=product.exponent + 2 * weight * r * turn)


def _multiples(plane: PolynomialPlane, f: Element, given: Sequence[Element], degree: int) -> list[list[Element]]:
    """The polynomials of this degree with which a combination of the `given` ones is a multiple of f."""
    field, (quotient, *unknowns) = plane.field, [Unknown("c", plane.variables) for _ in range(len(given) + 1)]
    equation = Linear.gather(field, [((c, ()), g) for c, g in zip([quotient, *unknowns], [f, *given])])
    rest = max(degree + max(map(plane.degree, given)) - plane.degree(f), 0)
    space = [plane.polynomials({c: field.one}, rest if c is quotient else degree) for c in (quotient, *unknowns)]
    solutions = ansatz.solve(LinearPDE.of(field, plane.variables, [equation]), space)
    if not (found := [[s[c] for c in unknowns] for s in solutions if all(c in s for c in unknowns)]):
        raise Undecided("a curve did not split over a quadratic extension")
    return found


def plainest_levels(plane: PolynomialPlane, p: Element, q: Element) -> ProductOfPowers:
    """The integral p/q as a quotient of two of its levels, chosen among those that factor.

    A repeated factor of a level divides the wedge of dp and dq with the flow, and a line is often one of the axes.
    """
    field, x = plane.field, plane.variables[1]
    repeated = (p * q.diff(x) - q * p.diff(x)) / plane.flow[plane.variables[0]]
    levels = [p, q]
    for f in [*(g.element for g in plane.generators), *(f for f, k in repeated.factors()[1] if k > 0)]:
        if 0 < plane.degree(f) < max(plane.degree(p), plane.degree(q)):
            try:
                levels += [field.dot(zip(weights, (p, q))) for weights in _multiples(plane, f, [p, q], 0)]
            except Undecided:
                continue  # it divides p, q, or no level with rational coefficients
    factored = [[(f, k) for f, k in level.factors()[1] if plane.degree(f)] for level in levels]
    pairs = (pair for pair in combinations(factored, 2) if not any(f == g for f, _ in pair[0] for g, _ in pair[1]))
    above, below = min(pairs, key=lambda pair: sum(f.size for level in pair for f, _ in level))
    return ProductOfPowers([*((f, field(k)) for f, k in above), *((f, field(-k)) for f, k in below)], field.zero)
