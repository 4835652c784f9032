"""The functions that an answer gives as code, in no language yet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sympy import Expr, ImmutableMatrix, Symbol, Tuple

from helmholtz.errors import InputError
from helmholtz.geometry.jets import JetSpace, dot
from helmholtz.mechanics.arguments import constants_in, signals_in
from helmholtz.mechanics.problem import momentum
from helmholtz.results.motion import Motion
from helmholtz.results.result import Result
from helmholtz.results.status import Standing
from helmholtz.views.decimals.numbers import ending
from helmholtz.views.decimals.sums import balanced


class Routine(NamedTuple):
    name: str
    meaning: str
    state: tuple[Symbol, ...]
    values: tuple[Expr, ...]
    shape: tuple[int, ...]
    coupled: int = 0  # so many of the last rates are still to be divided by a mass, whose entries follow in `values`
    region: tuple[Expr, ...] = ()  # it gives NaN unless these are positive
    order: tuple[int, ...] = ()  # in which the rates go out once they are divided, unless it is theirs


def with_arguments(
    result: Result, motion: Motion | str
) -> tuple[list[Routine], Sequence[Symbol], Sequence[Symbol], dict[str, str]]:
    """The routines; the parameters and the inputs, which all of them take; and why others are left out."""
    system, routines, inputs = result.system, [], set[Symbol]()
    left_out = {"rates": motion} if isinstance(motion, str) else {}
    if isinstance(motion, Motion):
        routines.append(_rates(motion))
        inputs |= set(signals_in(motion.inputs, system.time).values())
    for name, meaning, formula in _formulas(result):
        values = tuple(formula) if isinstance(formula, tuple | ImmutableMatrix) else (formula,)
        try:
            signals = signals_in(values, system.time)
        except InputError as why:
            left_out[name] = str(why)
            continue
        inputs |= set(signals.values())
        shape = getattr(formula, "shape", (len(values),) if isinstance(formula, tuple) else ())
        state = _state(result, motion, Tuple(*values).free_symbols)
        routines.append(Routine(name, meaning, state, tuple(x.xreplace(signals) for x in values), shape))
    typed = ending(system._decimals)  # whole numbers of thirty digits would overflow in single precision
    routines = [r._replace(values=tuple(balanced(x, typed) for x in r.values)) for r in routines]
    moving = [system.time, *inputs, *(x for routine in routines for x in routine.state)]
    parameters = constants_in([x for r in routines for x in (*r.values, *r.region)], moving, system.parameters)
    return routines, parameters, sorted(inputs, key=str), left_out


def _rates(motion: Motion) -> Routine:
    best = motion._formulas.best
    plain = {x: Symbol(x.name) for x in best.variables}
    right, order = best.right, motion._order
    if not best.mass.rows or order == tuple(sorted(order)):
        right, order = tuple(right[k] for k in order), ()
    values, region = (tuple(x.xreplace(plain) for x in group) for group in ((*right, *best.mass), best.region))
    meaning = "The derivative of the state by the time"
    return Routine("rates", meaning, motion.variables, values, (len(right),), best.mass.rows, region, order)


def _formulas(result: Any) -> Iterator[tuple[str, str, Any]]:
    """By the names that the records share. A candidate that failed is no answer."""
    own = {} if result.standing is Standing.NO or getattr(result, "abbreviations", None) else vars(result)
    lagrangian = own.get("lagrangian", next(iter(own.get("lagrangians") or ()), None))
    factor, momenta = own.get("reducing_multiplier"), _momenta(result) if own else {}
    new_time = "" if factor is None else " in the time tau"
    named = [
        ("reducing_multiplier", "N, with d(tau) = N dt", factor),
        ("lagrangian", f"L{new_time}{new_time and ', so the velocities are rates in tau'}", lagrangian),
        ("dissipation", "D, with d/dt dL/dv - dL/dq = dD/dv", own.get("dissipation")),
        ("energy", "E = v.dL/dv - L", own.get("energy")),
        ("momenta", f"The momenta {', '.join(momenta)}", tuple(momenta.values()) or None),
        ("hamiltonian", f"H{new_time}", own.get("hamiltonian")),
        ("integrals", "The first integrals", own.get("integrals") or None),
    ]
    if form := own.get("manipulator"):
        q, u = (", ".join(map(str, names)) for names in (result.system.coordinates, form.inputs))
        equation = f"of M q'' + C q' + G = B u + Q, where q is {q} and u is {u or 'empty'}"
        named += [
            ("mass_matrix", f"M {equation}", form.mass),
            ("coriolis", f"C {equation}", form.coriolis),
            ("gravity", f"G {equation}", tuple(form.gravity)),
            ("input_matrix", f"B {equation}", form.input_matrix if form.inputs else None),
            ("forces", f"Q {equation}", tuple(form.forces)),
        ]
    if balance := own.get("power_balance"):
        named += [
            ("mechanical_energy", "The energy without the inputs, which `energy` may hold", balance.energy),
            ("power", "The rate of `mechanical_energy`", balance.rate),
        ]
    return (entry for entry in named if entry[2] is not None)


def _momenta(result: Result) -> Mapping[str, Expr]:
    """Those that its Hamiltonian is written in, as functions of the velocities."""
    plain, canonical = (getattr(result, name, None) or {} for name in ("momenta", "canonical_momenta"))
    values = {Symbol(name): p for name, p in plain.items()}
    return {name: p.xreplace(values) for name, p in canonical.items()} or plain


def _state(result: Result, motion: Motion | str, held: set[Symbol]) -> tuple[Symbol, ...]:
    """That of the motion where it will do. L may hold further velocities, and H holds the momenta."""
    system = result.system
    q, jets = system.coordinates, JetSpace((system.time,), result.system.coordinates)
    multipliers = (p for p in map(momentum, (*q, *system.velocities)) if p in held and p not in system.parameters)
    if not held.isdisjoint(momenta := [*map(Symbol, _momenta(result)), *multipliers]):
        return tuple(dict.fromkeys([*q, *jets.among(held), *momenta]))
    moving = {*jets.among(held), *held.intersection(system.velocities)}
    if isinstance(motion, Motion) and moving <= set(motion.variables):
        return motion.variables
    return tuple(dict.fromkeys([*q, *(system.velocities or map(dot, q)), *jets.among(held)]))
