"""Whatever a verb prints is accepted as a candidate, whether it is copied from the text or from the JSON."""

import re

import pytest
import sympy as sp
from brackets_reference import vanishes
from gallery_answers import answered, each_case, expected

import helmholtz
from helmholtz.reading.problems import read_expression

FREE = "(x'^2 + y'^2 + z'^2)/2"
NAMED = "(q_1'^2 + theta'^2 + x2'^2)/2"
CASES = [case for case in helmholtz.cases() if case.command in ("hamiltonize", "jacobiator")]
MECHANICAL = {
    case.name: case for case in CASES if "valid" not in expected(case) and helmholtz.load(case).lagrangian
} | {
    "particle": {"lagrangian": FREE, "constraints": "z' = y*x'"},
    "magnetic": {"lagrangian": f"{FREE} + b*y*z' + x^2*y' - x*y", "constraints": "z' = -x*y'"},
    "other free coordinates": {"lagrangian": f"{FREE} - z^2", "constraints": "z' = -x*y'"},
    "long names": {"lagrangian": NAMED, "constraints": "x2' = q_1*theta'"},
    "arbitrary functions": {"lagrangian": f"{FREE} - V(x, y)", "constraints": "z' = f(x)*y'"},
    "no constraint": {"lagrangian": "m*(r'^2 + r^2*phi'^2)/2 + k/r"},
    "gauge": {
        "lagrangian": f"{FREE} + a'*x' + b'*y' + c'*z'",
        "constraints": ["a' = y*z' - z*y'", "b' = z*x' - x*z'", "c' = x*y' - y*x'"],
    },
}
OTHER_LETTERS = {"L": "Lambda", "D": "Delta", "B": "beta", "f": "rho|F|mu", "N": "nu", "H": "K"}
each_system = pytest.mark.parametrize("problem", MECHANICAL.values(), ids=MECHANICAL)


def sections(answer):
    """The printed text as a user copies from it: under each heading, each label's formula without its note."""
    found, text = [], str(answer)
    for block in re.findall(r"(?m)^where\n((?:  .*\n)+)", text)[::-1]:
        text = text.replace(f"where\n{block}", "")
    named = re.findall(r"(?m)^  (\w+) = (.*)$", "".join(re.findall(r"(?m)^where\n((?:  .*\n)+)", str(answer))))
    for name, value in named * len(named):  # one may hold another, to any depth
        text = re.sub(rf"\b{name}\b", f"({value})", text)
    for ours, other in OTHER_LETTERS.items():
        text = re.sub(rf"(?m)^  (?:{other})(?=[ _(])", f"  {ours}", text)
    for part in text.split("\n\n"):
        if not part.splitlines()[0].endswith((".", ",", ":")):
            found.append((part.splitlines()[0], {}))
        found[-1][1].update(re.findall(r"(?m)^  (\S.*?) = (.*?)(?:    \(.*\))?$", part))
    return found


def under(answer, heading):
    return next((formulas for title, formulas in sections(answer) if title.startswith(heading)), {})


def pairs(formulas, pattern):
    matches = ((re.fullmatch(pattern, label), value) for label, value in formulas.items())
    return {match[1]: value for match, value in matches if match}


def printed_pairs(formulas):
    """Each L of a section with its D."""
    return [
        (value, formulas.get(f"D{label[1:]}")) for label, value in formulas.items() if re.fullmatch(r"L(_\d+)?", label)
    ]


def listed_pairs(data):
    return list(zip(data["lagrangians"], data["dissipations"] or [None] * len(data["lagrangians"])))


def distinct(case, pairs):
    """Each is read. Two spellings of the same formulas pose one question, so one of them is kept."""
    problem = helmholtz.load(case)
    return {tuple(text and read_expression(text, problem) for text in pair): pair for pair in pairs}.values()


def judge(problem):
    """`hamiltonize` on a candidate. Each is read, and a new spelling of an earlier one has that one's answer."""
    answers = {}

    def judged(candidate):
        if (read := sp.srepr(vars(helmholtz.load(problem, candidate=candidate).candidate))) not in answers:
            answers[read] = helmholtz.hamiltonize(problem, candidate=candidate)
        return answers[read]

    return judged


def asked(verb, problem):
    return getattr(helmholtz, verb)(problem) if isinstance(problem, dict) else answered(problem, verb)


def assert_accepted(answer, candidate):
    assert answer.valid, candidate
    assert not answer.warnings


@each_case("solve")
def test_verify_accepts_what_solve_prints(case):
    answer = answered(case)
    # A long family is given only on request.
    shown = answer.text(verbose=True) if "It is a long formula" in str(answer) else str(answer)
    data, text = answer.to_dict(), [formulas for title, formulas in sections(shown) if title.endswith("verified")]
    from_json, from_text = listed_pairs(data), [pair for formulas in text for pair in printed_pairs(formulas)]
    if data["family"]:
        from_json.append((data["family"], data["family_dissipation"]))
    if form := data["dissipative_form"]:
        from_json.append((form["lagrangian"], form["dissipation"]))
    assert len(from_text) == len(from_json)
    for pair in distinct(case, from_json + from_text):
        assert helmholtz.verify(case, *pair).valid, pair


@each_case("search")
def test_verify_accepts_what_search_prints(case):
    answer = answered(case)
    text = [formulas for title, formulas in sections(answer) if title.startswith("Branch")]
    for branch, formulas in zip(answer.to_dict()["branches"], text, strict=True):
        assert len(printed_pairs(formulas)) == len(branch["lagrangians"]) > 0
        for pair in distinct(case, listed_pairs(branch) + printed_pairs(formulas)):
            assert helmholtz.verify(case, *pair, values=branch["values"]).valid, pair


