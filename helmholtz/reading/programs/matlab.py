"""MATLAB and Octave. Powers group to the left, and a call looks like an index."""

import re

from helmholtz.reading.programs.parsing import NUMBER, POWER, Parser, Token, tokens_of
from helmholtz.reading.programs.syntax import Fault, Syntax, made

_PATTERN = re.compile(
    r"(?P<space>(?<![^\n])[ \t]*[%#]\{[ \t]*\n(?s:.*?)(?:\n[ \t]*[%#]\}[ \t]*(?=\n|$)|\Z)|[^\S\n]+|[%#].*|\.\.\..*\n?)"
    rf"|(?P<newline>\n)|(?P<number>{NUMBER.replace('eE', 'eEdD')})|(?P<name>[A-Za-z]\w*)"
    r"""|(?P<string>"(?:[^"\n]|"")*")|(?P<sign>\.[*/\\^']|[=~!<>+*/-]=|&&|\|\||.)"""
)
_QUOTED = re.compile(r"'(?:[^'\n]|'')*'")
_ENDS = ("end", "endfunction", "endif", "endfor", "endwhile", "endswitch", "end_try_catch")
_ALTERNATIVES = ("elseif", "else", "case", "otherwise", "catch")
_LOOPS, _BRANCHES = ("for", "parfor", "while"), ("if", "switch", "try")
_SEPARATORS = ("\n", ";", ",")
_LOADING = ("load", "run")  # which may set any name


def parse(text: str) -> Syntax:
    """Either every function of a file has an `end`, and then they may be nested, or none has."""
    try:
        return _Parser(text, have_ends=True).file()
    except Fault as fault:
        try:
            return _Parser(text, have_ends=False).file()
        except Fault:
            raise fault from None


class _Parser(Parser):
    keywords = (*_ENDS, *_ALTERNATIVES, *_LOOPS, *_BRANCHES, "function")

    def __init__(self, text: str, have_ends: bool) -> None:
        super().__init__(tokens_of(text, _PATTERN, _QUOTED))
        self.have_ends = have_ends

    def file(self) -> Syntax:
        return self.block(("",))

    def block(self, ends: tuple[str, ...]) -> Syntax:
        return self.statements(ends, (*_ENDS, *_ALTERNATIVES), _SEPARATORS, self.statement)

    def statement(self) -> Syntax:
        token, start = self.token, self.index
        if self.accept("function"):
            return self.function(token.line)
        if self.at("arguments") and self.peek().text == "\n":  # their sizes and types
            self.compound()
            return made("nothing", token.line)
        if self.at(*_LOOPS, *_BRANCHES):
            return self.compound()
        try:
            found = self.simple()
            if not self.at("", *_SEPARATORS, *_ENDS):
                raise self.unexpected("an operator")
        except Fault as fault:
            return self.skipped(start, fault, _SEPARATORS)
        return found

    def compound(self) -> Syntax:
        token = self.advance()
        header = self.skipped(self.index - 1, Fault(""), _SEPARATORS)
        ends, blocks = (*_ENDS, *_ALTERNATIVES), []
        while True:
            blocks.append(self.block(ends))
            if self.accept(*_ENDS):
                break
            if not self.accept("else", "otherwise"):
                self.skipped(self.index, Fault(""), _SEPARATORS)
        if token.text in _LOOPS:
            return made("loop", token.line, made("tuple", token.line, *header.args[1:]), blocks[0], text=token.text)
        return made("branch", token.line, *blocks, text=token.text)

    def function(self, line: int) -> Syntax:
        results = []
        if self.accept("["):
            results = [name for row in self.rows("]", self.name) for name in row]
            self.expect("=")
        elif self.peek().text == "=":
            results = [self.name()]
            self.advance()
        name = self.name()
        parameters = self.listed(")", self.parameter) if self.accept("(") else []
        body = self.block(_ENDS if self.have_ends else ("function", ""))
        self.accept(*_ENDS)
        return made(
            "function", line, made("parameters", line, *parameters), made("tuple", line, *results), body, text=name.text
        )

    def parameter(self) -> Syntax:
        return made("name", self.token.line, text=self.advance().text) if self.at("~") else self.name()

    def simple(self) -> Syntax:
        token = self.token
        if self.at("global", "persistent", "syms"):
            self.advance()
            names = []
            while self.token.kind == "name":
                names.append(self.name())
            if token.text == "global":
                return made("global", token.line, *names)
            cause = (
                "`persistent` keeps values between calls" if token.text != "syms" else "symbolic variables are not read"
            )
            return made("refused", token.line, *names, text=cause)
        if self.accept("return"):
            return made("return", token.line, made("nothing", token.line))
        if self.at(*_LOADING):  # as for any function that reads or runs a file
            self.skipped(self.index, Fault(""), _SEPARATORS)
            return made("call", token.line, made("name", token.line, text="run"))
        left = self.expression()
        if not self.at("=", "+=", "-=", "*=", "/="):
            return made("call", token.line, left) if left.kind == "name" else left  # a function or a script
        sign, value = self.advance().text, self.expression()
        if left.kind == "rows" and len(left.args) == 1:
            targets = left.args[0].args
            left = made("tuple", left.line, *targets) if targets[1:] else targets[0]
        return made("update" if sign[1:] else "assign", token.line, left, value, text=sign[:-1])

    def binding(self) -> int:
        return POWER if self.at("'", ".'") else super().binding()

    def binary(self, left: Syntax, sign: Token, binding: int) -> Syntax:
        return made("transpose", sign.line, left) if "'" in sign.text else super().binary(left, sign, binding)

    def exponent(self, base: Syntax) -> Syntax:
        """a^b^c is (a^b)^c. The manual has another rule for a^-b^c than some releases follow."""
        if not self.at("-", "+"):
            return self.operand()
        sign, found = self.advance(), self.operand()
        if self.at("^", ".^"):
            raise Fault("a power of a power with a sign needs brackets").at(sign.line)
        return made("negative", sign.line, found) if sign.text == "-" else found

    def operand(self) -> Syntax:
        found = self.atom()
        while not (self.in_row and self.token.spaced):
            line = self.token.line
            if self.at("(", "{") and found.kind != "number":
                kind, closer = ("call", ")") if self.advance().text == "(" else ("index", "}")
                found = made(kind, line, found, *self.listed(closer, self.argument, is_index=True))
            elif self.at(".") and self.peek().kind == "name":
                self.advance()
                found = made("attribute", line, found, text=self.advance().text)
            else:
                break
        return found

    def argument(self) -> Syntax:
        line = self.token.line
        if self.at(":") and self.peek().text in (",", ")", "}"):
            return made("colon", self.advance().line)
        if self.token.kind == "name" and self.peek().text == "=":
            name = self.advance().text
            self.advance()
            return made("keyword", line, self.expression(), text=name)
        return self.expression()

    def atom(self) -> Syntax:
        line = self.token.line
        if self.accept("("):
            return self.bracketed()
        if self.accept("["):
            return made("rows", line, *(made("row", line, *row) for row in self.rows("]", self.expression)))
        if self.accept("{"):
            return made("tuple", line, *(entry for row in self.rows("}", self.expression) for entry in row))
        if self.accept("@"):
            if not self.accept("("):
                return self.name()
            parameters = made("parameters", line, *self.listed(")", self.parameter))
            return made("function", line, parameters, made("tuple", line), self.expression())
        if self.in_index and self.accept("end"):
            return made("last", line)
        return self.parameter() if self.at("~") and self.peek().text in (",", "]") else self.literal()
