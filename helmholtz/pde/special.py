"""The values of unknown constants at which a function of the variables vanishes identically."""

from collections.abc import Iterable, Iterator, Sequence

from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.pde.coincidences import coincidences, is_tame, norm
from helmholtz.pde.reasons import Untrusted


def special_parts(locus: Locus, pivots: Iterable[Element]) -> list[Locus]:
    """Outside these, a computation on its chart that divided by the pivots alone holds for each member."""
    return smaller(locus, [*locus.uncharted(), *(part for x in pivots for part in vanishing(locus, x))])


def smaller(locus: Locus, parts: list[Locus]) -> list[Locus]:
    """These, if each is. Otherwise the splitting would not end."""
    if any(part.dimension >= locus.dimension for part in parts):
        raise Undecided("these values form several components, which could not be told apart")
    return parts


def poles(space: ParameterSpace, elements: Sequence[Element], needed: Sequence[Element] = ()) -> list[Locus]:
    """Where a denominator vanishes identically, or one of `needed`."""
    check_posable(space, both := [*needed, *elements])
    return [wall for x in (*needed, *divisors([*both, *inner_arguments(both)])) for wall in zeros(space.whole, x)]


def radicands_on(locus: Locus, elements: Sequence[Element]) -> list[Element]:
    """Those that hold an unknown. They count as pivots."""
    found = [locus.chart(g.radicand) for g in hidden(locus.space, elements) if g.kind == "root" and g.radicand]
    if any(k > 1 and f.symbols for x in filter(None, found) for f, k in x.factors()[1]):
        raise Undecided("a root becomes an absolute value at these values")  # and the field would take one side
    return found


def check_independent(elements: Sequence[Element]) -> None:
    """Of their generators, once values have been put in."""
    if reasons := doubts(elements):
        raise Undecided(Untrusted(reasons[0]))


def vanishing(locus: Locus, x: Element) -> Iterator[Locus]:
    """Parts of a locus outside which the numerator of x is not the zero function."""
    space = locus.space
    if not space.occurs_in(x):
        return
    check_posable(space, [x])
    for factor in (Element(x.field, poly) for poly, _ in x.numerator.factor()[1]):
        if root := next((g for g in reversed(factor.generators) if g.kind == "root" and space.hides(g)), None):
            yield from vanishing(locus, norm(factor, root))
        elif space.occurs_in(factor):
            moving = space.moving(factor.generators)
            terms = factor.collect(moving)
            yield from locus.where(terms.values())
            for equations in coincidences(space, moving, terms):
                yield from locus.where(equations)


def zeros(locus: Locus, x: Element) -> Iterator[Locus]:
    """Exactly the parts on which it is. Where two functions coincide, their terms need not cancel."""
    if not hidden(locus.space, [x]):
        yield from vanishing(locus, x)
        return
    for part in vanishing(locus, x):
        if not (left := part.chart(Element(x.field, x.numerator))):
            yield part
        elif part.dimension < locus.dimension:
            yield from zeros(part, left)
        else:
            raise Undecided("the values at which exponents or frequencies meet could not be put in")


def risk(space: ParameterSpace, x: Element) -> int:
    """Of a pivot: 0 if it cannot vanish, 1 if that takes several equations, and 2 if it may take one."""
    if not space.occurs_in(x):
        return 0
    if space.holds(numerator := Element(x.field, x.numerator) if x.denominator else x):
        return 2 if space.occurs_in(numerator) else 0
    return int(all(map(space.occurs_in, space.coefficients(x))))


def check_posable(space: ParameterSpace, elements: Sequence[Element]) -> None:
    """Unknowns may stand in coefficients, and in those functions whose coincidences are known."""
    for g in hidden(space, elements):
        if not (space.takes_powers and is_tame(space, g)):
            raise Undecided(Stuck(Obstacle.SPECIAL_VALUES, g.expr))


def hidden(space: ParameterSpace, elements: Sequence[Element]) -> list[Generator]:
    """The functions that have an unknown inside."""
    return list(filter(space.hides, closure(g for x in elements for g in x.generators)))
