"""Changes of time and invariant measures for all values of the unknowns, against single members and the literature."""

import json

import sympy as sp

import helmholtz

x, y, a, b = sp.symbols("x y a b")
SO3 = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}
FREE = "(x'^2 + y'^2 + z'^2)/2"


def stratum_of(table, values):
    def vanishes(condition):
        return sp.simplify(condition.subs(values).doit()) == 0

    (found,) = [s for s in table.strata if all(map(vanishes, s.zero)) and not any(map(vanishes, s.nonzero))]
    return found


def test_suslovs_body_has_a_measure_only_about_a_principal_axis():
    lagrangian = "(I1*w1^2 + I2*w2^2 + I3*w3^2)/2 + a*w1*w3 + b*w2*w3"
    keys = {"velocities": "w1, w2, w3", "brackets": SO3, "lagrangian": lagrangian, "constraints": "w3 = 0"}
    table = helmholtz.hamiltonize(**keys, unknowns="a, b")
    assert [(set(s.zero), s.invariant_measure) for s in table.strata] == [({a, b}, True), (set(), False)]
    assert table.invariant_measure is False and table.exit_status == 0
    assert json.loads(table.to_json())["strata"][0]["density"] == "1"


def test_a_table_over_a_function_agrees_with_its_members():
    table = helmholtz.hamiltonize(lagrangian=FREE, constraints="z' = f(y)*x' + a*x*y'", unknowns="f(y), a")
    for body, value in [(y**2, 0), (y**2, 1), (1 - 2 * y, 2), (3 * y, 2), (0, 3)]:
        found = stratum_of(table, values := {sp.Function("f")(y): body, a: value})
        member = helmholtz.hamiltonize(lagrangian=FREE, constraints=f"z' = ({body})*x' + {value}*x*y'", symmetry="z")
        assert (found.by_time_alone, found.invariant_measure) == (member.by_time_alone, member.invariant_measure)
        if member.density is not None:
            assert not sp.simplify(found.density.subs(values) / member.density).free_symbols


def test_irrational_values_and_an_undefined_one():
    table = helmholtz.hamiltonize(lagrangian=FREE, constraints="z' = (y/a + (a^2 - 2)*x)*x'", unknowns="a")
    found = [stratum_of(table, {a: value}).by_time_alone for value in (0, -sp.sqrt(2), 1)]
    assert found == [None, "hamiltonizable", "not-hamiltonizable"]


def test_a_no_that_may_rest_on_rounding_is_withheld():
    table = helmholtz.hamiltonize(lagrangian=FREE, constraints="z' = (0.3719*y + a*x)*x'", unknowns="a")
    assert [s.by_time_alone for s in table.strata] == ["hamiltonizable", "unknown"] and not table.complete


def test_special_values_obey_the_assumptions():
    asked = {"candidate": {"density": 1}, "unknowns": "a"}
    assert helmholtz.hamiltonize(["x' = a*x", "y' = y"], **asked).branches
    assert not helmholtz.hamiltonize(["x' = a*x", "y' = y"], assume="a > 0", **asked).branches


def test_the_table_names_its_bracket_where_the_generic_answer_reduces_further():
    table = helmholtz.hamiltonize(lagrangian=f"{FREE} - a*x - z", constraints="z' = y*x'", unknowns="a")
    assert table.reducing_multiplier is not None and table.strata[-1].by_time_alone == "not-hamiltonizable"
    assert "the bracket on x, y, z, p_x" in table.strata_class
