"""The Casimirs of a bracket: in closed form where one is found, and else by the equations that define them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import local_sign, log
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.ring import closure
from helmholtz.geometry.bivector import Bivector, joint_rank
from helmholtz.hamiltonian.reasons import Seeking, Way
from helmholtz.pde import ansatz, modulo, trials
from helmholtz.pde.closed import Solutions
from helmholtz.pde.connection import Connection, reduce_to_connection
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Method, Rung, Search
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, combine

TOP_DEGREE, MOST_TRIALS = 4, 1500
LONGEST_WALL = 4  # terms; 1 - x^2 - y^2 - z^2 has as many
MOST_ON_RELATIONS = 60  # trial functions, each of which is reduced on its own


def plain_functions(f: Unknown, data: Sequence[Element], known: Sequence[Element] = ()) -> list[trials.Trial]:
    """Trials for a Casimir or a Hamiltonian: polynomials in the data's functions, logarithms, and what is known."""
    field, z = data[0].field, f.variables
    generators = trials.generators_in([*map(field, z), *data], z)
    degree = trials.highest_degree(generators, TOP_DEGREE, MOST_TRIALS)
    polynomials = trials.polynomials(LinearPDE.of(field, z, []), [{f: field.one}], generators, degree)
    with field.tentatively():
        logarithms = [log(x * local_sign(x)) for x in map(field, z)]
    return [*polynomials, *trials.later(trials.single({f: x}) for x in [*known, *logarithms])]


class Casimirs:
    """`known` are first integrals, among which the Casimirs are. The `momenta`, if any, are the last variables."""

    def __init__(self, bracket: Bivector, momenta: Sequence[Symbol] = (), known: Sequence[Element] = ()) -> None:
        self.bracket, self.field, self.momenta, self.known = bracket, bracket.field, tuple(momenta), known
        self.shape = tuple(x for x in bracket.variables if x not in momenta)
        first, at_rest = len(self.shape), dict.fromkeys(momenta, self.field.zero)
        self.is_magnetic = any(x.subs(at_rest) for x in bracket.matrix[first:, first:].flat)  # so a term without p
        terms = [*map(self.field, momenta), *([self.field.one] if self.is_magnetic else [])]
        self.weights = {Unknown("c", self.shape): term for term in terms}
        self._engine = Search(self.field)

    @cached_property
    def count(self) -> int:
        """How many there are, beside the relations."""
        return len(self.bracket.variables) - self._codimension - self.bracket.rank

    @cached_property
    def found(self) -> list[Element]:
        found, bracket = list[Element](), self.bracket

        def take(candidates: Sequence[Element], _: Method) -> Iterator[Element]:
            for c in candidates:
                if self.are_independent([*found, c]) and not bracket.hamiltonian_field(c).components:
                    yield c / constant_factor(array([c]), bracket.variables)

        methods = [
            Method(Seeking(Way.LINEAR_CASIMIRS), self._linear),
            Method(
                Seeking(Way.POLYNOMIAL_CASIMIRS), self._on_relations if bracket.relations.functions else self._plain
            ),
        ]
        for casimir in self._engine.run(methods, take=take, wants=lambda _: len(found) < self.count):
            found.append(casimir)  # the search reads the list
        return found

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        """The searches that might have given a missing one."""
        return self._engine.abandoned if len(self.found) < self.count else ()

    @cached_property
    def connection(self) -> Connection | None:
        """For the Casimirs that are linear in the momenta, as combinations of its frame by functions of the shape."""
        if not self.momenta or not self.shape or self.bracket.relations.functions:
            return None
        return reduce_to_connection(self._linear_pde, self.shape, [{c: self.field.one} for c in self.weights])

    def are_independent(self, functions: Sequence[Element]) -> bool:
        """Of one another and of the relations."""
        return self._rank(functions) == self._codimension + len(functions)

    def linear_function(self, solution: Solution) -> Element:
        return self.field.dot((x, self.weights[c]) for c, x in solution.items())

    def _plain(self) -> Iterator[Rung]:
        f = Unknown("C", self.bracket.variables)
        pde = self._pde(Linear.of(self.field, f))
        space = plain_functions(f, list(self.bracket.matrix.flat), self.known)
        yield Rung(trials.size(space), lambda: [solution[f] for solution in ansatz.solve(pde, space)])
        if walls := self._walls():
            generators = trials.generators_in([*map(self.field, f.variables), *self.bracket.matrix.flat], f.variables)
            degree = trials.highest_degree(generators, TOP_DEGREE, MOST_TRIALS)
            over = trials.polynomials(pde, [{f: 1 / self.field.product(walls)}], generators, degree)
            yield Rung(trials.size(over), lambda: [solution[f] for solution in ansatz.solve(pde, over)])

    def _walls(self) -> list[Element]:
        """Factors of the bracket whose zeros no Hamiltonian field crosses, as on the axis of a rotation.

        A Casimir may have poles there, as that of SE(2) has in its invariants.
        """
        bracket, factors = self.bracket, list[Element]()
        for p, _ in (pair for x in bracket.entries.values() for pair in x.factors()[1]):
            if p.size <= LONGEST_WALL and p.depends_on(*self.shape) and p not in factors:
                factors.append(p)
        rates = ((p, bracket.hamiltonian_field(p).components.values()) for p in factors)
        return [p for p, moved in rates if moved and p not in divisors(x / p for x in moved)]

    def _linear(self) -> Iterator[Rung]:
        if (connection := self.connection) and connection.frame:
            yield Rung(len(connection.frame), partial(self._parallel, connection))

    def _parallel(self, connection: Connection) -> Iterator[Element]:
        """Those that have a closed form. An unevaluated integral would say no more than the equations do."""
        weights = [Unknown("y", self.shape) for _ in connection.frame]
        y = array(Linear.of(self.field, f) for f in weights)
        equations = [e.diff(s) - slope for s, a in connection.matrices.items() for e, slope in zip(y, a @ y)]
        pde = LinearPDE.of(self.field, self.shape, equations, unknowns=weights)
        for solution in Solutions(pde, hints=[x for seed in connection.frame for x in seed.values()]).closed_forms():
            terms = [(solution[f], seed) for f, seed in zip(weights, connection.frame) if f in solution]
            if not any(g.is_integral for weight, _ in terms for g in closure(weight.generators)):
                yield self.linear_function(combine(terms))

    def _on_relations(self) -> Iterator[Rung]:
        field, relations, f = self.field, self.bracket.relations, Unknown("C", self.bracket.variables)
        pde, generators = self._pde(Linear.of(field, f)), [field.generator(x) for x in f.variables]
        degree = trials.highest_degree(generators, TOP_DEGREE, MOST_ON_RELATIONS)
        space = trials.polynomials(pde, [{f: field.one}], generators, degree)
        yield Rung(trials.size(space), lambda: [solution[f] for solution in modulo.solve(pde, space, relations)])

    @cached_property
    def _codimension(self) -> int:
        return self._rank([])

    @cached_property
    def _linear_pde(self) -> LinearPDE:
        return self._pde(Linear(self.field, {(c, ()): p for c, p in self.weights.items()}))

    def _pde(self, casimir: Linear) -> LinearPDE:
        rates: Iterable[Linear] = self.bracket.hamiltonian_field(casimir).components.values()
        return LinearPDE.of(self.field, self.bracket.variables, rates, unknowns=[f for f, _ in casimir.terms])

    def _rank(self, functions: Sequence[Element]) -> int:
        return joint_rank(functions, self.bracket.variables, self.bracket.relations)
