"""Fresh questions for every verb, for `metamorphic.py`. Each maker takes the verb and a random generator."""

from collections.abc import Callable
from functools import cache
from random import Random

import numpy as np
import sympy as sp
from draws import ARBITRARY, Draw, dot
from moved import POSITIONS, SYSTEMS
from scipy.integrate import solve_ivp
from sympy import Expr, Symbol, atan, log, sqrt

import helmholtz
from helmholtz.testing import Question, fields, manufactured
from helmholtz.testing.calculus import symbols
from helmholtz.testing.motions import Motion

t, a, b, x, y, z = sp.symbols("t a b x y z")
Maker = Callable[[str, Random], Question]


def posed(verb: str, coordinates: list[Symbol], **keys: object) -> Question:
    """With every other symbol declared as a constant."""
    question = Question(verb, {"coordinates": coordinates, "time": t}).changed(
        **{k: v or None for k, v in keys.items()}
    )
    jets, declared = question.jets, question.keys.get("unknowns", ())
    held = symbols(*question.expressions)
    constants = [c for c in held if not jets.jet(c) and c not in (*jets.independent, *declared)]
    has_function = any(f.has(ARBITRARY) for f in question.expressions)
    return question.changed(parameters=constants or None, functions=[ARBITRARY(x)] if has_function else None)


def evaluated(f: Expr) -> Expr:
    return f.func(*map(evaluated, f.args)) if f.is_Add or f.is_Mul or f.is_Pow else f


def equations_of(q: list[Symbol], lagrangian: Expr, dissipation: Expr = sp.S.Zero) -> list[Expr]:
    free = Motion(posed("motion", q, equations=[Symbol(f"{c}_ddot") for c in q]))
    return [evaluated(e) for e in free.euler(lagrangian, dissipation)]


def drawn(rng: Random, least: int = 1, most: int = 2) -> Draw:
    """One in three has abs, sign or roots that cancel."""
    draw = Draw(str(rng.random()), signed=rng.random() < 1 / 3)
    draw.q, draw.digits = [x, y, z][: rng.choice([least, most, most])], 0
    draw.kinds = ["polynomial", "polynomial", rng.choice([kind for kind in draw.kinds if kind != "arbitrary"])]
    return draw


def own(f: Expr) -> Expr:
    """With SymPy's abs and sign, in the place of those of `draws`."""
    return f.replace(lambda g: type(g).__name__ in ("Abs", "sign"), lambda g: getattr(sp, type(g).__name__)(*g.args))


def mechanics(verb: str, rng: Random) -> Question:
    """The equations of a drawn Lagrangian. Some have friction, and some a force that spoils them."""
    draw = drawn(rng)
    q, lagrangian, kind = draw.q, own(draw.lagrangian()), rng.choice(["free", "free", "damped", "spoiled"])
    dissipation = own(draw.dissipation()) if kind == "damped" else sp.S.Zero
    equations = equations_of(q, lagrangian, dissipation)
    if kind == "spoiled":
        equations[-1] += own(draw.function()) * rng.choice([1, x, dot(x)])
    keys: dict[str, object] = {"equations": equations}
    if verb == "verify":
        keys |= {"lagrangian": lagrangian, "dissipation": dissipation}
    elif verb in ("analyze", "integrator"):
        keys = {"lagrangian": lagrangian, "dissipation": dissipation}
    elif verb == "compare":
        gauge = dot(x) * own(draw.function()).subs(y, 2) + t * dot(x) + x
        keys = {
            "lagrangian": lagrangian,
            "other": rng.choice([1, -3, a]) * lagrangian + gauge + int(kind == "spoiled") * x,
        }
    elif verb in ("conditions", "decide", "solve", "repair"):
        keys["dissipative"] = kind == "damped"
    return posed(verb, q, **keys, degree={"multipliers": 1, "integrals": 2}.get(verb))


def branched(verb: str, rng: Random) -> Question:
    """One coordinate, with constants and variables under roots and logarithms, and perhaps on a negative region."""
    c, v = rng.choice([a, a, -a, a * b, a - b, 2]), dot(x)
    z = rng.choice([x, x, x, c * x, c * x, x - c, c - x**2, x**2 + c, t * x])
    potential = rng.choice([sqrt(z), z * sqrt(z), log(z), abs(z), z * abs(z), 1 / sqrt(z), z**b, c * x**2, atan(z)])
    kinetic = rng.choice([*[v**2] * 5, c * v**2, v**2 * z, v**2 * sqrt(z), sqrt(c - v**2), sqrt(z + v**2), v * log(v)])
    lagrangian = kinetic - potential
    dissipation = -rng.choice([0, 0, 0, 0, c * v**2, b * abs(v) ** 3]) * sp.S.One
    keys: dict[str, object] = {"assume": rng.choice([[], [], [], [x < 0], [a < 0], [v < 0]])}
    if verb in ("verify", "integrator") or (verb == "analyze" and rng.random() < 0.5):
        keys |= {"lagrangian": lagrangian, "dissipation": dissipation}
    if verb == "verify" or "lagrangian" not in keys:
        keys["equations"] = equations_of([x], lagrangian, dissipation)
    return posed(verb, [x], **keys, degree=2 if verb == "integrals" else None)


def mistyped(verb: str, rng: Random) -> Question:
    """Two masses in a polynomial potential, mostly with one term off."""
    potential = sum(rng.choice([1, 2, -1, a]) * sp.Mul(*rng.choices([x, y], k=rng.randint(2, 3))) for _ in range(3))
    equations = equations_of([x, y], (rng.choice([1, b]) * dot(x) ** 2 + dot(y) ** 2) / 2 - potential)
    equations[1] += rng.choice([0, x**2, x * y, dot(x)])
    return posed(verb, [x, y], equations=equations)


