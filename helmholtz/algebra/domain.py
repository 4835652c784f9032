"""On which region a result holds."""

from collections.abc import Iterable

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive, never_vanishes
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import is_absolute_value
from helmholtz.algebra.ring import closure
from helmholtz.algebra.univariate import is_rootless

LARGEST_SQUARED = 12  # terms of a sum with a root, whose sign is sought from the squares of its parts


def region(field: Field, elements: Iterable[Element]) -> list[Element]:
    """What is taken to be positive: the radicands and logarithms' arguments of these elements, and the branches."""
    generators = closure(g for e in elements for g in e.generators)
    taken = distinct([*field.signs, *(x for g in generators for x in g.domain)])
    always = is_plainly_positive, is_absolute_value, is_rootless, _is_ruled_by_its_root
    return [x for x in taken if not any(is_positive(x) for is_positive in always)]


def _is_ruled_by_its_root(x: Element) -> bool:
    """Whether it is a + b*sqrt(r) with b > 0 and b^2 r > a^2, as the argument of the logarithm in asinh is.

    `signs.is_implied` would not do: it lets x vanish, and would drop the condition of log(sqrt(1 + y^2) - 1).
    """
    roots = [g for g in x.generators if g.kind == "root" and g.degree == 2]
    if len(roots) != 1 or x.denominator or x.size > LARGEST_SQUARED:
        return False
    ruling = x.collect(roots)[(1,)] * roots[0].element
    surplus = ruling**2 - (x - ruling) ** 2
    return bool(surplus) and is_plainly_positive(ruling) and never_vanishes(surplus, surplus.symbols)


def distinct(elements: Iterable[Element]) -> list[Element]:
    """The first of each value. Only those with the same symbols are compared, so there may be thousands."""
    kept, alike = list[Element](), dict[frozenset[Symbol], list[Element]]()
    for x in elements:
        if x not in (known := alike.setdefault(x.symbols, [])):
            known.append(x)
            kept.append(x)
    return kept