def from_json(answer):
    data = answer.to_dict()
    keys = "lagrangian", "hamiltonian", "reduced_hamiltonian", "bracket", "density"
    return {"multiplier": data["reducing_multiplier"]} | {key: data[key] for key in keys}


def from_text(answer):
    reduced, verdict, retimed = (under(answer, title) for title in ("Reduced system", "Verdict", "In the time tau"))
    return {
        "multiplier": verdict.get("N"),
        "lagrangian": retimed.get("L"),
        "hamiltonian": retimed.get("H"),
        "reduced_hamiltonian": reduced["H"],
        "bracket": pairs(reduced, r"\{(.*)\}"),
        "density": under(answer, "Invariant measure").get("f"),
    }


def assert_structure_accepted(problem, answer):
    printed = under(answer, "Verdict")
    timed = {"multiplier": printed.get("N", "1"), "hamiltonian": printed["H"]}
    for form in {"bivector": pairs(printed, r"(?:N )?\{(.*)\}")}, {"gauge": pairs(printed, r"B\((.*)\)")}:
        test = helmholtz.hamiltonize(problem, symmetry=answer.structure.removed, candidate=timed | form)
        assert_accepted(test, form)


@each_system
def test_hamiltonize_accepts_what_it_prints(problem):
    answer, judged = asked("hamiltonize", problem), judge(problem)
    assert_reduction_accepted(judged, answer, from_json(answer))
    if under(answer, "Reduced system"):
        assert_reduction_accepted(judged, answer, from_text(answer))
    else:
        assert_structure_accepted(problem, answer)


def assert_reduction_accepted(judged, answer, printed):
    assert [key for key, x in printed.items() if x] == [key for key, x in from_json(answer).items() if x]
    reduced = {"bivector": printed["bracket"], "hamiltonian": printed["reduced_hamiltonian"]}
    candidates = []
    if n := printed["multiplier"]:
        candidates += [{"multiplier": n}, {"multiplier": n, **reduced}]
    else:
        # The bracket of a no is not Poisson, but it generates the motion.
        test = judged(reduced)
        assert test.residuals and all(key.count(",") == 2 for key in test.residuals) and not test.warnings
    if printed["hamiltonian"]:
        retimed = {key: printed[key] for key in ("multiplier", "lagrangian", "hamiltonian")}
        candidates += [retimed | {"bivector": printed["bracket"]}, retimed | {"hamiltonian": None}]
        candidates += [retimed | {"lagrangian": None}, {"hamiltonian": printed["hamiltonian"]}]
    for candidate in candidates:
        assert_accepted(judged(candidate), candidate)


@each_system
def test_the_bracket_of_jacobiator_generates_the_motion_and_fails_only_by_its_jacobiator(problem):
    answer, judged = asked("jacobiator", problem), judge(problem)
    data = answer.to_dict()
    text = pairs(under(answer, "Bracket"), r"\{(.*)\}"), under(answer, "Momenta and Hamiltonian")["H"]
    for bracket, hamiltonian in (data["bracket"], data["hamiltonian"]), text:
        test = judged({"bivector": bracket, "hamiltonian": hamiltonian})
        assert test.valid is answer.poisson and not test.warnings
        assert test.residuals.keys() == answer.jacobiator.keys()
        assert vanishes(sp.S.Zero, *(test.residuals[key] - value for key, value in answer.jacobiator.items()))


def test_a_name_that_the_problem_lacks_is_refused():
    particle = {"lagrangian": FREE, "constraints": "z' = y*x'"}
    for ask in (
        lambda **keys: helmholtz.verify("w'' + k*w = 0", "w'^2/2 - K*w^2/2", **keys),
        lambda **keys: helmholtz.hamiltonize(particle, candidate={"multiplier": "1/sqrt(1 + K*y^2)"}, **keys),
        lambda **keys: helmholtz.integrals("w'' + k*w = 0", candidate={"integral": "w'^2 + K*w^2"}, **keys),
    ):
        with pytest.raises(helmholtz.InputError, match="has no K"):
            ask()
        assert not ask(parameters="K").valid
    with pytest.raises(helmholtz.InputError, match="has no K"):
        helmholtz.integrals("w'' = 0", candidate={"integral": "K"})
    with pytest.raises(helmholtz.InputError, match="did you mean k"):
        helmholtz.decide("w'' + k*w = 0", assume="K > 0")
    assert helmholtz.verify("w'' = -g", "m*w'^2/2 - m*g*w", assume="m > 0")


def test_rayleighs_own_sign_gets_a_hint():
    answer = helmholtz.verify("w'' + b*w' + w = 0", "w'^2/2 - w^2/2", "b*w'^2/2")
    assert not answer.valid and answer.opposite_dissipation and "opposite sign" in str(answer)
    assert not helmholtz.verify("w'' + b*w' + w = 0", "w'^2/2 - w^2/2", "b*w'^2").opposite_dissipation


def test_unknowns_are_generic_too():
    skewed = {"lagrangian": f"{FREE} + z'*y'*a", "constraints": "z' = y*x' + a*x^2*y'"}
    for answer in (
        helmholtz.decide({"equations": ["x'' = x^2 + a*y^2", "y'' = 0"], "unknowns": "a"}),
        helmholtz.hamiltonize(skewed | {"unknowns": "a"}),
    ):
        assert answer.verdict.startswith("not-") and "generic a" in str(answer)
