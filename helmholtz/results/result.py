"""The base of every answer. Text, LaTeX, JSON and the report are views of one immutable object."""

from __future__ import annotations

import json
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn, Self

from sympy import Basic, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.results.frozen import dumps, freeze_fields
from helmholtz.errors import Undecided
from helmholtz.mechanics.problem import Problem, ddot, dot
from helmholtz.results.status import Status
from helmholtz.views import pages
from helmholtz.views.abbreviations import abbreviated
from helmholtz.views.document import (
    Block,
    Details,
    Formula,
    Heading,
    Items,
    Paragraph,
    expressions,
    flattened,
    listed,
    sentence,
)
from helmholtz.views.letters import with_free_letters
from helmholtz.views.printing import with_primes

LONGEST_WHERE = 70  # characters of a region that a headline spells out
LONGEST_DERIVED = 300  # characters of an acceleration from a given Lagrangian, beyond which they are details


@dataclass(frozen=True, kw_only=True)
class SystemView:
    """How the input was read. The mappings are keyed by the name of a coordinate or a quasi-velocity."""

    coordinates: tuple[Symbol, ...] = ()
    accelerations: Mapping[str, Expr] = field(default_factory=dict)  # x'', or u' for a quasi-velocity u
    constraints: Mapping[str, Expr] = field(default_factory=dict)  # z', or a quasi-velocity itself, solved for
    parameters: tuple[Symbol, ...] = ()
    time: Symbol = field(default_factory=lambda: Symbol("t"))
    title: str = ""
    lagrangian: Expr | None = None
    dissipation: Expr | None = None
    velocities: tuple[Symbol, ...] = ()
    kinematics: Mapping[str, Expr] = field(default_factory=dict)
    values: Mapping[str, Expr] = field(default_factory=dict)
    rates: Mapping[str, Expr] = field(default_factory=dict)  # z', of a system that stays of first order
    eliminated: Mapping[str, Expr] = field(default_factory=dict)  # what was typed, in the coordinates and their rates
    unsolved: tuple[Expr, ...] = ()  # equations and constraints as typed, where they were not solved for
    forces: Mapping[str, Expr] = field(default_factory=dict)  # the known external ones
    _is_found: bool = False  # the Lagrangian, from the equations

    def __post_init__(self) -> None:
        for name in "accelerations", "constraints", "kinematics", "values", "rates", "eliminated", "forces":
            object.__setattr__(self, name, {str(key): value for key, value in getattr(self, name).items()})
        freeze_fields(self)

    @classmethod
    def of(
        cls,
        problem: Problem,
        accelerations: Mapping[Any, Expr] | None = None,
        constraints: Mapping[Any, Expr] | None = None,
        rates: Mapping[Any, Expr] | None = None,
    ) -> SystemView:
        """The view of a problem, given whatever has been solved for so far, by coordinate."""
        return cls(
            coordinates=problem.coordinates,
            accelerations=accelerations or {},
            constraints=constraints or {},
            parameters=problem.parameters + problem.unknowns,
            time=problem.time,
            title=problem.title,
            lagrangian=problem.lagrangian,
            dissipation=problem.dissipation,
            velocities=problem.velocities,
            kinematics=problem.kinematics,
            values=problem.values,
            forces=problem.forces,
            rates=rates or {},
            eliminated={x.name: value for x, value in problem.definitions.items()},
            unsolved=(() if accelerations or rates else problem.equations)
            + (() if constraints else problem.constraints),
        )

    def document(self) -> Iterator[Block]:
        if not self.coordinates and not self.velocities:
            return
        yield Heading(f"System: {self.title}" if self.title else "System", is_literal=True)
        if self.lagrangian is not None:
            yield Formula("L", self.lagrangian, "found" if self._is_found else "given")
        if self.dissipation is not None:
            yield Formula("D", self.dissipation, "given")
        yield from (Formula(dot(Symbol(x)), rate) for x, rate in self.kinematics.items())
        motion = [
            Formula((dot if Symbol(x) in self.velocities else ddot)(Symbol(x)), f)
            for x, f in self.accelerations.items()
        ]
        is_long = self.lagrangian is not None and any(len(with_primes(f.right)) > LONGEST_DERIVED for f in motion)
        yield from [Details(*motion)] if is_long else motion
        for z, rate in self.constraints.items():
            yield Formula(dot(Symbol(z)) if Symbol(z) in self.coordinates else Symbol(z), rate, "constraint")
        yield from (Formula(dot(Symbol(z)), rate, "first order") for z, rate in self.rates.items())
        yield from (Formula(Symbol(y), value, "eliminated") for y, value in self.eliminated.items())
        yield from (Formula(equation, 0) for equation in self.unsolved)
        yield from (Formula(f"Q_{x}", force, "known force") for x, force in self.forces.items())
        yield from (Formula(Symbol(name), value, "set") for name, value in self.values.items())
        if self.lagrangian is None and not (self.accelerations or self.rates or self.unsolved):
            yield Paragraph("Coordinates: ", *listed(self.coordinates), ".")
        constants = [" Constants: ", *listed(self.parameters), "."] if self.parameters else []
        yield Paragraph("Independent variable: ", self.time, ".", *constants)


