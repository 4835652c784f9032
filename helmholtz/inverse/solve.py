"""The one route from a question to its answers: screen it, try its methods, look for an obstruction."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from helmholtz.algebra.budget import attempt, log
from helmholtz.inverse.answer import Answer, Witness
from helmholtz.inverse.choose import rank
from helmholtz.inverse.claims import IsLagrangian
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.methods import Method
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground, TooFew
from helmholtz.mechanics.problem import Options
from helmholtz.pde.system import evaluate
from helmholtz.pde.verdict import Decision

GLANCE_TERMS = 3000  # the swell at which a dissipative form that nobody asked for is given up
GLANCE_FREEDOM = 6  # degrees of freedom, beyond which its metric is diagonal


def answers(question: Question) -> Iterator[Answer]:
    """Ever better answers."""
    inquiry = Inquiry(question)
    posed = inquiry.posed
    if inquiry.given:
        yield inquiry.answer()
    yield inquiry.answer(inquiry.consult(posed.screen))
    yield from (inquiry.answer() for _ in inquiry.climb(posed.methods))
    if inquiry.decision.exists is None and not inquiry.given:
        yield inquiry.answer(inquiry.consult(posed.obstruct))
    yield from (inquiry.answer() for _ in inquiry.climb(posed.last_resorts))
    last = inquiry.last_answer()
    if last.family or last.general or last.unintegrated or question.options.at_least > 1:
        yield last
    if not (inquiry.answer().witnesses or inquiry.decision.exists is False) and (other := posed.fallback()):
        with attempt("the equations solved for the accelerations", logging.INFO):
            yield from (answer for answer in answers(other.question) if answer.decision.exists is not None)


def decisions(question: Question) -> Iterator[Decision]:
    """Ever better decisions. The route is that of `answers`, but one Lagrangian is enough."""
    inquiry = Inquiry(question)
    posed = inquiry.posed
    yield inquiry.consult(posed.screen)
    if inquiry.decision.exists is None and inquiry.given:
        yield inquiry.consult(lambda: question.witnessed(posed.confirmed(inquiry.decision), inquiry.given[0]))
    if inquiry.decision.exists is None and next(inquiry.climb(posed.methods), None):
        yield inquiry.decision
    if posed.is_open(inquiry.decision):
        yield inquiry.consult(posed.obstruct)
    if inquiry.decision.exists is None and next(inquiry.climb(posed.last_resorts), None):
        yield inquiry.decision
    if inquiry.decision.exists is None and (other := posed.fallback()):
        with attempt("the equations solved for the accelerations", logging.INFO):
            yield from decisions(other.question)


def best_witness(question: Question, *, screened: bool = False, quick: bool = False) -> Witness | None:
    """For a smaller question on the way: the search ends with the first Lagrangian that will do."""
    inquiry = Inquiry(question)
    if screened:
        inquiry.consult(inquiry.posed.screen)
    methods = [*inquiry.posed.methods, *(() if quick else inquiry.posed.last_resorts)]
    for _ in inquiry.climb(methods):
        if inquiry.shortlist.is_satisfied:
            break
    return next(iter(inquiry.shortlist.best()), None)


def natural_dissipative_form(question: Question) -> IsLagrangian | None:
    """A mechanical L with a D, for a free system, if one is quickly found."""
    class_ = LagrangianClass(question.space, quadratic=True, diagonal=len(question.space.free) > GLANCE_FREEDOM)
    glance = Question(question.system, class_, Options(dissipative=True))
    with attempt("a dissipative form"), question.space.field.limited(GLANCE_TERMS):
        if (witness := best_witness(glance, quick=True)) and any(part.dissipation for part in witness.parts):
            return IsLagrangian(glance, witness, with_hessian=False, names_singular_constants=False)
    return None


class Inquiry:
    """What is known about a question so far."""

    def __init__(self, question: Question) -> None:
        self.question, self.posed = question, formulate(question)
        self.decision = Decision(None, Because(Ground.NOT_YET))
        self.shortlist = self.posed.shortlist()
        self.given: tuple[Witness, ...] = ()  # shown unless the search has one as physical
        options = question.options
        if question.given and not (options.dissipative or options.positive or options.sparse or question.two_form):
            self.given = tuple(w for w in [question.given] if question.accepts(w, guessed=True))
        log.info("posed as %s, for %s", type(self.posed).__name__, question.in_words())

    def answer(self, decision: Decision | None = None) -> Answer:
        decision, witnesses = decision or self.decision, self.shortlist.best()
        if self.given and (not witnesses or self._kind(self.given[0]) < self._kind(witnesses[0])):
            witnesses = (*self.given, *witnesses)
        if witnesses and not decision.exists:
            decision = self.question.witnessed(Decision(True, Because(Ground.DERIVED)), witnesses[0])
        return Answer(decision, witnesses, remarks=self.posed.remarks(witnesses))

    def last_answer(self) -> Answer:
        answer, posed, wanted = self.answer(), self.posed, self.question.options.at_least
        if answer.decision.exists and len(answer.witnesses) < wanted > 1:
            count = (answer.decision.freedom or {}).get("constants", wanted)
            remark = TooFew(count, wanted, True) if count < wanted else TooFew(len(answer.witnesses), wanted, False)
            answer = replace(answer, remarks=(*answer.remarks, remark))
        with attempt("the general multiplier"):
            answer = replace(answer, general=posed.general(answer.decision))
        left = [
            evaluate(posed.searched.invertible[0], g) for g in self.shortlist.unintegrated[:1] if not answer.witnesses
        ]
        return replace(answer, family=self.shortlist.family(), unintegrated=tuple(left))

    def consult(self, test: Callable[[], Decision]) -> Decision:
        """Take the decision of a test, unless it knows less than the last."""
        start, new = time.perf_counter(), test()
        log.info("%s, in %.2f s", new.reason, time.perf_counter() - start)
        if new.freedom or not self.decision.exists:
            self.decision = new
        return self.decision

    def climb(self, methods: Iterable[Method]) -> Iterator[Method]:
        """Try the rungs of each method while they are wanted. Yields the method whenever the shortlist gains."""
        for method in methods if self.decision.exists is not False else ():
            with attempt(method.name, logging.INFO):
                for solutions in self._solutions(method):
                    for _ in self.shortlist.add(solutions, method):
                        log.info("%s: a Lagrangian was verified", method.name)
                        confirmed = self.posed.confirmed(self.decision)
                        self.decision = self.question.witnessed(confirmed, self.shortlist.witnesses[-1])
                        yield method

    def _kind(self, witness: Witness) -> tuple[bool, ...]:
        return rank(self.question.space, witness.lagrangian).of_kind

    def _solutions(self, method: Method) -> Iterator[Sequence[Any]]:
        rungs, start = method.rungs(self.posed), time.perf_counter()
        while self.shortlist.wants(method, self.decision) and (rung := next(rungs, None)):
            what, solutions = f"{method.name}, size {rung.size}", None
            with attempt(what, logging.INFO):
                solutions = rung.solutions()
                log.info("%s: dimension %d, in %.2f s", what, len(solutions), time.perf_counter() - start)
            if solutions:
                yield solutions
            start = time.perf_counter()
