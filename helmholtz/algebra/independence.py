"""When a non-zero element is a non-zero function.

A relation that the field has missed would turn a variational system into a false "no", so every claim that
something does not vanish passes through here. Constants such as pi, exp(1) and log(2) are taken to be
independent (Schanuel's conjecture).
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random

from flint import fmpq_mat, fmpz
from sympy import Symbol

from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.elementary import as_generator
from helmholtz.algebra.formal import values_are_trusted
from helmholtz.algebra.modular import ModularPoint, Unlucky
from helmholtz.algebra.reasons import Doubt, Obstacle, Stuck, Suspicion
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import CheckFailed, Undecided


def doubts(elements: Iterable[Element]) -> list[Doubt]:
    """Why the generators of these elements may be dependent. Empty if they are certainly independent."""
    generators = closure(g for e in elements for g in e.generators)
    # Differentiating a sine brings in its cosine, which may be a product of the roots.
    cosines = [g.cosine for g in generators if g.kind == "sin"]
    generators = closure([*generators, *cosines]) if cosines else generators
    return [
        *(_own_doubt(g.doubt, g) for g in generators if g.doubt),
        *_doubts_of_roots(tuple(generators)),
        *_doubts_of_transcendentals([g for g in generators if g.kind in ("exp", "log")]),
        *_doubts_of_transcendentals([g for g in generators if g.kind in ("sin", "atan")]),
    ]


def doubts_on_one_side(elements: Iterable[Element]) -> list[Doubt]:
    """Those that remain on one side of every abs and sign."""
    return [doubt for doubt in doubts(elements) if doubt.suspicion is not Suspicion.SIDES]


def may_be_related(elements: Iterable[Element]) -> bool:
    return bool(doubts_on_one_side(elements))


def is_nonzero(x: Element) -> bool:
    """Whether x is a non-zero function. Raises Undecided if it only seems to vanish."""
    if not x:
        return False
    if not (reasons := doubts([x])) or _has_nonzero_value(x):
        return True
    raise Undecided(Stuck(Obstacle.ZERO, reasons[0]))


def require_zero(residuals: Iterable[Element], fault: str) -> None:
    """A check that must pass, unless the field does not know all relations between the generators."""
    if left := list(filter(None, residuals)):
        raise Undecided(Stuck(Obstacle.CHECK, reasons[0])) if (reasons := doubts(left)) else CheckFailed(fault)


def _has_nonzero_value(x: Element) -> bool:
    """At the real point. An exponential has one whatever its argument is."""
    if values_are_trusted([x]):
        return not x.value().contains(0)
    factors = [f for f, power in x.factors()[1] if power > 0 and not ((g := as_generator(f)) and g.kind == "exp")]
    return all(values_are_trusted([f]) and not f.value().contains(0) for f in factors)


@lru_cache(maxsize=64)
def _own_doubt(suspicion: Suspicion, generator: Generator) -> Doubt:
    return Doubt(suspicion, (generator.expr,))


@lru_cache(maxsize=16)
def _doubts_of_roots(generators: tuple[Generator, ...]) -> list[Doubt]:
    reasons = list(_doubts_by_norms(generators))
    return [] if reasons and all(_is_new_root(g, generators) for g in generators if g.kind == "root") else reasons


def _is_new_root(root: Generator, generators: Sequence[Generator]) -> bool:
    """It is, if for each prime q of its degree the radicand is no q-th power in the field of the earlier generators.

    A q-th power stays one modulo a prime at every point where no radicand vanishes, so one point can prove it.
    """
    rng, earlier = Random(0), [g for g in generators if g.index < root.index]

    def refutes(q: int) -> bool:
        with suppress(Unlucky, Undecided):
            point = ModularPoint.draw(rng, earlier, 31)
            return point.prime % q == 1 and pow(point(root.arguments[0]), point.prime // q, point.prime) > 1
        return False

    return all(any(refutes(int(q)) for _ in range(20 * min(q, 10))) for q, _ in fmpz(root.degree).factor())


def _doubts_by_norms(generators: Sequence[Generator]) -> Iterable[Doubt]:
    """A root is new if the norm of its radicand has a simple prime factor that no earlier one has (Kummer)."""
    algebraic = [(g, g.radicand) for g in generators if g.radicand is not None]
    seen: set[object] = set()
    for g, radicand in sorted(algebraic, key=lambda pair: (pair[0].kind != "cos", _is_nested(pair[1]))):
        inner = as_generator(radicand)
        if radicand.number is not None or (inner and inner.kind == "root"):
            continue
        norm = (ring := radicand.field.ring).rationalise(radicand.numerator)
        factors = {ring.key(factor): power for factor, power in ring.factored(norm[0])[1]} if norm else {}
        if not any(power == 1 and factor not in seen for factor, power in factors.items()):
            yield Doubt(Suspicion.RATIONAL_ROOT, (g.expr,))
        seen.update(factors)


def _is_nested(radicand: Element) -> bool:
    return any(g.degree for g in radicand.generators)


def _doubts_of_transcendentals(generators: Sequence[Generator]) -> Iterable[Doubt]:
    """Risch's structure theorem: they are independent if the differentials of the logarithms are, over Q."""
    constant: list[Generator] = []
    moving = []
    for g in generators:
        if g.symbols:
            moving.append(g)
        elif g.kind == "atan" or g.arguments[0].number is None or any(h.kind == g.kind == "sin" for h in constant):
            yield Doubt(Suspicion.RELATED_NUMBER, (g.expr,))
        else:
            constant.append(g)
    if len(moving) > 1 and not _are_independent(moving):
        yield Doubt(Suspicion.RELATED_FUNCTIONS, tuple(g.expr for g in moving))


def _are_independent(generators: Sequence[Generator]) -> bool:
    """Whether the differentials of their logarithms are, over Q."""
    field = generators[0].element.field
    logarithms = [g.arguments[0] if g.kind in ("exp", "sin") else g.element for g in generators]
    forms = _entangled([{x: slope for x in f.symbols if (slope := f.diff(x))} for f in logarithms])
    rows: list[list[int]] = []
    for x in sorted({x for form in forms for x in form}, key=str):
        tables = [p.to_dict() for p in over_common_denominator(field, [form.get(x, field.zero) for form in forms])[0]]
        rows += [[table.get(monomial, 0) for table in tables] for monomial in set().union(*tables)]
    return (fmpq_mat(rows).rank() if rows else 0) == len(forms)


def _entangled(forms: list[dict[Symbol, Element]]) -> list[dict[Symbol, Element]]:
    """Those that may stand in a relation. One with a component or a pole that no other has cannot."""
    # A factor that holds a root may hide another in its norm.
    are_poles_plain = not any(f.algebraic for form in forms for slope in form.values() for f in slope.denominator)
    marks = [{*form, *(f for slope in form.values() for f in slope.denominator if are_poles_plain)} for form in forms]
    holders: dict[object, set[int]] = {}
    for k, own in enumerate(marks):
        for mark in own:
            holders.setdefault(mark, set()).add(k)
    left, pending = dict(enumerate(forms)), list(holders)
    for mark in pending:
        if len(holders[mark]) == 1:
            del left[k := min(holders[mark])]
            for other in marks[k]:
                holders[other].remove(k)
            pending += marks[k]
    return list(left.values())
