"""A Python function rhs(t, y), called once with terms for numbers. The formulas must then give its own values."""

import inspect
import math
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
from sympy import Basic, Symbol

from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.entries import Listing
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.programs import terms
from helmholtz.reading.programs.arguments import Open, in_numbers, leaves
from helmholtz.reading.programs.listing import Wishes, Writer, name_state
from helmholtz.reading.programs.stand_ins import StandIns
from helmholtz.reading.programs.state import Rates, layout_of, of_any_length, time_named
from helmholtz.reading.programs.syntax import Fault, Misfit
from helmholtz.reading.programs.terms import Variable

POINTS, NEEDED = 24, 3  # at which the formulas are compared with the function; and at how many it must be defined
TOLERANCE = 1e-7  # of the size of an equation's terms. A trace is right to rounding or wrong outright.
_MPMATH: dict[str, Callable[..., Any]] = {
    "Abs": abs,
    "real_root": lambda x, n: mpmath.sign(x) * mpmath.root(abs(x), int(n)),
    "log2": math.log2,
}


class Untraced(InputError):
    """The function can only be sampled."""


@dataclass
class RightSide:
    """A function with its further arguments. `layout` tells the order of the time and the state, as in "ty"."""

    function: Callable[..., Any]
    layout: str
    names: list[str]  # of its parameters
    extra: list[Any]  # with a variable for each that stays a symbol

    @classmethod
    def of(cls, function: Callable[..., Any], args: Any, wishes: Wishes, has_velocities: bool = False) -> "RightSide":
        placed = parameters_of(function)
        names = [p.name for p in placed]
        layout = "tyv" if has_velocities else layout_of(names, wishes.time, lambda _: True) if names else "ty"
        if layout == "y":
            raise InputError("a right-hand side takes the time and the state; call the time t, or name it in `time`")
        if args is not None and not isinstance(args, tuple | list):
            raise InputError("args: expected a tuple, as for solve_ivp; for one argument write args=(k,)")
        extra, further = list(args or ()), placed[len(layout) :]
        extra += [Open(p.name) if p.default is p.empty else p.default for p in further[len(extra) :]]
        extra = [Symbol(p.name) if p.name in wishes.kept else x for p, x in zip(further, extra)] + extra[len(further) :]
        made: dict[str, Variable] = {}
        return cls(function, layout, [*names, *layout[len(names) :]], [_with_variables(x, made) for x in extra])

    @property
    def name(self) -> str:
        return f"{getattr(self.function, '__name__', 'the function')}({', '.join(self.names[:4])})"

    def arguments(self, time: Any, state: Any) -> list[Any]:
        given = {"t": time, "y": state}
        given |= dict(zip("yv", np.split(state, 2))) if "v" in self.layout else {}
        return [given[role] for role in self.layout]

    def at(self, time: float, state: Any, constants: Mapping[Variable, float]) -> Any:
        """The function's own rates."""
        extra = [_mapped(x, lambda v: in_numbers(v, constants) if isinstance(v, Variable) else v) for x in self.extra]
        rates = np.ravel(np.array(self.function(*self.arguments(time, state.copy()), *extra), dtype=complex))
        return np.concatenate([state[len(state) // 2 :], rates]) if "v" in self.layout else rates


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p for p in listed if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_mapped(x, change) for x in value)
    if type(value) is np.ndarray and value.dtype == object:
        return np.array(_mapped(value.tolist(), change))
    return {key: _mapped(x, change) for key, x in value.items()} if type(value) is dict else change(value)


def _with_variables(value: Any, made: dict[str, Variable]) -> Any:
    def changed(x: Any) -> Any:
        if isinstance(x, Symbol):
            return made.setdefault(x.name, Variable(x.name))
        if isinstance(x, Basic) and not x.is_number:
            raise InputError(f"args: {x} is neither a number nor a symbol; pass a symbol, and give it in `values`")
        return float(x) if isinstance(x, Basic) else x

    return _mapped(value, changed)


def traced(side: RightSide, wishes: Wishes, start: Sequence[Any] = ()) -> Listing:
    """Raises Untraced with the cause if the function does what terms cannot follow."""
    stand_ins = StandIns()
    try:
        n = len(start) or wishes.length
        time, state, rates = _applied(side, stand_ins, n) if n else _of_fitting_length(side, stand_ins, wishes)
        name_state(state, rates, wishes.coordinates)
        writer = Writer(side.name, time, state, wishes)
        listing = writer.of_right_side(state, rates, dict(zip(state, map(terms.of, start))), side.extra)
    except Fault as fault:
        raise Untraced(f"{side.name} cannot be traced to formulas: {fault}") from fault
    constants = {x: writer.tree(x).text for given in _variables(side.extra) for x in leaves(given)}
    _check(side, listing, writer.time, [writer.tree(x).text for x in state], constants)
    return listing


def _of_fitting_length(side: RightSide, stand_ins: StandIns, wishes: Wishes) -> Rates:
    """Named coordinates are half of the state, or else all of it."""
    for n in (2 * len(wishes.coordinates), len(wishes.coordinates)) if wishes.coordinates else ():
        try:
            found = _applied(side, stand_ins, n)
            name_state(found.state, found.rates, wishes.coordinates)
        except InputError:
            if "v" in side.layout:
                raise
        else:
            return found
    found = of_any_length(lambda n: _applied(side, stand_ins, n, seeks_names=False), "it")
    return _applied(side, stand_ins, len(found.state))


def _variables(value: Any) -> list[Variable]:
    found: list[Variable] = []
    _mapped(value, lambda x: found.append(x) if isinstance(x, Variable) else None)
    return found


def _applied(side: RightSide, stand_ins: StandIns, n: int, seeks_names: bool = True) -> Rates:
    """Seeking the names of the state's entries takes most of the time."""
    if n > 2 * limits.DIMENSION:
        raise InputError(f"the state has more entries than the limit of {limits.DIMENSION}")
    names = dict(zip(side.layout, side.names))
    time, state = time_named(names.get("t", "t")), [Variable(f"{names['y']}_{k}", "state") for k in range(n)]
    for k, x in enumerate(state[n // 2 :] if "v" in side.layout else ()):
        x.name = f"{names['v']}_{k}"
    named: list[dict[str, Any]] = []

    def note(frame: types.FrameType, event: str, _: object) -> None:
        """The names that the function gives to the entries of its state, as in theta, omega = y."""
        if event == "return" and not str(frame.f_globals.get("__name__")).startswith(("helmholtz.", "numpy")):
            code = frame.f_code
            if any(x is whole for x in frame.f_locals.values()) or frame.f_back is caller:
                named.append({name: frame.f_locals.get(name) for name in (*code.co_varnames, *code.co_cellvars)})

    caller = inspect.currentframe()
    whole, profiler = np.array(state, dtype=object), sys.getprofile()
    try:
        function, extra = stand_ins(side.function), _mapped(side.extra, stand_ins)
        sys.setprofile(note if seeks_names else profiler)
        rates = np.array(function(*side.arguments(time, whole), *extra), dtype=object).ravel().tolist()
    except Fault:
        raise
    except Exception as error:
        fault = (Misfit if isinstance(error, ValueError | IndexError) else Fault)(f"it raised {error!r}"[:300])
        fault.progress = sum(step.tb_lineno * 1000 + step.tb_lasti for step in _steps(error.__traceback__))
        raise fault from error
    finally:
        sys.setprofile(profiler)
    rates = [*(state[n // 2 :] if "v" in side.layout else ()), *rates]
    if len(rates) != n or any(isinstance(x, list | np.ndarray) for x in rates):
        fault = Misfit(f"it returns {len(rates)} rate(s) for a state of {n} entries")
        fault.progress = sys.maxsize
        raise fault
    for name, x in (pair for names_there in named for pair in names_there.items()):
        if isinstance(x, Variable) and x.role == "state" and not x.alias and name != "_":
            x.alias = name
    return Rates(time, state, list(map(terms.of, rates)))


def _steps(traceback: types.TracebackType | None) -> Iterator[types.TracebackType]:
    while traceback is not None:
        yield traceback
        traceback = traceback.tb_next


def _check(side: RightSide, listing: Listing, time: str, state: list[str], constants: dict[Variable, str]) -> None:
    """Near the origin and far from it, on both sides: a function may act otherwise on numbers than on terms."""
    random, compared = np.random.default_rng(0), 0
    for k in range(POINTS):
        point = random.uniform(0.1 if k % 3 == 0 else -1, 1, 1 + len(state)) * (0.9, 3, 12)[k // 3 % 3]
        values = dict(zip(constants, random.uniform(0.5, 1.5, len(constants))))
        try:
            with np.errstate(all="ignore"):
                rates = side.at(abs(float(point[0])), point[1:], values)
            known = {(time, 0): abs(point[0]), **{(constants[c], 0): x for c, x in values.items()}}
            known |= {(x, order): y for order, ys in enumerate((point[1:], rates.real)) for x, y in zip(state, ys)}
            sides = [[_value(part, known) for part in equation.args] for equation in listing.keys["equations"]]
        except Exception:  # outside the domain of one or the other
            continue
        if rates.imag.any() or not np.isfinite(rates).all():
            continue
        compared += 1
        if len(rates) != len(state) or any(abs(a - b) > TOLERANCE * (size + more) for (a, size), (b, more) in sides):
            raise Untraced(
                f"{side.name} cannot be traced to formulas: they miss its own values at {point[1:].round(3)}. "
                "It may be random, remember earlier calls, or ask for the type of its arguments"
            )
    if compared < NEEDED:
        raise Untraced(f"{side.name} has no real values at the states that were tried, so its trace cannot be checked")


def _value(node: Node, known: Mapping[tuple[str, int], float]) -> tuple[float, float]:
    """With the size of its terms, which bounds what cancellation may cost."""
    if node.kind == "call":  # an input
        return known[node.text, 0], abs(known[node.text, 0])
    values, sizes = zip(*(_value(inner, known) for inner in node.args)) if node.args else ((), ())
    if node.kind == "sum":
        return math.fsum(values), sum(sizes)
    if node.kind == "product":
        return math.prod(values), math.prod(sizes)
    if node.kind == "function":
        value = float(_MPMATH[node.text](*values) if node.text in _MPMATH else getattr(mpmath, node.text)(*values))
    elif node.kind in ("power", "over"):
        value = math.pow(values[0], values[1] if node.kind == "power" else -1)
    else:
        value = float(known[node.text, node.order] if node.kind == "name" else node.value)
    return value, abs(value)


def sampled_forces(side: RightSide, n: int) -> Callable[[float, Any, Any], Any]:
    """As forces f(t, x, v) for n coordinates, if the rates of half of the state are the other half."""
    if _variables(side.extra):
        raise InputError(f"{side.name} can only be fitted, which needs a number for each of its `args`")
    state = np.random.default_rng(0).uniform(0.1, 0.4, 2 * n)
    try:
        rates = side.at(0.5, state, {})
    except Exception as error:
        raise InputError(f"{side.name} raised {error!r} at a state of {2 * n} entries") from error
    pairs = [(k, j) for k, rate in enumerate(rates) for j in np.flatnonzero(state == rate)]
    if len(rates) != 2 * n or sorted(k for pair in pairs for k in pair) != list(range(2 * n)):
        raise InputError(
            f"{side.name} can only be fitted, which needs {n} position(s) and their velocities as its state"
        )
    places, speeds = map(list, zip(*pairs))

    def forces(t: float, x: Any, v: Any) -> Any:
        y = np.empty(2 * n)
        y[places], y[speeds] = x, v
        return side.at(t, y, {})[speeds]

    return forces


def length_of(side: RightSide) -> int | None:
    """The even length of a state for which the function gives as many rates, if there is just one."""
    fitting = []
    for n in range(2, limits.TRIED_LENGTH + 1, 2):
        try:
            if len(side.at(0.5, np.linspace(0.1, 0.4, n), {})) == n:
                fitting.append(n)
        except Exception:  # it may raise anything at a wrong length
            continue
    return fitting[0] if len(fitting) == 1 else None
