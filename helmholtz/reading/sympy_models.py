"""SymPy models in, and answers back out in the user's own symbols."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

from sympy import Basic, Derivative, Dummy, Expr, Integral, Matrix, MatrixBase, Subs, Symbol
from sympy.core.function import AppliedUndef, UndefinedFunction

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem
from helmholtz.reading.assembly import Draft
from helmholtz.reading.entries import Entries, is_list
from helmholtz.reading.notation.from_sympy import spelled
from helmholtz.reading.problems import assemble, meaning_in, with_holonomic
from helmholtz.reading.sympy_methods import Model, Wanted, kind_of, model_of

_PROSE = "title", "source"


@dataclass
class Naming:
    """The two-way dictionary between a problem's plain symbols and the user's."""

    problem: Problem
    originals: dict[str, Symbol | UndefinedFunction]
    seeks_speeds: bool = False
    gone: Mapping[Expr, Expr] = field(default_factory=dict)  # the model's speeds that the problem does not hold

    @property
    def draft(self) -> Draft:
        return Draft(self.problem, self.seeks_speeds)

    def for_next(self, source: object) -> "Naming":
        """A copy, for the problem that an answer hands on."""
        return Naming(source if isinstance(source, Problem) else self.problem, dict(self.originals), gone=self.gone)

    def plain(self, value: Any, key: str) -> Any:
        """A keyword beside a problem that is in plain symbols already."""
        if key in _PROSE:
            return value
        symbols = {own: x for x, own in self._symbols.items()}

        def adopted(expr: Basic) -> Basic:
            self.originals = {spelled(x.name): x for x in expr.free_symbols} | self.originals
            return expr.xreplace(symbols)

        value = _throughout(adopted, _without(self.gone, value, key))
        self._forget()
        return value

    def argument(self, value: Any) -> Any:
        """A verb's own argument. Text is read later, with the time budget."""
        return _without(self.gone, value, "expression") if isinstance(value, str | None) else self.adopt(value)

    def adopt(self, value: Any) -> Any:
        """An expression or matrix of the user's, in the problem's symbols."""
        if isinstance(value, MatrixBase):
            return value.applyfunc(self.adopt)
        entries, value = Entries(), _without(self.gone, value, "expression")
        adopted, self.problem = meaning_in(self.problem, value, "expression", entries)
        self.originals = entries.translator.originals | self.originals
        self._forget()
        return adopted

    def _forget(self) -> None:
        """What was worked out from the `originals`."""
        for name in ("_symbols", "_parts"):
            vars(self).pop(name, None)

    @cached_property
    def _parts(self) -> dict[Basic, Basic]:
        """Those that were restored. A distance recurs in each of its forces, and again in the answer."""
        return {}

    def restore(self, value: Any) -> Any:
        """An expression or matrix in the problem's symbols, in the user's."""
        if isinstance(value, MatrixBase):
            return value.applyfunc(self.restore)
        return value if value.is_Number else self._restored(value, self._symbols | self._slopes(value))

    def _slopes(self, value: Basic) -> dict[Symbol, Expr]:
        """The derivatives past the second, and those of fields."""
        held, own = self.problem.jets.among(symbols_of(value)).items(), self._symbols
        known = ((x, jet) for x, jet in held if jet.by and isinstance(own.get(jet.variable), AppliedUndef))
        return {x: own[u].diff(*(own.get(s, s) for s in by)) for x, (u, by) in known}

    @cached_property
    def _symbols(self) -> dict[Symbol, Expr]:
        problem = self.problem
        time = self.originals.get(problem.time.name, problem.time)
        symbols = {Symbol(name): s for name, s in self.originals.items() if isinstance(s, Basic)}
        for x in (*problem.coordinates, *problem.velocities, *problem.controls):
            if isinstance(function := self.originals.get(x.name), UndefinedFunction):
                path = function(time)
                symbols |= {x: path, dot(x): path.diff(time), ddot(x): path.diff(time, 2)}
        return symbols

    def _restored(self, value: Basic, symbols: Mapping[Symbol, Expr]) -> Basic:
        if not value.args:
            return symbols.get(value, value)
        if value not in self._parts:
            self._parts[value] = self._rebuilt(value, symbols)
        return self._parts[value]

    def _rebuilt(self, value: Basic, symbols: Mapping[Symbol, Expr]) -> Basic:
        time = self.problem.time
        if isinstance(value, Integral | Subs) and not symbols.keys().isdisjoint(value.bound_symbols):
            value = value.as_dummy()
        if isinstance(value, Integral) and any(len(limit) == 1 for limit in value.limits):
            variables = [limit[0] for limit in value.limits]
        else:
            variables = list(value.variables) if isinstance(value, Derivative) else []
        if time in variables and any(isinstance(symbols.get(s), AppliedUndef | Derivative) for s in value.free_symbols):
            held = Dummy(time.name)  # with x(t) inside, SymPy would take the operation along the motion
            return Subs(self._restored(value.xreplace({time: held}), symbols), held, symbols.get(time, time))
        head = value.func
        if isinstance(value, AppliedUndef) and isinstance(self.originals.get(value.name), UndefinedFunction):
            head = self.originals[value.name]
        arguments = tuple(self._restored(argument, symbols) for argument in value.args)
        return value if head == value.func and arguments == value.args else head(*arguments)


