"""A verb with its problem, in plain SymPy, and how it is typed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol

import helmholtz
from helmholtz.api.calling import DEFAULT_TIMEOUT
from helmholtz.api.gallery import resolve
from helmholtz.geometry.jets import JetSpace
from helmholtz.mechanics.problem import HIGHEST_ORDER, as_table
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.testing.calculus import symbols
from helmholtz.testing.spelling import Spelling

# What a verb takes beside a table of keys.
_ARGUMENTS = {"verify": ("lagrangian", "dissipation"), "analyze": ("other",)}
_WITHOUT_EFFECT = "title", "source", "values"


@dataclass(frozen=True)
class Question:
    """`keys` are those of a problem file and its options. An equation or a constraint is an expression that is zero.

    For `identify` they hold the `columns` of one recording.
    """

    verb: str
    keys: Mapping[str, Any]
    spelling: Spelling = field(default_factory=Spelling)
    sizes: Mapping[Symbol, float] = field(default_factory=dict)  # at which to evaluate, where they are far from 1

    @classmethod
    def of(cls, verb: str, problem: Any = None, **keys: Any) -> "Question":
        """From a problem and keywords as the verb takes them. The two of `compare` are `lagrangian` and `other`.

        A recording is a dictionary of columns, with the time first.
        """
        if verb == "identify":
            time, *coordinates = columns = {Symbol(name): column for name, column in problem.items()}
            return cls(verb, {"columns": columns, "time": time, "coordinates": tuple(coordinates), **keys})
        second = {key: keys.pop(key) for key in ("other", "other_dissipation") if key in keys}
        read = read_problem(resolve(problem), HIGHEST_ORDER, **keys)
        table = {key: value for key, value in as_table(read).items() if key not in _WITHOUT_EFFECT}
        table |= table.pop("options", {}) | {key: read_expression(value, read) for key, value in second.items()}
        if not read.is_partial:
            table.pop("independent", None)
        return cls(verb, table)

    @property
    def time(self) -> Symbol:
        return self.keys.get("time", Symbol("t"))

    @property
    def coordinates(self) -> tuple[Symbol, ...]:
        return tuple(self.keys["coordinates"])

    @property
    def jets(self) -> JetSpace:
        """For the names of the derivatives only."""
        return JetSpace(tuple(self.keys.get("independent", [self.time])), self.coordinates)

    @property
    def expressions(self) -> list[Basic]:
        found: list[Basic] = []
        mapped(self.keys, found.append)
        return found

    @property
    def constants(self) -> list[Symbol]:
        """The parameters and the unknowns, and any that only a second Lagrangian holds."""
        jets, functions = self.jets, {f.name for f in self.keys.get("functions", ())}
        stated = [self.keys.get(key, sp.S.Zero) for key in ("other", "other_dissipation")]
        held = symbols(*self.keys.get("parameters", ()), *self.keys.get("unknowns", ()), *stated)
        return [x for x in held if not (jets.jet(x) or x in jets.independent or x.name in functions)]

    def has(self, *keys: str) -> bool:
        return any(self.keys.get(key) for key in keys)

    def changed(self, **keys: Any) -> "Question":
        """None takes a key away."""
        return replace(self, keys={key: value for key, value in {**self.keys, **keys}.items() if value is not None})

    def ask(self, timeout: float = DEFAULT_TIMEOUT) -> Any:
        """The answer of its verb."""
        arguments, keywords = self._call()
        return getattr(helmholtz, self.verb)(*arguments, **keywords, timeout=timeout)

    def __str__(self) -> str:
        """The call, to be pasted. SymPy objects need `from sympy import *`."""
        arguments, keywords = mapped(self._call(), lambda x: _Code(sp.srepr(x)))
        listed = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in keywords.items())]
        return f"helmholtz.{self.verb}({', '.join(listed)})"

    def _call(self) -> tuple[list[Any], dict[str, Any]]:
        table = self.spelling.written(self.keys, self.jets)
        if self.verb == "identify":
            return [table.pop("columns")], table
        if self.verb == "compare":
            return [table.pop("lagrangian"), table.pop("other")], table
        keywords = {key: table.pop(key) for key in _ARGUMENTS.get(self.verb, ()) if key in table}
        return [table], keywords


class _Code(str):
    __repr__ = str.__str__


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """With a change made to every SymPy object in nested tables, their keys included."""
    if isinstance(value, Basic):
        return change(value)
    if isinstance(value, Mapping):
        return {mapped(key, change): mapped(item, change) for key, item in value.items()}
    return type(value)(mapped(item, change) for item in value) if isinstance(value, tuple | list) else value


def plain(formula: Expr, question: Question) -> Expr:
    """A formula of an answer in the symbols of the question, and with its decimals as the fractions that they are."""
    formula = question.spelling.read(formula, question.jets)
    return formula.xreplace({x: sp.Rational(str(x)) for x in formula.atoms(sp.Float)})
