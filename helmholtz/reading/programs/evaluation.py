"""The value of an expression, in terms. Nothing is run: the trees are walked, and only known functions are applied."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.programs import arrays, library, terms
from helmholtz.reading.programs.arrays import count
from helmholtz.reading.programs.dtypes import dtype_of, of_one_type
from helmholtz.reading.programs.names import USUAL_NAMES, constant
from helmholtz.reading.programs.sharing import inside, sharing, with_shares
from helmholtz.reading.programs.syntax import JULIA, Fault, Language, Misfit, Syntax
from helmholtz.reading.programs.terms import Term, Unread, Variable, integer, typed, unread, whole
from helmholtz.reading.programs.values import Class, Frame, Function, Library, Record, part

Solver = Callable[[Library, list[Any], dict[str, Any], int], Any]


class Evaluation:
    """While it `is_lenient`, as in a driver, what cannot be read gets the value `Unread`. Otherwise it is a fault."""

    def __init__(self, language: Language, kept: Collection[str], functions: Collection[str]) -> None:
        self.language, self.kept, self.arbitrary = language, kept, functions
        self.file = self.frame = Frame()
        self.is_lenient, self.steps, self.depth = True, 0, 0
        self.solvers: dict[str, Solver] = {}
        self.library = library.Functions(language)
        self.first_uses: dict[int, int] = {}  # the step, by the id of a function's syntax
        self.unpacked: Syntax | None = None  # the call of which MATLAB takes more than the first result
        self.uses_jax = False
        self._undefined: dict[str, Variable] = {}
        self._ends: list[int | None] = []

    def value(self, node: Syntax) -> Any:
        self.steps += 1
        self.depth += 1
        if self.steps > limits.PROGRAM_STEPS:
            raise InputError(f"line {node.line}: the program takes more than the limit of {limits.PROGRAM_STEPS} steps")
        try:
            with _faults(node.line):
                if self.depth > 2 * limits.NESTING:
                    raise Fault(f"calls and brackets are nested more deeply than the limit of {2 * limits.NESTING}")
                result = getattr(self, f"_{node.kind}")(node)
                if isinstance(result, Unread) and not self.is_lenient:
                    raise result.fault
                return self.used(result) if node.kind in ("name", "attribute") else result
        except Fault as fault:
            if not self.is_lenient:
                raise
            return self.lost(node, Unread(fault))
        finally:
            self.depth -= 1

    def used(self, value: Any) -> Any:
        if isinstance(value, Function) and self.is_lenient:
            self.first_uses.setdefault(id(value.syntax), self.steps)
        return value

    def attempt(self, line: int, work: Callable[[], Any]) -> Any:
        """A part of a statement, whose other parts have their effects even if this one cannot be read."""
        try:
            with _faults(line):
                return work()
        except Fault as fault:
            if not self.is_lenient:
                raise
            return Unread(fault)

    def lost(self, node: Syntax, value: Unread) -> Unread:
        """What is left of a statement that could not be read."""
        return value

    def apply(self, called: Function | Class, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _number(self, node: Syntax) -> Term:
        if node.text in ("True", "False"):
            return whole(node.text == "True", bool)
        return typed(terms.literal(node.text), int if node.text.isdigit() else float)

    def _string(self, node: Syntax) -> str:
        return node.text

    def _nothing(self, node: Syntax) -> None:
        return None

    def _colon(self, node: Syntax) -> slice:
        return slice(None)

    def _last(self, node: Syntax) -> Term:
        if not self._ends or self._ends[-1] is None:
            raise Fault("`end` needs an array whose size the program gives")
        return whole(self._ends[-1])

    def _refused(self, node: Syntax) -> None:
        raise Fault(node.text)

    def _opaque(self, node: Syntax) -> None:
        raise with_shares(Fault(node.text), [self.value(operand) for operand in node.args if self.is_lenient])

    _starred = _keyword = _fields = lambda self, node: self._refused(replace(node, text="this syntax is not read"))

    def _name(self, node: Syntax) -> Any:
        name, holder = node.text, self.frame.holder(node.text)
        if holder is not None and name not in holder.names:  # declared global, and never set
            holder.names[name] = self.open(name)
        value = self._built_in(name) if holder is None else holder.names[name]
        if isinstance(value, Unread) and not self.is_lenient and holder is not None:
            raise type(value.fault)(
                f"the value of {name} is not known (line {value.fault.line or node.line}: {value.fault}). "
                f"If it is a constant, list it in `parameters`, or give its value (--set {name}=...)"
            )
        return value

    def _built_in(self, name: str) -> Any:
        if name not in self.kept and (known := constant(name, self.language, False)) is not None:
            return known
        if name in USUAL_NAMES:
            return Library(USUAL_NAMES[name])
        if name not in self.kept and (library.is_known(name) or name in self.solvers):
            return Library(name)
        return self._undefined.setdefault(name, self.open(name, is_given=False))

    def open(self, name: str, is_given: bool = True) -> Variable:
        variable = Variable(name, is_given=is_given)
        variable.is_scalar = name in self.kept
        return variable

    def as_kept(self, name: str, value: Any) -> Any:
        """A constant that the user has listed or set stays a name, whatever number the program gives it."""
        if name not in self.kept or not isinstance(value, Term) or value.varies:
            return value
        if any(x.name == name for x in value.variables):
            return value
        variable = self.open(name)
        variable.replaces = None if unread(value) else id(value) if value.number is None else value.number
        return variable

    def _operator(self, node: Syntax) -> Any:
        """A long sum is nested to the left, and is walked without recursion."""
        chain = []
        while node.kind == "operator":
            chain.append(node)
            node = node.args[0]
        result = self.value(node)
        for link in reversed(chain):
            with _faults(link.line):
                result = arrays.operate(link.text, result, self.value(link.args[1]), self.language)
        return Unread(result.fault) if isinstance(result, Unread) else result  # a grid no longer starts where it did

    def _negative(self, node: Syntax) -> Any:
        return arrays.plain(-arrays.array(self.value(node.args[0])), self.language)

    def _transpose(self, node: Syntax) -> Any:
        return self.library(Library("transpose"), [self.value(node.args[0])], {}, False)

    def _tuple(self, node: Syntax) -> tuple[Any, ...]:
        return tuple(self._arguments(node.args)[0])

    def _list(self, node: Syntax) -> Any:
        entries = self._arguments(node.args)[0]
        is_numeric = all(isinstance(x, Term) for x in entries) or self.language is not JULIA
        return arrays.array(entries) if is_numeric and not self.language.is_python else entries

    def _rows(self, node: Syntax) -> Any:
        rows = [self._arguments(row.args)[0] for row in node.args]
        if any(not isinstance(x, Term | np.ndarray) for row in rows for x in row) and self.language is JULIA:
            return [y for row in rows for x in row for y in (x if isinstance(x, list) else [x])]  # equations
        return arrays.joined(rows, self.language)

    def _record(self, node: Syntax) -> Record:
        fields = self._arguments(node.args)[1]
        return Record({name: self.as_kept(name, x) for name, x in fields.items()}, is_ordered=self.language is JULIA)

    def _range(self, node: Syntax) -> Any:
        first, *step, last = values = [self.value(end) for end in node.args]
        if any(integer(x) is None for x in values) or abs(count(last) - count(first)) > 2 * limits.DIMENSION:
            if all(isinstance(x, Term) and x.number is not None for x in values) and not self.is_lenient:
                raise Misfit("the ends of a range must be whole numbers")
            return self.library(Library("linspace"), [first], {}, False)
        by = count(step[0]) if step else 1
        found = arrays.array([whole(k) for k in range(count(first), count(last) + (1 if by > 0 else -1), by)])
        return arrays.plain(found, self.language)

    def _slice(self, node: Syntax) -> slice:
        return slice(*(None if end is None else count(end) for end in map(self.value, node.args)))

    def _attribute(self, node: Syntax) -> Any:
        with sharing([owner := self.value(node.args[0])]):
            return self.field(owner, node.text)

    def field(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Unread):
            return owner
        if isinstance(owner, Library):
            return self.imported(f"{owner.path}.{name}")
        if isinstance(owner, Record | Class):
            kind = owner if isinstance(owner, Class) else owner.kind
            if isinstance(owner, Record) and name in owner.fields:
                return self.as_kept(name, owner.fields[name])
            if (
                isinstance(owner, Record)
                and owner.lost is not None
                and not (kind and isinstance(kind.members.get(name), Function))
            ):
                return self.as_kept(name, owner.lost)
            if kind is None or name not in kind.members:
                raise Fault(f"there is no field {name}")
            member = kind.members[name]
            if isinstance(member, Function) and member.syntax.args[1].text == "property":
                return self.as_kept(name, self.apply(member, [owner], {}))
            is_method = isinstance(member, Function) and not member.bound and member.parameters[:1] == ["self"]
            return replace(member, bound=(owner,)) if is_method else self.as_kept(name, member)
        if self.language.is_python and name in ("T", "size", "shape") and not isinstance(owner, Variable):
            return self.library(Library("transpose" if name == "T" else name), [owner], {}, False)
        if name == "dtype" and isinstance(owner, np.ndarray):
            return Library(dtype_of(owner).__name__)
        if not isinstance(owner, Variable):
            raise Fault(f".{name} is not read")
        return self.as_kept(name, part(owner, name, name))

    def callable(self, value: Any) -> Any:
        """The method that stands for an object which is called."""
        is_object = isinstance(value, Record) and value.kind is not None and "__call__" in value.kind.members
        return self.field(value, "__call__") if is_object else value

    def imported(self, path: str) -> Any:
        """SciPy's physical constants stay names. Its e is a charge."""
        package, name = path.rpartition(".")[::2]
        self.uses_jax |= path.partition(".")[0] == "jax"
        if package == "scipy.constants" and name != "pi":
            return self._undefined.setdefault(path, self.open(name))
        known = constant(name, self.language, True)
        return Library(path) if known is None or name == "random" else known

    def _index(self, node: Syntax) -> Any:
        owner, written = self.value(node.args[0]), node.args[1:]
        with sharing([owner] if any(index.kind == "slice" for index in written) else inside(owner)):
            found = self._entry(owner, written)
        is_shared = self.language.is_python or node.text == "view" or not isinstance(found, np.ndarray)
        return found if is_shared else found.copy()

    def _entry(self, owner: Any, written: Sequence[Syntax]) -> Any:
        indices = self.indices(owner, written)
        if lost := unread(owner, *indices):
            raise lost[0].fault
        if isinstance(owner, Library) and owner.name == "r_":
            return of_one_type(np.hstack(list(map(arrays.array, indices))))
        if isinstance(owner, Record) and owner.kind and "__getitem__" in owner.kind.members:
            return self.apply(self.field(owner, "__getitem__"), indices, {})
        if len(indices) == 1 and isinstance(indices[0], str):
            return self.field(owner, indices[0])
        if not isinstance(owner, Variable) or owner.is_scalar:
            ordered = isinstance(owner, Record) and owner.is_ordered
            return arrays.entry(tuple(owner.fields.values()) if ordered else owner, indices, self.language)
        key = tuple(map(count, indices))
        if min(key, default=-1) < self.language.first:
            raise Fault(f"the program does not give the length of {owner.name}")
        return part(owner, key, "_".join(map(str, [owner.alias or owner.name, *key])))

    def indices(self, owner: Any, written: Sequence[Syntax]) -> list[Any]:
        shape = owner.shape if isinstance(owner, np.ndarray) else [len(owner)] if isinstance(owner, tuple) else []
        ends = shape if len(shape) == len(written) else [int(np.prod(shape)) if shape else None] * len(written)
        found = []
        for index, end in zip(written, ends):
            self._ends.append(end)
            try:
                found.append(self.value(index))
            finally:
                self._ends.pop()
        return found

    def _arguments(self, written: Sequence[Syntax]) -> tuple[list[Any], dict[str, Any]]:
        return self.spread(written, self.operands(written))

    def operands(self, written: Sequence[Syntax]) -> list[Any]:
        return [self.value(node.args[0] if node.kind in ("keyword", "starred") else node) for node in written]

    def spread(self, written: Sequence[Syntax], values: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        """Those that are given by their place, and those by a keyword."""
        arguments, keywords = [], {}
        for node, value in zip(written, values):
            if node.kind == "starred":
                arguments += arrays.items(value, self.language)
            elif node.kind != "keyword":
                arguments.append(value)
            elif node.text:
                keywords[node.text] = value
            elif isinstance(value, Record) and value.lost is None:
                keywords |= value.fields
            else:
                raise Fault("the keywords after ** are not known")
        return arguments, keywords


@contextmanager
def _faults(line: int) -> Iterator[None]:
    """NumPy tells whether sizes fit, and Python whether kinds do."""
    try:
        yield
    except Fault as fault:
        raise fault.at(line) from None
    except InputError:
        raise
    except IndexError:
        raise Misfit("an index is past the end of its array").at(line) from None
    except ValueError:
        raise Misfit("the sizes of the arrays do not fit").at(line) from None
    except (TypeError, ArithmeticError):
        raise Fault("this operation is not read on such values").at(line) from None
