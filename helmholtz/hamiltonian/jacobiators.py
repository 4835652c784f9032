"""The Jacobiator of the nonholonomic bracket from the curvature of the constraints, without the cyclic sum."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, determinant, each, identity, inverse, jacobian
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Trivector
from helmholtz.geometry.flow import is_regular_on
from helmholtz.hamiltonian.phase import Frame, PhaseSpace, Typed, read_sections


@dataclass(frozen=True, eq=False)
class Splitting:
    """The constraints' frame X_a together with sections Z_A that span a complement W, (2.8)."""

    phase: PhaseSpace
    complement: Frame

    @classmethod
    def of(cls, phase: PhaseSpace, complement: Typed | None = None) -> "Splitting":
        """With the given complement, or else the one along the dependent velocities (Lemma 4.1)."""
        bundle, dependent = phase.affgebroid, phase.system.space.dependent_velocities
        if not complement:
            return cls(phase, {bundle.labels[y]: {y: phase.field.one} for y in dependent})
        self = cls(phase, read_sections(bundle, complement, len(dependent), "complement"))
        if not is_regular_on(self._basis, bundle.relations):
            raise InputError("complement: its fields and the allowed velocities do not span all directions")
        return self

    @cached_property
    def transverse_momenta(self) -> dict[Symbol, Element]:
        """dL/dy . Z_A on M, which is J_A^a p_a, (3.12)."""
        bundle = self.phase.affgebroid
        return {
            name: bundle.relations.reduce(bundle.pair(self.phase.covector, z)) for name, z in self.complement.items()
        }

    @cached_property
    def curvature(self) -> dict[tuple[int, int], Array]:
        """K_W(X_a, X_b) = -P_W [X_a, X_b] along each Z_A, for a < b: (2.9)."""
        coframe = inverse(self._basis)
        assert coframe is not None
        transverse, components = coframe[:, len(self.phase.frame) :], self.phase.affgebroid.components
        return {pair: -components(commutator) @ transverse for pair, commutator in self.phase.commutators.items()}

    def jacobiator(self) -> Trivector:
        """The global formula (2.10), on the differentials of the coordinates and the momenta."""
        bundle = self.phase.affgebroid
        anchors = [bundle.anchor(e) for e in (*self.phase.frame.values(), *self.complement.values())]
        return self._on({x: array(anchor[x] for anchor in anchors) for x in bundle.coordinates})

    def jacobiator_on_coframe(self) -> Trivector:
        """The same on the one-forms dual to X_a and Z_A, each under the name of its section."""
        names = [*self.phase.frame, *self.complement]
        if len(set(names)) < len(names):
            raise InputError("the fields of `frame` and of the complement need different names")
        return self._on(dict(zip(names, identity(self.phase.field, len(names)))))

    def _on(self, forms: Mapping[Symbol, Array]) -> Trivector:
        """(2.10) on the dp_a and on semi-basic forms, given by their values on (X_a, Z_A).

        K_W sees only the parts along X_a, and those are -X_a for the sharp of dp_a and zero for the other forms.
        So each term is K_W(X_a, X_b) put into the one-form Omega(., sharp(gamma)) - gamma.
        """
        phase, field, p = self.phase, self.phase.field, self.phase.momenta
        if not self.complement:
            return {}
        k, curvature = len(p), self.curvature
        on_frame, on_momenta = self._omega
        basic = {name: on_momenta @ values[:k] - values[k:] for name, values in forms.items()}
        fibre = (on_momenta @ phase.twist.T - on_frame).T if k > 2 else ()
        components = [
            ((name, p[a], p[b]), field.dot(zip(curvature[a, b], form)))
            for name, form in basic.items()
            for a, b in curvature
        ]
        for a, b, c in combinations(range(k), 3):
            terms = [*zip(curvature[a, b], fibre[c]), *zip(curvature[b, c], fibre[a]), *zip(-curvature[a, c], fibre[b])]
            components.append(((p[a], p[b], p[c]), field.dot(terms)))
        return phase.affgebroid.relations.nonzero(components)

    @cached_property
    def _omega(self) -> tuple[Array, Array]:
        """Omega_M(Z_A, X_a) and Omega_M(Z_A, d/dp_a), where Omega_M is minus the differential of the canonical form."""
        phase, bundle = self.phase, self.phase.affgebroid
        on_frame = [
            [bundle.anchor(x)(along) + bundle.pair(phase.covector, bundle.bracket(z, x)) for x in phase.frame.values()]
            for z, along in zip(self.complement.values(), self.transverse_momenta.values())
        ]
        return array(on_frame), jacobian(self.transverse_momenta.values(), phase.momenta)

    @cached_property
    def _basis(self) -> Array:
        return array([*self.phase.rows, *map(self.phase.affgebroid.components, self.complement.values())])


