"""The two positive functions of the shape that Hamiltonization asks for: a reducing multiplier and a density.

The logarithm f of each solves equations Y(f) = c with known vector fields Y. By Frobenius' theorem it exists
exactly if closing them under commutators never gives 0 = c, so both answers are exact.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from sympy import Symbol

from helmholtz.algebra.element import Element, divisors, over_common_denominator
from helmholtz.algebra.elementary import exp, power, sign
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Row
from helmholtz.brackets.bivector import Bivector
from helmholtz.brackets.span import Span
from helmholtz.errors import Undecided
from helmholtz.mechanics.forms import VectorField, exterior_derivative, nonzero
from helmholtz.pde import ansatz
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.trials import single, unit_seeds

Equation = tuple[VectorField, Element]  # Y(f) = c


@dataclass(frozen=True)
class Obstruction:
    """A function that would have to vanish, and does not."""

    source: str
    value: Element


@dataclass(frozen=True)
class Scaling:
    """Without an obstruction the function exists, whether or not a closed form was found."""

    function: Element | None = None
    obstruction: Obstruction | None = None


def reducing_multiplier(bracket: Bivector, shape: Sequence[Symbol]) -> Scaling:
    """An N(shape) for which bracket/N is Poisson: Jac(z_i, z_j, z_k) = {z_j, z_k} {z_i, log N} + cyclic."""
    field, z, pi = bracket.field, bracket.variables, bracket.matrix

    def rows() -> Iterator[tuple[str, Row]]:
        for i, j, k in combinations(range(len(z)), 3):
            cycles = [(i, j, k), (j, k, i), (k, i, j)]
            row = [field.dot((pi[b, c], pi[a, z.index(x)]) for a, b, c in cycles) for x in shape]
            row.append(bracket.jacobiator.get((z[i], z[j], z[k]), field.zero))
            yield f"the Jacobi identity on {z[i]}, {z[j]}, {z[k]}", nonzero(enumerate(row))

    return _solve(bracket, shape, rows())


def invariant_density(bracket: Bivector, shape: Sequence[Symbol]) -> Scaling:
    """An f(shape) such that the motion preserves f dr dp.

    The divergence of {., H} is linear in the velocities dH/dp, so it must be that of every {., p} on its own.
    """
    fields = {p: bracket.hamiltonian_field(bracket.field(p)) for p in bracket.variables if p not in shape}
    rows = (
        (f"the volume along {{., {p}}}", nonzero(enumerate([*(x[r] for r in shape), -bracket.relations.divergence(x)])))
        for p, x in fields.items()
    )
    return _solve(bracket, shape, rows)


def _solve(bracket: Bivector, shape: Sequence[Symbol], rows: Iterable[tuple[str, Row]]) -> Scaling:
    """A row holds the components of Y, then c. Its entries are polynomials in the momenta."""
    field, span = bracket.field, Span(bracket.relations, len(shape))
    momenta = [field.generator(p) for p in bracket.variables if p not in shape]
    for source, row in rows:
        parts: dict[tuple[int, ...], Row] = {}
        for j, entry in row.items():
            for monomial, coefficient in entry.collect(momenta).items():
                parts.setdefault(monomial, {})[j] = coefficient
        for part in parts.values():
            if set(left := span.add(part)) == {len(shape)}:
                return Scaling(obstruction=Obstruction(source, left[len(shape)]))
    if obstruction := _close(field, span, shape):
        return Scaling(obstruction=obstruction)
    return Scaling(_exponential(field, span, shape))


def _equations(field: Field, span: Span, shape: Sequence[Symbol]) -> dict[Symbol, Equation]:
    """By the coordinate whose derivative each one gives."""
    m = len(shape)
    return {
        shape[pivot]: (VectorField(field, {shape[j]: c for j, c in row.items() if j < m}), row.get(m, field.zero))
        for pivot, row in sorted(span.rows.items())
    }


def _close(field: Field, span: Span, shape: Sequence[Symbol]) -> Obstruction | None:
    rank = 0
    while rank < len(span.rows):
        rank = len(span.rows)
        for (x, (first, a)), (y, (second, b)) in combinations(_equations(field, span, shape).items(), 2):
            commutator = first.bracket(second)
            left = span.add(dict(enumerate([*(commutator[r] for r in shape), first(b) - second(a)])))
            if set(left) == {len(shape)}:
                return Obstruction(f"the equality of the mixed derivatives by {x} and {y}", left[len(shape)])
    return None


def _exponential(field: Field, span: Span, shape: Sequence[Symbol]) -> Element | None:
    """exp(f) for a solution f, checked in the equations."""
    equations = _equations(field, span, shape)
    if not any(c for _, c in equations.values()):
        return field.one
    for attempt in (_product_of_powers, _quadrature):
        try:
            found = attempt(field, span, shape, equations)
        except Undecided:
            continue
        if found and not any(span.relations.reduce(y(found) / found - c) for y, c in equations.values()):
            return found
    return None


def _product_of_powers(
    field: Field, span: Span, shape: Sequence[Symbol], equations: Mapping[Symbol, Equation]
) -> Element | None:
    """Powers of the factors of the denominators. Unlike a quadrature, this works on relations too."""
    entries = [x for row in span.rows.values() for x in row.values()]
    factors = [f for f in divisors(entries) if f.depends_on(*shape)]
    scale, *exponents = unknowns = [Unknown(f"a{i}", ()) for i in range(len(factors) + 1)]
    conditions = {}
    for x, (y, c) in equations.items():
        cleared = over_common_denominator(field, [-c, *(y(f) / f for f in factors)])[0]
        terms = (((a, ()), span.relations.reduce(Element(field, poly))) for a, poly in zip(unknowns, cleared))
        conditions[x.name] = Linear.gather(field, terms)
    pde = LinearPDE(field, tuple(shape), tuple(unknowns), conditions)
    for solution in ansatz.solve(pde, list(map(single, unit_seeds(pde)))):
        if scale in solution:
            powers = [(f, solution[a] / solution[scale]) for f, a in zip(factors, exponents) if a in solution]
            return field.product(power(f if _is_whole(a) else f * sign(f), a) for f, a in powers)
    return None


def _is_whole(x: Element) -> bool:
    return x.number is not None and x.number.q == 1


def _quadrature(
    field: Field, span: Span, shape: Sequence[Symbol], equations: Mapping[Symbol, Equation]
) -> Element | None:
    """The derivatives that the equations leave free are taken to vanish."""
    form = {x: equations[x][1] if x in equations else field.zero for x in shape}
    return None if exterior_derivative(field, form, shape) else exp(potential(form))
