"""Rules for a name that is spelt like something that varies. Each says what that is and how to write it, or None."""

import re
from collections.abc import Iterator

from helmholtz.errors import InputError
from helmholtz.reading.notation.scope import Scope
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import FIELD_EQUATION, OPERATORS, SPELLED_LETTERS, is_letter, split_index
from helmholtz.reading.roles.usage import Constant, letters
from helmholtz.words import dotted

_RUN_TOGETHER = re.compile(r"((?:arc|a)?(?:sin|cos|tan)h?|exp|sqrt|log|ln|abs|sgn)(.+)")
_RATE = re.compile(r"(?:d?dot|d{1,2}|D2?|d2)_?(?P<after>.+)")
_RATE_SUFFIX = re.compile(r"(?P<before>.+?)_?(?:d?dot|dotdot|prime|d{1,2}|p{1,2}|v|vel)(?P<index>_?\d+)?")
_LAPLACIAN = re.compile(r"(?i:lap|laplace|laplacian|nabla2?|del2)_?(.*)")
_GRADIENT = re.compile(r"(?:d|grad_?)(U|V|W|Phi)|(U|V|W|Phi)_?prime")
_INERTIA = re.compile(r"[IJ][xyz]{1,2}")
_STARRED = re.compile(r"\b(\w+)(?:\^2|\*\*2)? ?\*(?!\*)")
_BY_PLACE = re.compile(r"(.+?)(?:_[xyz]|_?[xyzt]{2,4}|rr|_([^0]\w{0,6})\2)")
_CONJUGATE = re.compile(r"(.+?)_?(bar|conj|star|hat|tilde)(_\w+)?")
_DIFFERENCE = re.compile(r"[Dd]elta_?(.+)|d(.+)")
_POTENTIALS = {"U", "V", "W", "H", "L", "Phi", "Psi", "Omega"}
_INDICES = {*"abijklmn", "alpha", "beta", "mu", "nu"}
_USUAL_COORDINATES = {*"xyzqru", "theta", "vartheta", "th", "phi", "varphi", "psi"}
_LONGEST_PRODUCT = 24  # characters of a name that is tried as factors run together


def ambiguous(node: Node, name: str, meant: str) -> InputError:
    return node.error(f"{name} may be {meant}. If it is a constant, list it in `parameters` (--parameters {name})")


def function(c: Constant) -> str | None:
    if c.name.partition("_")[0] in OPERATORS:
        return "a function: put its argument in brackets (log(x)/log(b) for another base)"
    if not (match := _RUN_TOGETHER.fullmatch(c.name)):
        return None
    f, rest = match.groups()
    if rest.isdigit():
        return f"a function: write {f}({rest}), {f}({rest}*x) or {f}(x)^{rest}"
    if len(rest) > 1 and any(x.startswith(rest) for x in c.usage.angles):
        return f"a function: write {f}(...) with brackets"
    if rest.endswith(tuple(c.scope.variables)) and len(rest) < _LONGEST_PRODUCT:
        parts = _factorings(rest.lstrip("0123456789"), c.scope, 1)
        return f"a function: write {f}(...) with brackets" if next(parts, None) else None
    return None


def other_spelling(c: Constant) -> str | None:
    usage = c.usage
    for x in c.scope.coordinates if c.name.isalpha() else usage.spellings.get(letters(c.name), ()):
        # A coordinate that never stands without a derivative may be missing for this reason.
        is_lost = x in usage.accelerated and x not in usage.present and x != "r"
        is_short = len(x) > 2 and len(c.name) > 1 and x.startswith(c.name) and any(use.is_angle for use in c.uses)
        is_lost = is_lost and (c.name.lower() == x.lower() or is_short)
        is_lost = is_lost and not any(dotted(x, 2) in use.beside for use in c.uses)  # the C of C*c'' is a mass
        if _plain(c.name) == _plain(x) or is_lost:
            return f"another spelling of the coordinate {x}: use one of the two"
    twins = {f"{c.stem}{c.index}", f"{c.stem}_{c.index}"} - {c.name}
    if c.index.isdigit() and (twin := min(twins & usage.met.keys(), default=None)):
        return f"another spelling of {twin}, and is typeset alike: use one of the two"
    return None


def _plain(name: str) -> str:
    return name.replace("_", "").removeprefix("var")


