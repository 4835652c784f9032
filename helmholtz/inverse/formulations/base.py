"""What a formulation provides. Only the PDE, the methods and the recovery have no default."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from helmholtz.algebra.locus import Locus
from helmholtz.algebra.matrices import Array
from helmholtz.inverse.answer import General, Remark, Witness
from helmholtz.inverse.methods import Method
from helmholtz.inverse.methods.ingredients import Ingredients
from helmholtz.inverse.multiplier import Conditions, Multiplier
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground, Recovery
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.pde.search import Search
from helmholtz.pde.system import Linear, LinearPDE, Solution
from helmholtz.pde.verdict import Decision
from helmholtz.reason import Reason


class Formulation(ABC):
    methods: Sequence[Method]
    last_resorts: Sequence[Method] = ()  # too slow to try before an obstruction has been sought
    counts_multipliers = False  # whether the freedom of the PDE is that of the Hessian
    has_accelerations = True  # whether they are at hand, for what nobody asked for: a fit, or jets at a member

    def __init__(self, question: Question) -> None:
        self.question, self.system, self.class_ = question, question.system, question.class_
        self.space, self.field = question.space, question.space.field
        self.search = Search(self.field)  # the record, which the smaller questions on the way share
        self.freedom: Mapping[str, int] = {}  # as far as it has been counted

    @property
    @abstractmethod
    def pde(self) -> LinearPDE:
        """Every Lagrangian of the class gives it a regular solution."""

    @abstractmethod
    def recover(self, solution: Solution, question: Question) -> Witness:
        """The Lagrangian of a regular solution. The question is this one, or this one at values of its constants."""

    @property
    def searched(self) -> LinearPDE:
        """The PDE that the methods solve: the same, perhaps without unknowns that are known to vanish."""
        return self.pde

    def witness(self, solution: Solution, question: Question | None = None) -> Witness | None:
        """The Lagrangian of a regular solution, if it has a closed form and passes the gate."""
        question = question or self.question
        with self.search.attempt(Recovery()):
            return found if question.accepts(found := self.recover(solution, question)) else None
        return None

    def other_pde(self) -> LinearPDE | None:
        """The paper's other form of the conditions, for a reader."""
        return None

    def for_ansatz(self) -> "Formulation":
        """The one to use where a single polynomial ansatz must span all the unknowns."""
        return self

    def fallback(self) -> "Formulation | None":
        """The one to go on with, if this one settles nothing."""
        return None

    def screen(self) -> Decision:
        """What a quick test says before any method is tried."""
        return Decision(None, Because(Ground.NOT_YET))

    def obstruct(self) -> Decision:
        """What jets or a prolongation say, with all their effort."""
        from helmholtz.pde.exactly import by_jets_or_prolongation

        decision = by_jets_or_prolongation(self.pde, self.question.options.seed)
        if decision.exists and (gap := self.gap()):
            return Decision(None, gap)
        return decision if self.counts_multipliers else replace(decision, freedom=None)

    def gap(self) -> Reason | None:
        """Why a regular solution of the PDE need not be a Lagrangian of the class. None if it is one."""
        if self.class_.autonomous and any(self.space.time in x.symbols for x in self.system.data):
            return Because(Ground.NONE_TIMELESS)
        return None

    def consequences(self, chart: Locus) -> Iterator[list[Linear]]:
        """Ever further conditions without derivatives that every Lagrangian of the class meets, on a chart."""
        return iter(())

    def is_open(self, decision: Decision) -> bool:
        """Whether `obstruct` may have more to say."""
        return decision.exists is None

    def confirmed(self, decision: Decision) -> Decision:
        """Once a Lagrangian has been verified."""
        return Decision(True, Because(Ground.FOUND))

    def shortlist(self) -> Shortlist:
        return Shortlist(self)

    def general(self, decision: Decision) -> General | None:
        """The multiplier with its arbitrary functions, once the methods have run."""
        return None

    def remarks(self, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
        return ()


class OnMultiplier(Formulation):
    """The unknown is the Hessian, so that the methods for a multiplier apply."""

    @abstractmethod
    def conditions(self, g: Array) -> Conditions: ...

    @cached_property
    def multiplier(self) -> Multiplier:
        return self.class_.multiplier

    @cached_property
    def pde(self) -> LinearPDE:
        return self.multiplier.pde(self.conditions(self.multiplier.matrix))

    def vanishing(self) -> Collection[tuple[int, int]]:
        """Entries that are known to be zero. The methods leave them out."""
        return ()

    @cached_property
    def ingredients(self) -> Ingredients:
        if not (vanishing := self.vanishing()):
            return Ingredients(self.question, self.multiplier, self.pde)
        narrowed = self.multiplier.without(vanishing)
        return Ingredients(self.question, narrowed, narrowed.pde(self.conditions(narrowed.matrix)))

    @property
    def searched(self) -> LinearPDE:
        return self.ingredients.pde
