"""What a Lagrangian gives."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from sympy import Add, Dummy, Expr, S, Symbol

from helmholtz.views.proof.kit.calculus import Jets, derivative, held, put
from helmholtz.views.proof.kit.motion import Motion, gradient
from helmholtz.views.proof.kit.points import solve_linear


def euler_lagrange(
    jets: Jets, coordinates: Sequence[Symbol], L: Expr, D: Expr = S.Zero, time: Symbol | None = None
) -> list[Expr]:
    """d/dt dL/dx' - dL/dx - dD/dx' for each coordinate x, and its like for fields and for higher orders."""
    return [-jets.euler(L, x) - jets.euler(D, jets(x, time or jets.independent[0])) for x in coordinates]


class Mechanics:
    """Lagrangians of first order, with the known forces and under the constraints that the motion has."""

    def __init__(self, motion: Motion, coordinates: Sequence[Symbol], forces: Mapping[Symbol, Expr] = {}) -> None:
        self.motion, self.coordinates, self.forces = motion, coordinates, forces
        self.velocities = [motion.jets(x, motion.time) for x in coordinates]

    def unbalanced(self, L: Expr, D: Expr = S.Zero) -> dict[Symbol, Expr]:
        """By velocity."""
        expressions = euler_lagrange(self.motion.jets, self.coordinates, L, D)
        return {u: e - self.forces.get(x, 0) for x, u, e in zip(self.coordinates, self.velocities, expressions)}

    def displacements(self) -> dict[Symbol, dict[Symbol, Expr]]:
        """For each free velocity, how all velocities change with it: Chetaev's virtual displacements."""
        rules, on = self.motion.rules, self.motion.on
        bound = [u for u in self.velocities if u in rules]
        return {v: {v: S.One} | {u: derivative(on(u), v) for u in bound} for v in self.velocities if v not in rules}

    def by_velocity(self, L: Expr, D: Expr = S.Zero) -> dict[Symbol, Expr]:
        """The equations of Euler and Lagrange or, with constraints, of Lagrange and d'Alembert."""
        unbalanced = self.unbalanced(L, D)
        return {v: Add(*(c * unbalanced[u] for u, c in row.items())) for v, row in self.displacements().items()}

    def equations(self, L: Expr, D: Expr = S.Zero) -> list[Expr]:
        return list(self.by_velocity(L, D).values())

    def move(self, L: Expr, D: Expr = S.Zero) -> None:
        self.motion.solve(self.equations(L, D), [self.motion.jets(v, self.motion.time) for v in self.displacements()])

    def hessian(self, L: Expr) -> list[dict[object, Expr]]:
        if any(by and x not in self.velocities for x, (_, by) in self.motion.jets.places.items() if x in held(L)):
            raise ArithmeticError("a Lagrangian holds a derivative that is no velocity")
        return [gradient(derivative(L, u), self.velocities) for u in self.velocities]

    def constrained_hessian(self, L: Expr) -> list[dict[object, Expr]]:
        def along(row: Mapping[Symbol, Expr], f: Expr) -> Expr:
            return Add(*(c * derivative(f, u) for u, c in row.items()))

        rows = self.displacements()
        slopes = {u: {v: along(row, derivative(L, u)) for v, row in rows.items()} for u in self.velocities}
        return [{v: Add(*(c * slopes[u][v] for u, c in row.items())) for v in rows} for row in rows.values()]

    def energy(self, L: Expr) -> Expr:
        return Add(*(u * derivative(L, u) for u in self.velocities)) - L

    def anchor(self, u: Symbol, f: Expr) -> Expr:
        """The derivative of f in the direction that goes with the velocity u."""
        return derivative(f, self.coordinates[self.velocities.index(u)])

    def twist(self, L: Expr, u: Symbol, v: Symbol) -> Expr:
        """The momentum along the commutator of two such directions."""
        return S.Zero


