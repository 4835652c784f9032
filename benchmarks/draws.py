"""Random mechanical systems whose answers are known by construction. Plain SymPy: none of the library is used."""

from dataclasses import dataclass, field
from random import Random

import sympy as sp
from sympy import Expr, Matrix, Symbol

T, A, B = sp.symbols("t a b")
NAMES = sp.symbols("x y z w")
ARBITRARY = sp.Function("V")
KINDS = ["polynomial", "rational", "trigonometric", "exponential", "logarithmic", "algebraic", "power", "arbitrary"]
SIGNED_KINDS = ["kinked", "cancelling"]


class sign(sp.Function):  # named as SymPy's, so that it prints and evaluates alike
    """Of a real argument, away from its jump."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.S.Zero


class Abs(sp.Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return sign(*self.args)


def dot(x: Symbol) -> Symbol:
    return Symbol(f"{x}_dot")


@dataclass
class System:
    """x'' = accelerations[x] for the free coordinates and z' = constraints[z] for the others."""

    coordinates: list[Symbol]
    accelerations: dict[Symbol, Expr]
    constraints: dict[Symbol, Expr] = field(default_factory=dict)
    negative: tuple[Symbol, ...] = ()  # the coordinates that are assumed to be

    def flow(self, f: Expr) -> Expr:
        along = sum(self.constraints.get(x, dot(x)) * f.diff(x) for x in self.coordinates)
        return f.diff(T) + along + sum(a * f.diff(dot(x)) for x, a in self.accelerations.items())

    def restrict(self, f: Expr) -> Expr:
        return f.xreplace({dot(z): psi for z, psi in self.constraints.items()})

    def displacements(self) -> Matrix:
        rates = Matrix([self.constraints.get(x, dot(x)) for x in self.coordinates])
        return rates.jacobian([dot(x) for x in self.accelerations]).T

    def residuals(self, lagrangian: Expr, dissipation: Expr) -> Matrix:
        forces = [
            self.flow(self.restrict(lagrangian.diff(dot(x))))
            - self.restrict(lagrangian.diff(x) + dissipation.diff(dot(x)))
            for x in self.coordinates
        ]
        return self.displacements() * Matrix(forces)

    def hessians(self, lagrangian: Expr) -> tuple[Matrix, Matrix]:
        g = self.restrict(sp.hessian(lagrangian, [dot(x) for x in self.coordinates]))
        return g, self.displacements() * g * self.displacements().T


def motion(q: list[Symbol], lagrangian: Expr, dissipation: Expr, constraints: dict[Symbol, Expr]) -> System:
    """The equations solved for the accelerations, so that the mass matrix is not given away."""
    coasting = System(q, {x: sp.S.Zero for x in q if x not in constraints}, constraints)
    k, rest = coasting.hessians(lagrangian)[1], coasting.residuals(lagrangian, dissipation)
    return System(q, dict(zip(coasting.accelerations, _solved(k, -rest))), constraints)


def _solved(matrix: Matrix, right: Matrix) -> list[Expr]:
    """Cramer's rule on each connected block, with nothing expanded."""

    def det(m: Matrix) -> Expr:
        return (
            sum(
                (-1) ** j * m[0, j] * det(m[1:, :].copy()[:, [c for c in range(m.cols) if c != j]])
                for j in range(m.cols)
                if m[0, j] != 0
            )
            if m.rows
            else sp.S.One
        )

    solution = {}
    for block in matrix.connected_components():
        square = matrix[block, block]
        for j, index in enumerate(block):
            replaced = square.copy()
            replaced[:, j] = right[block, 0]
            solution[index] = sp.S(det(replaced.T)) / det(square)
    return [solution[index] for index in range(matrix.rows)]