def is_sympy_model(source: object) -> bool:
    """Whether `source` is, or holds, a SymPy object."""
    if isinstance(source, Mapping):
        return any(map(is_sympy_model, [*source, *source.values()]))
    if isinstance(source, list | tuple):
        return any(map(is_sympy_model, source))
    return isinstance(source, Basic | MatrixBase) or bool(kind_of(source))


def from_sympy(
    source: object, highest_order: int = 2, takes_speeds: bool = True, takes_loads: bool = False, /, **keys: Any
) -> tuple[Problem, Naming]:
    """The problem of equations, a `LagrangesMethod`, a `KanesMethod`, a `System` or a pair (mass matrix, forcing)."""
    model, keys = Model({}), {key: value for key, value in keys.items() if value is not None}
    if kind_of(source):
        model = model_of(source, keys, Wanted(takes_speeds, takes_loads))
        source, keys = model.keys, _with_constants(model, keys)
    elif isinstance(source, tuple | list) and len(source) == 2 and isinstance(source[0], MatrixBase):
        if "equations" in keys:
            raise InputError("`equations` cannot be given with a mass matrix and a forcing, which state them")
        model = _mass_matrix(source[0], source[1], keys.get("coordinates"), keys.pop("speeds", None))
        source = model.keys
        _check_declared(source["equations"], keys["coordinates"], keys.get("functions", ""))
    assembly = assemble(source, _in_terms_of(model, keys))
    draft = assembly.draft(highest_order)
    problem = draft.problem
    if "velocities" in model.keys and (rates := [x for x in problem.coordinates if dot(x) in problem.initial]):
        speeds = ", ".join(map(str, problem.velocities))
        raise InputError(f"initial: the state of this model holds its speeds {speeds}, and not {rates[0]}'")
    naming = Naming(problem, assembly.originals, draft.seeks_speeds, model.gone)
    holonomic = [*problem.holonomic, *map(naming.adopt, model.holonomic)]
    naming.problem = with_holonomic(replace(naming.problem, decimals=problem.decimals), holonomic)
    return naming.problem, naming


def _with_constants(model: Model, keys: dict[str, Any]) -> dict[str, Any]:
    """The l of x^2 + y^2 = l^2 is a constant of the problem, although differentiating has removed it."""
    held: list[Basic] = []
    _throughout(lambda expr: held.extend(expr.free_symbols), model.keys)
    if not (lost := sorted({x for c in model.holonomic for x in c.free_symbols} - set(held), key=str)):
        return keys
    declared = keys.get("parameters", [])
    return keys | {"parameters": [*(declared if is_list(declared) else [declared]), *lost]}


def _in_terms_of(model: Model, keys: dict[str, Any]) -> dict[str, Any]:
    """The keywords without the speeds that are gone from the model, and without what it has heeded already."""
    keys = {key: value for key, value in keys.items() if key != "dependent" or key not in model.keys}
    if model.rates and isinstance(keys.get("initial"), Mapping):
        keys["initial"] = _start(keys["initial"], model)
    return {key: value if key in _PROSE else _without(model.gone, value, key) for key, value in keys.items()}


