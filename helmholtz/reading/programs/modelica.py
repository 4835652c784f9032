"""One flat Modelica model: declarations and equations, without components."""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from helmholtz.reading.programs.parsing import NUMBER, Parser, tokens_of
from helmholtz.reading.programs.syntax import Fault, Syntax, made, not_straight

_PATTERN = re.compile(
    rf"(?P<space>\s+|//.*|/\*(?s:.*?)(?:\*/|\Z))|(?P<number>{NUMBER})|(?P<name>[A-Za-z_]\w*)"
    r'|(?P<string>"(?:[^"\\]|\\(?s:.))*")|(?P<sign>\.[-+*/^]|[=<>:]=|<>|.)'
)
_ROLES = {"parameter": "constant", "constant": "constant", "input": "input"}
_PREFIXES = (*_ROLES, "output", "final", "inner", "replaceable")
_SECTIONS = ("equation", "initial", "algorithm", "protected", "public", "end")
_QUANTITY = re.compile(r"Real|Integer|.*\b(?:SI|SIunits|Units|NonSI)\..*")
_CONSTANTS = ("pi", "e", "g_n")


def parse(text: str, wanted: str = "") -> Syntax:
    tokens = tokens_of(text, _PATTERN)
    heads = [k for k, token in enumerate(tokens) if token.text in ("model", "class", "block")]
    models = {tokens[k + 1].text: k for k in heads}
    if wanted not in models and (wanted or len(models) != 1):
        known = f"; name one of {', '.join(models)} after a colon, as in model.mo:{min(models)}" if models else ""
        raise Fault(f"one `model` is wanted{known}").at(1)
    parser = _Parser(tokens)
    parser.types = {after.text for token, after in pairwise(tokens) if token.text == "type"}
    parser.index = models.get(wanted, heads[0]) + 2
    return parser.model()