@dataclass(frozen=True)
class Side:
    """The headline of the answer on one side of each abs and sign."""

    where: tuple[Basic, ...]
    answer: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(ABC):
    """An answer. Its attributes are the keys of its JSON, and hold SymPy objects.

    A subclass is a `@dataclass(frozen=True, kw_only=True)` with a `document`. Lists, dictionaries and matrices
    given to it are stored as their immutable kin.
    """

    system: SystemView
    assumptions: tuple[Basic | str, ...] = ()  # relations or sentences
    where: tuple[Basic, ...] = ()  # those of them that leave out a part of the region that the user stated
    sides: tuple[Side, ...] = ()  # if they were examined one by one
    warnings: tuple[str, ...] = ()  # doubts about how the input was read
    complete: bool = True  # false if the computation was cut short
    stopped: str = ""  # what cut it short

    def __post_init__(self) -> None:
        freeze_fields(self)
        object.__setattr__(self, "assumptions", tuple(dict.fromkeys(self.assumptions)))
        if not self.complete and not self.stopped:
            object.__setattr__(self, "stopped", "the time budget ended")

    @abstractmethod
    def document(self) -> Iterable[Block]:
        """The answer itself. The views put the system and the assumptions after it."""

    @property
    def exit_status(self) -> int:
        """From `verdict` and `valid`, where a result has them. A part of a list must not pass for the whole."""
        if getattr(self, "valid", None) is False:
            return Status.WRONG_CANDIDATE
        is_partial = self.listing() is not None and not self.complete
        return Status.UNKNOWN if is_partial or getattr(self, "verdict", None) == "unknown" else Status.ANSWERED

    def listing(self) -> Sequence[object] | None:
        """What was found, where the answer is a list."""
        return None

    def __bool__(self) -> bool:
        """False for a wrong candidate, a no, an `unknown` and an empty list."""
        if (found := self.listing()) is not None:
            return bool(found)
        return not self.is_no() and getattr(self, "verdict", None) != "unknown"

    def blocks(self, verbose: bool = False) -> list[Block]:
        """Any doubt about the input, the answer, the system as it was read, and the assumptions."""
        plain = self._plain
        system, answer, own = list(plain.system.document()), plain._located(), plain.own_symbols()
        if not verbose:
            is_cut = plain.is_no() and any(isinstance(block, Details) for block in answer)
            answer = [
                *flattened(answer, verbose=False),
                *([Paragraph("`--verbose` shows the obstruction.")] if is_cut else []),
            ]
        taken = _names(expressions(system)) | {name for name in _names(expressions(answer)) if name.isalpha()}
        blocks: list[Block] = [Paragraph(f"Warning: {w}.") for w in plain.warnings]
        blocks += with_free_letters(answer, taken - (set(own) - _names(expressions(system))), own)
        if plain.sides:
            lines = [Paragraph("where ", *listed(side.where, " and "), f": {side.answer}") for side in plain.sides]
            blocks += [Heading("Each side"), Items(lines)]
        if plain.system.lagrangian is not None:  # its label is ours too, and so is that of its D
            given = slice(1, 2 if plain.system.dissipation is None else 3)
            system[given] = with_free_letters(system[given], taken, ())
        blocks += system if verbose else flattened(system, verbose=False)
        if ordered := sorted(plain.assumptions, key=lambda item: isinstance(item, str)):
            blocks += [Heading("Assumptions"), Items(list(map(Paragraph, ordered)))]
        labels = (block.left for block in flattened(blocks) if isinstance(block, Formula))
        return abbreviated(blocks, {*taken, *(label for label in labels if isinstance(label, str))})

    def own_symbols(self) -> Sequence[str]:
        """The names in its formulas that are ours, and may be changed where the problem has the same letter."""
        return ()

    def is_no(self) -> bool:
        """From `verdict` and `valid`, where a result has them."""
        return getattr(self, "valid", None) is False or getattr(self, "verdict", "").startswith("not-")

    def evidence(self) -> Mapping[str, Expr]:
        """What a no finds to be non-zero."""
        return getattr(self, "residuals", None) or {"singular": S.One}

    def confined(self, side: tuple[Basic, ...]) -> Self:
        """Computed on one side of an abs or a sign, and with nothing that would be read as true of all."""
        return self

    def on_a_root(self) -> Self:
        """Computed for one root of equations that are nonlinear in the accelerations, and not for them as typed."""
        return self

    def headline(self) -> str:
        """The answer in a word or two, such as `not valid`."""
        blocks = list(self.document())
        heading = blocks[_headline(blocks)] if blocks else None
        return heading.text.partition(": ")[2] if isinstance(heading, Heading) else ""

    def _located(self) -> list[Block]:
        """The answer, whose headline names any part of the region to which it is confined."""
        blocks = list(self.document())
        if not (self.where or self.sides):
            return blocks
        heading = blocks[place := _headline(blocks)]
        if not self.where:
            blocks.insert(place + 1, Paragraph("That holds on every side; the details are those of the first."))
        elif isinstance(heading, Heading):
            is_short = len(" and ".join(map(with_primes, self.where))) <= LONGEST_WHERE
            where = listed(self.where, " and ") if is_short else ["the inequalities under Assumptions hold"]
            blocks[place] = Heading(heading.text, remark=("where ", *where))
        return blocks

    def __str__(self) -> str:
        return self.text()

    def text(self, *, verbose: bool = False) -> str:
        """What the command prints; `verbose` adds the grounds for a verdict, and other details."""
        return pages.text(self._text(verbose), self.stopped)

    def _text(self, verbose: bool) -> str:
        """An answer that is a problem file stands alone, so that it can be saved and read back."""
        from helmholtz.views import text

        problem = getattr(self, "problem", None)
        return problem.rstrip("\n") if isinstance(problem, str) else text.render(self.blocks(verbose))

    def latex(self, *, standalone: bool = False, verbose: bool = False) -> str:
        """LaTeX that needs only amsmath; with `standalone`, a whole document."""
        from helmholtz.views import latex

        return (pages.latex if standalone else pages.latex_body)(latex.render(self.blocks(verbose)), self.stopped)

    def to_dict(self) -> dict[str, Any]:
        """The JSON as plain Python data."""
        from helmholtz.views.json import data

        return data(self._plain)

    def to_json(self, *, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent)

    def _repr_latex_(self) -> str:
        from helmholtz.views import notebook

        return notebook.render([*self.blocks(), *([Paragraph(pages.text("", self.stopped))] if self.stopped else [])])

    def __init_subclass__(cls) -> None:
        cls.__repr__ = lambda self: str(self)  # type: ignore[method-assign]  # or @dataclass would write its own

    @property
    def _plain(self) -> Self:
        """This result in the library's own symbols, in which every view is written."""
        return self.__dict__.get("_original", self)

    def _renamed(self, restore: Callable[[Basic], Basic]) -> Self:
        renamed = freeze_fields(copy(self), restore)
        open_questions = tuple(a for a in renamed.assumptions if a is not S.true)  # the user's symbols may settle some
        renamed.__dict__.update(_original=self, assumptions=open_questions)
        return renamed

    def _cut_short(self, why: str) -> Self:
        cut = copy(self)
        cut.__dict__.update(complete=False, stopped=why)
        return cut

    def __copy__(self) -> Self:
        return _rebuilt(type(self), self.__dict__)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), dumps(self.__dict__))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _names(formulas: Iterable[Basic]) -> set[str]:
    return {x.name for formula in formulas for x in formula.atoms(Symbol, AppliedUndef)}


