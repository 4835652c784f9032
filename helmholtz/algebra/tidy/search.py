"""The search for a short form: each plan is priced with quick forms of its pieces, and the best are followed up."""

from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import chain

from sympy import Add, Symbol

from helmholtz.algebra.element import Element, content
from helmholtz.algebra.tidy import plans
from helmholtz.algebra.tidy.angles import fourier_series
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.plans import Piece, Plan
from helmholtz.algebra.tidy.polynomials import Factors, below, monomials, rejoined, spellings
from helmholtz.algebra.tidy.squares import powers_of_sums
from helmholtz.algebra.tidy.terms import ONE, Term

WORK = 800  # terms gathered, beyond PASSES over the element, after which only the first plans are tried
PASSES = 15
LARGEST_DOUBTED = 12  # terms of an element for which the second best plan is followed up too
LARGEST_SEARCHED = 100  # terms; beyond it plans are judged by their sizes alone
LARGEST_GATHERED = 1500
LARGEST_FACTORED = 3000  # terms
Method = Callable[[Element], Term]


def _shrinks(x: Element, plan: Plan, share: float) -> bool:
    """Whether the pieces are together no larger than x, and each has less than this share of its terms."""
    factors = [p for piece in plan for p, _ in piece.factors]
    total = len(plan) + sum(p.size - 1 for p in factors)
    return total <= x.size and all(len(p.numerator) < share * len(x.numerator) for p in factors)


class ShortForms:
    def __init__(self, x: Element, leading: Collection[Symbol], effort: float = 1) -> None:
        self.atoms = Atoms(x, leading, self.shortest)
        self.writer = self.atoms.writer
        self._forms: dict[Hashable, Term] = {}
        self._largest = effort * LARGEST_SEARCHED
        self._allowed = effort * (WORK + PASSES * min(x.size, 2 * LARGEST_SEARCHED))
        for g in x.generators:  # the order of the atoms is that of the generators
            self.atoms.generator(g)

    def shortest(self, x: Element) -> Term:
        if len(x.numerator) > self._largest:
            return self._large(x)
        return self._remembered(self._shortest, x, self.quick)

    def quick(self, x: Element) -> Term:
        """Factored, or with its angles added, but not split."""
        return self._remembered(self._quick, x, self.plain)

    def plain(self, x: Element) -> Term:
        """Multiplied out, with common factors gathered."""
        if (key := x.key) not in self._forms:
            self._forms[key] = self._plain(min(spellings(x), key=lambda spelling: len(spelling.numerator)))
        return self._forms[key]

    @property
    def _spent(self) -> float:
        return self.writer.work / self._allowed

    def _remembered(self, improve: Callable[[Element, Term], Term], x: Element, start: Method) -> Term:
        if x.size <= 1 + len(x.denominator):
            return self.plain(x)
        front, x = self.atoms.front(x)
        if (key := (improve, x.key)) not in self._forms:
            self._forms[key] = form = start(x)  # what a plan that leads back to x will find
            self._forms[key] = improve(x, form)
        return self.writer.times(front, self._forms[key])

    def _plain(self, x: Element) -> Term:
        bare = Term(ONE).times(*(self.plain(p).raised(k) for p, k in below(x) if len(p.numerator) == 1))
        terms = [self.atoms.monomial(*term) for term in monomials(x)]
        if len(terms) > (LARGEST_GATHERED if self._spent < 2 else LARGEST_SEARCHED):
            top = self.writer.bracket(terms).times(bare)
        else:
            top = self.writer.gather([term.times(bare) for term in terms] if bare.powers else terms)
        return top.times(self._product([(p, k) for p, k in below(x) if len(p.numerator) > 1], self.shortest))

    def _quick(self, x: Element, start: Term) -> Term:
        return min([start, *(self._follow(plan, self.plain) for plan in self._rewritings(x))], key=self.writer.cost)

    def _shortest(self, x: Element, start: Term) -> Term:
        if symmetric := self._symmetric(x):
            return symmetric
        priced = []
        for plan in chain(plans.coarse_groupings(x, self.atoms), self._finer_plans(x)) if self._spent < 2 else ():
            priced.append((self._follow(plan, self.quick), plan))
            if len(priced) > 2 and self._spent > 1:
                break
        priced.sort(key=lambda pair: self.writer.cost(pair[0]))
        forms = [start, *(self._follow(plan, self.shortest) for _, plan in priced[:1])]
        if self._spent < (1 if len(x.numerator) <= LARGEST_DOUBTED else 0.5):
            forms += [self._follow(plan, self.shortest) for _, plan in priced[1:2]]
        return min(forms, key=self.writer.cost)

    def _symmetric(self, x: Element) -> Term | None:
        """A cos(a)^2 + B sin(a)^2, where each product of constants has one term. No shorter form is as telling."""
        for plan in plans.by_constants(x) if len(x.numerator) <= LARGEST_DOUBTED and not x.denominator else ():
            terms = [self._piece(piece, self.quick) for piece in plan]
            if not any(self.writer.write(term).has(Add) for term in terms):
                return self.writer.bracket(terms)
        return None

    def _large(self, x: Element) -> Term:
        """Finer plans must make real progress, or a long sum would lose one term at a time."""
        if self._spent < 2:
            self.writer.work += min(len(x.numerator), LARGEST_SEARCHED)
            for share, options in ((1, plans.coarse_groupings(x, self.atoms)), (0.9, self._finer_plans(x))):
                if plan := next((plan for plan in options if _shrinks(x, plan, share)), None):
                    return self._follow(plan, self.shortest)
        return self.plain(x)

    def _rewritings(self, x: Element) -> Iterator[Plan]:
        if len(x.numerator) <= LARGEST_FACTORED:
            yield from plans.factorisations(x)
            yield from fourier_series(x, self.atoms)
            yield from plans.joined_logarithms(x, self.atoms)

    def _finer_plans(self, x: Element) -> Iterator[Plan]:
        """Those that can save most come first, since the work may run out."""
        yield from plans.partial_fractions(x)
        yield from powers_of_sums(x, self.atoms)
        yield from self._rewritings(x)
        yield from plans.fine_groupings(x, self.atoms)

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

    def _power(self, p: Element, k: int, method: Method) -> Term:
        if (number := content(p.numerator.coeffs())) == 1:
            return method(p).raised(k)
        return method(p / number).scaled(number).raised(k)

    def _product(self, factors: Factors, method: Method) -> Term:
        bases = [(p, k, None if p.denominator else self.atoms.base(p)) for p, k in factors]
        others = rejoined([(p, k) for p, k, base in bases if not base])
        forms = (method(p) if k == 1 else self._power(p, k, self.shortest if k < 0 else method) for p, k in others)
        return Term(ONE).times(*(base.raised(k) for _, k, base in bases if base), *forms)
