"""The orbits of some vector fields: their dimension, and invariants that tell them apart.

An invariant is a first integral of each field. The fields move the `shape` on its own and the `fibre` linearly, so
invariants are sought by their degree in the fibre.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.relations import Relations
from helmholtz.errors import Undecided
from helmholtz.geometry.bivector import generic_rank, joint_rank
from helmholtz.geometry.tensors import VectorField, lie
from helmholtz.hamiltonian.reasons import NoInvariants
from helmholtz.pde import modulo, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown

TOP_DEGREE = 4  # in the shape: the angular momentum in Euler's angles has 3
TOP_FIBRE_DEGREE = 2  # that of the invariants of rotations
TURNING = ("sin", "cos", "exp")  # a shift with a turn or a stretch has these in its invariants
MOST_TRIALS, MOST_ON_RELATIONS = 8000, 400


@dataclass(frozen=True, eq=False)
class Orbits:
    field: Field
    generators: Sequence[VectorField]
    shape: tuple[Symbol, ...]
    fibre: tuple[Symbol, ...]
    relations: Relations

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return (*self.shape, *self.fibre)

    @cached_property
    def spanning(self) -> list[VectorField]:
        """Independent fields that are tangent to the orbits, and as many as their dimension."""
        found, pending = list[VectorField](), list(self.generators)
        while pending:
            if self._rank_on([*found, y := pending.pop(0)], self.variables) > len(found):
                pending += [lie(x, y) for x in found]
                found.append(y)
        return found

    @cached_property
    def is_free(self) -> bool:
        """Whether nothing that keeps a generic shape moves the fibre. Then the invariants are linear in that."""
        return self._rank_on(self.spanning, self.shape) == len(self.spanning)

    def invariants(self, data: Sequence[Element]) -> list[Element]:
        """A full set: the variables that stay, and the simplest others. They may hold the functions of the `data`."""
        found = [self.field(x) for x in self.variables if not any(y[x] for y in self.generators)]
        on_shape = len(self.shape) - self._rank_on(self.spanning, self.shape)
        on_shape += sum(f.depends_on(*self.fibre) for f in found)
        whole, rank = len(self.variables) - len(self.spanning), self.rank(found)
        for degree in range(TOP_FIBRE_DEGREE + 1 if self.fibre else 1):
            wanted, candidates = whole if degree else on_shape, self._candidates(degree, data)
            while rank < wanted and (f := next(candidates, None)) is not None:
                if self.rank([*found, f]) > rank:
                    found, rank = [*found, f], rank + 1
        if rank < whole:
            raise Undecided(NoInvariants(whole - rank))
        return sorted(found, key=lambda f: f.depends_on(*self.fibre))

    def rank(self, functions: Sequence[Element]) -> int:
        """Together with the relations."""
        return joint_rank(functions, self.variables, self.relations)

    def keeps(self, f: Element) -> bool:
        return not any(self.relations.reduce(y(f)) for y in self.generators)

    def _candidates(self, degree: int, data: Sequence[Element]) -> Iterator[Element]:
        field, f = self.field, Unknown("I", self.variables)
        if not degree:
            yield from filter(self.keeps, self._typed_arguments())
        components = [c for y in self.spanning for c in y.components.values()]
        held = trials.generators_in([*map(field, self.shape), *components], self.shape)
        held += [g for g in trials.generators_in(data, self.shape) if g.kind in TURNING and g not in held]
        shifted = {x for y in self.spanning for x in y.components if len(y.components) == 1}
        moving = {x for y in self.spanning for x in y.components}.union(*(c.symbols for c in components))
        generators = [g for g in held if g.symbols & moving and g.symbols.isdisjoint([*shifted, *self.fibre])]
        pde = LinearPDE.of(field, self.variables, [y(Linear.of(field, f)) for y in self.spanning], unknowns=[f])
        seeds = [{f: m} for m in trials.products([*map(field, self.fibre)], degree)] if degree else [{f: field.one}]
        most = (MOST_ON_RELATIONS if self.relations.functions else MOST_TRIALS) // len(seeds)
        # A scaling has no invariants but quotients.
        for poles in trials.poles_of(components), [g for g in generators if not g.degree]:
            for top in range(trials.highest_degree(generators, TOP_DEGREE, most, poles) + 1):
                basis = modulo.solve(pde, trials.polynomials(pde, seeds, generators, top, poles), self.relations)
                for x in sorted((s[f] for s in basis if f in s), key=self._intricacy):
                    yield x / constant_factor(array([x]), self.variables)

    def _intricacy(self, f: Element) -> tuple[bool, int]:
        """Linear ones first: x cos z + y sin z and its twin tell orbits apart, where x^2 + y^2 leaves a sign open."""
        plain = [g for g in f.generators if g.kind == "symbol" and g.expr in self.shape]
        return any(sum(powers) > 1 for powers in Element(self.field, f.numerator).collect(plain)), f.size

    def _typed_arguments(self) -> list[Element]:
        """What stands inside the functions that the user typed: the field has split it into its terms."""
        inside = {a for e in self.field.typed for call in e.find(lambda x: x.is_Function) for a in call.args}
        own = (
            a for a in inside if a.has(*self.shape) and not a.has(*self.fibre, *self.field.variables - {*self.shape})
        )
        with self.field.tentatively():
            return [self.field(a) for a in sorted(own, key=lambda a: (a.count_ops(), str(a))) if a.is_Add]

    def _rank_on(self, fields: Sequence[VectorField], variables: Sequence[Symbol]) -> int:
        rows = [[y[x] for x in variables] for y in fields]
        return generic_rank(array(rows), self.relations) if rows and variables else 0
