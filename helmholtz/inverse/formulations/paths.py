"""Lagrangians with the given paths, in a time of their own: a metric, or else a Finsler metric."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations_with_replacement, islice, product

import numpy as np
from flint import fmpq

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import local_power, local_sign
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import array, constant_factor, determinant, hessian, inverse
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import orientation, rank, regular_members
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.formulations.helmholtz import Helmholtz
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.methods import MEDIUM, SMALL, Method, polynomials
from helmholtz.inverse.multiplier import Multiplier, helmholtz_conditions
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import NoConnection, OnGraphs, Recovery
from helmholtz.inverse.shortlists import MOST_SHOWN, Shortlist
from helmholtz.inverse.solve import answers, best_witness
from helmholtz.mechanics.paths import Paths
from helmholtz.mechanics.problem import Options
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.closed import Solutions
from helmholtz.pde.closed.exact import Exact
from helmholtz.pde.decide import decide
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown
from helmholtz.pde.verdict import EXACT, QUICK, Decision

EXACT_WORK = 2_000_000  # for one exact method on the metric: about two seconds
MOST_COMPARED = 8  # metrics, among which the plainest are chosen
DEGREES = 2, 4  # of the polynomials that are tried last


@dataclass(frozen=True, kw_only=True)
class Squared(Witness):
    """L = F^2/2."""

    root: Element


class OfPaths(Formulation):
    system: Paths
    counts_multipliers = True

    def for_ansatz(self) -> Formulation:
        raise InputError("`paths` is for `conditions`, `decide`, `solve`, `verify` and `classify`")

    def gap(self) -> None:
        return None

    def is_open(self, decision: Decision) -> bool:
        return decision.exists is not False and decision.freedom is None

    def confirmed(self, decision: Decision) -> Decision:
        return decision if decision.exists else super().confirmed(decision)


# Metrics


def of_the_motion(posed: "Metric") -> Iterator[Rung]:
    """The metric that was given, or one whose geodesics these are in the time as typed."""
    if posed.is_affine:
        question = posed.question
        plain = LagrangianClass(posed.space, autonomous=True, quadratic=True)
        as_typed = Question(
            System.of(posed.space, posed.system.accelerations), plain, Options(seed=question.options.seed)
        )
        is_given = question.given and question.accepts(question.given, guessed=True)
        if found := question.given if is_given else best_witness(as_typed, screened=True, quick=True):
            yield Rung(1, partial(posed.solutions_of, found.lagrangian))


def by_series(posed: "Metric") -> Iterator[Rung]:
    hints = [x for x in posed.system.accelerations if x]
    yield Rung(len(posed.pde.unknowns), lambda: Solutions(posed.pde, posed.found.basis, hints).closed_forms())


def beside_the_first(posed: "Metric") -> Iterator[Rung]:
    """Its entries times polynomials, as in Levi-Civita's normal form. This takes arbitrary functions."""
    q = posed.space.coordinates
    for first in posed.found.basis[:1]:
        generators = trials.generators_in([*map(posed.field, q), *first.values()], q)
        plain = [g for g in generators if g.kind != "root"]
        yield polynomials(posed.pde, [{f: x} for f, x in first.items()], plain, 1, SMALL)


def by_quadratures(posed: "Metric") -> Iterator[Rung]:
    """For arbitrary functions, and integrals without a closed form."""

    def solutions() -> Iterator[Solution]:
        exact, known = Exact(posed.pde), list(posed.found.basis)
        while "constants" in exact.freedom() and (solution := exact.by_quadrature(known)):
            known.append(solution)
            yield solution

    yield Rung(len(posed.pde.unknowns), solutions)


def by_ansatz(posed: "Metric") -> Iterator[Rung]:
    q, field, factors, degree = (
        posed.space.coordinates,
        posed.field,
        posed.question.factors,
        posed.question.options.degree,
    )
    generators = trials.generators_in([*map(field, q), *posed.pde.coefficients(), *factors], q)
    below = field.product(f for f in divisors(posed.pde.coefficients()) if not f.symbols.isdisjoint(q))
    degrees = DEGREES if degree is None else [degree]
    for k, front in product(degrees, [*factors, 1 / below]):
        yield polynomials(posed.pde, posed.sigma.seeds(front), generators, k, MEDIUM)
    # The sigma of a rational metric holds a root of its determinant, which the equations do not show.
    for k, j in product(degrees, range(1, len(q) + 1)) if below.number is None else ():
        front = local_power(below, fmpq(j, len(q) + 1)) / below
        yield polynomials(posed.pde, posed.sigma.seeds(front), generators, k, MEDIUM)


