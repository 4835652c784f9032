"""Unknowns inside functions, irrational values, and integrals that hold the time."""

import pytest
import sympy as sp

import helmholtz

a, b, n, r, s, t = sp.symbols("a b n r s t")


def stratum_at(table, values):
    def vanishes(f):
        return sp.simplify(f.subs(values)) == 0

    (found,) = [s for s in table.strata if all(map(vanishes, s.zero)) and not any(map(vanishes, s.nonzero))]
    return found


def test_bertrands_two_exponents():
    table = helmholtz.integrals(["x'' = -x*(x^2 + y^2)^n", "y'' = -y*(x^2 + y^2)^n"], unknowns="n")
    assert {sp.solve(s.zero[0], n)[0]: s.dimension for s in table.strata[:-1]} == {0: 5, sp.Rational(-3, 2): 5}


@pytest.mark.parametrize(
    ("equations", "values"),
    [
        (["x'' = -x - y^2", "y'' = -y - x*((1 + y)^a - 1)"], [0, 1, 2, -1]),
        (["x'' = -x + y*sin(a*t)", "y'' = -2*y + x*sin(t)"], [0, 1, -1, 2, sp.S.Half]),
        (["x'' = -x - sqrt(a)*x' + y", "y'' = -2*y - 3*y' + x"], [0, 1, 5, 9]),
        (["x'' = -x + y*sqrt(t^2 + a)", "y'' = -2*y + x*sqrt(t^2 + 2)"], [1, 2]),
    ],
)
def test_tables_agree_with_their_members(equations, values):
    table = helmholtz.classify(equations, unknowns="a")
    for value in values:
        member, stratum = helmholtz.decide(equations, values={"a": value}), stratum_at(table, {a: value})
        assert (stratum.verdict, stratum.freedom) == (member.verdict, member.freedom), value


def test_a_root_that_becomes_an_absolute_value_is_left_open():
    table = helmholtz.classify(["x'' = -x - y^2", "y'' = -y - x*sqrt(y^2 + a)"], unknowns="a")
    assert [stratum_at(table, {a: value}).verdict for value in (0, 1)] == ["unknown", "not-variational"]


@pytest.mark.parametrize(
    ("equations", "values"),
    [
        (["x'' = y'", "y'' = (a^2 + b^2 - 1)*y"], {a: sp.Rational(3, 5), b: sp.Rational(4, 5)}),
        (["x'' = -x - a*x' + y", "y'' = -(a^3 + a - 2)*y' - 2*y + x + b"], {a: sp.cbrt(2), b: 1}),
    ],
)
def test_irrational_strata_have_lagrangians(equations, values):
    (lagrangian, *_) = stratum_at(helmholtz.classify(equations, unknowns="a, b"), values).lagrangians
    assert helmholtz.verify(equations, lagrangian.subs(values), values=values).valid


def test_the_six_cases_of_the_lorenz_equations():
    x, y, z = variables = sp.symbols("x y z")
    rates = [s * (y - x), r * x - y - x * z, x * y - b * z]
    table = helmholtz.integrals([f"{q}' = {rate}" for q, rate in zip(variables, rates)], unknowns="s, r, b", degree=4)
    for case in (5, 7, 10), (7, 0, 1), (1, 5, 1), (sp.Rational(1, 3), 5, 0), (1, 5, 4), (2, 3, 10):
        values = dict(zip((s, r, b), case))
        (f,) = stratum_at(table, values).integrals
        rate = f.diff(t) + sum(f.diff(q) * rate for q, rate in zip(variables, rates))
        assert f.subs(values).has(t) and sp.expand(rate.subs(values)) == 0
    assert not stratum_at(table, {s: 10, r: 28, b: sp.Rational(8, 3)}).integrals


def test_competing_species_have_a_third_invariant_line_where_it_joins_their_rests():
    x, y, a, b = sp.symbols("x y a b")
    rates = {x: x * (1 - x - a * y), y: y * (b - 3 * x - y)}
    table = helmholtz.integrals([f"{z}' = {rate}" for z, rate in rates.items()], unknowns="a, b", degree=1)
    for stratum in table.strata:
        (values,) = sp.solve(stratum.zero, [a, b], dict=True) if stratum.zero else [{}]
        for p, cofactor in zip(stratum.darboux, stratum.cofactors, strict=True):
            assert sp.cancel((sum(p.diff(z) * rate for z, rate in rates.items()) - cofactor * p).subs(values)) == 0
    lines = {s.zero: s.darboux for s in table.strata}
    assert set(lines[()]) == {x, y} and b * x + y - b in lines[(a * b - b + 2,)]


def test_two_frequencies_meet_only_where_their_harmonics_do():
    table = helmholtz.classify(["x'' = y'", "y'' = y*(sin(a*t) - sin(b*t))"], unknowns="a,b")
    assert [str(s.zero) for s in table.strata] == ["(a - b,)", "()"] and table.complete


def test_a_table_says_that_it_passes_the_sign_that_the_generic_integrals_took():
    table = helmholtz.integrals(["x'' = x", "y'' = -a*y"], unknowns="a", degree=1)
    assert "a > 0" in map(str, table.assumptions)
    assert "(a + 1,)" in [str(s.zero) for s in table.strata] and "The table is for all values" in str(table)