class Draw:
    """A `signed` draw has abs, sign or roots that cancel, and may have rounded decimals and a negative region."""

    def __init__(self, seed: str, signed: bool = False) -> None:
        self.rng = rng = Random(seed)
        self.q = list(NAMES[: rng.choice((1, 2, 2, 2, 3, 3, 4))])
        self.kinds = ["polynomial", *rng.sample(KINDS, 2)]
        self.signed, self.digits = signed, 0  # to which the coefficients are rounded; 0 if they are exact
        if signed:
            self.q, self.digits = self.q[:3], rng.choice((0, 0, 0, 0, 4, 6, 10, 15))
            self.kinds[:2] = rng.choices(SIGNED_KINDS + ["polynomial"] * 4 * bool(self.digits), k=2)

    def number(self) -> Expr:
        if self.digits:
            return sp.Rational(self.rng.randint(1, 20), self.rng.choice((3, 7, 30, 10007)))
        return self.rng.choice((*map(sp.S, (1, 1, 2, 3, -1, -2)), sp.S.Half, sp.Rational(-1, 3), A))

    def function(self) -> Expr:
        x, y = self.rng.choice(self.q), self.rng.choice(self.q)
        options = {
            "polynomial": [x, x**2, x * y, x**2 * y, x**3],
            "rational": [1 / x, x / (1 + y**2), 1 / (1 + x + y), y / x**2],
            "trigonometric": [sp.sin(x), sp.cos(x) * y, sp.sin(x) ** 2, sp.cos(2 * x - y), sp.tan(x), sp.atan(x)],
            "exponential": [sp.exp(x), sp.exp(x - 2 * y), x * sp.exp(-y), sp.cosh(x), sp.tanh(x), sp.exp(-(x**2))],
            "logarithmic": [sp.log(x), y * sp.log(x), sp.log(1 + x**2), sp.log(x * y)],
            "algebraic": [
                sp.sqrt(x),
                sp.sqrt(1 + x**2),
                1 / sp.sqrt(1 + x**2 + y**2),
                x ** sp.Rational(2, 3),
                sp.sqrt(2) * x,
            ],
            "power": [x**B, x ** (B + 1) * y, 2**x],
            "arbitrary": [ARBITRARY(x), ARBITRARY(x) * y],
            "kinked": [
                Abs(x),
                y * Abs(x),
                Abs(2 * x - y) ** 3,
                sign(x) * x**2,
                Abs(x - 1),
                sp.sqrt(Abs(x)),
                sign(x) * y,
            ],
            "cancelling": [
                sp.sqrt(x * y) * sp.sqrt(x / y),
                sp.sqrt(x**2 - 1) * sp.sqrt((x - 1) / (x + 1)),
                y * sp.sqrt(x**2),
                sp.sqrt(x**2 + x**2 * y**2),
                sp.sqrt((2 * x - y) ** 2) * x,
                sp.log(x**2) - sp.log(x * y) / 2,
            ],
        }
        return self.rng.choice(options[self.rng.choice(self.kinds)])

    def lagrangian(self) -> Expr:
        """Position-dependent masses, a cross term, magnetic terms, a potential and an exponential time factor."""
        rng, u = self.rng, [dot(x) for x in self.q]
        masses = [sp.S(rng.randint(1, 3)) for _ in u]
        for k in rng.sample(range(len(u)), min(len(u), rng.choice((0, 1, 1, 2)))):
            masses[k] = self.function() + rng.choice((0, 2, 5))
        kinetic = sum(m * v**2 / 2 for m, v in zip(masses, u))
        if len(u) > 1 and rng.random() < 0.4:
            kinetic += sp.prod(rng.sample(u, 2)) * rng.choice((sp.S.One, self.function())) / 7
        magnetic = sum(self.number() * self.function() * rng.choice(u) for _ in range(rng.choice((0, 0, 1, 2))))
        potential = sum(self.number() * self.function() for _ in range(rng.randint(1, 3)))
        potential += rng.choice((0, 0, 0, T, sp.cos(T))) * rng.choice(self.q)
        return (kinetic + magnetic - potential) * rng.choice((1, 1, sp.exp(self.number() * T)))

    def dissipation(self) -> Expr:
        u = [dot(x) for x in self.q]
        weights = (self.rng.choice((self.number(), self.function())) for _ in range(2))
        viscous = -sum(w * self.rng.choice(u) * self.rng.choice(u) for w in weights)
        if not self.signed:
            return viscous
        slip = self.rng.choice(u) - self.rng.choice((0, 0, 1, 2 * u[0]))
        return viscous * self.rng.choice((0, 1)) - self.number() * Abs(slip) ** self.rng.choice((1, 3))

    def constraint(self) -> dict[Symbol, Expr]:
        *free, z = self.q
        drift = self.rng.choice((0, 0, 0, free[0], dot(free[0]) * dot(free[-1])))
        return {z: self.function() * dot(self.rng.choice(free)) + drift}

    def coordinates_changed(self, system: System) -> System:
        """The same motion after x -> x + f(y), or x -> 2x + x**2 for a single coordinate."""
        x, *others = self.rng.sample(self.q, len(self.q))
        y = others[0] if others else x
        new = x + (self.rng.choice((y, y**2, T * y, sp.sin(y))) if others else x + x**2)
        free = System(self.q, dict.fromkeys(self.q, sp.S.Zero))
        values = {x: new, dot(x): free.flow(new)}
        forces = {c: f.subs(values, simultaneous=True) for c, f in system.accelerations.items()}
        rest = free.flow(free.flow(new)) + (new.diff(y) * forces[y] if others else 0)
        return System(self.q, forces | {x: (forces[x] - rest) / new.diff(x)})

    def mirrored(self, system: System) -> System:
        """The same motion after x -> -x for some coordinates, which are then assumed to be negative."""
        turned = tuple(x for x in self.q if self.rng.random() < 0.25)
        values = {s: -s for x in turned for s in (x, dot(x))}

        def image(table: dict[Symbol, Expr]) -> dict[Symbol, Expr]:
            return {x: f.subs(values) * (-1 if x in turned else 1) for x, f in table.items()}

        return System(self.q, image(system.accelerations), image(system.constraints), turned)

    def typed(self, f: Expr) -> str:
        """As a user would paste it: with its fractional coefficients rounded, if this draw has decimals."""

        def rounded(e: Expr) -> Expr:
            if e.is_Rational and not e.is_Integer:
                return Symbol(f"({float(e):.{self.digits}g})")
            if e.is_Pow:
                return rounded(e.base) ** e.exp
            return e.func(*map(rounded, e.args)) if e.is_Add or e.is_Mul else e

        return str(rounded(f) if self.digits else f)

    def spoiled(self, system: System) -> System:
        x, y = self.rng.choice(self.q), self.rng.choice(self.q)
        force = self.function() * self.rng.choice((1, y, dot(y), dot(y) * dot(x)))
        return System(self.q, system.accelerations | {x: system.accelerations[x] + force})