def textbook(verb: str, rng: Random) -> Question:
    """A system with many integrals and Lagrangians."""
    accelerations = SYSTEMS[rng.choice([name for name, own in SYSTEMS.items() if len(own) < 3])]
    equations = [Symbol(f"{c}_ddot") - f for c, f in zip(POSITIONS, accelerations)]
    degree = {"multipliers": 1, "integrals": 2}.get(verb)
    return posed(verb, list(POSITIONS[: len(equations)]), equations=equations, degree=degree)


def rolling(verb: str, rng: Random) -> Question:
    """A particle under one constraint, which is seldom integrable."""
    draw = drawn(rng, 2, 2)
    slip = dot(z) - draw.number() * own(draw.function()) * dot(rng.choice([x, y]))
    kinetic = sum(rng.choice([1, 1, 2, b]) * dot(c) ** 2 for c in (x, y, z)) / 2
    lagrangian = kinetic - rng.choice([0, 1]) * own(draw.function())
    return posed(verb, [x, y, z], lagrangian=lagrangian, constraints=[slip], degree=1 if verb == "integrals" else None)


def family(verb: str, rng: Random) -> Question:
    """Polynomial forces with one or two unknowns."""
    unknowns = [a, b][: rng.choice([1, 1, 2])]
    potential = sum(rng.choice([1, 2, -1]) * sp.Mul(*rng.choices([x, y], k=rng.randint(2, 3))) for _ in range(2))
    equations = equations_of([x, y], (dot(x) ** 2 + dot(y) ** 2) / 2 - potential)
    for c in unknowns:
        term = sp.Mul(*rng.choices([x, y, x, y, dot(x), dot(y)], k=rng.randint(1, 2)))
        equations[rng.randrange(2)] += (c - rng.randint(-2, 2)) * term
    return posed(verb, [x, y], equations=equations, unknowns=unknowns, degree={"search": 1, "integrals": 2}.get(verb))


def planted(kind: str) -> Maker:
    def make(verb: str, rng: Random) -> Question:
        keys = dict(manufactured.KINDS[kind](rng).problem)
        keys |= {key: [e.lhs - e.rhs for e in keys[key]] for key in ("equations", "constraints") if key in keys}
        return posed(verb, keys.pop("coordinates"), **keys, degree=2 if verb == "integrals" else None)

    return make


def field(verb: str, rng: Random) -> Question:
    draw = fields.KINDS[rng.choice(["wave", "wave", "beam", "pair", "evolution", "damped"])](rng)
    draw = fields.spoiled(draw, rng) if rng.random() < 0.25 else draw
    keys = {"dissipative": draw.is_damped} if verb in ("decide", "solve", "conditions") else {"degree": 1}
    return posed(
        verb, list(draw.jets.fields), equations=list(draw.equations), independent=draw.jets.independent, **keys
    )


@cache
def cases_in(folders: tuple[str, ...]) -> list[str]:
    return [case.name for folder in folders for case in helmholtz.cases(folder)]


def case(*folders: str) -> Maker:
    """One of the project's own."""
    return lambda verb, rng: Question.of(verb, rng.choice(cases_in(folders)))


def recording(verb: str, rng: Random) -> Question:
    """A spring, a hardening spring or a pendulum, with or without friction."""
    k, c = rng.uniform(1, 9), rng.choice([0, rng.uniform(0.05, 0.2)])
    force = rng.choice([lambda q: q, lambda q: q + q**3, np.sin])
    times = np.arange(0, 15, 0.025)
    path = solve_ivp(lambda _, s: [s[1], -k * force(s[0]) - c * s[1]], (0, 15), [1.5, 0], t_eval=times, rtol=1e-9).y[0]
    noise = np.random.default_rng(rng.randrange(10**6)).normal(0, 0.001, len(times))
    return Question.of(verb, {"t": times.round(3).tolist(), "x": (path + noise).round(5).tolist()})


def own_case(verb: str, rng: Random) -> Question:
    """One that was written for this verb: a candidate, a bivector, a frame, quasi-velocities or controls."""
    names = [own.name for folder in ("brackets", "vakonomic") for own in helmholtz.cases(folder) if own.command == verb]
    return Question.of(verb, rng.choice(names))


FREE = case("free", "closed-form", "moved")
MAKERS: dict[str, list[Maker]] = {
    "conditions": [mechanics, branched, rolling, field, FREE],
    "decide": [mechanics, mechanics, mistyped, textbook, field, FREE, case("dissipative")],
    "multipliers": [mechanics, textbook, planted("alternatives")],
    "solve": [
        *[mechanics, branched, branched] * 2,
        *[textbook, field, planted("first-order"), FREE, case("constrained", "dissipative")],
    ],
    "verify": [mechanics, branched],
    "repair": [mistyped, mistyped, branched],
    "analyze": [mechanics, branched, branched, branched, textbook, rolling, field],
    "integrals": [mechanics, *[branched] * 4, textbook, rolling, field, planted("first-order"), planted("structure")],
    "extend": [rolling],
    "compare": [mechanics],
    "search": [family],
    "classify": [family],
    "jacobiator": [rolling, rolling, rolling, rolling, rolling, case("chaplygin"), own_case],
    "hamiltonize": [rolling, rolling, planted("structure"), planted("first-order"), own_case],
    "vakonomic": [rolling, rolling, rolling, own_case],
    "identify": [recording],
    "motion": [mechanics, branched, rolling, planted("first-order")],
    "integrator": [mechanics, branched],
}