class QuasiMechanics(Mechanics):
    """In quasi-velocities: Hamel's equations. In `brackets` the time stands for the part of the rates without any."""

    def __init__(
        self,
        motion: Motion,
        velocities: Sequence[Symbol],
        kinematics: Mapping[Symbol, Expr],
        brackets: Mapping[tuple[Symbol, Symbol], Expr] | None = None,
        forces: Mapping[Symbol, Expr] = {},
    ) -> None:
        super().__init__(motion, list(kinematics), forces)
        self.velocities, self.kinematics = list(velocities), kinematics
        self.brackets = self.commutators() if brackets is None else brackets

    def anchor(self, u: Symbol, f: Expr) -> Expr:
        if u == self.motion.time:
            rest = dict.fromkeys(self.velocities, S.Zero)
            return derivative(f, u) + Add(*(put(rate, rest) * derivative(f, x) for x, rate in self.kinematics.items()))
        return Add(*(derivative(rate, u) * derivative(f, x) for x, rate in self.kinematics.items()))

    def commutators(self) -> dict[tuple[Symbol, Symbol], Expr]:
        """Those that the kinematics force, if the directions are independent."""
        weights, found, rho = {u: Dummy() for u in self.velocities}, {}, self.anchor
        for a, b in combinations([self.motion.time, *self.velocities], 2):
            spans = ((x, Add(*(c * rho(u, x) for u, c in weights.items()))) for x in self.coordinates)
            equations = [self.motion.on(rho(a, rho(b, x)) - rho(b, rho(a, x)) - span) for x, span in spans]
            solution = solve_linear(equations, list(weights.values()), self.motion.point(equations))
            if len(solution) == len(weights):
                found[a, b] = Add(*(solution[c] * u for u, c in weights.items()))
        return found

    def twist(self, L: Expr, u: Symbol, v: Symbol) -> Expr:
        bracket = self.brackets.get((u, v), S.Zero) - self.brackets.get((v, u), S.Zero)
        return Add(*(derivative(bracket, w) * derivative(L, w) for w in self.velocities))

    def unbalanced(self, L: Expr, D: Expr = S.Zero) -> dict[Symbol, Expr]:
        t, found = self.motion.time, {}
        for u in self.velocities:
            inertia = self.motion.jets.total(derivative(L, u), t) + self.twist(L, u, t)
            inertia += Add(*(v * self.twist(L, u, v) for v in self.velocities))
            applied = Add(*(f * (1 if x == u else self.anchor(u, x)) for x, f in self.forces.items()))
            found[u] = inertia - self.anchor(u, L) - derivative(D, u) - applied
        return found


def check_lagrangian(mechanics: Mechanics, name: str, L: Expr, D: Expr = S.Zero) -> None:
    motion, equations = mechanics.motion, mechanics.equations(L, D)
    left = [e for e, typed in zip(equations, motion.equations) if not is_multiple(motion, e, typed)]
    is_plain = len(equations) == len(motion.equations) == len(mechanics.velocities)
    motion.vanish(f"the equations of {name} hold on every motion", left if is_plain else equations)
    motion.rank(f"the Hessian of {name} is regular", mechanics.hessian(L))
    if len(equations) < len(mechanics.velocities):
        motion.rank("it is regular on the constraints too", mechanics.constrained_hessian(L))


def check_singular(mechanics: Mechanics, name: str, L: Expr) -> None:
    motion, hessian = mechanics.motion, mechanics.hessian(L)
    forms, unknowns = motion.forms(hessian)
    is_regular = len(solve_linear(forms, unknowns, motion.point(forms))) == len(hessian)
    motion.singular(f"{name} is singular", mechanics.constrained_hessian(L) if is_regular else hessian)


def is_multiple(motion: Motion, f: Expr, equation: Expr) -> bool:
    """A short cut that spares solving for several accelerations at once."""
    shared = sorted((x for x in held(f) & held(equation) if x in motion.rules and x in motion.jets.places), key=str)
    if len(shared) < 2 or not motion.point([slope := motion.on(derivative(equation, shared[0]))]).is_nonzero(slope):
        return False
    return motion.is_zero(f * derivative(equation, shared[0]) - equation * derivative(f, shared[0]))


def across_paths(mechanics: Mechanics, L: Expr) -> list[Expr]:
    """These vanish if the accelerations of L differ from those of the motion by a multiple of the velocity."""
    pushes = [Add(*(c * u for u, c in row.items())) for row in mechanics.hessian(L)]
    return [e * b - f * a for (e, a), (f, b) in combinations(zip(mechanics.equations(L), pushes), 2)]


def check_first_order(motion: Motion, name: str, coordinates: Sequence[Symbol], L: Expr) -> None:
    """L = A.z' - H gives the equations if the curl of A is invertible."""
    rates = [motion.jets(z, motion.time) for z in coordinates]
    expressions = euler_lagrange(motion.jets, coordinates, L)
    motion.vanish(f"the equations of {name} hold on every motion", expressions)
    motion.vanish(f"{name} is linear in the rates", [derivative(derivative(L, u), v) for u in rates for v in rates])
    motion.rank(f"the two-form of {name} is regular", [gradient(e, rates) for e in expressions])


def check_equal(motion: Motion, claim: str, first: Sequence[Expr], second: Sequence[Expr], scale: Expr = S.One) -> None:
    motion.vanish(claim, [a - scale * b for a, b in zip(first, second, strict=True)])


def check_table(motion: Motion, claim: str, computed: Mapping[Symbol, Expr], stated: Mapping[Symbol, Expr]) -> None:
    motion.vanish(claim, [computed[x] - value for x, value in stated.items()])


def check_hamiltonian(mechanics: Mechanics, L: Expr, momenta: Mapping[Symbol, Expr], H: Expr) -> None:
    left = [put(H, momenta) - mechanics.energy(L), *gradient(H, mechanics.velocities).values()]
    mechanics.motion.vanish("H holds no velocity and, with the momenta put in, is the energy", left)


def check_momenta(mechanics: Mechanics, L: Expr, momenta: Mapping[Symbol, Expr]) -> None:
    restricted = mechanics.motion.on(L)
    slopes = [derivative(restricted, v) for v in mechanics.displacements()]
    check_equal(mechanics.motion, "these are the momenta", slopes, list(momenta.values()))
