"""The space of orbits, with invariants for its variables.

An invariant function is known by its values on a slice across the orbits, where some variables are constant and the
invariants can be solved for the rest. What is found there is put back, and must give the function everywhere.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, count, islice, product

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator, asin, log, pi, power
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, constant_factor, gradient, is_regular, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.ring import Generator
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.orbits import Orbits
from helmholtz.hamiltonian.reasons import NotInInvariants

MOST_SLICES = 600  # that are looked at; most fail at once, as they do not cross the orbits
MOST_SECTIONS = 6  # that are solved for, and tried on a function
Section = dict[Symbol, Element]  # each variable on a slice, in the invariants


class NotPushed(Undecided):
    """This invariant function could not be written in the invariants."""

    def __init__(self, function: Element) -> None:
        super().__init__(NotInInvariants())
        self.function = function


@dataclass(frozen=True, eq=False)
class Quotient:
    orbits: Orbits
    invariants: Mapping[Symbol, Element]  # by name. A variable that stays keeps its own

    @classmethod
    def of(cls, orbits: Orbits, data: Sequence[Element], taken: Collection[str]) -> "Quotient":
        """New ones are s1, s2, ... on the shape, and J1, J2, ... otherwise."""
        field, invariants = orbits.field, {}
        taken = {*taken, *_names_in(field)}  # by an earlier quotient too
        names = {letter: _unused(letter, taken) for letter in "sJ"}
        for f in orbits.invariants(data):
            if (g := as_generator(f)) and g.kind == "symbol":
                invariants[g.expr] = f
            else:
                invariants[name := next(names["J" if f.depends_on(*orbits.fibre) else "s"])] = f
                field.anchor.place(name, float(f.value()))  # so that roots keep their branches
        return cls(orbits, invariants)

    @property
    def field(self) -> Field:
        return self.orbits.field

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(self.invariants)

    @cached_property
    def shape(self) -> tuple[Symbol, ...]:
        return tuple(x for x, f in self.invariants.items() if not f.depends_on(*self.orbits.fibre))

    @cached_property
    def new(self) -> dict[Symbol, Element]:
        return {x: f for x, f in self.invariants.items() if x not in self.orbits.variables}

    @cached_property
    def relations(self) -> Relations:
        """Those among the variables that stay. The others are solved on the slice."""
        return Relations([c for c in self.orbits.relations.functions if not c.depends_on(*self._gone)], self.variables)

    def pushed(self, f: Element) -> Element:
        """An invariant function, in the invariants."""
        if f.symbols.isdisjoint(self._gone):
            return f
        for section in self._sections:
            with attempt("a function on a slice"), suppress(ZeroDivisionError, InputError):
                # A wrong branch must not confine the answer by the signs that its check took.
                image = self.field.confirmed(partial(self._on_slice, f, section), lambda x: self.is_image(x, f))
                if image is not None:
                    return image
        raise NotPushed(f)

    def refined(self, f: Element, taken: Collection[str]) -> "Quotient | None":
        """With f in the place of an invariant that can then be written in the others.

        Independent invariants may leave a sign open, as |u|^2, |v|^2 and u.v leave that of u x v.
        """
        orbits, is_momentum = self.orbits, f.depends_on(*self.orbits.fibre)
        f /= constant_factor(array([f]), orbits.variables)
        alike = [x for x in self.new if (x not in self.shape) == is_momentum]
        if not alike:
            return None
        stem, used = alike[0].name.rstrip("0123456789"), {*taken, *_names_in(self.field), *map(str, self.variables)}
        name = next(x for k in count(1) if (x := Symbol(f"{stem}{k}")).name not in used)
        self.field.anchor.place(name, float(f.value()))
        for old in alike[::-1]:
            invariants = dict((name, f) if x == old else (x, g) for x, g in self.invariants.items())
            if orbits.rank(list(invariants.values())) == orbits.rank(list(self.invariants.values())):
                with suppress(NotPushed), self.field.tentatively():
                    (finer := Quotient(orbits, invariants)).pushed(self.invariants[old])
                    return finer
        return None

    def is_image(self, image: Element, f: Element) -> bool:
        key = id(image), id(f)  # a claim asks again about what was just found
        if key not in self._confirmed and not self._on_relations(image.subs(self.new) - f):
            self._confirmed[key] = image, f
        return key in self._confirmed and image.symbols.isdisjoint(self._gone)

    def rates(self, motion: VectorField) -> dict[Symbol, Element]:
        """Of the invariants, in the old variables."""
        return {x: self.orbits.relations.reduce(motion(f)) for x, f in self.invariants.items()}

    def motion(self, motion: VectorField) -> VectorField:
        return VectorField(self.field, {x: self.pushed(rate) for x, rate in self.rates(motion).items()})

    def brackets(self, bracket: Bivector) -> dict[tuple[Symbol, Symbol], Element]:
        """Of the invariants, in the old variables."""
        slopes = {x: gradient(f, bracket.variables) for x, f in self.invariants.items()}
        fields = {x: bracket.matrix @ slope for x, slope in slopes.items()}
        pairs = combinations(self.variables, 2)
        return {(a, b): bracket.relations.reduce(self.field.dot(zip(slopes[a], fields[b]))) for a, b in pairs}

    def bracket(self, bracket: Bivector) -> Bivector:
        entries = {pair: self.pushed(x) for pair, x in self.brackets(bracket).items()}
        return Bivector.of(self.field, self.variables, entries, self.relations)

    @cached_property
    def _confirmed(self) -> dict[tuple[int, int], tuple[Element, Element]]:
        return {}

    @cached_property
    def _gone(self) -> list[Symbol]:
        return [x for x in self.orbits.variables if x not in self.invariants]

    @cached_property
    def _sections(self) -> list[Section]:
        with self.field.tentatively():
            return list(islice(filter(None, map(self._solved, islice(self._slices(), MOST_SLICES))), MOST_SECTIONS))

    @cached_property
    def _equations(self) -> list[Element]:
        tied = [c for c in self.orbits.relations.functions if c.depends_on(*self._gone)]
        return [*tied, *(f - self.field(x) for x, f in self.new.items())]

    def _on_slice(self, f: Element, section: Section) -> Element:
        return self.relations.reduce(f.subs(section))

    def _slices(self) -> Iterator[Section]:
        """Variables that no invariant holds are constant on all; those that one is solved for with ease, on few."""
        zero, one, equations = self.field.zero, self.field.one, self._equations
        idle = [x for x in self._gone if not any(x in e.symbols for e in equations)]
        held = [x for x in self._gone[::-1] if x not in idle]
        held.sort(key=lambda x: (x in self.orbits.fibre, any(e.diff(x) in (1, -1) for e in equations)))
        for fixed in combinations(held, max(len(held) - len(equations), 0)):
            for values, other in product(product((zero, one), repeat=len(fixed)), (zero, one) if idle else (zero,)):
                yield dict(zip(fixed, values)) | dict.fromkeys(idle, other)

    def _solved(self, fixed: Section) -> Section | None:
        """One equation after another, the linear ones before the quadratic."""
        section, left = dict(fixed), [x for x in self._gone if x not in fixed]
        with attempt("a slice"), suppress(ZeroDivisionError, InputError):
            equations = [e.subs(fixed) for e in self._equations]
            if len(equations) != len(left) or (left and not is_regular(jacobian(equations, left))):
                return None
            while equations:
                equations.sort(key=lambda e: len(e.symbols.intersection(left)))
                choices = ((k, x, degree) for degree in (1, 2) for k in range(len(equations)) for x in left)
                roots = ((k, x, _root(equations[k], x, degree)) for k, x, degree in choices)
                if (found := next((r for r in roots if r[2] is not None), None)) is None:
                    return None
                used, unknown, root = found
                value = {unknown: self.field(root)}
                equations = [e.subs(value) for k, e in enumerate(equations) if k != used]
                section = {x: f.subs(value) for x, f in section.items()} | value
                left = [x for x in left if x != unknown]
            return section
        return None

    def _on_relations(self, x: Element) -> Element:
        """Reduced, and under its roots too."""
        reduce = self.orbits.relations.reduce
        if not (x := reduce(x)) or not self.orbits.relations.functions:
            return x
        roots = (g for g in x.generators if g.kind == "root" and g.radicand is not None)
        return reduce(x.replaced({g: power(reduce(self.field(g.radicand)), fmpq(1, g.degree)) for g in roots}))


def subgroups(orbits: Orbits, prefers_free: bool) -> list[Orbits]:
    """The whole group and, if that does not act freely on the shape, a part of it that does."""
    if orbits.is_free:
        return [orbits]
    part = replace(orbits, generators=[])
    for y in orbits.generators:
        if (larger := replace(orbits, generators=[*part.generators, y])).is_free:
            part = larger
    return [o for o in ([part, orbits] if prefers_free else [orbits, part]) if o.generators]


def _root(equation: Element, x: Symbol, degree: int) -> Element | None:
    field, own = equation.field, equation.field.generator(x)
    numerator = Element(field, equation.numerator)
    if (holders := [g for g in numerator.generators if x in g.symbols]) != [own]:
        return _inside(numerator, holders[0], x) if len(holders) == 1 and degree == 2 else None
    parts = {k: c for (k,), c in numerator.collect([own]).items()}
    if max(parts) != degree:
        return None
    c, b, a = (parts.get(k, field.zero) for k in range(3))
    return -c / b if degree == 1 else power((b / a) ** 2 / 4 - c / a, fmpq(1, 2)) - b / a / 2


def _inside(equation: Element, g: Generator, x: Symbol) -> Element | None:
    """An x that stands only in one sine, cosine or exponential. That takes roots, so it ranks with the quadratics."""
    parts = {k: c for (k,), c in equation.collect([g]).items()}
    if g.kind not in ("sin", "cos", "exp") or set(parts) != {0, 1}:
        return None
    value = -parts[0] / parts[1]
    argument = (
        log(value) if g.kind == "exp" else asin(value) if g.kind == "sin" else pi(g.element.field) / 2 - asin(value)
    )
    return _root(g.arguments[0] - argument, x, 1)


def _names_in(field: Field) -> set[str]:
    return {x.name for g in field.ring.generators for x in g.symbols}


def _unused(letter: str, taken: Collection[str]) -> Iterator[Symbol]:
    numbered = {name.rstrip("_0123456789") for name in taken if name[-1].isdigit()}
    stem = next(letter * k for k in count(1) if letter * k not in numbered)
    return (Symbol(f"{stem}{k}") for k in count(1))
