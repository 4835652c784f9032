"""A script as it is written: its statements, what its head says of them, and its assembly."""

import ast
import textwrap
from collections.abc import Iterable, Mapping

from sympy import Basic, MatrixBase, Symbol, Tuple

from helmholtz.geometry.jets import JetSpace
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.views.printing import with_primes
from helmholtz.views.proof import sources
from helmholtz.views.proof.python import Names, Printer

WIDTH = sources.WIDTH
OURS = "checks", "jets", "generators", "motion", "mechanics", "Add", "Function", "Rational", "Symbol"
NEVER_COVERED = "counts, that there are no others, any no that rests on jets, and floating-point results"
METHOD = (
    "Each line of output is one check. `exact identity` means that a numerator cancels, as a polynomial in the "
    "symbols and functions, by relations such as cos**2 + sin**2 = 1. `only values` means that this test did not "
    "settle it within its bound, so the formula was evaluated at random points of the region: strong evidence, and no "
    "proof. What is not zero at one point is not zero near it, and in general but for a thin set. Everything holds "
    "where the formulas are real and smooth, so off the kinks of Abs. The exit status is 0 only if all checks pass."
)


class Code(str):
    """Python text of our own. Any other string is written as a literal."""


GENERATORS = Code("generators")  # the class that the exact test uses, which is known only at the end


class Script:
    def __init__(self, result: Result, origin: Origin) -> None:
        self._result, problems = result, (origin.posed, origin.read)
        self._assumptions = (*origin.posed.assume, *result.assumptions)
        self.names = Names([*OURS, *sources.kit().names])
        self.print = Printer(self.names)
        self.independent = origin.posed.jets.independent
        self.dependent = [x for p in problems for x in (*p.coordinates, *p.velocities, *p.controls)]
        self.proved: list[str] = []
        self.omitted: list[str] = []
        self.notes: list[str] = []
        self._abbreviations: set[Symbol] = set()
        self._lines: list[str] = []
        self._values: dict[str, str] = {}
        typed = Tuple(*(e for p in problems for e in p.stated())).free_symbols
        for x in (*self.independent, *self.dependent, *sorted(typed, key=str)):  # the user has the first choice
            self.names(x, x.name)

    def code(self, value: object) -> Code:
        match value:
            case Code():
                return value
            case MatrixBase():
                return self.code(value.tolist())
            case Basic():
                return Code(self.print(value))
            case Mapping():
                return Code("{" + ", ".join(f"{self.code(k)}: {self.code(v)}" for k, v in value.items()) + "}")
            case tuple():
                return Code(f"({', '.join(map(self.code, value))}{',' * (len(value) == 1)})")
            case list():
                return Code(f"[{', '.join(map(self.code, value))}]")
        return Code(ascii(value))

    def call(self, function: str, *arguments: object, **keywords: object) -> Code:
        """Arguments that are None are left out."""
        given = [self.code(a) for a in arguments if a is not None]
        given += (Code(f"{name}={self.code(a)}") for name, a in keywords.items() if a is not None)
        return Code(f"{function}({', '.join(given)})")

    def do(self, function: str, *arguments: object, **keywords: object) -> None:
        self._lines.append(_wrapped(self.call(function, *arguments, **keywords)))

    def let(self, label: str, value: object) -> Code:
        """A variable with this value, which is written once."""
        name, text = label if label in OURS else self.names(("ours", label), label), self.code(value)
        if label in OURS or self._values.get(name) != text:
            self._values[name] = text
            is_bare = len(name) + len(text) + 7 > WIDTH and isinstance(value, Basic)
            self._lines.append(_wrapped(f"{name} = ({text})" if is_bare else f"{name} = {text}"))
        return Code(name)

    def abbreviate(self, names: Mapping[str, Basic]) -> None:
        """Each name becomes a variable that holds its formula."""
        if names:
            self.section("Abbreviations in the answer.")
        for name, value in names.items():
            self._abbreviations.add(x := Symbol(name))
            self._lines.append(_wrapped(f"{self.code(x)} = ({self.code(value)})"))

    def let_if(self, label: str, value: Basic | None) -> Code | None:
        return None if value is None or value == 0 else self.let(label, value)

    def section(self, title: str, is_printed: bool = False) -> None:
        self._lines += ["", *(f"    {line}" for line in _comment(title, WIDTH - 4))]
        if is_printed:
            self.do("print", title.encode("ascii", "backslashreplace").decode())

    def proves(self, claim: str) -> None:
        self.proved += [claim] * (claim not in self.proved)

    def omits(self, what: str) -> None:
        self.omitted += [what] * (what not in self.omitted)

    def note(self, remark: str) -> None:
        self.notes += [remark] * (remark not in self.notes)

    def text(self) -> str:
        idle = not any("mechanics" in line for line in self._lines if not line.startswith("    mechanics = "))
        lines = [line for line in self._lines if not (idle and line.startswith("    mechanics = "))]
        body = "\n".join(["def checks() -> None:", *self._declarations(), *lines])
        used = sources.uses_of(ast.parse(body)) - self.names.given
        entries = [name if name == own else f"{name} as {own}" for name, own in self.print.imported.items()]
        imports, kit = sources.needed([*used, "run"], [*entries, *used & {"Add", "Function", "Rational", "Symbol"}])
        start = f"{self._head()}\n\nfrom __future__ import annotations\n\n{imports}"
        end = 'if __name__ == "__main__":\n    sys.exit(run(checks))\n'
        return "\n\n\n".join([start, body, "# The checking functions, which hold nothing of this problem.", kit, end])

    def _declarations(self) -> list[str]:
        jets = JetSpace(self.independent, dependent := tuple(dict.fromkeys(self.dependent)))
        made = self.call("Jets", list(self.independent), list(dependent))
        derivatives = {x: jet for x, jet in jets.among(self.print.symbols).items() if jet.by}
        plain = [x for x in self.print.symbols if x not in derivatives and x not in self._abbreviations]
        functions = self.print.functions.items()
        lines = [
            *(f"{self.code(x)} = {self.call('Symbol', _own_name(x), real=True)}" for x in plain),
            *(f"{own} = {self.call('Function', name, real=True)}" for name, own in functions),
            f"generators = {'Elementary' if self.print.has_elementary else 'Generators'}",
            f"jets = {made}",
            *(f"{self.code(x)} = {self.call('jets', u, *by)}" for x, (u, by) in derivatives.items()),
        ]
        return list(map(_wrapped, lines))

    def _head(self) -> str:
        """Its first two lines hold no text of the user's, since Python reads an encoding from them."""
        result = self._result
        region = worded(dict.fromkeys(self._assumptions))
        notes = [*self.notes, *["Decimals are written as the fractions that they are."] * bool(result.system._decimals)]
        paragraphs = [
            ["# A check with SymPy alone of an answer that helmholtz gave. Run it with Python 3.11 or later."],
            _comment(f"The problem: {result.system.title}") if result.system.title else [],
            _listed("It shows that", self.proved),
            _listed("Its region and its assumptions are", ["the equations are real", *region]),
            _listed("It does not cover", [*self.omitted, NEVER_COVERED, "any formula that does not stand below"]),
            *map(_comment, [*notes, METHOD]),
        ]
        return "\n#\n".join("\n".join(lines) for lines in paragraphs if lines)


