"""Motions of which only the paths matter, and not the time in which they are run through."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator, known_signum, local_sign
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, each, gradient, hessian, jacobian
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.mechanics.system import System

_OPTIONS = {"paths", "form", "degree", "factors", "at_least", "seed", "autonomous"}
_OF_METRICS = {"shape", "variables"}


@dataclass(frozen=True, eq=False)
class Paths(System):
    """x'' = F, up to a multiple of the velocity. A Lagrangian gives it if its own accelerations differ by no more."""

    @classmethod
    def of_motion(cls, system: System) -> "Paths":
        space = system.space
        if space.is_first_order or len(space.free) < 2:
            raise InputError("`paths` needs equations of second order; write them so")
        self = cls(space, space.flow(system.accelerations), system.given_lagrangian, typed_mass=system.mass)
        is_timed = any(is_nonzero(f.diff(space.time)) for f in self._across)
        if is_timed or any(is_nonzero(gradient(f, space.velocities) @ space.rates - 2 * f) for f in self._across):
            raise InputError(
                f"the paths in ({', '.join(map(str, space.coordinates))}) depend on "
                f"{'the time of the start' if is_timed else 'the speed'}, and not on a point and a direction alone, "
                "so no metric or Finsler metric has them. Leave out `paths` to ask for a Lagrangian of the motion "
                f"itself; that also tells whether the graphs over {space.time} are the paths of a Finsler metric"
            )
        return self

    @property
    def stays_as_typed(self) -> bool:
        return False

    @cached_property
    def spray(self) -> System:
        """The one motion on these paths whose forces are homogeneous and have no divergence: Douglas's."""
        u, n = self.space.rates, len(self.space.free)
        return System.of(
            self.space, self._across - u * np.trace(jacobian(self._across, self.space.velocities)) / (n + 1)
        )

    @cached_property
    def symbols(self) -> Array:
        """Pi[a, b, c] = Pi^a_bc, Thomas's projective symbols. Those of a connection hold no velocity."""
        return array([jacobian(row, self.space.velocities) for row in self.spray.connection])

    def dalembert(self, lagrangian: Any, forces: Array | None = None) -> Array:
        """The part of E(L) that no change of time removes."""
        return self.parted(lagrangian)[1]

    def parted(self, lagrangian: Element) -> tuple[Element, Array]:
        """E(L) = rate g u + rest, with g the Hessian. If no rest is left, the time s of L has s'' = rate s'."""
        expressions = self.euler_lagrange(lagrangian)
        along = hessian(lagrangian, self.space.velocities) @ self.space.rates
        k = min(np.flatnonzero(along), key=lambda a: along[a].size, default=None)
        rate = self.field.zero if k is None else expressions[k] / along[k]
        return rate, expressions - along * rate

    def graphs(self, k: int, sense: int) -> System:
        """The equations of the other coordinates as functions of x^k, where its velocity has this sign."""
        space, forces, u = self.space, self.spray.accelerations, self.space.rates
        others = [a for a in range(len(u)) if a != k]
        slopes = {v: self.field(v) * sense for v in space.velocities} | {space.velocities[k]: self.field(sense)}
        curvatures = each(lambda f: f.subs(slopes), (forces[others] * u[k] - u[others] * forces[k]) / u[k] ** 3)
        coordinates = tuple(space.coordinates[a] for a in others)
        return System.of(EvolutionSpace(self.field, space.coordinates[k], coordinates, {}), curvatures)

    def homogenised(self, lagrangian: Element, k: int) -> Element:
        """The F of degree one for which F dt is this Lagrangian of the graphs, times dx^k."""
        u = self.space.rates
        whole = u[k] * lagrangian.subs({v: self.field(v) / u[k] for v in self.space.velocities})
        if (side := known_signum(u[k])) is None or (g := as_generator(side)) is None:
            return whole
        with self.field.tentatively():  # the graphs are those of one side, and a check says how far F holds
            return whole.replaced({g: self.field(local_sign(u[k]))})

    def degree(self, lagrangian: Element) -> Element | None:
        """In the velocities, if it is homogeneous and free of the time."""
        if not lagrangian or lagrangian.depends_on(self.space.time):
            return None
        ratio = gradient(lagrangian, self.space.velocities) @ self.space.rates / lagrangian
        return None if ratio.number is None else ratio

    @cached_property
    def _across(self) -> Array:
        """The forces in the time in which one coordinate grows evenly."""
        forces, u = self.accelerations, self.space.rates
        k = min(range(len(u)), key=lambda a: forces[a].size)
        return forces - u * (forces[k] / u[k])


def posed_as_paths(problem: Problem) -> Problem:
    """One equation is for the graphs of y(x), so x becomes a coordinate. What has no meaning for paths is refused."""
    options = problem.options
    for key in "constraints", "forces", "two_form", "controls":
        if getattr(problem, key):
            raise InputError(f"`{key}` does not go with `paths`; leave one of them out")
    if options.form == "natural":
        raise InputError('form = "natural" does not go with `paths`; `verify --paths` tests a given metric')
    taken = _OPTIONS | (_OF_METRICS if options.form == "mechanical" else set())
    for key in (f.name for f in fields(options) if f.name not in taken):
        if getattr(options, key) != getattr(Options(), key):
            unless = ' unless form = "mechanical"' if key in _OF_METRICS else ""
            raise InputError(f"`{key}` does not go with `paths`{unless}; leave it out")
    is_one = len(problem.coordinates) == 1 and not (problem.is_first_order or problem.velocities)
    if is_one and (problem.equations or problem.lagrangian is not None):
        return _in_the_plane(problem)
    if problem.lagrangian is not None and _is_length(problem):
        return replace(problem, lagrangian=problem.lagrangian**2 / 2)
    return problem


def _is_length(problem: Problem) -> bool:
    """Whether the Lagrangian is of degree one in the velocities. It then fixes no time, and F^2/2 has its paths."""
    if problem.velocities or problem.dissipation is not None:
        return False
    space = EvolutionSpace.of(problem)
    f = space.field(problem.lagrangian)
    return not f.depends_on(space.time) and not is_nonzero(gradient(f, space.velocities) @ space.rates - f)


def _in_the_plane(problem: Problem) -> Problem:
    """y'' = f(x, y, y') as x'' = 0 and y'' = x'^2 f(x, y, y'/x'), in a new time."""
    x, (y,) = problem.time, problem.coordinates
    equations: tuple[Expr, ...] = problem.equations
    if not equations and problem.lagrangian is not None:
        friction = partial(problem.dissipation, dot(y)) if problem.dissipation is not None else 0
        equations = tuple(-e - friction for e in problem.jets.euler(problem.lagrangian))
    slopes, used = {dot(y): dot(y) / dot(x), ddot(y): ddot(y) / dot(x) ** 2}, problem.names() | {x.name}
    is_rational = all(e.is_rational_function(dot(y), ddot(y)) for e in equations)  # or x' < 0 has other formulas
    names = (name for k in count() for name in (f"t{k or ''}", f"sigma{k or ''}") if name not in used)
    return replace(
        problem,
        coordinates=(x, y),
        time=Symbol(next(names)),
        independent=(),
        is_of_graphs=True,
        equations=(ddot(x), *(e.subs(slopes, simultaneous=True) for e in equations)),
        assume=(*(r.xreplace(slopes) for r in problem.assume), *([] if is_rational else [dot(x) > 0])),
        lagrangian=None,
        dissipation=None,
        hamiltonian=None,
        momenta={},
        initial={},
    )
