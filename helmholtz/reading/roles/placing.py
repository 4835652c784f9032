"""Rules for a name that stands where something that varies would. Each says what that is, or None."""

import re
from collections.abc import Iterator

from sympy import Abs, Add, Expr, Mul, Symbol, cos, exp, sign, sin

from helmholtz.reading.notation.vocabulary import ANGLES, SPELLED_LETTERS, undotted
from helmholtz.reading.roles.usage import Constant, Usage, Use

_RADII = {"r", "rho", "xi", "s"}
_ARGUMENTS = {*_RADII, "tau", "u", "z", "eta", "zeta"}  # of a function
_MECHANICAL = {*"xzqs", "theta", "vartheta", "th", "varphi", "alpha"}  # stems of a body's coordinates
_OF_A_BODY = {*"gmMkcbIJGTFv", "tau"}  # with these constants, y and phi are too
_INERTIA = {"I", "J", "EI"}
_SPEEDS = ("v", "vel", "velocity", "speed")
_DISTANCE = re.compile(r"(r|R|rho|varrho|d|D|s|dist)(?:_?(?:[1-9]\d?|\d_\d|ij))?")
_LIVELY = {*"UVWTKvrhsdxyz", *ANGLES, "Phi", "PE", "KE", "rho", "omega", "w"}  # stems that seldom stay fixed in an L
_WORD = r"[A-Za-z]{3,}"


def imaginary_unit(c: Constant) -> str | None:
    """An i may be a current, and I and j are usually real: not so in an exponent, or as the factor of a variable."""
    if c.name not in ("i", "I", "j"):
        return None
    usage, linear = c.usage, [use for use in c.uses if use.power == 1]
    is_phase = any(isinstance(use.inside, exp) and use.beside for use in linear)
    factor_orders = {usage.order(use) for use in linear if use.inside is None}
    is_glued = c.text_around[0][-1:].isdigit()
    is_complex = {
        "i": is_glued or max(factor_orders, default=-1) >= 0,
        "j": is_glued,
        "I": c.node.token.source.mathematica
        or (c.scope.coordinates == ["z"] and factor_orders == {1} and "z" in usage.accelerated),
    }
    return "the imaginary unit: write a complex equation as two real ones" if is_phase or is_complex[c.name] else None


def independent_variable(c: Constant) -> str | None:
    """Where it stands in the equations of Airy, Bessel, Legendre or Mathieu, and the time stands nowhere."""
    scope, survey = c.scope, c.scope.survey
    meant = f"the independent variable, in place of {scope.time}: say so with `time` (--time {c.name})"
    if c.usage.is_timed:
        return None
    if c.name in ("t", "time"):
        return meant
    if any(d.variable for d in survey.derived):
        return None
    has_primes = not any(d.node.dotted for d in survey.derived)
    if c.name == "x" and has_primes:
        return meant
    if scope.time in survey.alone:
        return None
    is_argument = c.name in _ARGUMENTS and any(_is_argument(use, c.usage) for use in c.uses)
    return meant if is_argument or (has_primes and _is_coefficient(c)) else None


def _is_argument(use: Use, usage: Usage) -> bool:
    f = use.inside
    is_function = f is not None and (f.base == Symbol("e") if f.is_Pow else not isinstance(f, Abs | sign))
    return is_function and use.is_factor and not usage.varies(use)


