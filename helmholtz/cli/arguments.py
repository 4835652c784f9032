"""The command line: its verbs, their flags, and the keys of a problem that the flags stand for."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from helmholtz import __version__
from helmholtz.api.calling import DEFAULT_TIMEOUT
from helmholtz.api.table import VERBS, Asks, batched, commands
from helmholtz.cli import OTHER_COMMANDS
from helmholtz.errors import InputError
from helmholtz.runtime.protocol import LANGUAGES


def _pieces(text: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    pieces, depth = [""], 0
    for c in text:
        depth += (c in "([{") - (c in ")]}")
        if c == "," and depth == 0 and not pieces[-1].endswith("\\"):
            pieces.append("")
        else:
            pieces[-1] += c
    return [piece.strip() for piece in pieces if piece.strip()]


def _names(text: str) -> list[str]:
    return [name for piece in _pieces(text) for name in ([piece] if "(" in piece else piece.split())]


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def _assignments(text: str) -> list[tuple[str, str]]:
    return [_assignment(piece) for piece in _pieces(text) or [text]]


def _interval(text: str) -> list[tuple[str, list[str]]]:
    name, value = _assignment(text)
    ends = _pieces(value.removeprefix("[").removesuffix("]").replace(":", ","))
    if len(ends) != 2:
        raise argparse.ArgumentTypeError(f"expected NAME=LOW,HIGH, not {text!r}")
    return [(name, ends)]


def _rows(text: str) -> list[list[str]]:
    return [_pieces(row) for row in text.split(";")]


def _many(key: str, metavar: str, read: Any, text: str) -> dict[str, Any]:
    return {"dest": key, "metavar": metavar, "type": read, "action": "extend", "help": text}


def _switch(text: str) -> dict[str, Any]:
    return {"action": "store_true", "default": None, "help": text}


PROBLEM = {
    "--lagrangian": {"metavar": "L", "help": "a Lagrangian in place of equations; for verify, the candidate"},
    "--hamiltonian": {"metavar": "H", "help": "a Hamiltonian in place of equations: p_x goes with x, p1 with q1"},
    "--dissipation": {"metavar": "D", "help": "the Lagrangian's D in d/dt dL/dx' - dL/dx = dD/dx'"},
    "--constraint": _many("constraints", "C", lambda c: [c], "a first-order constraint; may be repeated"),
    "--relation": _many("relations", "R", lambda c: [c], "one among the coordinates, or a level set; may be repeated"),
    "--assume": _many("assume", "INEQUALITY", _pieces, "such as 'm > 0'; may be repeated"),
    "--set": _many("values", "NAME=VALUE", _assignments, "a value or a definition; may be repeated"),
    "--time": {"metavar": "NAME", "help": "the independent variable (default: t)"},
    "--independent": _many(
        "independent", "T,X", _names, "the variables of field equations, with derivatives u_t, u_xx"
    ),
    "--coordinates": _many("coordinates", "X,Y", _names, "the coordinates, in order"),
    "--parameters": _many("parameters", "M,K", _names, "names that are constants"),
    "--functions": _many("functions", "V(x)", _pieces, "arbitrary functions"),
    "--unknowns": _many("unknowns", "A,B", _names, "constants, or functions such as f(x), to classify over"),
    "--reactions": _many("reactions", "N,T", _names, "forces of constraints in the equations, to be eliminated"),
    "--dimension": {
        "type": int,
        "metavar": "N",
        "help": "of vectors: r stands for r_1, ..., r_N; or of a program's state",
    },
    "--branch": {"type": int, "metavar": "K", "help": "which root, if the accelerations enter nonlinearly"},
    "--initial": _many("initial", "NAME=VALUE", _assignments, "a starting point for trajectories"),
}
OPTIONS: dict[str, dict[str, Any]] = {
    "--dissipative": _switch("allow a dissipation function"),
    "--degree": {"type": int, "metavar": "D", "help": "total degree of the ansatz"},
    "--shape": {"choices": ["full", "diagonal"], "help": "of the multiplier matrix"},
    "--variables": _many("variables", "X,Y", _names, "what the multiplier, or an integral, may depend on"),
    "--factors": _many("factors", "F,G", _pieces, "extra building blocks, such as 'exp(gamma*t)'"),
    "--autonomous": _switch("no explicit time in the Lagrangian"),
    "--form": {"choices": ["any", "mechanical", "natural"], "help": "the class of Lagrangians"},
    "--metric": {"type": _rows, "metavar": "'A,B;B,C'", "help": "the metric of --form natural (default: Euclidean)"},
    "--zero-multipliers": _switch("with constraints: only Lagrangians with no reaction force"),
    "--homogeneous": {"type": int, "metavar": "K", "help": "L is homogeneous of this degree in the velocities"},
    "--symmetry": _many("symmetry", "Y", _pieces, "auto, coordinates, or fields such as 'x*partial_y - y*partial_x'"),
    "--paths": _switch("the same paths in any time: a Finsler metric, or in the mechanical form a metric"),
    "--positive": _switch("a positive-definite Hessian"),
    "--sparse": _switch("as few terms as possible"),
    "--box": _many("box", "NAME=LOW,HIGH", _interval, "a range for positivity and least squares; may be repeated"),
    "--at-least": {"type": int, "metavar": "K", "help": "K independent Lagrangians; for search, only where they exist"},
    "--candidate": _many("candidate", "KEY=VALUE", _assignments, "a multiplier, hamiltonian, integral, ... to test"),
    "--cross-check": _switch("confirm the answer by independent mathematics"),
}
OPTIONS |= {
    f"--{argument.name.replace('_', '-')}": {"metavar": argument.metavar, "help": argument.help}
    for verb in commands().values()
    for argument in verb.arguments
    if argument.metavar
}
RECORDINGS: dict[str, dict[str, Any]] = {
    "--time": {"metavar": "COLUMN", "help": "the column of the time, by name or number (default: t or time)"},
    "--coordinates": _many("coordinates", "X,Y", _pieces, "the columns of the positions (default: the others)"),
    "--angles": _many("angles", "A,B", _pieces, "those of them that are angles"),
    "--runs": {"metavar": "COLUMN", "help": "the column that tells separate runs apart"},
    "--forces": _many("forces", "X=COLUMN", _assignments, "a recorded generalised force along X; may be repeated"),
    "--lagrangian": {"metavar": "L", "help": "fit the constants of this Lagrangian, and choose no terms"},
    "--problem-file": _switch("print the model as a problem file, for the other commands"),
}
_TABLES = "forces", "values", "initial", "box", "candidate", "grid"
_SUMMARIES = {name: verb.summary for name, verb in commands().items()} | OTHER_COMMANDS
_A_PROBLEM = "PROBLEM...", "equations, a file, a case's name, or - for standard input"
_CODED = "solve", "repair", "verify", "analyze", "integrals"  # whose formulas are functions of the state
_SHIELD = "\0"  # no real argument holds one


class _Single(argparse.Action):
    """A flag that takes one value."""

    given: object = None

    def __call__(self, _: Any, namespace: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        if flag and self.given not in (None, value):
            raise InputError(f"{flag} is given twice, with different values")
        self.given = value
        setattr(namespace, self.dest, value)


class _Flags(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.replace(_SHIELD, '')} (see `{self.prog} --help`)")


def _answering(question: Asks) -> str:
    names = [name for name in _SUMMARIES if (VERBS[name].asks if name in VERBS else Asks.OTHER) is question]
    return "\n".join([question.value, *(f"  {name:13}{_SUMMARIES[name]}" for name in names)])


def overview() -> argparse.ArgumentParser:
    parser = _Flags(
        prog="helmholtz",
        usage="helmholtz COMMAND PROBLEM... [flags]",
        description="\n\n".join(["From equations of motion to verified Lagrangians.", *map(_answering, Asks)]),
        epilog="example:\n  helmholtz solve \"x'' = -x - 2*x*y\" \"y'' = -y - x^2 - y^2\"\n\n"
        "`helmholtz COMMAND --help` lists the flags of a command.\n"
        "exit status: 0 answered, yes or no; 1 a candidate is wrong; 2 bad input; 3 unknown; 4 internal error",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"helmholtz {__version__}")
    parser.add_argument("verb", choices=_SUMMARIES, metavar="COMMAND", help=argparse.SUPPRESS)
    return parser


def _parser(verb: str) -> argparse.ArgumentParser:
    summary, row = _SUMMARIES[verb], VERBS.get(verb)
    own = row.operands if row else None
    operands, meaning = {
        "batch": ("PATH...", "files, folders or cases; or the equations of one system, for --grid"),
        "identify": ("FILE...", "tables with a row for each time; each file holds other runs"),
        "cases": ("[NAME]", "a case to print, or a word to look for"),
    }.get(verb, (own.usage, f"the {own.spoken}") if own else _A_PROBLEM)
    parser = _Flags(prog=f"helmholtz {verb}", usage=f"helmholtz {verb} {operands} [flags]", allow_abbrev=False)
    parser.register("action", None, _Single)
    parser.description = f"{summary[0].upper()}{summary[1:]}."
    parser.add_argument("operands", nargs="*", metavar=operands.strip("[]."), help=meaning)
    if verb == "cases":
        parser.add_argument("--json", action="store_true", help="list them as JSON")
        return parser
    problem = parser.add_argument_group("the problem")
    question = parser.add_argument_group("the question")
    stated = PROBLEM | RECORDINGS if row and row.on_recordings else PROBLEM
    for group, flags in (problem, stated), (question, OPTIONS):
        for flag, settings in flags.items():
            if not (own and flag[2:] in own.keys):
                action = group.add_argument(flag, **settings)
                if row and row.unused([action.dest]):
                    action.help = argparse.SUPPRESS  # it is there to be refused by its name
    question.add_argument("--seed", type=int, metavar="N", help="of the random points (default: 0)")
    run = parser.add_argument_group("the run")
    budget = f"the time budget{' of each problem' if verb == 'batch' else ''} (default: {DEFAULT_TIMEOUT:g})"
    run.add_argument("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=budget)
    if verb == "batch":
        _batch_flags(run)
    else:
        _output_flags(run, verb in _CODED, bool(row and "proof" in row.keys))
    return parser


def _output_flags(group: Any, has_code: bool, has_proof: bool) -> None:
    views = group.add_mutually_exclusive_group()
    views.add_argument("--json", dest="view", action="store_const", const="json", default="text", help="print JSON")
    views.add_argument("--latex", dest="view", action="store_const", const="latex", help="print a LaTeX document")
    if has_code:
        views.add_argument("--code", dest="view", choices=LANGUAGES, help="print the equations and the answer as code")
    group.add_argument("--report", metavar="FILE.html", help="also write a self-contained page, with plots")
    proof = "also write a script that checks the answer with SymPy alone" if has_proof else argparse.SUPPRESS
    group.add_argument("--proof", metavar="FILE.py", help=proof)
    files = "--report and --proof" if has_proof else "--report"
    group.add_argument("--overwrite", action="store_true", help=f"let {files} replace a file")
    group.add_argument("--verbose", action="store_true", help="show the grounds for a verdict, and log each method")
    group.add_argument("--debug", action="store_true", help="log every step that gives up, and show tracebacks")


def _batch_flags(group: Any) -> None:
    group.add_argument("--command", choices=batched(), default="solve", metavar="NAME", help="(default: solve)")
    grid = "a parameter's values, as 1,2,5 or START:STOP:COUNT; repeat for a product"
    group.add_argument("--grid", **_many("grid", "NAME=VALUES", lambda text: [_assignment(text)], grid))
    group.add_argument("--output", metavar="FILE.jsonl", help="append there, skipping what it holds already")
    group.add_argument("--workers", type=int, metavar="N", help="(default: one for each core)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("--json", dest="view", action="store_const", const="json", help="(batch always writes JSON)")


def _shielded(words: Sequence[str], parser: argparse.ArgumentParser) -> list[str]:
    """Keep argparse from taking `-x'' = x` for a flag."""
    takes_value = {flag for action in parser._actions if action.nargs != 0 for flag in action.option_strings}
    shielded: list[str] = []
    for word in words:
        if shielded and shielded[-1] in takes_value and not word.startswith("--"):
            shielded[-1] += f"={word}"
        elif word.startswith("-") and not re.fullmatch(r"-[A-Za-z]+|--|--[A-Za-z][\w-]*(=.*)?", word, re.DOTALL):
            shielded.append(_SHIELD + word)
        elif word != "--":
            shielded.append(word)
    return shielded


def parse(words: Sequence[str]) -> tuple[str, list[str], dict[str, Any]]:
    """The verb, its operands, and the flags that were given, under their names in the library."""
    if words[0] not in _SUMMARIES and not words[0].startswith("-"):
        import difflib

        near = difflib.get_close_matches(words[0], _SUMMARIES, 1)
        advice = f"did you mean {near[0]}?" if near else "begin with one, as in `helmholtz solve ...`"
        overview().error(f"{words[0]!r} is not a command: {advice}")
    verb = words[0] if words[0] in _SUMMARIES else overview().parse_args(words[:1]).verb
    parser = _parser(verb)
    given = vars(parser.parse_intermixed_args(_shielded(words[1:], parser)))
    flags = {key: _table(value) if key in _TABLES else value for key, value in given.items() if value is not None}
    if verb != "cases":
        VERBS[given.get("command", verb)].check_taken(flags, lambda key: f"--{key.replace('_', '-')}")
    return verb, [word.removeprefix(_SHIELD) for word in flags.pop("operands")], flags


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if table.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice, as {table[name]} and as {value}")
    return table