def koon_marsden(phase: PhaseSpace) -> Trivector:
    """Formula (4.23), carried from the adapted frame to that of `phase` as a tensor."""
    adapted = PhaseSpace.of(phase.system)
    if phase.frame == adapted.frame:
        return _in_adapted_frame(phase)
    bundle, field, z = phase.affgebroid, phase.field, phase.bracket.variables
    change = phase.rows[:, [bundle.velocities.index(y) for y in phase.system.space.free_velocities]]
    images = [*map(field, bundle.coordinates), *change @ array(map(field, adapted.momenta))]
    slopes, place = jacobian(images, adapted.bracket.variables), adapted.bracket.variables.index
    components = {tuple(map(place, key)): value for key, value in _in_adapted_frame(adapted).items()}
    old = {p: value.subs(phase.velocities) for p, value in adapted.legendre.items()}

    def component(new: tuple[int, ...]) -> Element:
        return field.dot((determinant(slopes[np.ix_(new, key)]), value) for key, value in components.items()).subs(old)

    triples = combinations(range(len(z)), 3)
    return bundle.relations.nonzero(((z[i], z[j], z[k]), component((i, j, k))) for i, j, k in triples)


def _in_adapted_frame(phase: PhaseSpace) -> Trivector:
    """Formula (4.23), for the adapted frame in coordinates (r, s), with ds^a + A^a_alpha dr^alpha = 0.

    In the middle term of its third line the paper has K^a_{delta gamma}; the indices go the other way.
    """
    bundle, field, p = phase.affgebroid, phase.field, phase.momenta
    r, s = list(phase.frame), [bundle.labels[y] for y in phase.system.space.dependent_velocities]
    if not s:
        return {}
    dependent = [bundle.coordinates.index(x) for x in s]
    horizontal = [bundle.anchor(x) for x in phase.frame.values()]
    connection, transverse = -phase.rows[:, dependent].T, phase.covector[dependent]
    slopes = array([each(x, connection) for x in horizontal]).transpose(1, 0, 2)
    curvature, j = slopes - slopes.transpose(0, 2, 1), jacobian(transverse, p)  # K[a, alpha, beta] and J[a, alpha]
    components: Trivector = {}
    for alpha, beta in combinations(range(len(r)), 2):
        first = curvature[:, alpha, beta] @ j
        second = -curvature[:, alpha, beta] - connection @ first
        components |= {(x, p[alpha], p[beta]): value for x, value in zip([*r, *s], [*first, *second])}
    third = [
        transverse @ jacobian(connection[:, gamma], s) + j @ (transverse @ curvature[:, gamma]) - each(x, transverse)
        for gamma, x in enumerate(horizontal if len(r) > 2 else ())
    ]
    for triple in combinations(range(len(r)), 3):
        cycles = [np.roll(triple, shift) for shift in range(3)]
        terms = [term for alpha, beta, gamma in cycles for term in zip(curvature[:, alpha, beta], third[gamma])]
        components[p[triple[0]], p[triple[1]], p[triple[2]]] = field.dot(terms)
    return bundle.relations.nonzero(components.items())
