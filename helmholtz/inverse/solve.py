"""The one route from a question to its answers: screen it, try its methods, look for an obstruction."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from helmholtz.algebra.budget import attempt, log
from helmholtz.errors import TooLarge
from helmholtz.geometry.flow import SHORT
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.choose import rank
from helmholtz.inverse.claims.lagrangians import IsLagrangian
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.methods import Method
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground, TooFew
from helmholtz.mechanics.problem import Options
from helmholtz.pde.search import Search
from helmholtz.pde.system import evaluate
from helmholtz.pde.verdict import Decision

GLANCE_TERMS = 3000  # the swell at which a dissipative form that nobody asked for is given up
GLANCE_WORK, WORK_PER_TERM = 3_000_000, 3000  # and the work: some seconds, and for each term of the equations
GLANCE_BITS = 200  # of one of its numbers: the product of three floats
GLANCE_FREEDOM = 6  # degrees of freedom, beyond which its metric is diagonal
MOST_SOLVED = 3  # long equations, that are solved for the accelerations only to find alternatives
T = TypeVar("T")


def answers(question: Question, search: Search | None = None, *, with_jets: bool = True) -> Iterator[Answer]:
    """Ever better answers. A `search` that is given keeps the record. The work of jets has a bound of its own."""
    inquiry = (Inquiry if with_jets else _WithoutJets)(question, search)
    if inquiry.given:
        yield inquiry.answer()
    yield from (inquiry.answer() for _ in inquiry.route())
    last = inquiry.last_answer()
    if last.family or last.general or last.unintegrated or question.options.at_least > 1:
        yield last
    if not (inquiry.answer().witnesses or inquiry.decision.exists is False):
        yield from (answer for answer in inquiry.fall_back(answers) if answer.decision.exists is not None)
    elif inquiry.lacks_alternatives(last):
        yield from (answer for answer in inquiry.fall_back(answers) if len(answer.witnesses) > len(last.witnesses))


def decisions(question: Question, search: Search | None = None) -> Iterator[Decision]:
    """Ever better decisions."""
    inquiry = _ForVerdict(question, search)
    yield from (inquiry.decision for _ in inquiry.route())
    if inquiry.decision.exists is None:
        yield from inquiry.fall_back(decisions)


def best_witness(
    question: Question, search: Search | None = None, *, screened: bool = False, quick: bool = False
) -> Witness | None:
    """For a smaller question on the way."""
    inquiry = _ForWitness(question, search)
    for _ in inquiry.route(screened=screened, quick=quick):
        pass
    return next(iter(inquiry.shortlist.best()), None)


def natural_dissipative_form(question: Question) -> IsLagrangian | None:
    """A mechanical L with a D, for a free system, if one is quickly found."""
    system, field = question.system, question.space.field
    # Masses that are coupled as they are typed, as a consistent mass matrix is, are the metric themselves.
    is_diagonal = len(question.space.free) > GLANCE_FREEDOM and (system.flow.is_diagonal or not system.stays_as_typed)
    class_ = LagrangianClass(question.space, quadratic=True, diagonal=is_diagonal)
    glance = Question(system, class_, Options(dissipative=True))
    work = GLANCE_WORK + WORK_PER_TERM * sum(x.size for x in system.flow.data)
    with attempt("a dissipative form"), field.limited(GLANCE_TERMS), field.working(work):
        if (witness := best_witness(glance, quick=True)) and any(part.dissipation for part in witness.parts):
            if system.stays_as_typed and _has_long_numbers(witness):
                raise TooLarge("the exact factors of the rows have gained the digits of every coupling")
            return IsLagrangian(glance, witness, with_hessian=False, names_singular_constants=False)
    return None


def _has_long_numbers(witness: Witness) -> bool:
    return any(c.height_bits() > GLANCE_BITS for c in witness.lagrangian.numerator.coeffs())


class Inquiry:
    """What is known about a question so far. It goes on for as long as the shortlist wants more."""

    def __init__(self, question: Question, search: Search | None = None) -> None:
        self.question, self.posed = question, formulate(question)
        self.search = self.posed.search = search or self.posed.search
        self.decision = Decision(None, Because(Ground.NOT_YET))
        self.shortlist = self.posed.shortlist()
        self.given: tuple[Witness, ...] = ()  # shown unless the search has one as physical
        options = question.options
        if question.given and not (options.dissipative or options.positive or options.sparse or question.two_form):
            self.given = tuple(w for w in [question.given] if question.accepts(w, guessed=True))
        log.info("posed as %s, for %s", type(self.posed).__name__, question.in_words())

    @property
    def has_enough(self) -> bool:
        return False

    @property
    def needs_jets(self) -> bool:
        return self.decision.exists is None and not self.given

    def route(self, *, screened: bool = True, quick: bool = False) -> Iterator[None]:
        """Yields whenever more may be known."""
        if screened:
            yield from self.screen()
        yield from self.climb(self.posed.methods)
        if self.needs_jets:
            self.consult(self.posed.obstruct)
            yield
        if not quick:
            yield from self.climb(self.posed.last_resorts)

    def screen(self) -> Iterator[None]:
        self.consult(self.posed.screen)
        yield

    def climb(self, methods: Iterable[Method]) -> Iterator[None]:
        """Yields whenever the shortlist gains."""
        if self.decision.exists is False or self.has_enough:
            return
        for _ in self.search.run(methods, self.posed, take=self._take, wants=self._wants):
            yield
            if self.has_enough:
                return

    def lacks_alternatives(self, answer: Answer) -> bool:
        """Whether more were asked for and may exist, for equations few enough to solve for the accelerations."""
        wanted = self.question.wanted(answer.decision.freedom)
        return 0 < len(answer.witnesses) < wanted and len(self.question.space.free) <= MOST_SOLVED

    def fall_back(self, ask: Callable[[Question, Search], Iterator[T]]) -> Iterator[T]:
        if other := self.posed.fallback():
            with attempt("the equations solved for the accelerations", logging.INFO):
                yield from ask(other.question, self.search)

    def answer(self) -> Answer:
        decision, witnesses = self.decision, self.shortlist.best()
        if self.given and (not witnesses or self._kind(self.given[0]) < self._kind(witnesses[0])):
            witnesses = (*self.given, *witnesses)
        if witnesses and not decision.exists:
            decision = self.question.witnessed(Decision(True, Because(Ground.DERIVED)), witnesses[0])
        return Answer(decision, witnesses, remarks=self.posed.remarks(witnesses))

    def last_answer(self) -> Answer:
        answer, posed, wanted = self.answer(), self.posed, self.question.options.at_least
        if answer.decision.exists and wanted > 1 and len(answer.witnesses) < wanted:
            count = self.question.wanted(answer.decision.freedom)
            remark = TooFew(count, wanted, True) if count < wanted else TooFew(len(answer.witnesses), wanted, False)
            answer = replace(answer, remarks=(*answer.remarks, remark))
        with attempt("the general multiplier"):
            answer = replace(answer, general=posed.general(answer.decision))
        left = [
            evaluate(posed.searched.invertible[0], g) for g in self.shortlist.unintegrated[:1] if not answer.witnesses
        ]
        return replace(answer, family=self.shortlist.family(), unintegrated=tuple(left))

    def consult(self, test: Callable[[], Decision]) -> None:
        """Take the decision of a test, unless it knows less than the last."""
        start, new = time.perf_counter(), test()
        log.info("%s, in %.2f s", new.reason, time.perf_counter() - start)
        if new.freedom or not self.decision.exists:
            self.decision, self.posed.freedom = new, new.freedom or {}

    def _wants(self, method: Method) -> bool:
        return not self._given_will_do and self.shortlist.wants(method, self.decision)

    @cached_property
    def _given_will_do(self) -> bool:
        """Under constraints every method puts the accelerations in, which for long ones is not done unasked."""
        options, system = self.question.options, self.question.system
        is_asked = options.at_least > 1 or options.degree is not None or options.factors
        return bool(
            self.given and system.space.psi and not is_asked and any(a.size > SHORT for a in system.accelerations)
        )

    def _take(self, solutions: Sequence[Any], method: Method) -> Iterator[None]:
        for _ in self.shortlist.add(solutions, method):
            log.info("%s: a Lagrangian was verified", method.name)
            self.decision = self.question.witnessed(self.posed.confirmed(self.decision), self.shortlist.witnesses[-1])
            yield

    def _kind(self, witness: Witness) -> tuple[bool, ...]:
        return rank(self.question.space, witness.lagrangian).of_kind


class _WithoutJets(Inquiry):
    @property
    def needs_jets(self) -> bool:
        return False


class _ForVerdict(Inquiry):
    """One Lagrangian is enough, even the given one."""

    @property
    def has_enough(self) -> bool:
        return self.decision.exists is not None

    @property
    def needs_jets(self) -> bool:
        return self.posed.is_open(self.decision)

    def screen(self) -> Iterator[None]:
        yield from super().screen()
        if self.decision.exists is None and self.given:
            self.consult(lambda: self.question.witnessed(self.posed.confirmed(self.decision), self.given[0]))
            yield


class _ForWitness(Inquiry):
    """The first Lagrangian that will do is enough, and nobody asks why there is none."""

    @property
    def has_enough(self) -> bool:
        return self.shortlist.is_satisfied

    @property
    def needs_jets(self) -> bool:
        return False
