"""Models of any size, as the equations that users bring."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.integrate import odeint


def pairs(n: int, force: Callable[[int, int, str], str], axes: str = "xyz") -> list[str]:
    """Bodies with central forces. `force(i, j, square)` is that on body i, over its displacement from body j."""

    def push(c: str, i: int, j: int) -> str:
        square = " + ".join(f"({k}{i} - {k}{j})^2" for k in axes)
        return f"({c}{i} - {c}{j})*({force(i, j, f'({square})')})"

    every = range(1, n + 1)
    return [f"m{i}*{c}{i}'' = {' + '.join(push(c, i, j) for j in every if j != i)}" for i in every for c in axes]


def bodies(n: int) -> list[str]:
    return pairs(n, lambda i, j, square: f"-G*m{i}*m{j}/{square}^(3/2)")


def charges(n: int) -> list[str]:
    return pairs(n, lambda i, j, square: f"k*e{i}*e{j}/{square}^(3/2)")


def pendulum(n: int) -> list[str]:
    """Planar, in absolute angles, with a mass and a length for each link."""

    def equation(i: int) -> str:
        def load(j: int) -> str:
            return f"({' + '.join(f'm{k}' for k in range(max(i, j), n + 1))})"

        terms = (f"{load(j)}*l{j}*(cos(q{i} - q{j})*q{j}'' + sin(q{i} - q{j})*q{j}'^2)" for j in range(1, n + 1))
        return f"{' + '.join(terms)} + {load(i)}*g*sin(q{i}) = 0"

    return [equation(i) for i in range(1, n + 1)]


def swinging(rows: int) -> dict[str, Any]:
    """A recording of a damped pendulum, a hundred rows to the second, with noise."""
    t = np.arange(rows) / 100
    angle = odeint(lambda y, _: [y[1], -9.81 * np.sin(y[0]) - 0.02 * y[1]], [2.2, 0], t, rtol=1e-10)[:, 0]
    return {"t": t, "th": angle + np.random.default_rng(0).normal(0, 0.002, rows)}


def chain(n: int, spring: str = "d + alpha*d^2 + beta*d^3", mass: str = "1", is_ring: bool = False) -> list[str]:
    """Solved for the accelerations. `spring` is the force at the stretch d. There and in `mass`, {i} counts."""
    q = [f"q{n}" if is_ring else "0", *(f"q{i}" for i in range(1, n + 1)), "q1" if is_ring else "0"]
    pulls = [re.sub(r"\bd\b", f"({q[i + 1]} - {q[i]})", spring.format(i=i % n if is_ring else i)) for i in range(n + 1)]
    return [f"q{i}'' = ({pulls[i]} - ({pulls[i - 1]}))/{mass.format(i=i)}" for i in range(1, n + 1)]


def chain_lagrangian(n: int) -> str:
    """That of `chain(n, "d + b*d^3")`."""
    q = ["0", *(f"q{i}" for i in range(1, n + 1)), "0"]
    springs = (f" - ({b} - {a})^2/2 - b*({b} - {a})^4/4" for a, b in pairwise(q))
    return " + ".join(f"{x}'^2/2" for x in q[1:-1]) + "".join(springs)


def toda(n: int) -> list[str]:
    return chain(n, "-exp(-d)")


def lattice(side: int) -> list[str]:
    """Square, with cubic springs and a fixed rim."""

    def u(i: int, j: int) -> str:
        return f"u{i}_{j}" if 0 <= i < side and 0 <= j < side else "0"

    def force(i: int, j: int) -> str:
        stretches = (f"({u(i + a, j + b)} - {u(i, j)})" for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0)))
        return " + ".join(f"k*{d} + b*{d}^3" for d in stretches)

    return [f"m*{u(i, j)}'' = {force(i, j)}" for i in range(side) for j in range(side)]


def matrices(n: int, are_floats: bool = False, are_scaled: bool = False) -> tuple[Any, Any, Any]:
    """Sparse (M, C, K) of a chain with a gyroscopic C. With `are_scaled`, each row has a factor of its own."""
    rng = np.random.default_rng(0)
    m, c, k, s = rng.uniform(1, 2, (4, n + 1)) if are_floats else rng.integers(1, 9, (4, n + 1))
    bands = [m[:n]], [0 * c[:n], c[1:n], -c[1:n]], [k[:-1] + k[1:], -k[1:-1], -k[1:-1]]
    scale = sparse.diags_array(s[:n] ** int(are_scaled), dtype=None)
    mass, turning, stiffness = (scale @ sparse.diags_array(b, offsets=[0, 1, -1][: len(b)], dtype=None) for b in bands)
    return mass, turning, stiffness


def solved_pendulum(n: int) -> list[str]:
    """Planar, solved for its accelerations by elimination, with a definition for each step."""
    links, lines = range(1, n + 1), []

    def define(value: str) -> str:
        lines.append(f"s{len(lines)} = {value}")
        return f"s{len(lines) - 1}"

    def load(i: int, j: int) -> str:
        return f"({' + '.join(f'm{k}' for k in range(max(i, j), n + 1))})"

    def force(i: int) -> str:
        pulls = (f" - {load(i, j)}*l{i}*l{j}*sin(q{i} - q{j})*q{j}'^2" for j in links if j != i)
        return f"-{load(i, i)}*g*l{i}*sin(q{i}){''.join(pulls)}"

    rows = [[*(define(f"{load(i, j)}*l{i}*l{j}*cos(q{i} - q{j})") for j in links), define(force(i))] for i in links]
    for k in range(n):
        for row in rows[k + 1 :]:
            row[k + 1 :] = [define(f"{x} - {row[k]}*{y}/{rows[k][k]}") for x, y in zip(row[k + 1 :], rows[k][k + 1 :])]
    found: dict[int, str] = {}
    for k in reversed(range(n)):
        found[k] = define(f"({rows[k][n]}{''.join(f' - {rows[k][j]}*{a}' for j, a in found.items())})/{rows[k][k]}")
    return [*lines, *(f"q{k + 1}'' = {found[k]}" for k in range(n))]


def trailers(n: int, hitch: str = "0") -> dict[str, Any]:
    """The keys for a car with n trailers, each hitched this far behind the axle before it."""
    vx, vy, energies, constraints = "x'", "y'", [], []
    for i in range(n + 1):
        energies.append(f"m*(({vx})^2 + ({vy})^2)/2 + J*a{i}'^2/2")
        constraints.append(f"({vy})*cos(a{i}) = ({vx})*sin(a{i})")
        vx += f" + {hitch}*sin(a{i})*a{i}' + d*sin(a{i + 1})*a{i + 1}'"
        vy += f" - {hitch}*cos(a{i})*a{i}' - d*cos(a{i + 1})*a{i + 1}'"
    return {"lagrangian": " + ".join(energies), "constraints": constraints}


def volterra(n: int, is_ring: bool = False) -> list[str]:
    def u(i: int) -> str:
        return f"u{(i - 1) % n + 1}" if is_ring or 1 <= i <= n else "0"

    return [f"u{i}' = u{i}*({u(i + 1)} - {u(i - 1)})" for i in range(1, n + 1)]


def vortices(n: int) -> list[str]:
    def induced(i: int, across: str) -> str:
        others = (j for j in range(1, n + 1) if j != i)
        return " + ".join(f"G{j}*({across}{i} - {across}{j})/((x{i} - x{j})^2 + (y{i} - y{j})^2)" for j in others)

    return [e for i in range(1, n + 1) for e in (f"x{i}' = -({induced(i, 'y')})", f"y{i}' = {induced(i, 'x')}")]
