"""The user's problem in a script: its region, its equations, and the `motion` and `mechanics` that the checks take."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.arbitrary import unused_symbol
from helmholtz.algebra.odd_roots import degree_in
from helmholtz.errors import Undecided
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.results.result import OnCandidate, Result
from helmholtz.results.status import Standing
from helmholtz.results.strata import Values
from helmholtz.views.printing import with_primes
from helmholtz.views.proof.script import GENERATORS, Code, Script, worded

MOTION, MECHANICS, JETS = Code("motion"), Code("mechanics"), Code("jets")


@singledispatch
def cover(result: Result, posing: "Posing") -> None:
    """States the formulas of an answer, and their checks."""
    kind = "the verdict on such a candidate" if isinstance(result, OnCandidate) else "this kind of answer"
    posing.script.omits("an unknown" if result.standing is Standing.UNKNOWN else kind)


@dataclass(frozen=True)
class Posing:
    script: Script
    problem: Problem  # in the variables of the answer
    typed: Problem
    result: Result
    assumptions: tuple[Basic | str, ...] = ()  # beyond those of the answer
    zero: tuple[Expr, ...] = ()  # at the values of the unknowns that are meant

    def restated(self, **keys: object) -> "Posing":
        """For a problem that is not the typed one, such as its repair."""
        problem = replace(self.problem, hamiltonian=None, **keys)  # type: ignore[arg-type]
        return replace(self, problem=problem, typed=problem)

    def within(self, label: str, assumptions: tuple[Basic | str, ...]) -> "Posing":
        """For one formula that holds on a smaller region than the head of the script names."""
        self.script.note(f"{label} is checked only where {' and '.join(worded(assumptions))}.")
        return replace(self, assumptions=assumptions)

    def on_stratum(self, stratum: Values, assumptions: tuple[Basic | str, ...]) -> "Posing | None":
        """None if its equations cannot be solved by square roots."""
        if solution := stratum.solution:
            name = " and ".join(f"{f} = {with_primes(value)}" for f, value in solution.items())
            posing = replace(self, problem=self.problem.mapped(lambda e: self.solved(e, solution)))
            posing = replace(posing, typed=posing.problem)
            zero = tuple(e for e in stratum.zero if not e.has(AppliedUndef))
        else:
            posing, zero = self, stratum.zero
            name = " and ".join(f"{with_primes(e)} = 0" for e in zero) or "the unknowns are generic"
        return posing.on_values(f"Case {stratum.case}", name, zero, assumptions)

    def on_values(
        self, title: str, name: str, zero: tuple[Expr, ...], assumptions: tuple[Basic | str, ...] = ()
    ) -> "Posing | None":
        if _roots(zero, self.problem.unknown_constants, self.problem) is None:
            self.script.omits(f"the case in which {name}")
            return None
        self.script.section("; ".join([f"{title}, where {name}", *worded(assumptions)]), is_printed=True)
        return replace(self, zero=zero, assumptions=assumptions)

    def solved(self, e: Expr, solution: Mapping[str, Expr] | None) -> Expr:
        """With formulas for the unknown functions."""
        for f in self.problem.unknown_functions:
            if (value := (solution or {}).get(f.name, (solution or {}).get(str(f)))) is not None and e.has(f.func):
                e = e.replace(f.func, sp.Lambda(f.args, value)).doit(integrals=False)
        return e

    def region(self) -> None:
        """A motion without equations."""
        script, relations = self.script, (*self.problem.assume, *self.result.assumptions, *self.assumptions)
        inequalities = (r for r in relations if isinstance(r, sp.Gt | sp.Lt | sp.Ge | sp.Le))
        positive = list(dict.fromkeys(r.gts - r.lts for r in inequalities))
        kind = "MotionWithFunctions" if sp.Tuple(*self.zero).has(AppliedUndef) else "Motion"
        script.let("motion", script.call(kind, JETS, GENERATORS, positive=positive or None))
        self._on_zeros("values", self.zero, self.problem.unknown_constants)

    def motion(self) -> None:
        """Of ordinary differential equations."""
        script, p = self.script, self.problem
        if not self.zero:
            script.section("The problem. Each equation is an expression that vanishes.")
        self.space()
        if p.equations and not (self.is_extension or p.is_first_order):
            self._equations()
        elif p.lagrangian is not None and not p.equations:
            script.do("mechanics.move", script.let("given_L", p.lagrangian), script.let_if("given_D", p.dissipation))
        if p.relations:
            self._keeps("relations", p.relations)
        self._as_typed()

    def space(self) -> None:
        """The region, the kinematics and the constraints."""
        script, p = self.script, self.problem
        self.region()
        if p.velocities:
            kinematics = script.let("kinematics", {x: p.kinematics[x] for x in p.coordinates})
            rates = Code(f"[jets(z, motion.time) - rate for z, rate in {kinematics}.items()]")
            script.do("motion.solve", rates, [dot(x) for x in p.coordinates])
        if self.is_extension:
            self._equations()
        self._constraints()
        if p.is_first_order:
            self._equations()
        self._on_zeros("relations", p.relations, p.coordinates)
        forces = script.let("forces", dict(p.forces)) if p.forces else None
        if p.velocities:
            brackets = script.let("brackets", dict(p.brackets)) if p.brackets else None
            own = script.call("QuasiMechanics", MOTION, list(p.velocities), kinematics, brackets, forces=forces)
            script.let("mechanics", own)
        else:
            script.let("mechanics", script.call("Mechanics", MOTION, list(p.coordinates), forces))

    @property
    def is_extension(self) -> bool:
        """Whether every coordinate has an equation, despite the constraints."""
        return bool(self.problem.constraints) and len(self.problem.equations) == len(self.problem.coordinates)

    def _equations(self) -> None:
        p = self.problem
        if p.velocities:
            highest = list(map(dot, p.velocities))
        else:
            highest = [dot(x, order) for x, order in p.orders().items() if order]
        if p.constraints and not self.is_extension:
            highest = [a for a in highest if a in map(ddot, p.coordinates)]
        self.script.do("motion.solve", self.script.let("equations", list(p.equations)), highest)

    def _constraints(self) -> None:
        script, p, solved = self.script, self.problem, self.result.system.constraints
        if not p.constraints:
            return
        velocities = {y.name: y for y in p.velocities} or {x.name: dot(x) for x in p.coordinates}
        accelerated, momenta = sp.Tuple(*p.equations).free_symbols, getattr(self.result, "momenta", None) or {}
        free = [u for name, u in velocities.items() if dot(u) in accelerated or momentum(Symbol(name)).name in momenta]
        order = sorted(velocities.values(), key=lambda u: u not in free)[::-1]
        dependent = [velocities[name] for name in solved] or order
        constraints = script.let("constraints", list(p.constraints))
        if all(degree_in(c, dependent) <= 1 for c in p.constraints):
            script.do("motion.solve", constraints, dependent)
        elif solved:
            script.note("The constraints are not linear. Only the sheet that is written below is meant.")
            sheet = script.let("sheet", [velocities[name] - psi for name, psi in solved.items()])
            script.do("motion.solve", sheet, dependent)
            script.do("motion.vanish", "the constraints hold on that sheet", constraints)
        else:
            raise Undecided("no script can be written, since the constraints were not solved")
        if self.is_extension:
            self._keeps("constraints", p.constraints)

    def _keeps(self, label: str, equations: Sequence[Expr]) -> None:
        rates = Code(f"[jets.total(c, motion.time) for c in {self.script.let(label, list(equations))}]")
        self.script.do("motion.vanish", f"the motion keeps the {label}", rates)

    def _on_zeros(self, label: str, equations: Sequence[Expr], unknowns: Sequence[Symbol]) -> None:
        if not equations:
            return
        if (roots := _roots(equations, unknowns, self.problem)) is None:
            raise Undecided("no script can be written, since the relations cannot be solved by square roots")
        script = self.script
        script.do("motion.given", script.let(f"{label}_solved", roots))
        script.do("motion.vanish", f"these are the {label} that are meant", script.let(label, list(equations)))

    def _as_typed(self) -> None:
        """Where the answer is in other variables, or on one root, each of its motions solves what was typed."""
        script, p, typed = self.script, self.problem, self.typed
        if p.is_of_graphs:
            script.note("The equation of the graphs is restated for curves in the plane, with a new time.")
            return
        stated = list(typed.equations) if typed.equations != p.equations else []
        if typed.velocities and not p.velocities:
            stated += [*(dot(x) - rate for x, rate in typed.kinematics.items()), *typed.constraints]
            if typed.lagrangian is not None and p.lagrangian is not None:
                stated.append(typed.lagrangian - p.lagrangian)
        values = {x: value for x, value in p.definitions.items() if x in script.dependent or x in p.momenta.values()}
        if stated:
            script.section("Those equations are the following, as they were typed, in other variables or on one root.")
        if values and (stated or p.hamiltonian is not None):
            script.do("motion.given", script.let("definitions", values))
        if stated:
            script.do("motion.vanish", "the equations hold as they were typed", script.let("typed", stated))
        is_plain = not (p.forces or p.constraints or p.dissipation is not None)
        if p.hamiltonian is not None and is_plain and set(p.momenta.values()) <= {*values, *p.coordinates}:
            variables, pairs = [*p.momenta, *p.momenta.values()], dict.fromkeys(p.momenta.items(), 1)
            bracket, typed_h = script.call("Bracket", variables, pairs), script.let("given_H", p.hamiltonian)
            script.do("check_generates", MOTION, "these are Hamilton's equations for the given H", bracket, typed_h)


def _roots(equations: Iterable[Expr], unknowns: Sequence[Expr], problem: Problem) -> dict[Expr, Expr] | None:
    """Each equation solved for one unknown. The sign of a new symbol chooses the root, so that both are meant."""
    roots: dict[Expr, Expr] = {}
    for equation in sorted(equations, key=lambda e: (len(_jets(e)), len(e.free_symbols & set(unknowns)))):
        top = sp.numer(sp.together(equation.subs([(x, value) for x, value in roots.items() if x.is_Symbol])))
        leaders = [f for f in _jets(top) if f not in roots][-1:]
        if not (choices := list(_polynomials(top, leaders or unknowns))):
            return None
        x, coefficients = min(choices, key=lambda choice: (len(choice[1]), not choice[1][0].is_number))
        if len(coefficients) == 2:
            roots[x] = -coefficients[1] / coefficients[0]
        else:
            a, b, c = coefficients
            side = sp.sign(unused_symbol("sheet", *problem.stated(), *roots.values()))
            roots[x] = -b / (2 * a) + side * sp.sqrt(sp.expand(b**2 / 4 - a * c)) / a
    return roots


def _jets(e: Expr) -> list[Expr]:
    """Its arbitrary functions and their derivatives, the highest last."""
    return sorted(e.atoms(AppliedUndef, sp.Derivative), key=lambda f: (getattr(f, "derivative_count", 0), str(f)))


def _polynomials(e: Expr, unknowns: Sequence[Expr]) -> Iterator[tuple[Expr, list[Expr]]]:
    """The unknowns in which it is linear or quadratic, the last first, each with its coefficients."""
    for x in reversed(unknowns):
        polynomial = e.xreplace({x: (y := sp.Dummy())}).as_poly(y) if e.has(x) else None
        if polynomial is not None and polynomial.degree() in (1, 2):
            yield x, polynomial.all_coeffs()


def by_symbol(table: Mapping[str, Expr]) -> dict[Symbol, Expr]:
    return {Symbol(name): value for name, value in table.items()}


def numbered(label: str, items: Sequence[object]) -> list[str]:
    return [label] if len(items) == 1 else [f"{label}{k}" for k in range(1, len(items) + 1)]