def worded(assumptions: Iterable[Basic | str]) -> list[str]:
    return [a if isinstance(a, str) else with_primes(a) for a in assumptions]


def _own_name(x: Symbol) -> str:
    """A variable of integration is none of the problem's."""
    return f"{x.name} {x.dummy_index}" if x.is_Dummy else x.name


def _listed(heading: str, items: Iterable[str]) -> list[str]:
    lines = [line for item in items for line in _comment(item, WIDTH, "#  - ", "#    ")]
    return [f"# {heading}", *lines] if lines else []


def _comment(text: str, width: int = WIDTH, first: str = "# ", later: str = "# ") -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.wrap(printable, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def _wrapped(statement: str) -> str:
    """Broken inside brackets and outside literals: after the entries of a list or a table, and where a line is full."""
    if len(statement) + 4 <= WIDTH:
        return f"    {statement}"
    is_table = statement[-1] in "]}"  # whose entries start a line, unless they are short
    words, word, depth, quote, is_escaped = [], "", 0, "", False
    for c in statement:
        if c == " " and depth and not quote:
            words.append((word, is_table and depth == 1 and word.endswith(",")))
            word = ""
            continue
        word += c
        if quote:
            quote, is_escaped = "" if c == quote and not is_escaped else quote, c == "\\" and not is_escaped
        else:
            quote, depth = c if c in "'\"" else "", depth + (c in "([{") - (c in ")]}")
    lines, is_ended = ["   "], False
    for text, ends in [*words, (word, False)]:
        if lines[-1].strip() and (len(lines[-1]) + len(text) >= WIDTH or (is_ended and len(lines[-1]) > WIDTH / 2)):
            lines.append(" " * 7)
        lines[-1], is_ended = f"{lines[-1]} {text}", ends
    return "\n".join(lines)
