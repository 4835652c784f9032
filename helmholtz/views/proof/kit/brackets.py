"""Brackets, given by their values on pairs of variables."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

from sympy import Add, Expr, S, Symbol

from helmholtz.views.proof.kit.calculus import derivative, put
from helmholtz.views.proof.kit.mechanics import Mechanics
from helmholtz.views.proof.kit.motion import Motion


class Bracket:
    """{a, b} is listed for one order of each pair, and is zero if it is not listed. So it is antisymmetric."""

    def __init__(self, variables: Sequence[Symbol], entries: Mapping[tuple[Symbol, Symbol], Expr]) -> None:
        self.variables, self.entries = variables, entries

    def __call__(self, f: Expr, g: Expr) -> Expr:
        d = derivative
        return Add(*(c * (d(f, a) * d(g, b) - d(f, b) * d(g, a)) for (a, b), c in self.entries.items()))

    def pairs(self) -> list[Expr]:
        return [self(a, b) for a, b in combinations(self.variables, 2)]

    def field(self, f: Expr) -> list[Expr]:
        return [self(z, f) for z in self.variables]

    def jacobiator(self, stated: Mapping[tuple[Symbol, ...], Expr] = {}) -> list[Expr]:
        """{a, {b, c}} + cyclic for all triples of variables, less the stated value."""
        triples = {frozenset(triple): triple for triple in [*combinations(self.variables, 3), *stated]}.values()
        cycles = {(a, b, c): self(a, self(b, c)) + self(b, self(c, a)) + self(c, self(a, b)) for a, b, c in triples}
        return [value - stated.get(triple, 0) for triple, value in cycles.items()]


def check_generates(motion: Motion, claim: str, bracket: Bracket, H: Expr, N: Expr = S.One) -> None:
    motion.vanish(claim, [motion.rate(z) - N * bracket(z, H) for z in bracket.variables])


def check_measure(motion: Motion, rates: Mapping[Symbol, Expr], density: Expr) -> None:
    divergence = motion.rate(density) + density * Add(*(derivative(rate, z) for z, rate in rates.items()))
    motion.vanish("the motion preserves the measure with this density", [divergence])
    motion.differ("the density is not zero", [density])


def check_nonholonomic(
    mechanics: Mechanics, L: Expr, bracket: Bracket, frame: Mapping[Symbol, Mapping[Symbol, Expr]]
) -> None:
    """For each momentum p, the frame has a field X: p = dL/du.X, {x, p} = X(x), and {p_X, p_Y} = -dL/du.[X, Y]."""

    def along(p: Symbol, f: Expr) -> Expr:
        return Add(*(c * mechanics.anchor(u, f) for u, c in frame[p].items()))

    def twist(p: Symbol, q: Symbol) -> Expr:
        turning = (a * b * mechanics.twist(L, u, v) for (u, a), (v, b) in product(frame[p].items(), frame[q].items()))
        forth, back = (Add(*(derivative(L, u) * along(a, c) for u, c in frame[b].items())) for a, b in [(p, q), (q, p)])
        return forth - back + Add(*turning)

    x = mechanics.coordinates
    left = [p - Add(*(c * derivative(L, u) for u, c in field.items())) for p, field in frame.items()]
    left += [bracket(a, b) for a, b in combinations(x, 2)] + [bracket(a, p) - along(p, a) for a in x for p in frame]
    left += [bracket(p, q) + twist(p, q) for p, q in combinations(frame, 2)]
    mechanics.motion.vanish("these are the momenta and the nonholonomic bracket of L", left)


def check_reduced(motion: Motion, whole: Bracket, reduced: Bracket, invariants: Mapping[Symbol, Expr] = {}) -> None:
    motion.given(invariants)
    pairs = combinations(reduced.variables, 2)
    left = [whole(put(a, invariants), put(b, invariants)) - reduced(a, b) for a, b in pairs]
    motion.vanish("the reduced bracket is that of its variables", left)


def check_retimed(motion: Motion, momenta: Mapping[Symbol, Symbol], L: Expr, H: Expr, N: Expr) -> None:
    """The velocities in L are rates in the new time."""
    rates = {motion.jets(x, motion.time): motion.rate(x) / N for x in momenta}
    transform = Add(*(p * rate for p, rate in zip(momenta.values(), rates.values()))) - H
    motion.vanish("the Lagrangian in the new time is its Legendre transform", [put(L, rates) - transform])
