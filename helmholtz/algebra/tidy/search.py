"""The search for a short form: each plan is priced with quick forms of its pieces, and the best are followed up."""

from collections.abc import Callable, Collection, Hashable, Iterator

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy import plans
from helmholtz.algebra.tidy.angles import fourier_series
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.plans import Piece, Plan
from helmholtz.algebra.tidy.polynomials import Factors, below, fingerprint, monomials, rejoined, spellings
from helmholtz.algebra.tidy.squares import powers_of_sums
from helmholtz.algebra.tidy.terms import ONE, Term

WORK = 1500  # terms written out, beyond PASSES over the element, after which no further plan is tried
PASSES = 3
FOLLOWED = 2  # plans, for each element
LARGEST_FACTORED = 3000  # terms
Method = Callable[[Element], Term]


class Search:
    def __init__(self, x: Element, leading: Collection[Symbol]) -> None:
        self.atoms = Atoms(x, leading, self.shortest)
        self.writer = self.atoms.writer
        self._forms: dict[Hashable, Term] = {}
        self._work = WORK + PASSES * x.size
        for g in x.generators:  # the order of the atoms is that of the generators
            self.atoms.generator(g)

    def shortest(self, x: Element) -> Term:
        return self._remembered(self._shortest, x, self.quick)

    def quick(self, x: Element) -> Term:
        """Factored, or with its angles added, but not split."""
        return self._remembered(self._quick, x, self.plain)

    def plain(self, x: Element) -> Term:
        """Multiplied out, with common factors gathered."""
        key = fingerprint(x)
        if key not in self._forms:
            self._work -= len(x.numerator)
            self._forms[key] = min(map(self._plain, spellings(x)), key=self.writer.cost)
        return self._forms[key]

    def _remembered(self, improve: Callable[[Element, Term], Term], x: Element, start: Method) -> Term:
        key = improve, fingerprint(x)
        if key not in self._forms:
            # A plan that leads back to x finds the form that it started from.
            self._forms[key] = form = start(x)
            if len(x.numerator) > 1:
                self._forms[key] = improve(x, form)
        return self._forms[key]

    def _plain(self, x: Element) -> Term:
        under = self._product(below(x), self.shortest)
        bare = self._product([(p, k) for p, k in below(x) if len(p.numerator) == 1], self.shortest)
        top = self.writer.gather(self.atoms.monomial(*term).times(bare) for term in monomials(x))
        return top.times(under, bare.raised(-1))

    def _quick(self, x: Element, start: Term) -> Term:
        return min([start, *(self._follow(plan, self.plain) for plan in self._rewritings(x))], key=self.writer.cost)

    def _shortest(self, x: Element, start: Term) -> Term:
        priced = []
        for plan in self._plans(x):
            priced.append((self._follow(plan, self.quick), plan))
            if self._work < 0:
                break
        priced.sort(key=lambda pair: self.writer.cost(pair[0]))
        forms = [start, *(form for form, _ in priced[:1])]
        for _, plan in priced[: FOLLOWED if self._work > WORK / 2 else 1]:
            forms.append(self._follow(plan, self.shortest))
        return min(forms, key=self.writer.cost)

    def _rewritings(self, x: Element) -> Iterator[Plan]:
        if len(x.numerator) <= LARGEST_FACTORED:
            yield from plans.factorisations(x)
            yield from fourier_series(x, self.atoms)
            yield from plans.joined_logarithms(x, self.atoms)

    def _plans(self, x: Element) -> Iterator[Plan]:
        """Those that can save most come first, since the work may run out."""
        yield from plans.partial_fractions(x)
        yield from self._rewritings(x)
        if self._work > -WORK:
            yield from powers_of_sums(x, self.atoms)
            yield from plans.groupings(x, self.atoms)

    def _follow(self, plan: Plan, method: Method) -> Term:
        terms = [self._piece(piece, method) for piece in plan if all(p for p, _ in piece.factors)]
        return terms[0] if len(terms) == 1 else self.writer.gather(terms)

    def _piece(self, piece: Piece, method: Method) -> Term:
        options = [piece.term.times(self._product(piece.factors, method))]
        if len(piece.factors) > 1:
            factors = [(p, k, plans.hyperbolic(p, self.atoms)) for p, k in rejoined(piece.factors)]
            if hyperbolic := [form.raised(k) for _, k, form in factors if form]:
                others = self._product([(p, k) for p, k, form in factors if not form], method)
                options.append(piece.term.times(others, *hyperbolic))
        return min(options, key=self.writer.cost)

    def _product(self, factors: Factors, method: Method) -> Term:
        bases = [(p, k, None if p.denominator else self.atoms.base(p)) for p, k in factors]
        others = rejoined([(p, k) for p, k, base in bases if not base])
        forms = ((self.shortest if k < 0 else method)(p).raised(k) for p, k in others)
        return Term(ONE).times(*(base.raised(k) for _, k, base in bases if base), *forms)
