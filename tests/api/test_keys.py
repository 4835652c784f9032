"""No key is accepted and passed over."""

from dataclasses import fields

import pytest
import sympy as sp

import helmholtz
from helmholtz import InputError
from helmholtz.api import table
from helmholtz.cli import arguments
from helmholtz.cli.main import main
from helmholtz.mechanics.problem import Options, Problem

FREE, PREY = "x'' = -a*x", {"equations": ["x' = x*(1 - y)", "y' = y*(x - 1)"]}
SPRING = {"equations": ["x' = y", "y' = -x"]}
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = a*y*x'"}
FRAME = {"A": {"x": 1, "z": "a*y"}, "B": {"y": 1}}
STEERED = {"controls": "u", "kinematics": ["x' = y", "y' = u"], "lagrangian": "u^2"}
BRACKET = {"bivector": {"x,y": "x"}}


@pytest.mark.parametrize(
    "verb, problem, keys",
    [
        ("solve", FREE, {"unknowns": "a"}),
        ("solve", FREE, {"symmetry": "x"}),
        ("solve", FREE, {"initial": {"x": 1}}),
        ("solve", FREE, {"zero_multipliers": True}),
        ("solve", FREE, {"dependent": "x'"}),
        ("solve", FREE, {"metric": [[2]], "form": "mechanical"}),
        ("solve", FREE, {"degree": 3, "form": "natural"}),
        ("solve", FREE, {"sparse": True, "positive": True}),
        ("solve", FREE, {"overwrite": True}),
        ("solve", PREY, {"box": {"x": [1, 2]}}),
        ("solve", lambda t, x, v: -x, {"degree": 2, "coordinates": "x"}),
        ("decide", FREE, {"initial": {"x": 1}}),
        ("decide", FREE, {"two_form": {"x',x": 1}, "dissipative": True}),
        ("decide", PARTICLE, {"branch": 1}),
        ("classify", FREE, {"two_form": {"x',x": 1}, "unknowns": "a"}),
        ("conditions", STEERED, {"dissipative": True}),
        ("integrals", FREE, {"degree": 2, "candidate": {"integral": "x"}}),
        ("integrals", FREE, {"variables": "x", "candidate": {"integral": "x"}}),
        ("hamiltonize", ["x' = a*y", "y' = -x"], {"unknowns": "a"}),
        ("hamiltonize", PARTICLE, {"complement": {"W": {"z": 1}}}),
        ("hamiltonize", PARTICLE, {"cross_check": True, "candidate": {"multiplier": 1}}),
        ("hamiltonize", PARTICLE, {"frame": FRAME, "forces": {"x": "-x'"}}),
        ("hamiltonize", PREY, {"cross_check": True}),
        ("jacobiator", BRACKET, {"frame": {"A": {"x": 1}}}),
        ("vakonomic", STEERED, {"cross_check": True}),
        ("motion", SPRING, {"eliminated": "y"}),
        ("motion", SPRING, {"degree": 2}),
        ("batch", FREE, {"report": "page.html"}),
        ("batch", FREE, {"unknowns": "a"}),
    ],
)
def test_a_keyword_without_effect_is_refused_by_name(verb, problem, keys):
    with pytest.raises(InputError, match=f"`{next(iter(keys))}`"):
        getattr(helmholtz, verb)(problem, **keys)


def test_so_it_is_beside_a_sympy_model_and_inside_options():
    x = sp.Function("x")(t := sp.Symbol("t"))
    with pytest.raises(InputError, match="`zero_multipliers`"):
        helmholtz.decide(sp.Eq(x.diff(t, 2), -x), zero_multipliers=True)
    with pytest.raises(InputError, match="`sparse`"):
        helmholtz.decide(FREE, options={"sparse": True})


def test_a_file_may_hold_what_other_verbs_use():
    others = {"unknowns": "a", "initial": {"x": 1}, "symmetry": "x", "options": {"zero_multipliers": True}}
    assert helmholtz.decide({"equations": FREE, **others})


@pytest.mark.parametrize(
    "verb, problem, physics",
    [
        ("hamiltonize", PREY, {"forces": {"x": "y"}}),
        ("solve", SPRING, {"relations": "x^2 + y^2 = 1"}),
        ("solve", SPRING, {"forces": {"y": "t"}}),
        ("solve", {"equations": ["x'' = 0", "y'' = 0"]}, BRACKET),
        ("jacobiator", BRACKET, {"forces": {"x": "y"}}),
        ("vakonomic", STEERED, {"dissipation": "-u^2"}),
    ],
)
def test_physics_is_not_dropped_from_a_file(verb, problem, physics):
    with pytest.raises(InputError, match=f"`{next(iter(physics))}`"):
        getattr(helmholtz, verb)(problem | physics)


@pytest.mark.parametrize("verb", table.commands())
def test_the_help_lists_the_flags_that_are_taken(verb, capsys):
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    shown = capsys.readouterr().out.split()
    for flag, settings in (arguments.PROBLEM | arguments.OPTIONS).items():
        if table.VERBS[verb].unused([settings.get("dest", flag[2:].replace("-", "_"))]):
            assert flag not in shown


def test_the_rules_name_real_keys():
    known = {f.name for f in (*fields(Problem), *fields(Options))}
    for verb in table.VERBS.values():
        assert {key for rule in verb.idle for key in rule.keys.split()} <= known


@pytest.mark.parametrize(
    "verb, keys, cause",
    [
        ("decide", {"positive": True}, "decide does not use `positive`, which is for solve"),
        ("search", {"cross_check": True}, "search does not use `cross_check`"),
        ("solve", {"metric": [[2]]}, 'only with form = "natural"'),
        ("decide", {"relations": ["x^2 = 1"]}, "`relations` goes with `velocities`"),
        ("solve", {"two_form": {"x',x": "1", "t,x'": "x'"}, "form": "mechanical"}, "`two_form` fixes the Lagrangian"),
    ],
)
def test_what_would_have_no_effect_is_refused(verb, keys, cause):
    with pytest.raises(InputError, match=cause):
        getattr(helmholtz, verb)("x'' = 0", **keys)


@pytest.mark.parametrize("words", [["decide", "--cross-check"], ["extend", "--dissipative"], ["solve", "--overwrite"]])
def test_so_is_such_a_flag(words, capsys):
    assert main([*words, "x'' = 0"]) == 2
    assert words[1] in capsys.readouterr().err


def test_a_file_may_hold_the_options_of_other_verbs():
    problem = {"equations": ["x'' = -x", "y'' = -2*y"], "options": {"sparse": True, "at_least": 2}}
    assert helmholtz.recheck(problem, helmholtz.decide(problem).certificate, cross_check=True)


def test_a_loaded_problem_takes_no_second_value():
    loaded = helmholtz.load("x'' = -k*x - a*x^3", values={"k": "2*a"})
    assert helmholtz.motion(loaded, values={"a": 1})(0, (1, 0))[1] == -3
    with pytest.raises(helmholtz.InputError, match="loaded with k = 2"):
        helmholtz.solve(loaded, values={"k": 3})
    with pytest.raises(helmholtz.InputError, match="dimension"):
        helmholtz.solve(helmholtz.load("r'' = -r", dimension=2), dimension=3)