class Metric(OfPaths):
    """Liouville's system, and Eastwood and Matveev's. It is linear in sigma = g^-1 det(g)^(1/(n + 1))."""

    methods = (
        Method("metric of the motion", of_the_motion, EXACT_WORK),
        Method("metric by series", by_series),
        Method("metric beside the first", beside_the_first, EXACT_WORK),
        Method("metric by quadratures", by_quadratures, EXACT_WORK),
    )
    last_resorts = (Method("polynomial metric", by_ansatz),)

    @cached_property
    def sigma(self) -> Multiplier:
        g = self.class_.multiplier
        return replace(g, kept={pair: Unknown("sigma" + f.name[1:], f.variables) for pair, f in g.unknowns.items()})

    @cached_property
    def douglas(self) -> dict[str, Element]:
        """Douglas's tensor, which vanishes exactly if the paths are those of a connection."""
        q, u, pi = self.space.coordinates, self.space.velocities, self.system.symbols
        places = product(range(len(q)), combinations_with_replacement(range(len(q)), 3))
        return {f"{q[a]},{q[b]},{q[c]},{q[d]}": x for a, (b, c, d) in places if (x := pi[a, b, c].diff(u[d]))}

    @cached_property
    def pde(self) -> LinearPDE:
        """nabla_a sigma^bc has no part but its trace."""
        q, sigma, pi = self.space.coordinates, self.sigma.matrix, self.system.symbols
        n, zero = len(q), Linear(self.field)
        turned = [pi[:, a] @ sigma for a in range(n)]
        nabla = [array([[s.diff(x) for s in row] for row in sigma]) + t + t.T for x, t in zip(q, turned)]
        trace = sum((nabla[a][a] for a in range(1, n)), nabla[0][0]) / (n + 1)
        conditions = {
            f"metric[{q[a]},{q[b]},{q[c]}]": nabla[a][b, c]
            - (trace[c] if a == b else zero)
            - (trace[b] if a == c else zero)
            for a, (b, c) in product(range(n), combinations_with_replacement(range(n), 2))
            if not a == b == c  # these follow, since the whole has no trace
        }
        douglas = {f"douglas[{key};{x}]": s * d for key, d in self.douglas.items() for x, s in zip(q, sigma[0])}
        variables = self.space.variables[1:] if douglas else q
        return LinearPDE.of(self.field, variables, conditions | douglas, [sigma], self.sigma.unknowns.values())

    @cached_property
    def is_affine(self) -> bool:
        """Whether the motion as typed is that of a connection."""
        return all(self.system.degree(f) == 2 for f in self.system.accelerations if f) and not any(
            x.depends_on(*self.space.velocities)
            for f in self.system.accelerations
            for x in hessian(f, self.space.velocities).flat
        )

    def screen(self) -> Decision:
        for component in self.douglas.values():
            if is_nonzero(component):
                return Decision(False, NoConnection(), None, EXACT, (partial(is_nonzero, component),))
        return decide(self.pde, self.question.options.seed, effort=QUICK)

    def recover(self, solution: Solution, question: Question) -> Witness:
        sigma, u = self.sigma.at(solution), self.space.rates
        g = np.asarray(inverse(sigma)) / determinant(sigma)
        g = g / constant_factor(g, self.space.variables)
        return Witness(u @ g @ u * orientation(g) / 2)

    def solutions_of(self, lagrangian: Element) -> list[Solution]:
        g = hessian(lagrangian, self.space.velocities)
        volume = determinant(g)
        volume /= constant_factor(array([volume]), self.space.variables)
        sigma = np.asarray(inverse(g)) * local_power(volume, fmpq(1, len(g) + 1))
        solution = self.sigma.solution(sigma)
        return [solution] if self.sigma.allows(solution) and self.pde.is_solved_by(solution) else []

    def shortlist(self) -> Shortlist:
        return self.found

    @cached_property
    def found(self) -> "Metrics":
        return Metrics(self)


