"""Quasi-velocities: a Lie affgebroid in a basis of sections (vakonomic paper, section 2.1).

There is a section e_y for each velocity y, and the drift e_0, which goes by the name of the time. A motion with
velocities y has dx/dt = rho(e_0 + y^a e_a). Ordinary velocities are the case of the jet bundle.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, solve
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField, lie, nonzero
from helmholtz.mechanics.problem import Problem, momentum

Section = Mapping[Symbol, Element]  # components by velocity; the time for the drift


@dataclass(frozen=True, eq=False)
class Affgebroid:
    field: Field
    time: Symbol
    coordinates: tuple[Symbol, ...]
    velocities: tuple[Symbol, ...]
    anchors: Mapping[Symbol, VectorField]  # rho of each basis section
    structure: Mapping[tuple[Symbol, Symbol], Section]  # the non-zero [e_a, e_b], each pair once
    relations: Relations

    @classmethod
    def jet_bundle(cls, field: Field, time: Symbol, coordinates: Sequence[Symbol]) -> "Affgebroid":
        directions = {time: time} | {dot(x): x for x in coordinates}
        anchors = {y: VectorField(field, {x: field.one}) for y, x in directions.items()}
        return cls(field, time, tuple(coordinates), tuple(map(dot, coordinates)), anchors, {}, Relations())

    @classmethod
    def of(cls, field: Field, problem: Problem) -> "Affgebroid":
        """From `kinematics` and `brackets`, with the axioms checked. An injective anchor fixes its own brackets."""
        t, q, y = problem.time, problem.coordinates, problem.velocities
        rates = {x: _affine(field(problem.kinematics[x]), t, y, problem, (x,)) for x in q}
        rates[t] = {t: field.one}
        anchors = {a: VectorField(field, {x: rate[a] for x, rate in rates.items() if a in rate}) for a in (t, *y)}
        structure = {}
        for (a, b), value in problem.brackets.items():
            structure[a, b] = _affine(field(value), t, y, problem, (a, b))
            if t in structure[a, b]:
                raise InputError(f"the bracket of {a} and {b} has a term without a velocity")
        self = cls(field, t, q, y, anchors, structure, relations_of(field, problem))
        self = self if problem.brackets else replace(self, structure=self._commutators())
        self._check_axioms()
        return self

    @cached_property
    def is_jet_bundle(self) -> bool:
        return self.velocities == tuple(map(dot, self.coordinates))

    @cached_property
    def has_drift(self) -> bool:
        """Whether e_0 is more than d/dt."""
        moving = any(self.anchors[self.time][x] for x in self.coordinates)
        return moving or any(value for pair, value in self.structure.items() if self.time in pair)

    @cached_property
    def labels(self) -> dict[Symbol, Symbol]:
        """The name that each velocity goes by: x for x', and its own for a quasi-velocity."""
        return dict(zip(self.velocities, self.coordinates if self.is_jet_bundle else self.velocities))

    def momentum(self, velocity: Symbol) -> Symbol:
        return momentum(self.labels[velocity])

    def section(self, components: Iterable[Element], drift: bool = False) -> Section:
        return nonzero([*zip(self.velocities, components), (self.time, self.field(int(drift)))])

    def components(self, section: Section) -> Array:
        return array(section.get(y, self.field.zero) for y in self.velocities)

    def anchor(self, section: Section) -> VectorField:
        directions = (self.time, *self.coordinates)
        rates = ((x, self.field.dot((c, self.anchors[a][x]) for a, c in section.items())) for x in directions)
        return VectorField(self.field, nonzero(rates))

    def bracket(self, first: Section, second: Section) -> Section:
        along_first, along_second = self.anchor(first), self.anchor(second)
        twist = self._twist(first, second)
        zero = self.field.zero
        return nonzero(
            (y, along_first(second.get(y, zero)) - along_second(first.get(y, zero)) + twist.get(y, zero))
            for y in self.velocities
        )

    def pair(self, covector: Array, section: Section) -> Element:
        return self.field.dot(zip(covector, self.components(section)))

    def coadjoint(self, covector: Array, velocities: Array) -> Array:
        """p_c (C^c_a0 + y^b C^c_ab) for each a: the last term of (3.6)."""
        motion = self.section(velocities, drift=True)
        return array(self.pair(covector, self._twist({a: self.field.one}, motion)) for a in self.velocities)

    def gradient(self, f: Element) -> Array:
        """rho_a(f) for each velocity a."""
        return array(self.anchors[a](f) for a in self.velocities)

    def _twist(self, first: Section, second: Section) -> Section:
        """The bracket, were the components constant."""
        field, zero = self.field, self.field.zero
        pairs: dict[Symbol, list[tuple[Element, Element]]] = {}
        for (a, b), value in self.structure.items():
            weight = first.get(a, zero) * second.get(b, zero) - first.get(b, zero) * second.get(a, zero)
            for c, coefficient in value.items():
                pairs.setdefault(c, []).append((weight, coefficient))
        return nonzero((c, field.dot(terms)) for c, terms in pairs.items())

    def _commutators(self) -> dict[tuple[Symbol, Symbol], Section]:
        """The brackets that the anchor forces; none if it leaves them open."""
        if len(self.coordinates) < len(self.velocities):
            return {}
        pairs = list(combinations(self.anchors, 2))
        commutators = [lie(self.anchors[a], self.anchors[b]) for a, b in pairs]
        frame = array([[self.anchors[y][x] for y in self.velocities] for x in self.coordinates])
        solution = solve(frame, array([[commutator[x] for commutator in commutators] for x in self.coordinates]))
        return {} if solution is None else nonzero(zip(pairs, map(self.section, solution.T)))

    def _check_axioms(self) -> None:
        basis = {a: {a: self.field.one} for a in self.anchors}
        is_nonzero = self.relations.is_nonzero
        for number, relation in enumerate(self.relations.functions, 1):
            if any(is_nonzero(anchor(relation)) for anchor in self.anchors.values()):
                raise InputError(f"the kinematics do not preserve relation {number}")
        for a, b in combinations(basis, 2):
            commutator = lie(self.anchors[a], self.anchors[b])
            stated = self.anchor(self.bracket(basis[a], basis[b]))
            for x in self.coordinates:
                if is_nonzero(commutator[x] - stated[x]):
                    raise InputError(
                        f"the brackets do not fit the kinematics: the commutator of the fields of {a} and {b} moves "
                        f'{x} at the rate {commutator[x]}, but the bracket "{a},{b}" moves it at {stated[x]}'
                    )
        for a, b, c in combinations(basis, 3) if self.structure else ():
            cycles = [(a, b, c), (b, c, a), (c, a, b)]
            terms = [self.components(self.bracket(basis[i], self.bracket(basis[j], basis[k]))) for i, j, k in cycles]
            if any(map(is_nonzero, terms[0] + terms[1] + terms[2])):
                raise InputError(f"the brackets fail the Jacobi identity on {a}, {b}, {c}")


