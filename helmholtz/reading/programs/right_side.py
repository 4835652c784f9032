"""Finds the function that is the right-hand side, and applies it to a state of symbols."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from helmholtz.reading import limits
from helmholtz.reading.entries import Listing
from helmholtz.reading.programs import arrays, library, linear
from helmholtz.reading.programs.listing import Wishes, Writer, name_state
from helmholtz.reading.programs.machine import Machine
from helmholtz.reading.programs.state import PLACE, TIME, Rates, layout_of, of_any_length, time_named
from helmholtz.reading.programs.syntax import JULIA, MATLAB, Fault, Misfit, Syntax
from helmholtz.reading.programs.terms import ZERO, Term, Unread, Variable, integer, unread
from helmholtz.reading.programs.values import Class, Function, Library, Record

_MATLAB_SOLVERS = "ode45 ode23 ode113 ode78 ode89 ode15s ode23s ode23t ode23tb".split()  # noqa: SIM905
_OTHER_EQUATIONS = (
    "ode15i dde23 ddesd SDEProblem DDEProblem DAEProblem DiscreteProblem DynamicalODEProblem SplitODEProblem"
)
_PROBLEMS = {"ODEProblem": "f u0 tspan p", "SecondOrderODEProblem": "f du0 u0 tspan p"}  # their fields
_OF_FORCES = re.compile(r"(?i)^(?:a|acc\w*|forces?|grad\w*|jac\w*)$|_(?:acc\w*|forces?|jac\w*)$")  # they give no rates
_OF_A_STEPPER = {"dt", "h", "f", "fun", "func", "rhs", "steps", "tspan", "t_span", "y0"}
Run = tuple[int, list[Function], Listing | Fault]  # the line, the functions that were called, and what was read


@dataclass(frozen=True)
class Call:
    """`layout` has a letter for each leading argument: the time, the state y, its velocity v, and the result r."""

    function: Function
    layout: str
    extra: Sequence[Any] = ()
    start: Any = None
    starts_at_zero: bool = False
    mass: Any = None
    keywords: dict[str, Any] = field(default_factory=dict)


class Search:
    """Follows a program. Each solver that it calls names a right-hand side, with its arguments and its start."""

    def __init__(self, machine: Machine, where: str, wishes: Wishes) -> None:
        self.machine, self.where, self.wishes = machine, where, wishes
        self.runs: list[Run] = []
        self._posed: list[Run] = []  # Julia's problems, as they were made
        self.system: Any = None  # the equations that ModelingToolkit is given
        names = {
            MATLAB: [*_MATLAB_SOLVERS, "lsode"],
            JULIA: ["ODEProblem", "SecondOrderODEProblem", "ODEFunction", "ODESystem", "System"],
        }.get(machine.language, ["solve_ivp", "odeint"])
        machine.solvers = dict.fromkeys([*names, *_OTHER_EQUATIONS.split()], self._solved)
        self._drivers = set(machine.solvers)
        machine.solvers |= {"solve": self._on_problem, "remake": self._on_problem} if machine.language is JULIA else {}

    def listing(self, program: Syntax, wanted: str) -> Listing:
        machine = self.machine
        if not (self.runs or self._posed):
            for main in self._functions():
                if any(node.kind == "name" and node.text in self._drivers for node in main.syntax.walk()):
                    self._leniently(main)
        runs = [run for run in self.runs or self._posed if not wanted or wanted in (f.name for f in run[1])]
        if not runs:
            call = self._undriven(program, wanted)
            machine.forget_since(call.function)
            return self._listed(call)
        results = [result for _, _, result in runs]
        for fault in (result for result in results if isinstance(result, Fault)):
            raise fault
        listings = [result for result in results if isinstance(result, Listing)]
        for (line, _, _), other in zip(runs, listings):
            if other.shape() != listings[0].shape():
                raise Fault(
                    f"the equations that are solved here differ from those of line {runs[0][0]}. List the constants "
                    "that differ in `parameters`, or name one function after a colon, as in model.py:rhs"
                ).at(line)
        return listings[0]

    def _leniently(self, main: Function | Class) -> Any:
        function = main.members.get("__init__") if isinstance(main, Class) else main
        names = (
            function.parameters[isinstance(main, Class) :]
            if isinstance(function, Function)
            else getattr(main, "fields", [])
        )
        given = getattr(function, "defaults", getattr(main, "members", {}))
        try:
            return self.machine.apply(main, [], {x: self.machine.open(x) for x in names if x not in given})
        except Fault as fault:
            return Unread(fault)

    def _functions(self) -> list[Function]:
        frames = filter(None, [self.machine.file.parent, self.machine.file])
        return list(dict.fromkeys(x for frame in frames for x in frame.names.values() if isinstance(x, Function)))

    def _solved(self, solver: Library, arguments: list[Any], keywords: dict[str, Any], line: int) -> Any:
        machine, name = self.machine, solver.name
        if name in ("ODESystem", "System"):
            self.system = arguments[0] if self.system is None else Unread(Fault("there are several systems").at(line))
            return Record({})
        if name == "ODEFunction" and "mass_matrix" not in keywords:
            return arguments[0]
        if not machine.is_lenient:
            raise Fault("a right-hand side that calls a solver is not read")
        if name in _PROBLEMS and self.system is None:
            self._run(self._posed, solver, arguments, keywords, line)
            return Record(dict(zip(_PROBLEMS[name].split(), arguments)) | keywords, Class(name, [], {}))
        self._run(self.runs, solver, arguments, keywords, line)
        return Unread(Fault(f"it is a result of {name}").at(line))

    def _on_problem(self, called: Library, arguments: list[Any], keywords: dict[str, Any], line: int) -> Any:
        """Julia solves a problem with the values that hold at `solve`, which may have been replaced by then."""
        problem = next(iter(arguments), None)
        if isinstance(problem, Record) and problem.kind and problem.kind.name in _PROBLEMS and self.machine.is_lenient:
            fields = problem.fields | keywords
            if called.name == "remake":
                return Record(fields, problem.kind)
            placed = [fields[key] for key in takewhile(fields.__contains__, _PROBLEMS[problem.kind.name].split())]
            self._run(self.runs, Library(problem.kind.name), placed, {}, line)
        return Unread(Fault(f"it is a result of {called.name}").at(line))

    def _run(self, runs: list[Run], solver: Library, arguments: list[Any], keywords: dict[str, Any], line: int) -> None:
        machine = self.machine
        if not machine.is_rehearsing and self.system is None:
            machine.called = []
            try:
                result: Listing | Fault = self._listed(self._call(solver, arguments, keywords))
            except Fault as fault:
                result = fault.at(line)
            runs.append((line, machine.called[:], result))

    def _call(self, solver: Library, arguments: list[Any], keywords: dict[str, Any]) -> Call:
        name, mass = solver.name, None
        if name in _OTHER_EQUATIONS.split() or name == "ODEFunction":
            raise Fault(f"this use of {name} states another kind of equation than y' = f(t, y)")
        roles = {"solve_ivp": "fun t_span y0", "odeint": "func y0 t args", "lsode": "fun y0 t"}.get(name, "fun t y0")
        roles = {"ODEProblem": "fun y0 t p", "SecondOrderODEProblem": "fun v0 y0 t p"}.get(name, roles)
        given = dict(zip(roles.split(), arguments)) | keywords
        function, times = (
            self.machine.callable(given.get("fun", given.get("func"))),
            given.get("t", given.get("t_span")),
        )
        if isinstance(function, str):
            function = next((f for f in self._functions() if f.name == function), Variable(function))
        if not isinstance(function, Function):
            cause = (
                f"{function.name} is not in this file"
                if isinstance(function, Variable)
                else "it is no function of this file"
            )
            raise function.fault if isinstance(function, Unread) else Fault(f"the right-hand side is not read: {cause}")
        layout = "yt" if name == "lsode" or (name == "odeint" and not arrays.count(given.get("tfirst", ZERO))) else "ty"
        extra = given.get("args")
        if name.endswith("Problem"):
            state = "vy" if name.startswith("Second") else "y"
            layout = "r" * (len(function.parameters) > len(state) + 2) + f"{state}pt"
            extra = [given["p"] if "p" in given else self.machine.open(function.parameters[-2])]
        elif name in _MATLAB_SOLVERS:
            options, extra = [*arguments[3:], Record({})][0], arguments[4:]
            if isinstance(options, Unread | Variable):
                raise Fault("the solver's options are not known, and may hold a mass matrix")
            mass = {key.lower(): x for key, x in getattr(options, "fields", {}).items()}.get("mass")
        elif solver.path.startswith("jax"):
            extra = arguments[3:]
        if isinstance(extra, Variable):
            extra = [self.machine.open(x) for x in function.parameters[2:]]
        first = times.value if isinstance(times, Unread) else next(iter(np.ravel(np.array(times, dtype=object))), None)
        extra = () if extra is None else arrays.items(extra, self.machine.language)
        return Call(function, layout, extra, given.get("y0"), integer(first) == 0 and "v" not in layout, mass)

    def _undriven(self, program: Syntax, wanted: str) -> Call:
        """No solver names it. So its further arguments are symbols, and its defaults count only if nothing calls it."""
        functions = [self._made_by(f) for f in self._functions()] + self._methods(program)
        named = {f: next((x for x, y in self.machine.file.names.items() if y is f), f.name) for f in functions}
        calls = [call for f in functions if (call := self._guessed(f, named[f], program)) and wanted in ("", named[f])]
        if len(calls) > 1:
            calls = [c for c in calls if "t" in c.layout and _OF_A_STEPPER.isdisjoint(c.function.parameters)] or calls
        if len(calls) > 1:
            used = {n.text for c in calls for n in c.function.syntax.args[2].walk() if n.kind in ("name", "attribute")}
            calls = [c for c in calls if named[c.function] not in used and not self._gives_no_rates(c)] or calls
        if len(calls) > 1:
            names = [named[call.function] for call in calls]
            raise Fault(f"{' or '.join(names[:5])} may be the right-hand side; name it, as in {self.where}:{names[0]}")
        if not calls:
            lost = [x for x in unread(*self.machine.file.names.values()) if x.fault.line]
            cause = f" (line {lost[0].fault.line}: {lost[0].fault})" if lost else ""
            raise Fault(f"no function {wanted or 'of the time and a state'} was found in this file{cause}")
        return calls[0]

    def _made_by(self, function: Function) -> Function:
        """The function that a factory returns; any other as it is."""
        is_factory = any(node.kind == "function" for node in function.syntax.args[2].walk())
        names = function.parameters if is_factory and not any(map(TIME.fullmatch, function.parameters)) else None
        made = None if names is None else self._leniently(replace(function, defaults={}))
        return made if isinstance(made, Function) else function

    def _methods(self, program: Syntax) -> list[Function]:
        """Those of the only object of each class, or else of a new one."""
        values, found = list(self.machine.file.names.values()), []
        for kind in (x for x in values if isinstance(x, Class)):
            objects = [x for x in values if isinstance(x, Record) and x.kind is kind]
            is_used = any(node.kind == "name" and node.text == kind.name for node in program.walk())
            owner = objects[0] if len(objects) == 1 else None if is_used else self._leniently(kind)
            methods = (name for name, x in kind.members.items() if isinstance(x, Function) and name != "__init__")
            found += [self.machine.field(owner, name) for name in methods if isinstance(owner, Record)]
        return found

    def _guessed(self, function: Function, name: str, program: Syntax) -> Call | None:
        names, used = function.parameters, {node.text for node in function.syntax.args[2].walk()}
        if self.machine.language is JULIA and len(names) in (3, 4, 5) and TIME.fullmatch(names[-1]):
            layout = {3: "ypt", 4: "rypt", 5: "rvypt"}[len(names)]
            return Call(function, layout, [self.machine.open(names[-2])])
        if not names or _OF_FORCES.search(name):
            return None
        layout = layout_of(names, self.wishes.time, used.__contains__)
        if layout == "y" and names[1:] and PLACE.fullmatch(names[1]) and names[0] in ("y", "Y", "u", "state"):
            raise Fault(f"if {names[1]} is the independent variable, say so with `time` (--time {names[1]})").at(
                function.syntax.line
            )
        is_called = sum(n.kind in ("name", "attribute") and n.text == name for n in program.walk()) > (
            not function.name
        )
        others = [
            *names[len(layout) :],
            *(p.text for p in function.syntax.args[0].args if p.kind in ("field", "starred", "record")),
        ]
        given = {*function.keywords, *(() if is_called else function.defaults)}
        return Call(function, layout, keywords={x: self.machine.open(x) for x in others if x not in given})

    def _gives_no_rates(self, call: Call) -> bool:
        """As an energy, an event or a Jacobian does not."""
        try:
            return len(self._applied(call, self._length(call)).state) == 1
        except Fault as fault:
            return isinstance(fault, Misfit)

    def _listed(self, call: Call) -> Listing:
        """The function is applied twice, so that the second call shows what it remembers of the first."""
        n = self._length(call)
        first, second = (self._written(call, self._applied(call, n)) for _ in range(2))
        if first.shape() != second.shape():
            raise Fault("the right-hand side changes values that it reads at its next call").at(
                call.function.syntax.line
            )
        return second

    def _written(self, call: Call, found: Rates) -> Listing:
        time, state, rates = found
        name_state(state, rates, self.wishes.coordinates)
        start = self._start(call)
        starts = dict(zip(state, start)) if call.starts_at_zero else {}
        writer = Writer(self.where, time, state, self.wishes)
        return writer.of_right_side(state, rates, starts, [call.extra, call.keywords])

    def _start(self, call: Call) -> list[Term]:
        is_known = isinstance(call.start, list | tuple | np.ndarray)
        entries = list(np.ravel(np.array(call.start, dtype=object))) if is_known else []
        return entries if all(isinstance(x, Term) for x in entries) and len(unread(*entries)) < len(entries) else []

    def _length(self, call: Call) -> int:
        n = len(self._start(call)) or self.wishes.length
        if not n and isinstance(call.start, Term) and call.start.number is not None:
            n = 1
        if n and n > limits.DIMENSION:
            raise Fault(f"the state has more entries than the limit of {limits.DIMENSION}")
        return n or len(
            of_any_length(lambda k: self._applied(call, k), call.function.name or "the function").state
        ) // (1 + ("v" in call.layout))

    def _applied(self, call: Call, n: int) -> Rates:
        machine, language, function = self.machine, self.machine.language, call.function
        names = dict(zip(call.layout, function.parameters))
        time = time_named(names.get("t", "t"))
        parts = {
            role: [Variable(names.get(role, role), "state") for _ in range(n)] for role in "yv" if role in call.layout
        }
        shape = (n, 1) if language is MATLAB else (n,)
        is_number = isinstance(call.start, Term) and call.start.number is not None and language is JULIA
        given: dict[str, Any] = {
            role: xs[0] if is_number else arrays.plain(arrays.array(xs).reshape(shape), language)
            for role, xs in parts.items()
        }
        given |= {"t": time, "r": arrays.filled(shape, library.unset()), "p": next(iter(call.extra), None)}
        arguments = [*(given[role] for role in call.layout), *(() if "p" in call.layout else call.extra)]
        before = machine.is_lenient, machine.state, machine.steps
        machine.is_lenient, machine.state, machine.stem, machine.called = False, parts["y"], names.get("y", "y"), []
        try:
            result = machine.apply(function, arguments, call.keywords)
            rates = self._checked(given["r"] if "r" in call.layout else result, n, call, [time, given["y"]])
        except Fault as fault:
            fault.progress = machine.steps - before[2]
            raise fault.at(function.syntax.line) from None
        finally:
            machine.is_lenient, machine.state = before[:2]
        for role, xs in parts.items():
            for k, x in enumerate(xs, language.first):
                stem = machine.stem if role == "y" else x.name
                x.name = stem if n == 1 and (is_number or language is MATLAB) else f"{stem}_{k}"
        return Rates(time, [x for xs in parts.values() for x in xs], [*parts.get("v", []), *rates])

    def _checked(self, result: Any, n: int, call: Call, arguments: list[Any]) -> list[Term]:
        if isinstance(result, tuple) and call.function.syntax.args[1].args:  # MATLAB's further results
            result = result[0]
        if isinstance(result, Unread):
            raise result.fault
        if not isinstance(result, Term | list | tuple | np.ndarray):
            raise Fault("the function returns no rates")
        if isinstance(result, list | tuple) and not all(isinstance(x, Term) for x in result):
            raise Misfit("an entry of the result is not one number")
        rates = arrays.array(result)
        if rates.size != n or (rates.ndim and n not in rates.shape):
            raise Misfit(f"the function returns {rates.size} rate(s) for a state of {n} entries")
        for lost in unread(*rates.flat):
            raise lost.fault
        if call.mass is None:
            return list(rates.flat)
        mass = call.mass
        if isinstance(mass, Function):
            mass = self.machine.apply(mass, [*arguments, *call.extra][: len(mass.parameters)], {})
        return list(linear.solve(np.atleast_2d(self.machine.library.known(mass)), rates.ravel()))