class Metrics(Shortlist):
    """Solutions may be singular one by one, so all are kept, and the plainest metrics of their span are shown."""

    posed: Metric

    def __init__(self, posed: Metric) -> None:
        super().__init__(posed)
        self.basis: list[Solution] = []

    def wants(self, method: Method, decision: Decision) -> bool:
        count = (decision.freedom or {}).get("constants")
        if count is not None and len(self.basis) >= count:
            return False
        return method in self.posed.methods or len(self.witnesses) < self.question.options.at_least

    def add(self, solutions: Sequence[Solution], method: Method) -> Iterator[None]:
        posed, wanted, before = self.posed, self.question.options.at_least, len(self.basis)
        new = sorted(solutions, key=lambda s: (len(s), sum(x.size for x in s.values())))
        self.basis = ansatz.independent(posed.pde, [*self.basis, *new])
        if len(self.basis) == before:
            return
        found = []
        for member in islice(regular_members(posed.pde, self.basis), max(MOST_COMPARED, wanted)):
            with posed.search.attempt(Recovery(), EXACT_WORK):
                found.append(posed.recover(member, self.question))
        found.sort(key=lambda w: rank(self.space, w.lagrangian))
        if shown := list(filter(self.question.accepts, found[: max(MOST_SHOWN, wanted)])):
            self.witnesses = shown
            yield


# Finsler metrics


def _last_witnesses(question: Question, posed: Formulation) -> Sequence[Witness]:
    found: Sequence[Witness] = ()
    for answer in answers(question, posed.search):
        found = answer.witnesses or found
    return found


def riemannian(posed: "Finsler") -> Iterator[Rung]:
    metric = replace(posed.question, class_=replace(posed.class_, quadratic=True))
    yield Rung(1, partial(_last_witnesses, metric, posed))


def of_the_graphs(posed: "Finsler") -> Iterator[Rung]:
    def squares(k: int, graphs: Question) -> Iterator[Witness]:
        for found in _last_witnesses(graphs, posed):
            root = posed.system.homogenised(found.whole().lagrangian, k)
            root /= constant_factor(array([root]), posed.space.variables)
            yield Squared(root * root / 2, root=root)

    for k, graphs in posed.graphs.items():
        yield Rung(1, partial(squares, k, graphs))


class Finsler(OfPaths):
    """Rapcsak's equations, for the Hessian h of F.

    With one coordinate for the time, they are the Helmholtz conditions of the others, and F dt is their action.
    """

    methods = (Method("metric", riemannian),)
    last_resorts = (Method("Lagrangian of the graphs", of_the_graphs),)

    @cached_property
    def pde(self) -> LinearPDE:
        q, variables = self.space.coordinates, self.space.variables[1:]
        g = Multiplier(self.space, variables)
        unknowns = {pair: Unknown("h" + f.name[1:], variables) for pair, f in g.unknowns.items()}
        h = replace(g, kept=unknowns).matrix
        euler = {f"homogeneous[{x}]": e for x, e in zip(q, h @ self.space.rates)}
        conditions = helmholtz_conditions(self.system.spray, h) | euler
        return LinearPDE.of(self.field, variables, conditions, [h[1:, 1:]], unknowns.values())

    @cached_property
    def graphs(self) -> dict[int, Question]:
        """By the coordinate that is their time, the shortest equations first."""
        found, options = {}, replace(self.question.options, paths=False, autonomous=False)
        for k, u in enumerate(self.space.rates):
            with attempt("the graphs over a coordinate"):
                system = self.system.graphs(k, local_sign(u))
                found[k] = Question(system, LagrangianClass(system.space), options)
        return dict(sorted(found.items(), key=lambda item: sum(f.size for f in item[1].system.accelerations)))

    def screen(self) -> Decision:
        return self._on_graphs(Helmholtz.screen) or super().screen()

    def obstruct(self) -> Decision:
        return self._on_graphs(Helmholtz.obstruct) or super().obstruct()

    def _on_graphs(self, test: Callable[[Helmholtz], Decision]) -> Decision | None:
        for graphs in self.graphs.values():
            decision = test(Helmholtz(graphs))
            return replace(decision, reason=OnGraphs(graphs.space.time, decision.reason))
        return None

    def recover(self, solution: Solution, question: Question) -> Witness:
        raise Undecided("a Finsler metric is found through its graphs")

    def shortlist(self) -> Shortlist:
        return _AsFound(self)


class _AsFound(Shortlist):
    """Its methods give Lagrangians."""

    def wants(self, method: Method, decision: Decision) -> bool:
        return len(self.witnesses) < self.question.wanted(decision.freedom)

    def add(self, solutions: Sequence[Witness], method: Method) -> Iterator[None]:
        space, before = self.space, len(self.witnesses)
        for witness in (w for w in solutions if self.question.accepts(w, guessed=True)):
            if all((witness.lagrangian / old.lagrangian).depends_on(*space.variables) for old in self.witnesses):
                self.witnesses.append(witness)
        if len(self.witnesses) > before:
            yield

    def best(self) -> tuple[Witness, ...]:
        return tuple(self.witnesses[: max(MOST_SHOWN, self.question.options.at_least)])