def _is_coefficient(c: Constant) -> bool:
    usage, uses = c.usage, c.uses
    is_single = len(c.scope.coordinates) == 1
    is_body = "hbar" not in usage.met and any(usage.constants(use) & _OF_A_BODY for use in uses)
    is_mechanical = all(stem in _MECHANICAL or (is_body and stem in ("y", "phi")) for stem, _ in usage.indexed)
    if c.name == "z":  # but not the damping ratio of x'' + 2 z w x'
        return is_single and not all(usage.order(use) == 1 and usage.constants(use) for use in uses)
    if not usage.accelerated:
        return False
    if c.name in ("theta", "phi"):
        return is_single and not is_mechanical and not usage.angles and any(use.is_angle for use in uses)
    if c.name not in _RADII:
        return False
    # Beside a body's mass or friction, r is its radius.
    pure = (use for use in uses if not (is_mechanical and usage.constants(use)))
    terms = {(usage.order(use), use.power) for use in pure if len(use.beside - usage.constants(use)) == 1}
    swings = any(f.has(*map(Symbol, usage.angles)) for e, _ in usage.expressions for f in e.atoms(sin, cos))
    is_radial = is_single and not (is_mechanical or swings or usage.lagrangians)
    is_potential = any(order == 0 and power != 1 for order, power in terms)
    return (1, -1) in terms or {(2, 2), (1, 1)} <= terms or {(2, 1), (1, 1)} <= terms or (is_radial and is_potential)


def axis(c: Constant) -> str | None:
    """A lone z may be a damping ratio or a charge number."""
    own = {"x", "y", "z"} & set(c.scope.coordinates)
    if c.name in ("x", "y", "z") and len(own) > (c.name == "z") and c.uses:
        return f"a coordinate whose equation is missing: add that; or the independent variable: --time {c.name}"
    return None


def speed(c: Constant) -> str | None:
    usage = c.usage
    if c.name in ("omega", "w") and len(c.scope.coordinates) == 1 and (x := min(usage.angles, default="")):
        is_missing = x in usage.accelerated and f"{x}_dot" not in usage.present
        return f"the angular velocity: write {x}'" if is_missing and c.stands_alone else None
    if c.name not in (*_SPEEDS, "V") or not (moved := sorted(usage.positions & usage.accelerated)):
        return None
    rates, x = {f"{x}_dot" for x in moved}, moved[0]
    is_planar = usage.is_cartesian and len(moved) > 1
    if c.name == "V" and not (is_planar and all(use.beside & rates for use in c.uses)):
        return None  # a voltage, a volume or a given speed
    if any(
        (use.beside & rates and (use.is_factor or is_planar)) or isinstance(use.inside, Abs | sign) for use in c.uses
    ):
        squares = " + ".join(f"{x}'^2" for x in moved[:3])
        if not c.is_offset_of(f"{x}_dot"):
            return f"the speed or the velocity: define it, as in {c.name} = sqrt({squares})"
    if usage.present.isdisjoint(f"{x}_dot" for x in usage.positions) and any(
        c.scope.time not in use.beside for use in c.uses
    ):
        return f"the velocity or the speed: write {x}', or define it"
    return None


def distance(c: Constant) -> str | None:
    """In a force that falls off with it. A body's radius stands beside its inertia, and a pendulum's beside g."""
    usage, match = c.usage, _DISTANCE.fullmatch(c.name)
    if not (moved := usage.positions & usage.accelerated) or not (match or c.name in usage.inverse_cubes):
        return None
    uses = [use for use in c.uses if not use.beside & _INERTIA and (usage.order(use) < 1 or use.beside & moved)]
    pulled = {x for use in uses if _falls_off(use, c) and usage.order(use) == 0 for x in use.beside & moved}
    if not match:
        is_distance = len(moved) > 1 and pulled == moved and len(uses) > 1
    elif len(moved) == 1:
        is_distance = c.name == "r" and usage.is_cartesian and any(_falls_off(use, c) for use in uses)
    elif match[1] == "r" and usage.is_cartesian and not usage.lagrangians:
        is_distance = any(not (use.power == -1 and "g" in use.beside) for use in uses)
    else:
        is_distance = bool(pulled)
    squares = " + ".join(f"{x}^2" for x in sorted(moved)[:3])
    other = "" if usage.is_timed or usage.is_cartesian else f"; or the independent variable: --time {c.name}"
    return f"a distance: define it, as in {c.name} = sqrt({squares}){other}" if is_distance else None