def derivative(c: Constant) -> str | None:
    prefixed, suffixed, time = _RATE.fullmatch(c.name), _RATE_SUFFIX.fullmatch(c.name), c.scope.time
    # A line element does not name its parameter, so r_s is Schwarzschild's radius.
    stems = [] if c.usage.is_metric else [c.name.removesuffix(f"_{time}"), c.name.removesuffix(f"_{time * 2}")]
    if suffixed:
        index = (suffixed["index"] or "").removeprefix("_")
        stems.append(c.usage.indexed.get((suffixed["before"], index), "") if index else suffixed["before"])
    if prefixed and not c.name.startswith(("d_", "D_")):
        stems.append(prefixed["after"])
    for x in stems:
        if x in c.usage.coordinates and not c.is_offset_of(x) and c.name not in SPELLED_LETTERS:
            return f"the velocity or another derivative of {x}: write {x}' or {x}''"
    if suffixed and c.name.endswith("dot") and (x := suffixed["before"]) in c.usage.loose:
        return f"the derivative of {x}, which has no equation: write {x}', and give one"
    return None


def by_another_variable(c: Constant) -> str | None:
    """Unlike x - x_d, the x - x_tau of a delayed feedback has no fixed reference."""
    x, _, by = c.name.rpartition("_")
    if x not in c.scope.coordinates or by not in ("tau", "eta", "xi", "zeta") or (by != "tau" and c.is_offset_of(x)):
        return None
    delayed = f"{x} at an earlier time, but delays are not read; or " if by == "tau" else ""
    return f"{delayed}the derivative of {x} by {by}: write {x}', and name {by} in `time`"


def partial_derivative(c: Constant) -> str | None:
    if (match := _LAPLACIAN.fullmatch(c.name)) and match[1] in ("", *c.scope.coordinates):
        return f"a Laplacian, but {FIELD_EQUATION}"
    match = _BY_PLACE.fullmatch(c.name)
    if not match or (u := match[1]) not in c.scope.coordinates or c.is_offset_of(u):
        return None
    is_product = "_" not in c.name and not set(c.name[len(u) :]).isdisjoint(c.scope.coordinates)
    return None if is_product else f"a partial derivative of {u}, but {FIELD_EQUATION}"


def velocity(c: Constant) -> str | None:
    """A coordinate without an acceleration may well move at a given speed, and x' - v_x is a relative velocity."""
    owners = _owners(c, "v|vel") or [x for x in _owners(c, "omega|w") if x in c.usage.angles and c.stands_alone]
    for x in owners:
        if x in c.usage.accelerated and not c.is_offset_of(dotted(x, 1)):
            return f"the velocity of {x}: write {x}'"
    return None


def momentum(c: Constant) -> str | None:
    """That of a cyclic coordinate is a constant, as in p_θ = m r^2 θ' beside the radial equation."""
    for x in _owners(c, "p"):
        if c.usage.accelerated and x not in c.usage.accelerated | c.usage.present:
            continue
        if c.name == f"p_{x}" or not c.index.isdigit() or (x.startswith("q") and c.stands_alone):
            return f"the momentum of {x}: write it in the velocities, or define it"
    return None


def _owners(c: Constant, heads: str) -> list[str]:
    """The x of v_x or vx, and the x1 or q_1 of v1."""
    if not (match := re.fullmatch(f"(?:{heads})_?(.+)", c.name)):
        return []
    return c.usage.by_index.get(match[1], [])


def slope(c: Constant) -> str | None:
    head, _, x = c.name.partition("_")
    if match := _GRADIENT.fullmatch(c.name):
        head, x = match[1] or match[2], min(c.scope.coordinates, default="")
    if head in _POTENTIALS and x in c.scope.coordinates and head not in c.scope.moving and c.stands_alone:
        return f"a partial derivative: write diff({head}({', '.join(c.scope.coordinates[:3])}), {x})"
    return None


def power(c: Constant) -> str | None:
    """With an x1 beside it, x2 is one of several constants."""
    if c.stem in c.scope.variables and c.name == f"{c.stem}{c.index}" and c.index in tuple("23456789"):
        return (
            None if f"{c.stem}1" in c.usage.met else f"a power that has lost its superscript: write {c.stem}^{c.index}"
        )
    return None


def conjugate(c: Constant) -> str | None:
    match = _CONJUGATE.fullmatch(c.name)
    if not match or (x := match[1] + (match[3] or "")) not in c.scope.coordinates or c.is_offset_of(x):
        return None
    if match[2] in ("hat", "tilde"):
        return f"a quantity that varies with {x}: define it"
    return f"the complex conjugate of {x}: write a complex equation as two real ones"


def difference(c: Constant) -> str | None:
    usage, define = c.usage, "define it, as in Δq = q_1 - q_2"
    if match := _DIFFERENCE.fullmatch(c.name):
        x = match[1] or match[2]
        if x in c.scope.coordinates and c.name.startswith("Delta"):
            return f"the Laplacian of {x}, but {FIELD_EQUATION}; or a difference: {define}. For a product, write *"
        if x in usage.stems:
            return f"a difference of coordinates: {define}"
    operands = (call.args[0].names() & c.scope.moving for call in usage.calls.get(c.name, ()))
    if c.name == "Delta" and any(len(fields) == 1 for fields in operands):
        return f"a Laplacian, but {FIELD_EQUATION}. For a product, write *"
    if c.name in ("Delta", "delta") and len(usage.angles) > 1 and any(use.is_angle for use in c.uses):
        return f"a difference of angles: define it, as in {c.name} = {' - '.join(sorted(usage.angles)[:2])}"
    pair = {(c.stem, k) for k in c.index.replace("_", "")}
    if len(pair) == 2 and pair <= usage.indexed.keys():
        x, y = sorted(map(usage.indexed.__getitem__, pair))
        return f"the difference or the sum of {x} and {y}: define it"
    return None


