"""A Lagrangian that the user gives, beside the equations or as a candidate."""

import pytest
from sympy import Symbol, expand

import helmholtz
from helmholtz import InputError

PARTICLE = ["x'' = 0", "y'' = -x*x'*y'/(1 + x^2)", "z' = -x*y'"]
BOTH = {"equations": ["x'' = -x"], "lagrangian": "x'^2/2 - x^4"}


@pytest.mark.parametrize("verb", ["solve", "decide", "conditions", "multipliers"])
def test_a_lagrangian_beside_equations_must_give_them(verb):
    with pytest.raises(InputError, match="does not give the `equations`"):
        getattr(helmholtz, verb)(BOTH)
    assert getattr(helmholtz, verb)(BOTH, lagrangian="x'^2 - x^2").complete


def test_verify_shows_where_they_differ():
    x = Symbol("x")
    assert expand(helmholtz.verify(BOTH, BOTH["lagrangian"]).residuals["x"]) == 4 * x**3 - x


def test_a_reaction_force_fails_a_candidate_that_should_have_none():
    free = "(x'^2 + y'^2 + z'^2)/2"
    assert helmholtz.verify(PARTICLE, free).valid
    result = helmholtz.verify(PARTICLE, free, zero_multipliers=True)
    assert not result.valid and set(result.residuals) == {"z"}


def test_a_valid_candidate_names_the_constants_that_make_it_singular():
    assert "m != 0" in str(helmholtz.verify("x'' = -x", lagrangian="m*(x'^2 - x^2)"))
