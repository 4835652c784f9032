"""What an answer of `integrals` says of its own reach."""

import pytest
import sympy as sp

import helmholtz

t, x, u, k = sp.symbols("t x x_dot k")


def said(answer):
    return " ".join(str(answer).split())


def rate(f, force):
    return sp.simplify((f.diff(t) + u * f.diff(x) + force * f.diff(u)).doit(integrals=False))


def test_what_a_symmetry_needs_does_not_narrow_the_integrals():
    answer = helmholtz.integrals("x'' = -k*x")
    assert not any(isinstance(a, sp.Basic) for a in answer.assumptions) and "need k > 0" in said(answer)
    for symmetry in answer.symmetries:
        has_root = sp.Tuple(*symmetry.generator.values()).has(sp.sqrt(k))
        assert symmetry.assumptions == ((k > 0,) if has_root else ())


def test_integrals_without_a_closed_form_are_not_said_to_be_absent():
    airy = helmholtz.integrals("x'' = -t*x", degree=1)
    assert not airy.integrals and "any coefficients" not in said(airy)


@pytest.mark.parametrize("push", [sp.sin(2 * t), sp.Function("f")(t)])
def test_a_driven_oscillator_has_two_linear_integrals(push):
    answer = helmholtz.integrals(f"x'' = -x + {push}", degree=1)
    assert answer.independent == 2 and "Any other is a function of these" in said(answer)
    assert all(f.diff(u, 2) == 0 and rate(f, push - x) == 0 for f in answer.integrals)


def test_one_with_the_time_does_not_displace_one_without():
    steady = [f for f in helmholtz.integrals("x'' = -x' - 1").integrals if not f.has(t)]
    assert [rate(f, -u - 1) for f in steady] == [0]


def test_missing_ones_that_depend_on_the_list_are_told_apart():
    """The bracket of the two separation constants is cubic."""
    answer = helmholtz.integrals(lagrangian="(x'^2 + y'^2 + z'^2)/2 - x^2 - 4*y^2 - 1/x^2 - z^3")
    assert answer.missing and "those are functions of the listed ones" in said(answer)


def test_an_equation_of_third_order_need_not_be_linear_in_the_second_derivative():
    a = sp.Symbol("x_ddot")
    answer, curve = helmholtz.integrals("x''' = 3*x''^2/(2*x')"), (2 * t + 1) / (t + 3)  # Schwarz's: Moebius maps
    along = {x: curve, u: curve.diff(t), a: curve.diff(t, 2)}
    assert answer.independent == 3 and all(sp.cancel(f.subs(along)).is_number for f in answer.integrals)
    with pytest.raises(helmholtz.InputError, match=r"highest derivatives.*\(2\) x''' = -sqrt\(x'\)"):
        helmholtz.integrals("x'''^2 = x'")
