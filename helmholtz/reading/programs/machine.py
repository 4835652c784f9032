"""Calls. The file's own functions are followed, and of any other only what it may change is noted."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from helmholtz.reading.programs import arrays, effects, library
from helmholtz.reading.programs.sharing import copied, inside, reached, sharing, spoil, with_shares
from helmholtz.reading.programs.statements import Returned, Statements
from helmholtz.reading.programs.syntax import MATLAB, Fault, Language, Syntax
from helmholtz.reading.programs.terms import Term, Unread, Variable, integer, unread
from helmholtz.reading.programs.values import Class, Frame, Function, Library, Record

# NumPy has functions of the same names.
_METHODS = {"dot", "reshape", "ravel", "flatten", "tolist", "sum", "transpose", "squeeze", "astype"}


class _Method(NamedTuple):
    """One that an array, a list or a dictionary brings with it."""

    owner: Any


class Machine(Statements):
    def __init__(self, language: Language, kept: Collection[str], functions: Collection[str]) -> None:
        super().__init__(language, kept, functions)
        self.state: Sequence[Variable] = ()  # while a right-hand side is read
        self.stem = ""  # the name of the state vector there
        self.called: list[Function] = []
        self._called_back: list[Syntax] = []

    def _call(self, node: Syntax) -> Any:
        head, written, takes_all = node.args[0], node.args[1:], node is self.unpacked
        called = self._callee(head)
        if (
            self.language is MATLAB
            and isinstance(called, Term | np.ndarray)
            and not isinstance(called, Variable | Unread)
        ):
            return self._entry(called, written)
        values = self.operands(written)
        try:
            arguments, keywords = self.spread(written, values)
        except Fault:
            self._not_followed(called, head, values, {})
            raise
        if isinstance(called, _Method):
            return self._method(called.owner, head, arguments, keywords)
        if isinstance(called, Function) and node.text:
            each = np.frompyfunc(lambda *entries: self.apply(called, entries, keywords), len(arguments), 1)
            return each(*map(arrays.array, arguments))
        if isinstance(called, Function) and self.language is MATLAB:
            self.unpacked = called.syntax.args[2] if takes_all else None  # a handle passes the results on
            results = self.apply(called, arguments, keywords)
            return results[0] if called.syntax.args[1].args[1:] and not takes_all else results
        if isinstance(called, Function | Class):
            return self.apply(called, arguments, keywords)
        if isinstance(called, Library) and called.name in self.solvers:
            return self.solvers[called.name](called, arguments, keywords, node.line)
        with sharing(self._not_followed(called, head, arguments, keywords)):
            if isinstance(called, Library):
                return self.library(called, arguments, keywords, bool(node.text))
            is_vector = isinstance(called, Variable) and called.is_given and called.name not in self.arbitrary
            is_entry = is_vector and (called.role == "state" or all(integer(x) is not None for x in arguments))
            if self.language is MATLAB and is_entry:
                return self._entry(called, written)
            return self._arbitrary(called, head.text, arguments)

    def _callee(self, head: Syntax) -> Any:
        if head.kind != "attribute" or not self.language.is_python:
            return self.callable(self.value(head))
        owner = self.value(head.args[0])
        is_dictionary = isinstance(owner, Record) and owner.kind is None
        is_passed_in = isinstance(owner, Variable) and owner.is_given and not owner.package and head.text == "get"
        if isinstance(owner, np.ndarray | list) or (is_dictionary and head.text not in owner.fields) or is_passed_in:
            return _Method(owner)
        called = self.attempt(head.line, lambda: self.field(owner, head.text))
        is_member = isinstance(owner, Class | Record) and isinstance(called, Unread) and called.shares
        return Unread(with_shares(called.fault, [owner])) if is_member else self.used(self.callable(called))

    def _arbitrary(self, called: Any, name: str, arguments: list[Any]) -> Term:
        """A function that is passed in, such as a force u(t), stays arbitrary."""
        if isinstance(called, Unread):
            raise Fault(str(called.fault)).at(called.fault.line)  # without what the function itself may be
        if not isinstance(called, Variable) or called.role != "constant":
            raise Fault(f"{name or 'this'} is not a function; a product needs *")
        name = called.alias or called.name
        if not (name in self.arbitrary or called.is_given):
            raise Fault(f'the function {name} is not in this file; if it is arbitrary, list "{name}(x)" in `functions`')
        if not arguments or not all(isinstance(x, Term) for x in arguments):
            raise Fault(f"{name} is not in this file, and is read as an arbitrary function of numbers only")
        return unread(*arguments)[0] if unread(*arguments) else Term("call", arguments, called)

    def _not_followed(self, called: Any, head: Syntax, arguments: list[Any], keywords: dict[str, Any]) -> list[Any]:
        """Forgets what the call may change, and returns the containers that its result may be."""
        name = called.name if isinstance(called, Library) else head.text
        if not self.is_lenient:  # where the call is a fault in any case, or has only numbers
            return []
        sets_names = effects.sets_names(called, name, bool(arguments or keywords), self.language)
        if head.kind == "name" and (sets_names or (name == "locals" and self.frame is self.file)):
            self.lose_all(Fault(f"`{name}` may change it").at(head.line))
        fault = Fault(f"`{name or 'this call'}` is not followed, and may change it; if it does not, hand it a copy")
        given = [called.owner if isinstance(called, _Method) else called, *arguments, *keywords.values()]
        changed = (
            [] if isinstance(called, Function) else effects.written(given[0], name, arguments, keywords, self.language)
        )
        if self.language is not MATLAB and not (isinstance(called, Library) and library.is_known(name)):
            for function in (x for x in [*given, *reached(unread(called))] if isinstance(x, Function)):
                self._call_back(function, given, fault.at(head.line))
        for container in reached(changed):
            spoil(container, fault.at(head.line))
        return [*changed, *effects.returned(called, name, given[1:])]

    def _call_back(self, function: Function, others: list[Any], fault: Fault) -> None:
        """A function of the file that is handed on may be called any number of times, with what goes with it."""
        if any(function.syntax is syntax for syntax in self._called_back):
            return
        names = [p.text for p in function.syntax.args[0].args[len(function.bound) :] if not p.args]
        arguments = {name: self.any_of(name, others) for name in names if name not in function.keywords}
        self._called_back.append(function.syntax)
        with self._perhaps(fault, True, fault):
            self.attempt(fault.line, lambda: self.apply(function, [], arguments))
        self._called_back.pop()

    def _method(self, owner: Any, head: Syntax, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Of an array, a list or a dictionary."""
        name = head.text
        spoil(keywords.get("out"), Fault(f".{name}() may change it").at(head.line))
        if name == "copy":
            return copied(owner)
        if isinstance(owner, Variable):  # whether it has the key is not known, so the default does not count
            if not arguments or not isinstance(arguments[0], str):
                raise Fault(".get() is read only with the name of a constant")
            return self.field(owner, arguments[0])
        if isinstance(owner, Record):
            if name == "get" and arguments and isinstance(arguments[0], str):
                default = [*arguments, None][1] if owner.lost is None else owner.lost
                return self.as_kept(arguments[0], owner.fields.get(arguments[0], default))
            if name == "update" and all(isinstance(x, Record) and x.lost is None for x in arguments):
                for key, value in [
                    pair for given in (*(x.fields for x in arguments), keywords) for pair in given.items()
                ]:
                    self.set(owner.fields, key, value)
                return None
            if name == "values" and owner.lost is None:
                return list(owner.fields.values())
            if name in ("get", "values", "items"):
                raise with_shares(Fault(f".{name}() is not read"), inside(owner))
        elif isinstance(owner, list) and name in ("append", "extend") and len(arguments) == 1:
            self.changed(owner)
            added = (
                arguments
                if name == "append"
                else self.attempt(head.line, lambda: arrays.items(arguments[0], self.language))
            )
            return spoil(owner, added.fault) if isinstance(added, Unread) else owner.extend(added)
        elif name in _METHODS and isinstance(owner, np.ndarray):
            with sharing(effects.returned(None, name, [owner])):
                return self.library(Library(name), [owner, *arguments], keywords, False)
        if name in effects.KEEPING_METHODS:
            raise Fault(f".{name}() is not read")
        spoil(owner, with_shares(Fault(f".{name}() may change it").at(head.line), arguments))
        raise with_shares(Fault(f".{name}() is not read"), [owner])

    def apply(self, called: Function | Class, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(called, Class):
            return self._instance(called, arguments, keywords)
        frame = Frame(
            called.frame, called, self._bound(called, [*called.bound, *arguments], called.keywords | keywords)
        )
        for name, value in frame.names.items():
            if isinstance(value, np.ndarray) and self.state and list(map(id, value.flat)) == list(map(id, self.state)):
                frame.holds_state = True
                self.stem = name if not any(f.name for f in self.called) else self.stem
        self.called.append(called)
        outer, self.frame = self.frame, frame
        changes, self._changes = self._changes, self._changes if self.is_lenient else []
        try:
            return self._result(called.syntax)
        finally:
            self.frame, self._changes = outer, changes

    def _result(self, function: Syntax) -> Any:
        _, results, body = function.args
        try:
            value = self.value(body)
            value = None if self.language.is_python and body.kind == "block" else value
        except Returned as returned:
            value = returned.value
        if results.args:
            if results.args[0].text not in self.frame.names:
                raise Fault(f"{function.text} never sets its result {results.args[0].text}").at(function.line)
            values = tuple(self.frame.names.get(result.text) for result in results.args)
            value = values if values[1:] else values[0]
        if self.frame.left is None:
            return value
        step, fault = self.frame.left
        self._forget_after(step, Fault("it is set only if the function has not returned here").at(fault.line))
        return Unread(with_shares(fault, [value]))

    def _bound(self, called: Function, arguments: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
        parameters = called.syntax.args[0].args
        placed = [p.text for p in parameters if p.kind in ("name", "keyword")]
        names = dict(zip(placed, arguments))
        if starred := [p.text for p in parameters if p.kind == "starred"]:
            names[starred[0]] = tuple(arguments[len(placed) :])
        elif len(arguments) > len(placed):
            raise Fault(f"{called.name or 'the function'} is given more arguments than it takes")
        for rest in (p.text for p in parameters if p.kind == "record"):
            declared = {p.text for p in parameters}
            names[rest] = Record({key: self.as_kept(key, x) for key, x in keywords.items() if key not in declared})
            keywords = {key: x for key, x in keywords.items() if key in declared}
        names = called.defaults | names | keywords
        if missing := [p.text for p in parameters if p.text not in names]:
            raise Fault(f"{called.name or 'the function'} is called without its {missing[0]}")
        return {name: self.as_kept(name, value) for name, value in names.items()}

    def _instance(self, kind: Class, arguments: Sequence[Any], keywords: dict[str, Any]) -> Record:
        record = Record({}, kind)
        if "__init__" not in kind.members:
            defaults = {name: copied(x, is_deep=True) for name, x in kind.members.items() if name in kind.fields}
            given = defaults | dict(zip(kind.fields, arguments)) | keywords
            if len(arguments) > len(kind.fields) or any(name not in given for name in kind.fields):
                raise Fault(f"these are not the fields of {kind.name}")
            record.fields, record.is_ordered = {name: given[name] for name in kind.fields}, kind.is_ordered
            arguments, keywords = (), {}
        for method in (kind.members.get(name) for name in ("__init__", "__post_init__")):
            if isinstance(method, Function):
                self.apply(method, [record, *arguments], keywords)
        return record
