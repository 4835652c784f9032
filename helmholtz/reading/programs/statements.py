"""The effect of statements on the values of names."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from helmholtz.reading.programs import arrays
from helmholtz.reading.programs.dtypes import cast, dtype_of
from helmholtz.reading.programs.effects import READING_PACKAGES
from helmholtz.reading.programs.evaluation import Evaluation
from helmholtz.reading.programs.names import PACKAGES, constant
from helmholtz.reading.programs.sharing import inside, reached, shared, sharing, spoil, with_shares
from helmholtz.reading.programs.syntax import JULIA, MATLAB, Fault, Language, Misfit, Syntax, not_straight
from helmholtz.reading.programs.terms import Unread, Variable, unread
from helmholtz.reading.programs.values import Class, Frame, Function, Library, Record, part

IGNORED = ("_", "~")
_PARTED = "+= and its kin change an array under its other names in NumPy, and not in JAX; write a = a + b"
_CONVERTED = "whether a conversion to another `dtype` copies depends on the width of the numbers; write into a .copy()"


class Returned(Exception):
    def __init__(self, value: Any) -> None:
        self.value = value


class _Setting(NamedTuple):
    """Of a name, a field or a member."""

    names: dict[str, Any]
    name: str
    old: Any


def _perhaps_set(line: int) -> Fault:
    return Fault("it is set inside a loop or a branch").at(line)


class Statements(Evaluation):
    def __init__(self, language: Language, kept: Collection[str], functions: Collection[str]) -> None:
        super().__init__(language, kept, functions)
        self._globals = Frame() if language is MATLAB else self.file
        self._functions = Frame()  # MATLAB's, which do not see the variables of the script
        self._changes: list[list[Any]] = []  # for each open loop or branch of a driver, what was set in it
        self._history: list[tuple[int, Any]] = []  # of all that a driver sets again, with the step
        self._parted: list[tuple[Any, Any]] = []  # arrays before and after a += that may have been JAX's
        self.is_rehearsing = False
        self.file.parent = self._functions

    def run(self, program: Syntax) -> None:
        try:
            self.value(program)
        except Returned:
            return

    def _block(self, node: Syntax) -> Any:
        """Its value is that of its last statement, as in Julia."""
        hoisted = [s for s in node.args if self.language is MATLAB and s.kind == "function" and s.text]
        result = None
        for statement in (*hoisted, *(s for s in node.args if not any(s is h for h in hoisted))):
            result = self.value(statement)
        return result

    def lost(self, node: Syntax, value: Unread) -> Unread:
        targets = node.args if node.kind == "refused" else node.args[:1] if node.kind in ("assign", "update") else ()
        for target in targets:
            self._lose(target, _perhaps_set(node.line) if self._changes else value.fault)
        return value

    def _lose(self, target: Syntax, fault: Fault) -> None:
        if target.kind in ("tuple", "list", "fields", "starred", "rows", "row"):
            for inner in target.args:
                self._lose(inner, fault)
            return
        root = target
        while root.args:
            root = root.args[0]
        if root is not target and self.language is not MATLAB and self.frame.holder(root.text) is not None:
            spoil(self.value(target.args[0]), fault)
        else:
            self.bind(root.text, Unread(fault))

    def lose_all(self, fault: Fault) -> None:
        """Code that is not in the file may have set any name."""
        for names in (self.file.names, self.frame.names):
            for name, x in names.items():
                is_data = not isinstance(x, Variable | Library | Function | Class)
                if is_data and x is not constant(name, self.language, True):
                    names[name] = self.as_kept(name, Unread(with_shares(fault, [x])))

    def bind(self, name: str, value: Any) -> None:
        frame, holder = self.frame, self.frame.holder(name)
        is_shared = holder is not None and holder.function is not None and not self.language.is_python
        frame = holder if holder is not None and (is_shared or name in frame.outer) else frame
        if isinstance(value, Variable) and not value.alias and self._may_name(name, value):
            value.alias = name
        self.set(frame.names, name, value, is_new=name not in frame.names)

    def set(self, names: dict[str, Any], name: str, value: Any, is_new: bool = False) -> None:
        self.changed(_Setting(names, name, names.get(name)), is_new)
        names[name] = self.as_kept(name, value)

    def _may_name(self, name: str, value: Variable) -> bool:
        """x = y[0] names an entry, unless x is set again and so is something else too."""
        function = self.frame.function
        if function is None or name in IGNORED or not (self.frame.holds_state or value.role == "constant"):
            return False
        settings = (s.args[0] for s in function.syntax.walk() if s.kind in ("assign", "update"))
        counts = Counter(n.text for x in settings for n in (x.args[:1] if x.kind in ("index", "call") else x.walk()))
        is_entry = value.role == "state" or (value.role == "constant" and value.name[-1].isdigit() and value.is_given)
        return is_entry and counts[name] == 1 and value.name not in self.kept

    def forget_since(self, function: Function) -> None:
        """What changed after the driver had used the function had two values for it, and neither counts."""
        first = self.first_uses.get(id(function.syntax), self.steps)
        self._forget_after(first, Fault(f"it changes after {function.name or 'the function'} is first used"))

    def _forget_after(self, first: int, fault: Fault) -> None:
        self._forget([changed for step, changed in self._history if step > first], fault)

    def _forget(self, changes: list[Any], fault: Fault) -> None:
        for changed in changes:
            if isinstance(changed, _Setting):
                names, name, old = changed
                names[name] = self.as_kept(name, Unread(with_shares(fault, [old, names.get(name)])))
            else:
                spoil(changed, fault)

    def changed(self, container: Any, is_new: bool = False) -> None:
        if self.is_lenient and not is_new:
            self._history.append((self.steps, container))
        for changes in self._changes:
            changes.append(container)
        written = [container] if isinstance(container, np.ndarray) else []
        for old, new in self._parted:
            if any(np.may_share_memory(x, old) for x in written):
                spoil(new, Fault(_PARTED))
                written.append(new)
        for pair in self.library.converted:
            for one, other in pair, pair[::-1]:
                if any(np.may_share_memory(x, one) for x in written):
                    spoil(other, Fault(_CONVERTED))

    def _assign(self, node: Syntax) -> Any:
        self.unpacked = node.args[1] if node.args[0].kind in ("tuple", "list") and node.args[0].args[1:] else None
        target, value = node.args[0], self.value(node.args[1])
        if node.text and target.kind != "index":  # du .= ...
            if not isinstance(whole := self.value(target), np.ndarray):
                raise Fault("only an array can be set in place")
            whole[...] = arrays.array(value)
            self.changed(whole)
        else:
            self._store(target, value)
        return value

    def _update(self, node: Syntax) -> Any:
        target = node.args[0]
        old, operand = map(self.value, node.args)
        new = self.attempt(node.line, lambda: arrays.operate(node.text, old, operand, self.language))
        if self.language.is_python or (self.language is JULIA and node.text.startswith(".")):  # in place
            if isinstance(old, np.ndarray):
                new = cast(arrays.array(new), dtype_of(old)) if self.language.is_python else new
            if isinstance(old, np.ndarray) and self.uses_jax:
                new = np.broadcast_to(new, np.broadcast_shapes(old.shape, new.shape)).copy()
                self.changed(old)
                spoil(old, Fault(_PARTED).at(node.line))
                self._parted.append((old, new))
            elif isinstance(old, np.ndarray) or (isinstance(old, list) and isinstance(new, list)):
                old[:], new = new, old
                self.changed(old)
            else:
                spoil(old, new.fault if unread(new) else Fault("it may be changed in place").at(node.line))
        self._store(target, new)
        return new

    def _store(self, target: Syntax, value: Any) -> None:
        if target.kind == "name":
            self.bind(target.text, value)
        elif target.kind == "fields":
            for name in target.args:
                self.bind(name.text, self.field(value, name.text))
        elif target.kind in ("tuple", "list"):
            with sharing(inside(value)):
                self._unpack(target.args, value)
        elif target.kind in ("attribute", "index", "call"):
            self._store_part(target, value)
        else:
            raise Fault("this cannot be assigned to")

    def _unpack(self, targets: Sequence[Syntax], value: Any) -> None:
        if isinstance(value, Unread):
            values: list[Any] = [Unread(value.fault)] * len(targets)
        elif isinstance(value, Variable) and self.language is not MATLAB:
            first = self.language.first
            values = [part(value, (k,), f"{value.name}_{k}") for k in range(first, first + len(targets))]
        elif self.language is MATLAB and not isinstance(value, tuple):
            raise Fault("several results are taken from a call that gives one")
        else:
            values = arrays.items(value, self.language)
        if len(values) < len(targets) or (self.language.is_python and len(values) > len(targets)):
            raise Misfit(f"{len(values)} values are unpacked into {len(targets)} names")
        for target, item in zip(targets, values):
            self._store(target, item)

    def _store_part(self, target: Syntax, value: Any) -> None:
        head = target.args[0]
        is_new = self.language is MATLAB and head.kind == "name" and self.frame.holder(head.text) is None
        empty = Record({}) if target.kind == "attribute" else np.empty((0, 0), dtype=object)
        owner = empty if is_new else self.value(head)
        indices = [target.text] if target.kind == "attribute" else self.indices(owner, target.args[1:])
        if isinstance(owner, Variable) and not owner.is_scalar:
            raise Fault(f"{owner.name} is changed, and the program does not give its entries")
        if isinstance(owner, Record | Class) and len(indices) == 1 and isinstance(indices[0], str):
            owner = Record(dict(owner.fields)) if self.language is MATLAB and isinstance(owner, Record) else owner
            self.set(_settable(owner, indices[0]), indices[0], value)
        elif lost := unread(owner, *indices):
            raise with_shares(lost[0].fault, [value])
        else:
            owner = arrays.put(owner, indices, value, self.language)
            self.changed(owner)
        if self.language is MATLAB:  # its values are never shared
            self._store(head, owner)

    def _return(self, node: Syntax) -> None:
        if not self._changes or not self.is_lenient:
            raise Returned(self.value(node.args[0]))
        value = self.value(node.args[0])
        self.frame.left = self.frame.left or (
            self.steps,
            with_shares(not_straight("if", "branch").at(node.line), [value]),
        )

    def _import(self, node: Syntax) -> None:
        name, path = node.args[0].text, node.text
        package = path.partition(".")[0]
        if name == "*" and package in ("math", "numpy", "pylab"):
            self.frame.names["e"] = self.imported("math.e")
        elif name == "*" and self.language.is_python and package not in READING_PACKAGES:
            self.lose_all(Fault("`import *` may set it").at(node.line))
        elif name != "*" and package in PACKAGES:
            self.bind(name, self.imported(path))
        elif name != "*":
            imported = self.open(name, is_given=False)
            imported.package = package
            self.bind(name, imported)

    def _global(self, node: Syntax) -> None:
        for name in (name.text for name in node.args):
            enclosing = self.frame.parent and self.frame.parent.holder(name)
            self.frame.outer[name] = (enclosing if node.text == "nonlocal" else None) or self._globals

    def _loop(self, node: Syntax) -> None:
        """In a driver its body is read once, with its variable as a symbol, and all that it sets as unknown."""
        fault = not_straight(node.text, "loop").at(node.line)
        target, body, *over = node.args
        entries = [x for sequence in over if self.is_lenient for x in inside(self.value(sequence))]
        for is_rehearsal in (True, False):
            with self._perhaps(fault, is_rehearsal):
                for name in (n.text for n in target.walk() if n.kind == "name"):
                    self.bind(name, self.any_of(name, entries))
                last = self.value(body)
        raise with_shares(fault, [last])

    def any_of(self, name: str, values: Sequence[Any]) -> Variable:
        """A symbol that may also be one of these containers."""
        variable = self.open(name)
        variable.shares = shared(values)
        return variable

    def _branch(self, node: Syntax) -> None:
        fault, values = not_straight(node.text, "branch").at(node.line), []
        for alternative in node.args:
            with self._perhaps(fault, False):
                values.append(self.value(alternative))
        raise with_shares(fault, values)

    @contextmanager
    def _perhaps(self, fault: Fault, is_rehearsal: bool, cause: Fault | None = None) -> Iterator[None]:
        """What is set meanwhile is forgotten afterwards. The solvers of a rehearsal are passed over."""
        if not self.is_lenient:
            raise fault
        self._changes.append([])
        before, self.is_rehearsing = self.is_rehearsing, self.is_rehearsing or is_rehearsal
        try:
            yield
        finally:
            self.is_rehearsing = before
            self._forget(self._changes.pop(), cause or _perhaps_set(fault.line))

    def _function(self, node: Syntax) -> Function:
        defaults = {p.text: self.value(p.args[0]) for p in node.args[0].args if p.args}
        frame = self.frame
        if self.language is MATLAB and not node.text:  # it keeps the values that the names have now
            held = ((n.text, frame.holder(n.text)) for n in node.walk() if n.kind == "name")
            frame = Frame(
                self._functions, names={x: holder.names[x] for x, holder in held if holder and x in holder.names}
            )
        elif self.language is MATLAB and frame is self.file:
            frame = self._functions
        function = Function(node, frame, defaults)
        if node.text and self.language is JULIA and isinstance(frame.names.get(node.text), Function):
            frame.names[node.text] = Unread(Fault(f"{node.text} has several methods").at(node.line))
        elif node.text:
            self.set(frame.names, node.text, function, is_new=True)
        return function

    def _class(self, node: Syntax) -> None:
        outer, self.frame = self.frame, Frame(self.frame)
        try:
            for statement in node.args:
                self.value(statement)
            members = self.frame.names
        finally:
            self.frame = outer
        members = {key: replace(x, frame=outer) if isinstance(x, Function) else x for key, x in members.items()}
        fields = [s.text for s in node.args if s.kind == "field"]
        self.bind(node.text, Class(node.text, fields, members, self.language.is_python))

    def _field(self, node: Syntax) -> None:
        if node.args:
            self.frame.names[node.text] = self.value(node.args[0])


def _settable(owner: Record | Class, name: str) -> dict[str, Any]:
    if isinstance(owner, Class):
        if name in owner.fields:
            raise Fault(f"it is not known whether the objects of {owner.name} see this {name}")
        return owner.members
    members = owner.kind.members if owner.kind else {}
    if members.keys() & {"__setattr__", "__setitem__"} or any(
        isinstance(x, Function) for x in reached([members.get(name)])
    ):
        raise Fault(f"a method of the class may set more than {name}")
    return owner.fields
