"""Families with constraints, friction or known forces, against `decide` at single values."""

import sympy as sp
from numerically import stratum_at

import helmholtz

a, b = sp.symbols("a b")
PARTICLE = {"constraints": "z' = y*x'", "form": "mechanical"}


def check(equations, points, **keys):
    """The equations have {a} and {b} for the unknowns."""
    names = "ab"[: len(points[0])]
    answer = helmholtz.classify([e.format(a="a", b="b") for e in equations], unknowns=list(names), timeout=200, **keys)
    assert answer.complete and answer.certificate["error_probability"] < 1e-6
    for point in (dict(zip(names, values)) for values in points):
        stratum = stratum_at(answer.strata, {sp.Symbol(x): value for x, value in point.items()})
        member = [e.format(**{x: f"({value})" for x, value in point.items()}) for e in equations]
        decided = helmholtz.decide(member, timeout=200, **keys)
        assert stratum.verdict == decided.verdict, point
        assert stratum.freedom == decided.freedom or None in (stratum.freedom, decided.freedom), point
    return {s.zero: s for s in answer.strata}


def test_a_dissipative_no_holds_outside_the_values_that_are_named():
    """No scaling changes b, and at b = 2 no term drops out of the equations."""
    equations = ["x'' = y*x'*z'", "y'' = z'^2", "z'' = -{a}*y'*z'/y + x"]
    strata = check(equations, [(0,), (1,), (2,)], dissipative=True)
    assert {zero: s.verdict for zero, s in strata.items()} == {
        (a,): "dissipative",
        (a - 2,): "dissipative",
        (): "not-dissipative",
    }
    assert strata[(a,)].freedom == {"functions": 2, "variables": 4}


def test_a_constrained_no():
    equations = ["x'' = -x - {a}*x' + y", "y'' = -2*y + {b}*x*y"]
    strata = check(equations, [(0, 0), (1, 0), (0, 1)], **PARTICLE, zero_multipliers=True)
    assert [(zero, s.verdict) for zero, s in strata.items()] == [((a, b), "variational"), ((), "not-variational")]


def test_known_forces():
    """Less the friction, the forces are a gradient for some masses if the coupling is that of x y^2."""
    equations = ["x'' = -x - x' + {a}*y^2", "y'' = -2*y - y' + {b}*x*y"]
    strata = check(equations, [(1, 2), (1, 1), (0, 0)], forces=["x = -x'", "y = -y'"])
    assert list(strata) == [(2 * a - b,), ()]


def test_the_freedom_splits_a_constrained_yes():
    """At a = 0 the constraint is holonomic."""
    answer = helmholtz.classify(["x'' = -x", "y'' = -y"], constraints="z' = a*y*x'", unknowns="a")
    assert [(s.zero, s.verdict) for s in answer.strata] == [((a,), "variational"), ((), "variational")]
    for stratum, constraint in zip(answer.strata, ["z' = 0", "z' = 3*y*x'"]):
        assert stratum.freedom == helmholtz.decide(["x'' = -x", "y'' = -y"], constraints=constraint).freedom


def test_the_particle_has_a_mechanical_lagrangian_for_any_slope():
    """Its own, with the sum of the squares of the velocities."""
    equations = ["x'' = -f(y)*diff(f(y), y)*x'*y'/(1 + f(y)^2)", "y'' = 0"]
    keys = {"constraints": "z' = f(y)*x'", "form": "mechanical", "unknowns": "f(y)"}
    assert {s.verdict for s in helmholtz.classify(equations, timeout=200, **keys).strata} == {"variational"}
