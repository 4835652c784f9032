"""An XPPAUT file, one statement to a line. Its names are the same in upper and lower case."""

import re
from collections.abc import Iterator

from helmholtz.reading.programs.modelica import declared, in_order
from helmholtz.reading.programs.parsing import NUMBER, Parser, tokens_of
from helmholtz.reading.programs.syntax import Fault, Syntax, made, not_straight

_PATTERN = re.compile(rf"(?P<space>\s+)|(?P<number>{NUMBER})|(?P<name>[A-Za-z]\w*)|(?P<sign>[=<>!]=|.)")
_NAME = r"([A-Za-z]\w*)"
_RATE = re.compile(rf"(?:{_NAME}\s*'|[dD]{_NAME}\s*/\s*[dD][tT])\s*=(.*)")
_START = re.compile(rf"{_NAME}\s*\(\s*0\s*\)\s*=(.*)")
_FUNCTION = re.compile(rf"{_NAME}\s*\(([^()]*)\)\s*=(.*)")
_FIXED = re.compile(rf"(!?)\s*(?:{_NAME}|0)\s*=(.*)")
_COMMAND = re.compile(r"([A-Za-z]+)\s+(?![\s=('/])(.*)")
_PASSED_OVER = ("au", "b", "set", "on", "op")  # outputs, boundary conditions, named sets and options
_REFUSED = {"g": "is an event, and so a branch", "w": "is noise", "m": "is a Markov process", "t": "is a table"}


def parse(text: str) -> Syntax:
    file = _File()
    for line, statement in _statements(text):
        try:
            file.add(statement, line)
        except Fault as fault:
            raise fault.at(line) from None
    return made("block", 1, *file.functions, *in_order(file.declarations), *file.equations)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    held, first = "", 1
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#include"):
            raise Fault("`#include` is not read; paste that file in").at(number)
        first = first if held else number
        held += line.partition("#")[0].strip()
        if held.endswith("\\"):
            held = held[:-1]
            continue
        if held.lower() in ("d", "done"):
            return
        if held and held[0] not in '@"':
            yield first, held
        held = ""


class _File:
    def __init__(self) -> None:
        self.declarations = [declared("t", "time", 1)]
        self.functions: list[Syntax] = []
        self.equations: list[Syntax] = []
        self._spellings = {"t": "t", "pi": "pi"}

    def spelt(self, name: str, line: int) -> Syntax:
        return made("name", line, text=self._spellings.setdefault(name.lower(), name))

    def value(self, text: str, line: int) -> Syntax:
        parser = _Parser(tokens_of(text.replace("**", "^"), _PATTERN, line=line))
        parser.file = self
        found = parser.expression()
        if parser.token.kind != "stop":
            raise parser.unexpected("an operator")
        return found

    def add(self, text: str, line: int) -> None:
        if "[" in text or text.startswith("%"):
            raise not_straight("[..]", "loop")
        if match := _RATE.fullmatch(text):
            name = self.spelt(match[1] or match[2], line)
            self.declarations.append(declared(name.text, "state", line))
            rate = made("call", line, made("name", line, text="der"), name)
            self.equations.append(made("equation", line, rate, self.value(match[3], line)))
        elif match := _START.fullmatch(text):
            self.equations.append(made("pair", line, self.spelt(match[1], line), self.value(match[2], line)))
        elif match := _FUNCTION.fullmatch(text):
            self._function(match[1], [name.strip() for name in match[2].split(",")], match[3], line)
        elif match := _FIXED.fullmatch(text):
            left, value = (
                self.spelt(match[2], line) if match[2] else made("number", line, text="0"),
                self.value(match[3], line),
            )
            if match[2]:
                self.declarations.append(
                    declared(left.text, "constant", line, value) if match[1] else declared(left.text, "state", line)
                )
            self.equations += [] if match[1] else [made("equation", line, left, value)]
        elif match := _COMMAND.fullmatch(text):
            self._command(match[1].lower(), match[2], line)
        else:
            raise Fault("this line is no equation, function, parameter or starting value")

    def _function(self, name: str, parameters: list[str], body: str, line: int) -> None:
        if not all(re.fullmatch(_NAME, p) for p in parameters):
            raise Fault("this is a map, and only differential equations are read")
        listed = made("parameters", line, *(self.spelt(p, line) for p in parameters))
        self.functions.append(
            made("function", line, listed, made("tuple", line), self.value(body, line), text=name.lower())
        )

    def _command(self, word: str, rest: str, line: int) -> None:
        """XPPAUT goes by the first letters of the word."""
        if word.startswith(_PASSED_OVER):
            return
        if not word.startswith(("p", "n", "i", "sol")):
            raise Fault(f"`{word}` {_REFUSED.get(word[0], 'is no command that we know')}, which is not read")
        for item in re.sub(r"\s*=\s*", "=", rest).replace(",", " ").split():
            text, _, typed = item.partition("=")
            if not re.fullmatch(_NAME, text) or not re.fullmatch(rf"[-+]?{NUMBER}|", typed):
                raise Fault(f"a name and a number are wanted, as in k=2, and not {item[:40]}")
            name, value = self.spelt(text, line), self.value(typed or "0", line)
            if word[0] == "i":
                self.equations.append(made("pair", line, name, value))
            else:
                self.declarations.append(
                    declared(name.text, "state", line)
                    if word[0] == "s"
                    else declared(name.text, "constant", line, value)
                )


class _Parser(Parser):
    file: _File

    def operand(self) -> Syntax:
        line = self.token.line
        if self.accept("("):
            return self.bracketed()
        found = self.literal()
        if found.kind == "number":
            return found
        if found.text.lower() in ("if", "sum", "delay"):
            word = found.text.lower()
            raise (
                Fault("a delay is not read")
                if word == "delay"
                else not_straight(word, "loop" if word == "sum" else "branch")
            )
        if not self.accept("("):
            return self.file.spelt(found.text, line)
        return made("call", line, made("name", line, text=found.text.lower()), *self.listed(")", self.expression))
