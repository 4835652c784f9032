"""Rules for a name that stands where something that varies would. Each says what that is, or None."""

import re
from collections.abc import Iterator

from sympy import Abs, Add, Expr, Mul, Symbol, cos, exp, sign, sin

from helmholtz.mechanics.conventions import MOMENTUM
from helmholtz.reading.notation.vocabulary import ANGLES, SPELLED_LETTERS, split_index
from helmholtz.reading.roles.usage import Constant, Usage, Use
from helmholtz.words import dotted, undotted

_RADII = {"r", "rho", "xi", "s", "eta", "tau"}  # or conformal times
_ARGUMENTS = {*_RADII, "u", "z", "zeta"}  # of a function
_SIMILARITY = {"eta", "xi", "zeta"}  # variables, or else a viscosity and damping ratios
_PROFILES = {*"fFgGH", "Theta"}  # functions of such a variable, and no body's coordinates
_MATERIAL = {"rho", "eta"}  # beside other constants, a density and a viscosity
_MECHANICAL = {*"xzqs", "theta", "vartheta", "th", "varphi", "alpha"}  # stems of a body's coordinates
_OF_A_BODY = {*"gmMkcbIJGTFv", "tau"}  # with these constants, y and phi are too
_AMOUNTS = {*"cCTnNP"}  # coordinates that a flow carries along at a given speed
_INERTIA = {"I", "J", "EI"}
_REST_MASSES = {"m", "m0", "m_0", "m_e"}
_SPEEDS = ("v", "vel", "velocity", "speed")
_DISTANCE = re.compile(r"(r|R|rho|varrho|d|D|s|dist)(?:_?(?:[1-9]\d?|\d_\d|ij))?")
_LIVELY = {*"UVWTKvrhsdxyz", *ANGLES, "Phi", "PE", "KE", "rho", "omega", "w"}  # stems that seldom stay fixed in an L
_OF_A_METRIC = {*"fFNUVW", "Delta", "Sigma", "rho", "Phi", "Psi", "Omega"}  # which books let depend on the place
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
    if c.name not in ("x", "theta", "phi", *_ARGUMENTS) or any(d.variable for d in survey.derived):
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
    usage, is_single = c.usage, len(c.scope.coordinates) == 1
    is_body = "hbar" not in usage.met and any(usage.constants(use) & _OF_A_BODY for use in c.uses)
    is_mechanical = all(stem in _MECHANICAL or (is_body and stem in ("y", "phi")) for stem, _ in usage.indexed)
    if c.name == "z":  # but not the damping ratio of x'' + 2 z w x'
        is_ratio = all(usage.order(use) == 1 and (is_mechanical or usage.constants(use)) for use in c.uses)
        return is_single and not is_ratio
    if not usage.accelerated:
        return False
    if c.name in _SIMILARITY and is_single and not usage.lagrangians and _is_of_a_profile(c):
        return True
    if c.name in ("theta", "phi"):  # but not a slope, under gravity
        is_slope = is_mechanical or "g" in usage.met
        return is_single and not is_slope and not usage.angles and any(use.is_angle for use in c.uses)
    if c.name not in _RADII:
        return False
    # Beside a body's mass or friction, r is its radius.
    uses = [use for use in c.uses if len(use.beside - usage.constants(use)) == 1]
    uses = [use for use in uses if not (is_mechanical and usage.constants(use))]
    swings = any(f.has(*map(Symbol, usage.angles)) for e, _ in usage.expressions for f in e.atoms(sin, cos))
    is_wave = is_single and not (is_mechanical or swings or usage.lagrangians)
    return _is_in_a_laplacian(c, uses, is_wave) or (is_wave and _is_in_a_potential(c, uses))


def _is_of_a_profile(c: Constant) -> bool:
    """f'' + 2 η f' = 0, θ'' + Pr η θ' = 0, or Airy's y'' = ξ y. A body has its η beside a spring, a mass or a force."""
    usage, u = c.usage, c.scope.coordinates[0]
    if u in _PROFILES:
        return any(usage.varies(use) for use in c.uses)
    if u in ("x", "z", "q", "s") or not usage.met.keys().isdisjoint(_OF_A_BODY):
        return False
    is_stiffness = any(use.power == 1 and use.beside == {u} for use in c.uses)
    terms = [term for e in usage.equations for term in Add.make_args(e)]
    return is_stiffness or (u not in usage.present and all(_orders(term, usage) for term in terms))


def _is_in_a_laplacian(c: Constant, uses: list[Use], is_wave: bool) -> bool:
    """u'' + (n - 1) u'/r, perhaps multiplied through by r or r^2. A u'/tau is friction."""
    usage = c.usage
    leading = (term for e in usage.equations for term in Add.make_args(e) if 2 in _orders(term, usage))
    common = {"d", "n", "D", "N", *(x.name for term in leading for x in term.free_symbols)}  # or the dimension
    most = 0 if c.name in _MATERIAL else 1
    plain = (use for use in uses if len(usage.constants(use) - common) <= most or "hbar" in use.beside)
    terms = {(usage.order(use), use.power) for use in plain}
    forms = [{(1, -1)}, {(2, 2), (1, 1)}, {(2, 1), (1, 1)}, *([{(2, 1), (0, 1)}] if is_wave else [])]
    return c.name != "tau" and any(form <= terms for form in forms)