def sibling(c: Constant) -> str | None:
    """The x_0 and x_(n+1) at the two ends of a chain are walls."""
    usage = c.usage
    if c.stem not in usage.stems:
        return None
    indices = {index for stem, index in usage.indexed if stem == c.stem}
    if not c.index:
        return "a distance, a difference or a sum of coordinates: define it" if c.stem in _USUAL_COORDINATES else None
    if c.index in ("rel", "cm", "com"):
        return "a difference or a mean of coordinates: define it"
    if c.index in _INDICES and indices & _INDICES:
        return "index notation, which is not read: write one equation for each component, or use matrices"
    last = max((int(index) for index in indices if index.isdigit() and len(index) < 9), default=0)
    has_wall = not usage.met.keys().isdisjoint({f"{c.stem}0", f"{c.stem}_0"})
    if c.index.isdigit() and len(c.index) < 9 and 0 < int(c.index) <= last + (not has_wall):
        return "a coordinate whose equation is missing: add that"
    return None


def product(c: Constant) -> str | None:
    name, scope = c.name, c.scope
    if len(name) == 1 or name.rstrip("0123456789_") in SPELLED_LETTERS or len(name) > _LONGEST_PRODUCT:
        return None
    for head, x in ((name[:cut], name[cut:]) for cut in range(1, len(name))):
        if x in scope.variables and is_letter(head) and head[-1].isdigit():
            return f"a product: write {head}*{x}"
    glued = (parts for parts in _factorings(name, scope, 1) if _is_glued(parts, scope))
    return next((f"a product: write {'*'.join(parts)}" for parts in glued if not _is_subscripted(c, parts)), None)


def _is_subscripted(c: Constant, parts: list[str]) -> bool:
    """Programs write xmax, Ixx, kx*x, and kt*x beside ks. With k in use, or with no * after it, kx is a product."""
    head, tail, usage = parts[0], parts[-1], c.usage
    if c.name.endswith("max"):
        return True
    if head in c.scope.survey.alone or head in c.scope.variables or any(use.inside is not None for use in c.uses):
        return False
    if _INERTIA.fullmatch(c.name):
        return any(usage.order(use) > 0 for use in c.uses)
    starred = set(_STARRED.findall(c.node.token.source.text))
    if len(parts) > 2 or c.name not in starred:
        return False
    subscripts = {name[len(head) :] for name in {*starred, *usage.met} - SPELLED_LETTERS if name.startswith(head)}
    has_kin = any(len(k) == 1 and k.isalpha() for k in subscripts - c.scope.variables)
    return has_kin or (bool(c.uses) and all(use.beside & {tail, dotted(tail, 1), dotted(tail, 2)} for use in c.uses))


def _is_glued(parts: list[str], scope: Scope) -> bool:
    """`kx` and `xy` are. So is `xk` if k is in use; otherwise, like `rs` or `xe`, it is a name."""
    if len(parts) < 2 or scope.variables.isdisjoint(parts):
        return False
    last = max(index for index, part in enumerate(parts) if part in scope.variables)
    return all(part in scope.survey.alone for part in parts[last + 1 :]) and (
        len(parts) == 2 or not scope.moving.isdisjoint(parts)
    )


def _factorings(name: str, scope: Scope, new: int, most: int = 4) -> Iterator[list[str]]:
    """The ways to cut `name` into `most` names or fewer, all in use but for `new` letters."""
    if not name:
        yield []
    for cut in range(1, len(name) + 1 if most else 0):
        head = name[:cut]
        used = head in scope.variables or head in scope.survey.alone
        if used or (new and head.isalpha() and is_letter(head)):
            yield from ([head, *rest] for rest in _factorings(name[cut:], scope, new - (not used), most - 1))


def sine(c: Constant) -> str | None:
    """As books on robots abbreviate it."""
    if c.stem != "s" or not c.index or not (c.index in c.usage.angles or "c" + c.name[1:] in c.usage.met):
        return None
    angles = [x for x in c.scope.coordinates if x in c.usage.angles or x.startswith("q")]
    x = next((x for x in angles if c.index == x or (split_index(x)[1] or "-") in c.index), None)
    return x and f"short for a sine, as of {x}: define it, and the cosine too"