def relations_of(field: Field, problem: Problem) -> Relations:
    functions = [field(relation) for relation in problem.relations]
    moving = {problem.time, *problem.velocities, *problem.controls, *map(dot, problem.coordinates)}
    if any(f.symbols & moving for f in functions):
        raise InputError("`relations` hold among the coordinates alone; a condition on velocities is a constraint")
    return Relations(functions, problem.coordinates)


def _affine(
    f: Element, drift: Symbol, velocities: Sequence[Symbol], problem: Problem, of: tuple[Symbol, ...]
) -> Section:
    """The coefficient of each velocity, and under `drift` the rest. It is the rate `of` one, or the bracket of two."""
    kind, names = "rate" if len(of) == 1 else "bracket", " and ".join(map(str, of))
    slopes = nonzero((y, f.diff(y)) for y in velocities)
    if any(slope.depends_on(*velocities) for slope in slopes.values()):
        raise InputError(
            f"the {kind} of {names} must be linear in the velocities; write a nonlinear law as a constraint"
        )
    if f.depends_on(*problem.controls):
        raise InputError(
            f"the {kind} of {names} holds a control; "
            "with `velocities`, give those in terms of the controls as constraints"
        )
    rest = f - f.field.dot((slope, f.field(y)) for y, slope in slopes.items())
    return slopes | nonzero([(drift, rest)])
