"""Spaces of trials for first integrals that are polynomials in the speeds, or exponentials of the time times such.

They serve where `counted` cannot: for equations of first order, with arbitrary functions of the positions among the
integrals, with abs and sign, and for systems too large for jets.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations_with_replacement

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import exp, local_power
from helmholtz.algebra.matrices import Array, array, determinant, identity, jacobian
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.ring import Generator
from helmholtz.errors import TooLarge
from helmholtz.invariants.darboux import distinct
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import ansatz, trials
from helmholtz.pde.completion import free_symbol
from helmholtz.pde.connection import reduce_to_connection
from helmholtz.pde.quadrature import potential
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_TRIALS = 6000  # in one space, which takes about a second
MOST_SEEDS = 400  # each costs as much as twenty trials
MOST_RATES = 24  # lambda in exp(lambda t) P
MOST_GROWTHS = 4  # eigenvalues whose sums give those
MOST_WITH_TIME = MOST_TRIALS // 6  # monomials, that are tried with each lambda or each power of the time
MOST_ROOTS, MOST_POLES = 3, 2  # denominators whose roots, or whose reciprocals, are tried in front
SPECTRUM_WORK = 100_000  # the minors of a lattice double with each mass
Block = tuple[Sequence[Element], Sequence[Generator], int]  # seeds, times polynomials in generators to a degree


class Polynomials:
    """The `momenta` are tried in the place of the speeds, and the user's `factors` in front."""

    def __init__(self, state: OnSheet, momenta: Sequence[Element] = (), factors: Sequence[Element] = ()) -> None:
        self.state, self.field, self.factors = state, state.field, factors
        self.speeds = [self.field(u) for u in state.speeds]
        self.momenta = list(momenta) if any(p.symbols & set(state.positions) for p in momenta) else []
        self.base = [g for g in state.generators if g.symbols.isdisjoint(state.speeds)]
        self.plain = [g for g in self.base if g.kind == "symbol"]
        self.poles = trials.poles_of(state.data)
        self.unknown = Unknown("I", state.variables)
        self.searched: dict[int, int] = {}  # for each degree in the speeds, that of the coefficients

    @cached_property
    def rate(self) -> Linear:
        return self.state.flow(Linear.of(self.field, self.unknown))  # type: ignore[no-any-return]

    def of_degree(self, degree: int, work: float = math.inf) -> Iterator[Rung]:
        """Ever larger spaces. The last ones, which use nothing of the form of the forces, share this much work."""
        state = self.state
        if not state.positions:
            yield self._rung([([self.field.one], state.generators, degree)], self.poles, MOST_TRIALS, (degree, 0))
            return
        if degree == 1:
            yield from self._linear()
        yield from self.natural(degree)
        end = self.field.work + work
        for speeds in filter(None, [self.momenta, self.speeds]):
            yield from (rung._replace(work=end - self.field.work) for rung in self._generic(speeds, degree))

    def natural(self, degree: int) -> Iterator[Rung]:
        """The one space that suits a potential, unless it has been searched."""
        if degree > 1 and degree not in self.searched and (blocks := self._natural(degree)):
            yield self._rung(blocks, reach=(degree, blocks[0][2]))

    def growing(self, top: int) -> Iterator[Rung]:
        """exp(lambda t) P. The lowest terms of P make -lambda a sum of eigenvalues of the linear part of the flow."""
        field, f, generators = self.field, self.unknown, self.state.generators

        def solve(rate: Element) -> list[Element]:
            pde = LinearPDE.of(field, self.state.variables, [self.rate + Linear.of(field, f) * rate])
            space = trials.polynomials(pde, [{f: field.one}], generators, degree, self.poles)
            return [s[f] * exp(rate * field(self.state.time)) for s in ansatz.solve(pde, space)]

        if degree := trials.highest_degree(generators, top + 2, MOST_WITH_TIME, self.poles):
            size = trials.count_monomials(generators, degree, self.poles)
            yield from (Rung(size, partial(solve, rate)) for rate in self._rates(top)[:MOST_RATES])

    def in_time(self) -> Iterator[Rung]:
        """Those of low degree whose coefficients are polynomials in the time too, such as the centre of mass."""
        time = self.field.generator(self.state.time)
        seeds = [time.element**k for k in range(3)]
        degree = trials.highest_degree(self.state.generators, 2, MOST_WITH_TIME)
        blocks: list[Block] = [(seeds, self.state.generators, degree)]
        blocks += [([s * shape for s in seeds], self.plain, k) for shape, k in self._potentials if self.state.positions]
        yield Rung(sum(map(self._size, blocks)), partial(self._solved, blocks, by_quadrature=False), MOST_TRIALS)

    def _linear(self) -> Iterator[Rung]:
        """Coefficients that solve linear ODEs in the positions that the rates hold; then roots of the denominators."""
        state = self.state
        if len(self._shape) == 1:
            yield Rung(len(self.speeds), self._by_ode)
        below = [x for x in divisors(state.rates) if x.size > 1 and x.symbols.isdisjoint(state.speeds)]
        roots = [local_power(x, fmpq(-1, 2)) for x in below[:MOST_ROOTS] if x.symbols & set(state.positions)]
        for front in distinct([*self.factors, *roots]):
            seeds = [front * u for u in self.speeds]
            degree = trials.highest_degree(self._kinetic, 4, MOST_TRIALS // len(seeds))
            yield self._rung([(seeds, self._kinetic, degree)])

    def _by_ode(self) -> list[Element]:
        field, f = self.field, self.unknown
        with field.limited(MOST_TRIALS // 4):
            pde = LinearPDE.of(field, self.state.variables, [self.rate])
            connection = reduce_to_connection(pde, self._shape, [{f: u} for u in self.speeds])
            if not (connection and connection.frame):
                return []
            seeds = [seed[f] * factor for factor in distinct(connection.factors()) for seed in connection.frame]
            return self._solved([(seeds, self._kinetic, 0)])

    @cached_property
    def _shape(self) -> list[Symbol]:
        """The positions that the forces hold."""
        return [x for x in self.state.positions if any(x in self.state.flow[u].symbols for u in self.state.speeds)]

    def _natural(self, degree: int) -> list[Block]:
        """For forces free of the speeds: a Killing tensor, and a power of the potential for every two speeds less."""
        state = self.state
        if any(state.flow[u].depends_on(*state.speeds) for u in state.speeds):
            return []
        orders = [k for k in range(degree // 2 + 1) if degree > 2 * k or state.coframe is None]
        n, kinds = len(self.speeds), len(self._potentials)
        if sum(_choices(kinds, k) * _choices(n, degree - 2 * k) for k in orders) > MOST_SEEDS:
            return []
        for killing in range(degree, -1, -1):
            blocks: list[Block] = []
            for k in orders:
                for shapes in combinations_with_replacement(self._potentials, k):
                    front = self.field.product(shape for shape, _ in shapes)
                    seeds = [front * m for m in trials.products(self.speeds, degree - 2 * k)]
                    blocks.append((seeds, self.plain, killing + sum(more for _, more in shapes)))
            if sum(map(self._size, blocks)) <= MOST_TRIALS:
                return blocks
        return []

    def _generic(self, speeds: Sequence[Element], degree: int) -> Iterator[Rung]:
        """Every lower degree too, unless reversing the motion keeps the equations. Then the parity is kept."""
        lowest = int(self.state.coframe is not None)
        degrees = [k for k in range(lowest, degree + 1) if not (self._is_reversible and (degree - k) % 2)]
        if sum(math.comb(len(speeds) + k - 1, k) for k in degrees) > MOST_SEEDS:
            raise TooLarge("there are too many products of speeds")
        top, lower = trials.products(speeds, degree), [m for k in degrees[:-1] for m in trials.products(speeds, k)]
        fronts, poles = distinct([self.field.one, *self.factors, *(1 / x for x in self._kinetic_poles)]), self.poles
        for front in fronts:
            seeds, share = [front * m for m in top], MOST_TRIALS // len(fronts) // (1 + bool(lower))
            k = trials.highest_degree(self._kinetic, 2 * degree + 2, share // len(top), poles)
            blocks: list[Block] = [(seeds, self._kinetic, k)]
            if lower:
                more = trials.highest_degree(self.base, 2 * degree + 2, share // len(lower), poles)
                blocks.append(([front * m for m in lower], self.base, more))
            yield self._rung(blocks, poles, reach=(degree, k))

    @cached_property
    def _kinetic(self) -> list[Generator]:
        """The positions, the time if it occurs, and the functions that multiply speeds in the rates."""
        state = self.state
        slopes = [x for x in jacobian(state.rates, state.speeds).flat if x]
        present = trials.generators_in(slopes, state.variables)
        angles = {x for g in present if g.kind == "sin" for x in g.symbols}
        return [g for g in self.base if g in present or (g.kind == "symbol" and g.expr not in angles)]

    @cached_property
    def _kinetic_poles(self) -> list[Element]:
        slopes = jacobian(self.state.rates, self.state.speeds).flat
        return [x for x in divisors(slopes) if x.size > 1 and x.symbols & set(self.state.positions)][:MOST_POLES]

    @cached_property
    def _is_reversible(self) -> bool:
        state, reversal = self.state, {u: -self.field(u) for u in self.state.speeds}
        if any(g.kind != "symbol" and g.symbols & reversal.keys() for g in state.generators):
            return False
        signs = [-1] * len(state.positions) + [1] * len(state.speeds)
        rates = [state.flow[x] for x in (*state.positions, *state.speeds)]
        return state.is_autonomous and all(rate.subs(reversal) == rate * sign for rate, sign in zip(rates, signs))

    @cached_property
    def _potentials(self) -> list[tuple[Element, int]]:
        """The terms of the forces, but for polynomials in the positions, with the degrees of antiderivatives."""
        field, found = self.field, dict[str, tuple[Element, int]]()
        special = [g for g in self.base if g.kind != "symbol"]
        for term in (t for u in self.state.speeds for t in Pieces(field, self.state.flow[u].terms()).terms):
            below = {
                f: k for f, k in term.denominator.items() if not set(f.generators).isdisjoint(self.state.generators)
            }
            for key, c in Element(field, term.numerator).collect(special).items():
                shape, degree = (
                    Element(field, field.monomial(special, key).numerator, below),
                    max(map(sum, c.collect(self.plain))),
                )
                name = f"{key} {sorted((f.index, k) for f, k in below.items())}"
                found[name] = shape, max(degree + 1, found[name][1] if name in found else 0)
        return list(found.values())

    def _rates(self, top: int) -> list[Element]:
        state, field = self.state, self.field
        slopes = jacobian(state.rates, state.variables[1:])
        constant = array([[_constant_term(x, state) for x in row] for row in slopes])
        growths = []
        with attempt("the eigenvalues of the linear part"), field.working(SPECTRUM_WORK):
            growths = distinct(x for x in _real_sums(constant) if x)
        growths += [-x for x in growths if not (constant - constant.T).any()]
        sums = [
            field.sum(c) for k in range(1, top + 1) for c in combinations_with_replacement(growths[:MOST_GROWTHS], k)
        ]
        found: list[Element] = []
        for rate in [-constant.trace(), *(-x for x in sums)]:
            if rate and rate not in found:
                found.append(rate)
        return found

    def _size(self, block: Block, poles: Sequence[Generator] = ()) -> int:
        return len(block[0]) * trials.count_monomials(block[1], block[2], poles)

    def _rung(
        self,
        blocks: Sequence[Block],
        poles: Sequence[Generator] = (),
        limit: float = math.inf,
        reach: tuple[int, int] | None = None,
    ) -> Rung:
        """Its `reach`, a degree in the speeds and that of the coefficients, is noted once it has been solved."""

        def solve() -> list[Element]:
            found = self._solved(blocks, poles)
            if reach:
                degree, k = reach
                self.searched[degree] = max(k, self.searched.get(degree, 0))
            return found

        return Rung(sum(self._size(block, poles) for block in blocks), solve, limit)

    def _solved(
        self, blocks: Sequence[Block], poles: Sequence[Generator] = (), by_quadrature: bool = True
    ) -> list[Element]:
        """Where the positions move freely, the term without speeds needs no ansatz: the rate of the rest is exact."""
        state, f, found = self.state, self.unknown, []
        by_quadrature &= state.coframe is not None
        pde = self._exactness if by_quadrature else LinearPDE.of(self.field, state.variables, [self.rate])
        terms = sum(len(equation.terms) for equation in pde.equations.values())
        self.field.spend(terms * sum(len(seeds) for seeds, _, _ in blocks) // 2)  # each seed meets each term
        space = [
            t
            for seeds, generators, k in blocks
            for t in trials.polynomials(pde, ({f: s} for s in seeds), generators, k, poles)
        ]
        for value in (solution[f] for solution in ansatz.solve(pde, space)):
            with attempt("the potential term of an integral"):
                rate = state.flow(value) if by_quadrature else self.field.zero
                found.append(value - potential(state.differential(rate)) if rate else value)
        return found

    @cached_property
    def _exactness(self) -> LinearPDE:
        return LinearPDE.of(self.field, self.state.variables, self.state.exactness(self.rate), unknowns=[self.unknown])


def _choices(kinds: int, count: int) -> int:
    """With repetition."""
    return math.comb(kinds + count - 1, count) if count else 1


def _real_sums(matrix: Array) -> Iterator[Element]:
    """The eigenvalues that need no root, and the sum of each set of conjugate ones."""
    field, z = matrix[0, 0].field, matrix[0, 0].field.generator(free_symbol(0))
    for factor, _ in determinant(matrix - identity(field, len(matrix)) * z.element).factors()[1]:
        c = {k: value for (k,), value in factor.collect([z]).items()}
        yield -c.get(max(c) - 1, field.zero) / c[max(c)]


def _constant_term(x: Element, state: OnSheet) -> Element:
    moving = trials.generators_in([x], state.variables)
    if any(g in moving for f in x.denominator for g in f.generators):
        return state.field.zero
    return x.collect(moving).get((0,) * len(moving), state.field.zero)