def in_order(declarations: Sequence[Syntax]) -> list[Syntax]:
    """Each after those that its value refers to."""
    named: dict[str, Syntax] = {}
    for node in declarations:
        if named.setdefault(name := node.args[0].text, node) is not node:
            raise Fault(f"{name} is declared twice").at(node.line)
    needs = {
        name: [n.text for part in node.args[1:] for n in part.walk() if n.kind == "name" and n.text in named]
        for name, node in named.items()
    }
    try:
        return [named[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        raise Fault(f"{error.args[1][0]} is defined by itself").at(named[error.args[1][0]].line) from None


def declared(name: str, role: str, line: int, value: Syntax | None = None, start: Syntax | None = None) -> Syntax:
    nothing = made("nothing", line)
    return made(
        "declare",
        line,
        made("name", line, text=name),
        made("tuple", line),
        value or nothing,
        start or nothing,
        text=role,
    )


class _Parser(Parser):
    keywords = ("if", "for", "when", "while", "then", "else", *_SECTIONS)
    types: set[str]

    def model(self) -> Syntax:
        self.imports: list[Syntax] = []
        declarations, equations, starts, section = [declared("time", "time", 1)], [], [], ""
        while self.comment() or not self.accept("end"):
            if self.accept(";"):
                continue
            if self.at(*_SECTIONS):
                section = self.advance().text
                self.accept("equation") if section == "initial" else None
            elif section == "algorithm":
                raise Fault("an `algorithm` section is not read; write equations").at(self.token.line)
            elif section == "initial":
                starts += self.start()
            elif section == "equation":
                equations += self.equation()
            else:
                declarations += self.declaration()
        bindings = [
            made("equation", d.line, d.args[0], d.args[2])
            for d in declarations
            if d.text == "state" and d.args[2].kind != "nothing"
        ]
        plain = [
            made("declare", d.line, *d.args[:2], made("nothing", d.line), d.args[3], text=d.text)
            if d.text == "state"
            else d
            for d in declarations
        ]
        return made("block", 1, *self.imports, *in_order(plain), *bindings, *equations, *starts)

    def comment(self) -> bool:
        """Passes over descriptions and annotations."""
        while self.token.kind == "string" or (self.at("+") and self.peek().kind == "string"):
            self.advance()
        if self.at("annotation"):
            self.skipped(self.index, Fault(""), (";", ","))
        return False

    def declaration(self) -> list[Syntax]:
        line, start = self.token.line, self.index
        if self.at("import", "type"):
            self.skipped(start, Fault(""), (";",))
            self.imported([token.text for token in self.tokens[start + 1 : self.index]], line)
            return []
        role = "state"
        while self.at(*_PREFIXES):
            role = _ROLES.get(self.advance().text, role)
        kind = self.name().text
        while self.accept("."):
            kind += f".{self.name().text}"
        if kind == "extends" and "Icons" in (self.peek(2).text, self.token.text):
            self.skipped(self.index, Fault(""), (";",))
            return []
        if not (_QUANTITY.fullmatch(kind) or kind.partition(".")[0] in self.types):
            raise Fault(f"`{kind}` is not read: only a flat model of real variables and equations is").at(line)
        sizes = self.listed("]", self.expression) if self.accept("[") else []
        found = [self.component(role, sizes)]
        while self.accept(","):
            found.append(self.component(role, sizes))
        self.expect(";")
        return found

    def imported(self, words: list[str], line: int) -> None:
        if "Constants" in words:
            for name in _CONSTANTS if words[-1] in ("*", ".*") else [x for x in _CONSTANTS if x in words[2:]]:
                alias = made("name", line, text=words[0] if "=" in words else name)
                self.imports.append(
                    made("assign", line, alias, made("attribute", line, made("name", line, text="Modelica"), text=name))
                )
            if words[-1] == "Constants":
                alias = made("name", line, text=words[0] if "=" in words else "Constants")
                self.imports.append(made("assign", line, alias, made("name", line, text="Modelica")))
        elif words and {"SI", "SIunits", "Units"} & set(words):
            self.types |= {*words, *(token.text for token in self.tokens if words[-1] in ("*", ".*"))}

    def component(self, role: str, sizes: list[Syntax]) -> Syntax:
        name, nothing = self.name(), made("nothing", self.token.line)
        sizes = [*(self.listed("]", self.expression) if self.accept("[") else []), *sizes]
        start = {k.text: k.args[0] for k in (self.listed(")", self.modifier) if self.accept("(") else [])}.get(
            "start", nothing
        )
        value = self.expression() if self.accept("=") else start if role == "constant" else nothing
        self.comment()
        role = "state" if role == "input" and value is not nothing else role
        return made(
            "declare",
            name.line,
            name,
            made("tuple", name.line, *sizes),
            value,
            start if role == "state" else nothing,
            text=role,
        )

    def modifier(self) -> Syntax:
        while self.accept("each", "final"):
            continue
        name = self.name()
        self.expect("=")
        return made("keyword", name.line, self.expression(), text=name.text)

    def equation(self) -> list[Syntax]:
        token = self.token
        if self.at("if", "when", "for", "while"):
            raise not_straight(token.text, "branch" if token.text in ("if", "when") else "loop").at(token.line)
        if self.at("connect"):
            raise Fault("`connect` is not read: only a flat model of real variables and equations is").at(token.line)
        if self.at("assert"):
            self.skipped(self.index, Fault(""), (";",))
            return []
        left = self.expression()
        self.expect("=")
        found = made("equation", token.line, left, self.expression())
        self.comment()
        self.expect(";")
        return [found]

    def start(self) -> list[Syntax]:
        return [made("pair", found.line, *found.args) for found in self.equation()]

    def operand(self) -> Syntax:
        line = self.token.line
        if self.at("if"):
            raise not_straight("if", "branch").at(line)
        if self.accept("("):
            return self.bracketed()
        if self.accept("{"):
            return made("list", line, *self.listed("}", self.expression))
        if self.accept("["):
            rows = [[self.expression()]]
            while not self.accept("]"):
                if self.accept(";"):
                    rows.append([])
                else:
                    self.expect(",")
                rows[-1].append(self.expression())
            return made("rows", line, *(made("row", line, *row) for row in rows))
        found = self.literal()
        while self.accept("."):
            found = made("attribute", line, found, text=self.name().text)
        if self.at("(", "[") and found.kind != "number":
            kind, closer = ("call", ")") if self.advance().text == "(" else ("index", "]")
            return made(kind, line, found, *self.listed(closer, self.expression))
        return found