def _start(initial: Mapping[Any, Any], model: Model) -> dict[Any, Any]:
    """With the starting rates in the place of the starting speeds."""
    paths = {f for rate in model.rates.values() for f in rate.atoms(AppliedUndef, Symbol)} | set(model.gone)
    named: dict[Any, Expr] = {key: x for x in paths for key in (x, spelled(x.name))}
    values = {named[key]: value for key, value in initial.items() if key in named}
    if values.keys().isdisjoint(model.gone):
        return dict(initial)
    if not all(isinstance(value, Expr | Real) for value in values.values()):
        raise InputError("initial: with the speeds of this model, give the values as numbers or in SymPy")
    start = {key: value for key, value in initial.items() if named.get(key) not in model.gone}
    for v, rate in model.rates.items():
        if not rate.has(*(values.keys() & model.gone)):
            continue
        start[v] = rate.subs(values)
        if missing := sorted(start[v].atoms(AppliedUndef), key=str):
            raise InputError(f"initial: the speeds give the starting rates only together with {missing[0]}")
    return start


def _without(gone: Mapping[Expr, Expr], value: Any, where: str) -> Any:
    """Left in, a speed would pass for an arbitrary function or a new constant."""
    if not gone:
        return value
    if isinstance(value, Basic | MatrixBase):
        return value.xreplace(dict(gone))
    if isinstance(value, Mapping):
        return {_without(gone, key, where): _without(gone, item, where) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without(gone, item, where) for item in value]
    for name in (spelled(speed.name) for speed in gone):
        if isinstance(value, str) and re.search(rf"\b{name}\b", value):
            raise InputError(f"{where}: give {name} as the model's SymPy symbol, or write the rates of the coordinates")
    return value


def _throughout(change: Callable[[Basic], Any], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_throughout(change, key): _throughout(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_throughout(change, item) for item in value)
    return change(value) if isinstance(value, Basic | MatrixBase) else value


def _mass_matrix(mass: Matrix, forcing: Any, coordinates: Any, speeds: Any) -> Model:
    """M q'' = forcing. The `speeds`, if the two are written in any, are the rates q'."""
    q = list(coordinates) if is_list(coordinates) else []
    if not q or not all(map(_is_coordinate, q)):
        raise InputError("with a mass matrix, give the SymPy coordinates of its columns: coordinates=[q1, q2]")
    if speeds is not None and not is_list(speeds):
        raise InputError("the speeds are a list, one for each coordinate: speeds=[u1, u2]")
    n = len(q)
    if mass.shape != (n, n) or not is_list(forcing) or len(forcing) != n or (speeds is not None and len(speeds) != n):
        raise InputError(f"{n} coordinates need a {n} by {n} mass matrix, and {n} entries in the forcing and speeds")
    if not all(isinstance(x, Expr | int | float) and not getattr(x, "is_Matrix", False) for x in (*mass, *forcing)):
        raise InputError("the mass matrix and the forcing should hold scalar SymPy expressions")
    rates = [dot(x) if x.is_Symbol else x.diff(x.args[0]) for x in q]
    accelerations = [ddot(x) if x.is_Symbol else x.diff(x.args[0], 2) for x in q]
    if speeds is not None and not all(isinstance(u, Symbol | AppliedUndef) or u == v for u, v in zip(speeds, rates)):
        raise InputError("the speeds are the SymPy symbols that the mass matrix and the forcing are written in")
    gone = {u: v for u, v in zip(speeds or (), rates) if u != v}
    try:
        equations = (mass * Matrix(accelerations) - Matrix(list(forcing))).xreplace(gone)
    except (TypeError, AttributeError) as error:  # as for a tuple inside a function
        raise InputError(f"SymPy cannot compute with the mass matrix and the forcing: {error}") from None
    return Model({"equations": equations}, gone, {v: u for u, v in gone.items()})


def _is_coordinate(x: object) -> bool:
    return isinstance(x, Symbol) or (isinstance(x, AppliedUndef) and len(x.args) == 1 and x.args[0].is_Symbol)


def _check_declared(equations: Matrix, coordinates: Any, functions: Any) -> None:
    """A function of the time that is not declared may be a speed that was forgotten."""
    q, declared = list(coordinates), set(re.findall(r"\w+", str(functions)))
    found = (f for f in equations.atoms(AppliedUndef) if f.args == q[0].args and f not in q)
    if strays := sorted(str(f) for f in found if not set(re.findall(r"\w+", f.name)) <= declared):
        raise InputError(
            f"{strays[0]} is not a coordinate: "
            "pass the rates of the coordinates as speeds=[...], and given inputs as functions=[...]"
        )
