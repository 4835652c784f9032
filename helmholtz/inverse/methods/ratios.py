"""Constants that are tied in pairs, x w_a + y w_b = 0: one walk through the graph of the ties finds them all."""

from collections.abc import Iterable, Iterator, Mapping, Set

from sympy import Symbol

from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, primitive
from helmholtz.errors import TooLarge

LONGEST_WEIGHT = 3000  # bits of a number; an answer with longer ones could not be read again


def tied_weights(
    field: Field, count: int, equations: Iterable[Mapping[int, Element]], variables: Set[Symbol]
) -> Iterator[dict[int, Element]]:
    """A basis of the solutions, over the constants, of equations that each hold one or two of `count` weights."""
    ties: list[list[tuple[int, Element]]] = [[] for _ in range(count)]  # w_b = ratio w_a, in the list of a
    vanishing: set[int] = set()
    for equation in equations:
        if len(equation) == 2 and (ratio := _ratio(list(equation.values()), variables)):
            a, b = equation
            ties[a].append((b, ratio))
            ties[b].append((a, 1 / ratio))
        else:
            vanishing.update(equation)
    seen: set[int] = set()
    for last in (a for a in reversed(range(count)) if a not in seen):
        weights, is_consistent = _walk(field, ties, last)
        seen.update(weights)
        if is_consistent and vanishing.isdisjoint(weights):
            is_numeric = all(w.number is not None for w in weights.values())
            yield weights if is_numeric else dict(zip(weights, primitive(array(weights.values()))))


def _ratio(pair: list[Element], variables: Set[Symbol]) -> Element | None:
    """-x/y, if that is a constant. It is read off one term, since dividing would factor y."""
    (x, y), field = pair, pair[0].field
    if not (x.denominator or y.denominator or x + y):
        return field.one
    x, y = (Element(field, poly) for poly in over_common_denominator(field, (x, y))[0])
    moving = [g for g in dict.fromkeys([*x.generators, *y.generators]) if not g.symbols.isdisjoint(variables)]
    key, above = next(iter(x.collect(moving).items()))
    below = y.collect(moving).get(key)
    return -above / below if below and x * below == y * above else None


def _walk(field: Field, ties: list[list[tuple[int, Element]]], start: int) -> tuple[dict[int, Element], bool]:
    """The weights of all that are tied to one of weight 1, in their order; and whether every tie holds."""
    weights, pending, is_consistent = {start: field.one}, [start], True
    for a in pending:
        for b, ratio in ties[a]:
            if b not in weights:
                weights[b] = weights[a] * ratio if is_consistent else field.one
                pending.append(b)
                if weights[b].numerator.leading_coefficient().height_bits() > LONGEST_WEIGHT:
                    raise TooLarge("the factors of the equations would have too many digits")
            elif is_consistent:
                is_consistent = weights[b] == weights[a] * ratio
    return dict(sorted(weights.items())), is_consistent
