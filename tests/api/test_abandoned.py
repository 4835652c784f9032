"""An answer names the searches that were given up, if it lacks what they sought."""

import pytest
from brackets_reference import CASES

import helmholtz
from helmholtz.api.table import VERBS
from helmholtz.errors import TooLarge
from helmholtz.hamiltonian import casimirs, first_order, gauge
from helmholtz.invariants import integrals
from helmholtz.invariants.reasons import Kind
from helmholtz.inverse.shortlists import alternatives
from helmholtz.pde.reasons import Outcome
from helmholtz.questions import integrals as question
from helmholtz.questions.asking.ask import Asking
from helmholtz.reading.problems import read_problem

HARD = "x'' = -sin(x)*exp(t) + cos(x')*x + log(1 + x^2)*x'"
LORENZ = ["x' = 10*(y - x)", "y' = x*(28 - z) - y", "z' = x*y - 8*z/3"]
TOP = ["x' = y*z", "y' = -2*x*z", "z' = x*y"]


def asked(verb, source, **keys):
    """In this process, where a test can lower the bounds."""
    *_, answer = Asking(f"helmholtz.questions.{verb}", VERBS[verb].form, read_problem(source, **keys), {})
    return answer


def test_no_closed_form_comes_with_what_was_left_untried():
    answer = helmholtz.solve(HARD)
    assert answer.verdict == "variational" and not answer.lagrangians and answer.complete
    assert answer.to_dict()["abandoned"] == list(answer.abandoned) != []
    assert "Search abandoned for too many trial functions: the method `" in str(answer)
    assert "Search abandoned" in answer.latex()


@pytest.mark.parametrize(
    ("verb", "source"),
    [
        ("solve", "x'' = -x"),
        ("solve", ["x'' = x^2 + y^2", "y'' = x"]),
        ("decide", HARD),
        ("integrals", "x'' = -x"),
        ("hamiltonize", TOP),
    ],
)
def test_an_answer_that_lacks_nothing_is_uncluttered(verb, source):
    answer = getattr(helmholtz, verb)(source)
    assert answer.to_dict()["abandoned"] == [] and "abandoned" not in answer.text(verbose=True)


def test_a_degree_that_is_too_large_is_named_and_not_claimed():
    size = 8
    ring = [f"x{k}' = sin(x{(k + 1) % size})" for k in range(size)]
    answer = asked("integrals", ring, degree=4)
    assert answer.class_.degree < 4
    assert any(a.name == "polynomials of degree 4" and a.outcome is Outcome.TOO_MANY_TRIALS for a in answer.abandoned)


def test_a_kind_of_integral_is_searched_or_abandoned_but_not_both(monkeypatch):
    monkeypatch.setitem(integrals.WORK, Kind.LOGARITHMS, 0)
    answer = asked("integrals", LORENZ)
    assert answer.abandoned == ("sums of logarithms, products of powers, and fractions: too much work",)
    assert "sums of logarithms" not in answer.class_


def test_symmetries_that_were_given_up_do_not_pass_for_none(monkeypatch):
    monkeypatch.setattr(question, "SYMMETRY_WORK", 0)
    answer = asked("integrals", "x'' = -x")
    assert not answer.symmetries and "point symmetries: too much work" in answer.abandoned


def test_no_structure_comes_with_the_brackets_that_were_given_up(monkeypatch):
    monkeypatch.setattr(first_order, "WORK", 0)
    answer = asked("hamiltonize", LORENZ)
    assert answer.verdict == "unknown" and "brackets of degree 1: too much work" in answer.abandoned
    assert "Search abandoned for too much work: " in str(answer)
    assert asked("hamiltonize", TOP).abandoned == ()  # Nambu's bracket needs no search


def test_no_structure_comes_with_the_gauges_that_were_given_up(monkeypatch):
    monkeypatch.setattr(gauge, "WORK", 0)
    answer = asked("hamiltonize", CASES / "chaplygin/particle.toml")
    assert answer.structure is None and answer.abandoned[0].startswith("a gauge on (")


def test_a_missing_casimir_comes_with_its_search(monkeypatch):
    def too_large(*_):
        raise TooLarge("too large")

    monkeypatch.setattr(casimirs, "plain_functions", too_large)
    answer = asked("hamiltonize", TOP)
    assert answer.structure.missing_casimirs == 1 and answer.abandoned == ("polynomial Casimirs: too much work",)


def test_a_multiplier_that_was_too_hard_to_integrate_is_named(monkeypatch):
    monkeypatch.setattr(alternatives, "FIRST_WORK", 0)
    answer = asked("solve", "x'' = -x*(1 - x'^2)^(3/2)*(2 + x'^2)", at_least=2)
    assert "the Lagrangian of a multiplier: too much work" in answer.abandoned