def _falls_off(use: Use, c: Constant) -> bool:
    """Only the usual letters of a radius are doubted in an inverse square: x/tau^2 is a spring."""
    is_radius = c.stem in ("r", "R", "rho", "varrho")
    return use.inside is None and (not use.power.is_Rational or bool(use.power < (-1 if is_radius else -2)))


def idle_term(c: Constant) -> str | None:
    """It stands only in terms of a Lagrangian that have no effect on the motion."""
    usage = c.usage
    is_lively = (c.stem in _LIVELY and c.index != "0") or c.name in ("R", "E_p", "E_k", "E_pot", "E_kin")
    if not (is_lively or (c.stem == "A" and c.index in c.scope.coordinates)) or not c.uses:
        return None
    if c.name == "R" and all(use.is_factor for use in c.uses):
        return None
    terms = [term for whole in usage.lagrangians for term in _terms(whole, usage) if term.has(c.symbol)]
    if terms and all(_is_idle(term, usage) for term in terms) and not any(e.has(c.symbol) for e in usage.equations):
        return (
            "a potential, a distance, a velocity or something else that varies: define it, or give it arguments "
            f"as in {c.name}({c.scope.coordinates[0]}). As a constant it has no effect on the motion"
        )
    return None


def _terms(lagrangian: Expr, usage: Usage) -> Iterator[Expr]:
    """Multiplied out as far as the sums hold velocities: the h of m*g*(h - y) is only an offset."""
    for term in Add.make_args(lagrangian):
        sums = [f for f in Mul.make_args(term) if f.is_Add and 1 in _orders(f, usage)]
        if len(sums) == 1 and sums[0] is not term:
            yield from (term / sums[0] * inner for inner in _terms(sums[0], usage))
        else:
            yield term


def _orders(expr: Expr, usage: Usage) -> list[int]:
    names = (undotted(x.name) for x in expr.free_symbols)
    return [order + (x in usage.scope.velocities) for x, order in names if x in usage.scope.variables]


def _is_idle(term: Expr, usage: Usage) -> bool:
    """A constant, or a constant times the rate of a coordinate."""
    varying = [factor for factor in Mul.make_args(term) if _orders(factor, usage)]
    return not varying or (len(varying) == 1 and varying[0].is_Symbol and undotted(varying[0].name)[1] == 1)


def shifted_function(c: Constant) -> str | None:
    scope = c.scope
    for call in (call for call in scope.survey.calls if call.text == c.name and not call.spaced):
        if (
            call.args[0].kind == "sum"
            and call.args[0].args[0].bare == scope.time
            and not scope.varies(call, scope.moving)
        ):
            return f'a function: list "{c.name}({scope.time})" in `functions`. For a product, write {c.name}*(...)'
    return None


def unit(c: Constant) -> str | None:
    before, after = c.text_around
    is_last = re.search(r"(?<![\w^])[\d.]+ +$", before) and re.match(r" *(?:[-+)=,;\n]|$)", after)
    is_spare = c.name in ("m", "s", "N") and is_last and not c.node.token.source.mathematica and len(c.uses) == 1
    return "a unit, and units are not read: give the number alone. For a product, write *" if is_spare else None


def word(c: Constant) -> str | None:
    """Three letters or more after a space, at the end of an equation or beside another such."""
    if not re.fullmatch(_WORD, c.name) or c.name in SPELLED_LETTERS or c.node.token.source.mathematica:
        return None
    before, after = c.text_around
    is_last = re.search(r"[\w')] +\(?$", before) and re.match(rf"(?: +{_WORD})*\)?\.? *(?:[,;#\n]|$)", after)
    is_first = not before.rpartition("\n")[2].strip() and re.match(rf" +{_WORD} +", after)
    return "a word, and words are not read: remove it. For a product, write *" if is_last or is_first else None
