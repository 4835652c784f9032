"""What `conditions` and `multipliers` show: their names, their class and their doubts."""

from sympy import Symbol, expand, symbols

import helmholtz


def test_the_unknowns_of_the_conditions_keep_clear_of_the_users_names():
    result = helmholtz.conditions(["x'' = -g_11*x - y", "y'' = 0"])
    assert set(result.unknowns) == {"gg_11", "g_12", "g_22"}
    constant, first, mixed = symbols("g_11 gg_11 g_12")
    assert expand(result.conditions["jacobi[x,y]"]) == first - constant * mixed


def test_the_conditions_hold_the_given_metric():
    conditions = helmholtz.conditions(["x'' = y", "y'' = x"], form="natural", metric=[[1, 0], [0, "m"]]).conditions
    assert conditions["jacobi[x,y]"].has(Symbol("m"))


def test_a_basis_of_multipliers_names_its_class_and_factors():
    text = str(helmholtz.multipliers(["x'' = -x'", "y'' = -y'"], shape="diagonal", factors="exp(t)", degree=0))
    assert "diagonal" in text and "multiplied by exp(t)" in text


def test_multipliers_with_a_special_function_are_listed_with_a_doubt():
    found = helmholtz.multipliers("x'' = -x'*exp(-t^2)", factors="exp(sqrt(pi)*erf(t)/2)", degree=0)
    assert len(found) == 1 and "may be no basis" in found.warnings[0]


def test_a_reason_is_shown_with_primes():
    answer = helmholtz.multipliers("x'' = erf(x')")
    assert "erf(x')" in str(answer) and "erf(x')" in answer.reason