def _is_in_a_potential(c: Constant, uses: list[Use]) -> bool:
    """(E - k/r) u or (E - r^2) u, with an energy beside it; or a singular u/r^2. But u'' = s^2 u has a plain rate."""
    usage, u = c.usage, c.scope.coordinates[0]
    uses = [use for use in uses if usage.order(use) == 0 and use.power != 1]
    terms = (term for e in usage.equations for term in Add.make_args(e) if set(_orders(term, usage)) == {0})
    has_energy = any(term.has(Symbol(u)) and _has_a_term_without(c.symbol, term) for term in terms)
    if c.name in ("tau", "eta"):
        return has_energy and len(uses) == len(c.uses) and any(use.power == -2 for use in uses)
    is_singular = any(not use.is_factor and (use.power != -1 or not usage.constants(use)) for use in uses)
    return is_singular or (bool(uses) and (has_energy or c.name == "xi"))


def _has_a_term_without(x: Symbol, expr: Expr) -> bool:
    """Once it is multiplied out."""
    if expr.is_Add or expr.is_Mul:
        return (any if expr.is_Add else all)(_has_a_term_without(x, part) for part in expr.args)
    return not expr.has(x)


def metric_function(c: Constant) -> str | None:
    """Books leave out the arguments: of f and Σ, of the A in A dt^2, of the ν in e^(2ν), and of the scale factor."""
    usage, moving = c.usage, c.scope.moving
    if not usage.is_metric or c.index == "0" or not c.uses:
        return None
    bare = [use for use in c.uses if not use.beside & moving]
    around = [use.inside for use in bare if use.inside is not None and not use.inside.has(*map(Symbol, moving))]
    is_exponent = any(isinstance(f, exp) or (f.is_Pow and f.exp.has(c.symbol)) for f in around)
    is_lapse = c.name != "c" and any(use.beside == {"t_dot"} and use.inside is None for use in bare)
    is_scale = c.name == "a" and "t" in moving - usage.present and all(use.power == 2 for use in c.uses)
    is_component = c.stem in ("g", "h", "E", "G", "H") and len(bare) == len(c.uses)
    if c.stem in _OF_A_METRIC or is_component or is_lapse or is_scale or is_exponent:
        x = next((x for x in ("t" if is_scale else "r", *sorted(usage.present)) if x in moving), min(moving))
        return f"a function of the coordinates: define it, or give it arguments as in {c.name}({x})"
    return None


def axis(c: Constant) -> str | None:
    """A lone z may be a damping ratio or a charge number."""
    own = {"x", "y", "z"} & c.usage.coordinates
    if c.name in ("x", "y", "z") and len(own) > (c.name == "z") and c.uses:
        return f"a coordinate whose equation is missing: add that; or the independent variable: --time {c.name}"
    return None


def angular_velocity(c: Constant) -> str | None:
    """Of the only angle, whose rate is not written. A frequency multiplies the angle or the time."""
    usage = c.usage
    if c.name not in ("omega", "w") or len(usage.angles) != 1:
        return None
    if (x := min(usage.angles)) not in usage.accelerated or dotted(x, 1) in usage.present:
        return None
    own = [names for _, names in usage.expressions if dotted(x, 2) in names]
    is_cyclic = x not in usage.present and all(c.scope.time not in use.beside for use in c.uses)
    is_meant = any(c.name in names for names in own) and (c.stands_alone or is_cyclic)
    return f"the angular velocity: write {x}'" if is_meant else None


def speed(c: Constant) -> str | None:
    usage = c.usage
    if c.name not in (*_SPEEDS, "V") or not (moved := sorted(usage.moved)):
        return None
    rates, x = {dotted(x, 1) for x in moved if x not in _AMOUNTS}, moved[0]
    is_planar = usage.is_cartesian and len(moved) > 1
    if c.name == "V" and not (is_planar and all(use.beside & rates for use in c.uses)):
        return None  # a voltage, a volume or a given speed
    is_drag = any(use.beside & rates and (use.is_factor or is_planar) for use in c.uses)
    has_a_sign = any(isinstance(use.inside, Abs | sign) for use in c.uses)
    if (is_drag or has_a_sign) and not c.is_offset_of(dotted(x, 1)):
        length = _length([f"{x}'" for x in moved[:3]])
        return f"the speed or the velocity: define it, as in {c.name} = {length}"
    is_missing = usage.present.isdisjoint(dotted(x, 1) for x in usage.positions)
    if is_missing and any(c.scope.time not in use.beside for use in c.uses):
        return f"the velocity or the speed: write {x}', or define it"
    return None