def _headline(blocks: list[Block]) -> int:
    """The place of the heading that gives the answer in a word; or else 0."""
    texts = (block.text if isinstance(block, Heading) else "" for block in blocks)
    return next((k for k, text in enumerate(texts) if text.startswith(("Verdict:", "Candidate:", "Relation:"))), 0)


def _rebuilt(kind: type, state: dict[str, Any]) -> Any:
    result: Any = object.__new__(kind)
    result.__dict__.update(state)
    return result


def _unpickled(kind: type, state: bytes) -> Result:
    return _rebuilt(kind, pickle.loads(state))


@dataclass(frozen=True, kw_only=True)
class Unknown(Result):
    """What any verb returns when it has no answer at all. It is false, and has no length."""

    verdict: str = "unknown"
    reason: str = ""
    lagrangians: tuple[Expr, ...] = ()

    def document(self) -> Iterator[Block]:
        yield Heading("Verdict: unknown")
        if self.reason != self.stopped:
            yield sentence(self.reason)

    def _cut_short(self, why: str) -> Self:
        cut = super()._cut_short(why)
        cut.__dict__.update(reason=why)
        return cut

    def _no_sequence(self, *_: object) -> NoReturn:
        raise Undecided(f"there is no answer to count or list: {self.reason}")

    __len__ = __iter__ = __getitem__ = _no_sequence

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"no `{name}`, because the verdict is unknown: {self.__dict__.get('reason')}")
