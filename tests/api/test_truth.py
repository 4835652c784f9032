"""What a program sees of an answer at a glance: its truth value and its exit status."""

import pytest

import helmholtz
from helmholtz.questions import hamiltonize
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import Rendered

NONE = ["x'' = x^2 + y^2", "y'' = x"]
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = y*x'"}
FAMILY = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - b*y^2"]
NEVER = ["x'' = x^2 + y^2 + b", "y'' = x"]


@pytest.mark.parametrize(
    "verb, arguments, keys, truth",
    [
        ("solve", ["x'' = -x"], {}, True),
        ("solve", [NONE], {}, False),
        ("solve", [lambda t, x, v: -x], {"coordinates": "x"}, False),
        ("decide", ["x'' = -x"], {}, True),
        ("decide", [NONE], {}, False),
        ("verify", ["x'' = -x", "x'^2 - x^2"], {}, True),
        ("verify", ["x'' = -x", "x'^2 + x^2"], {}, False),
        ("compare", ["x'^2", "2*x'^2"], {}, True),
        ("compare", ["x'^2", "x'^2 - x"], {}, False),
        ("conditions", [NONE], {}, True),
        ("multipliers", [NONE], {"degree": 0}, False),
        ("integrals", ["x'' = -x"], {}, True),
        ("integrals", ["x'' = -x"], {"candidate": {"integral": "x"}}, False),
        ("search", [FAMILY], {"unknowns": "b", "degree": 0}, True),
        ("search", [NEVER], {"unknowns": "b", "degree": 0}, False),
        ("classify", [FAMILY], {"unknowns": "b"}, True),
        ("classify", [NEVER], {"unknowns": "b"}, False),
        ("jacobiator", [PARTICLE], {}, False),
        ("jacobiator", [], {"bivector": {"x,y": "z"}, "coordinates": "x,y,z"}, True),
        ("hamiltonize", [PARTICLE], {}, True),
        ("hamiltonize", ["skew-particle"], {}, False),
        ("hamiltonize", ["particle-with-spectator"], {}, True),
        ("hamiltonize", [PARTICLE], {"candidate": {"multiplier": "1 + y^2"}}, False),
        ("hamiltonize", [PARTICLE], {"candidate": {"multiplier": "1/sqrt(1 + y^2)"}}, True),
    ],
)
def test_a_yes_is_true_and_all_else_false(verb, arguments, keys, truth):
    assert bool(getattr(helmholtz, verb)(*arguments, **keys)) is truth


def test_no_answer_on_the_way_to_a_structure_denies_it():
    answers = hamiltonize.run(helmholtz.load("particle-with-spectator"))
    verdicts = [(a.verdict, a.by_time_alone) for a in answers if isinstance(a, helmholtz.Result)]
    assert set(verdicts) == {("unknown", "not-hamiltonizable"), ("hamiltonizable", "not-hamiltonizable")}


def test_a_change_of_time_is_not_posed_for_a_flow():
    assert helmholtz.hamiltonize(["x' = y", "y' = -x"]).to_dict()["by_time_alone"] is None


@pytest.mark.parametrize(
    "verb, keys, status",
    [
        ("search", {"unknowns": "b", "degree": 0}, 3),
        ("classify", {"unknowns": "b"}, 3),
        ("integrals", {"unknowns": "b"}, 3),
        ("integrals", {}, 3),
        ("multipliers", {"degree": 0}, 3),
        ("decide", {}, 0),
    ],
)
def test_a_list_that_was_cut_short_is_no_answer(verb, keys, status):
    whole = getattr(helmholtz, verb)(FAMILY, **keys)
    assert whole.exit_status == 0 and whole._cut_short("time ended").exit_status == status
    (outcome := Outcome()).answer = Rendered({}, 0, is_list=whole.listing() is not None)
    assert outcome.status == 0
    outcome.stop("time ended")
    assert outcome.status == status
