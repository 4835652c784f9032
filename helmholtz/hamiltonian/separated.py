"""Brackets {z_i, z_j} = c_ij P_i(z_i) P_j(z_j), at any size: log-canonical ones, and constant ones.

They are constant in the coordinates whose differentials are dz_i/P_i, and so Poisson whatever the numbers c_ij are.
"""

from collections.abc import Iterator

from helmholtz.algebra.apart import slope
from helmholtz.algebra.element import Element
from helmholtz.algebra.relations import Relations
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.structure import Structure
from helmholtz.invariants.darboux import own_factor
from helmholtz.pde import ansatz, trials
from helmholtz.pde.apart import apart
from helmholtz.pde.system import Linear, LinearPDE, Unknown


def with_hamiltonian(motion: VectorField, hamiltonian: Element) -> Iterator[Structure]:
    """P_i is the factor of the rate of z_i that holds z_i alone. Only variables that act on each other have a c_ij."""
    field, z = motion.field, tuple(motion.components)
    own, place = {x: own_factor(motion[x], x, z) for x in z}, {x: k for k, x in enumerate(z)}
    acting = {tuple(sorted((place[x], place[y]))) for x in z for y in motion[x].symbols if y in place and y != x}
    weights = {(z[i], z[j]): Unknown("c", ()) for i, j in sorted(acting)}
    slopes = {x: slope(hamiltonian, x) * own[x] for x in z}
    rates = {x: -Linear.of(field, motion[x] / own[x]) for x in z}
    for (x, y), c in weights.items():
        rates[x] += Linear.of(field, c) * slopes[y]
        rates[y] -= Linear.of(field, c) * slopes[x]
    pde = LinearPDE.of(field, z, [part for rate in rates.values() for part in apart(rate)])
    if found := ansatz.particular(pde, [trials.single({c: field.one}) for c in weights.values()]):
        entries = {(x, y): found[c] * own[x] * own[y] for (x, y), c in weights.items() if c in found}
        yield Structure(Bivector.of(field, z, entries, Relations()), hamiltonian, field.one)
