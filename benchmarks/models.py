"""Models of any size, as the equations that users bring."""

from collections.abc import Callable


def pairs(n: int, force: Callable[[int, int, str], str], axes: str = "xyz") -> list[str]:
    """Bodies with central forces. `force(i, j, square)` is that on body i, over its displacement from body j."""

    def push(c: str, i: int, j: int) -> str:
        square = " + ".join(f"({k}{i} - {k}{j})^2" for k in axes)
        return f"({c}{i} - {c}{j})*({force(i, j, f'({square})')})"

    every = range(1, n + 1)
    return [f"m{i}*{c}{i}'' = {' + '.join(push(c, i, j) for j in every if j != i)}" for i in every for c in axes]


def charges(n: int) -> list[str]:
    return pairs(n, lambda i, j, square: f"k*e{i}*e{j}/{square}^(3/2)")


def softened_bodies(n: int) -> list[str]:
    return pairs(n, lambda i, j, square: f"-G*m{i}*m{j}/({square} + epsilon^2)^(3/2)")


def lennard_jones(n: int) -> list[str]:
    return pairs(n, lambda i, j, square: f"24*epsilon*(2*sigma^12/{square}^7 - sigma^6/{square}^4)")


def relative_pendulum(n: int) -> list[str]:
    """Planar, with each angle measured from the link before."""
    links = range(1, n + 1)

    def total(first: int, last: int, primes: str = "") -> str:
        return f"({' + '.join(f'q{k}{primes}' for k in range(first, last + 1)) or 0})"

    def load(i: int) -> str:
        return f"({' + '.join(f'm{k}' for k in range(i, n + 1))})"

    def pull(i: int, j: int) -> str:
        angle, rate, gain = total(min(i, j) + 1, max(i, j)), total(1, j, "'"), total(1, j, "''")
        return f"{load(max(i, j))}*l{i}*l{j}*(cos{angle}*{gain} {'+-'[i < j]} sin{angle}*{rate}^2)"

    torques = [f"{' + '.join(pull(i, j) for j in links)} + {load(i)}*g*l{i}*sin{total(1, i)}" for i in links]
    return [f"{' + '.join(torques[k:])} = 0" for k in range(n)]