def lorentz_factor(c: Constant) -> str | None:
    """It makes the mass relativistic: in γ m x'', γ m c^2 or p = γ m x'. As a friction it has a velocity alone."""
    if c.name != "gamma":
        return None
    usage, uses = c.usage, [use for use in c.uses if not use.beside.isdisjoint(_REST_MASSES)]
    momenta = set(filter(MOMENTUM.fullmatch, usage.coordinates))
    gives_momentum = any(c.name in names and names & momenta for _, names in usage.expressions)
    is_inertia = any(usage.order(use) == 2 or (usage.order(use) == 1 and gives_momentum) for use in uses)
    if is_inertia or any("c" in use.beside and usage.order(use) < 0 for use in uses):
        return "the Lorentz factor: define it, as gamma = 1/sqrt(1 - v^2/c^2) with the speed written out for v"
    return None


def _length(components: list[str]) -> str:
    return f"sqrt({' + '.join(f'{x}^2' for x in components)})" if components[1:] else f"abs({components[0]})"


def distance(c: Constant) -> str | None:
    usage = c.usage
    if not (moved := usage.moved) or not _is_distance(c, moved):
        return None
    is_from_origin = not c.index and not usage.stems
    example = f", as in {c.name} = {_length(sorted(moved)[:3])}" if is_from_origin else " in the coordinates"
    other = "" if usage.is_timed or usage.is_cartesian else f"; or the independent variable: --time {c.name}"
    return f"a distance: define it{example}{other}"


def _is_distance(c: Constant, moved: set[str]) -> bool:
    """In a force that falls off with it. A body's radius stands beside its inertia, and a pendulum's beside g."""
    usage, match = c.usage, _DISTANCE.fullmatch(c.name)
    is_stretched = c.name in ("l", "L", "ell", "d", "R") and not usage.met.keys().isdisjoint(
        {f"{c.name}0", f"{c.name}_0"}
    )
    if not (match or is_stretched or c.name in usage.inverse_cubes):
        return False
    uses = [use for use in c.uses if not use.beside & _INERTIA and (usage.order(use) < 1 or use.beside & moved)]
    pulled = {x for use in uses if _falls_off(use, c) and usage.order(use) == 0 for x in use.beside & moved}
    if len(moved) == 1:
        return c.name == "r" and usage.is_cartesian and any(_falls_off(use, c) for use in uses)
    uses = [use for use in uses if not (use.power == -1 and "g" in use.beside)]
    divided = {x for use in uses if not use.is_factor for x in use.beside & moved}
    if is_stretched and len({split_index(x)[0] for x in divided}) > 1:  # a spring's (l - l0) x/l
        return True
    if not match:
        return pulled == moved and len(uses) > 1
    if match[1] == "r" and usage.is_cartesian and not usage.lagrangians:  # but not a wheel's T/r, or r cos(t)
        uses = [use for use in uses if c.scope.time not in use.beside]
        is_nonlinear = any(use.inside is not None or abs(use.power) != 1 for use in uses)
        return bool(divided) or is_nonlinear or len(uses) > 1
    return bool(pulled)


def _falls_off(use: Use, c: Constant) -> bool:
    """Only the usual letters of a radius are doubted in an inverse square: x/tau^2 is a spring."""
    is_radius = c.stem in ("r", "R", "rho", "varrho")
    return use.inside is None and (not use.power.is_Rational or bool(use.power < (-1 if is_radius else -2)))


def multiplier(c: Constant) -> str | None:
    """It multiplies a bracket that could be set to zero: several coordinates, and a constant or one of them alone."""
    if c.stem.lower() not in ("lambda", "lamda", "lam") or len(c.uses) != 1 or c.uses[0].power != 1:
        return None
    terms = (term for whole in c.usage.lagrangians for term in Add.make_args(whole) if c.symbol in term.args)
    for bracket in (factor for term in terms for factor in term.args if factor.is_Add):
        degrees = [sum(x.name in c.scope.moving for x in part.free_symbols) for part in bracket.args]
        is_level = any(not k or part.is_Symbol or (-part).is_Symbol for k, part in zip(degrees, bracket.args))
        if is_level and sum(map(bool, degrees)) > 1:
            return (
                "a Lagrange multiplier: leave its term out, and give the constraint, differentiated, in `constraints`"
            )
    return None


def idle_term(c: Constant) -> str | None:
    """It stands only in terms of a Lagrangian that have no effect on the motion."""
    usage = c.usage
    is_lively = (c.stem in _LIVELY and c.index != "0") or c.name in ("R", "E_p", "E_k", "E_pot", "E_kin")
    if not (usage.lagrangians and (is_lively or (c.stem == "A" and c.index in usage.coordinates)) and c.uses):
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
    for call in (call for call in c.usage.calls.get(c.name, ()) if not call.spaced):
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
