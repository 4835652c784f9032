"""What the parsers of MATLAB, Julia, Modelica and XPPAUT share: tokens, and expressions by their precedence."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from helmholtz.reading import limits
from helmholtz.reading.programs.syntax import Fault, Syntax, made, not_straight

NUMBER = r"(?:[0-9]+(?:\.(?![*/\\^'.])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
CHOICE, RANGE, SUM, PRODUCT, SIGN, POWER = range(1, 7)
SEPARATORS = ("\n", ";")  # of statements
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BINDING = {
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!=", "~=", "<>", "≤", "≥", "≠", "&&", "||", "&", "|", "?"], CHOICE),
    ":": RANGE,
    **dict.fromkeys(["+", "-", ".+", ".-"], SUM),
    **dict.fromkeys(["*", "/", "\\", ".*", "./", ".\\", "÷", "%", "⋅", "×", "//"], PRODUCT),
    **dict.fromkeys(["^", ".^"], POWER),
}


class Token(NamedTuple):
    kind: str  # number, name, string, sign, newline or stop
    text: str
    line: int
    spaced: bool = False


def tokens_of(text: str, pattern: re.Pattern[str], quoted: re.Pattern[str] | None = None, line: int = 1) -> list[Token]:
    """A ' right after a value is a transpose, and otherwise starts what is `quoted`. Round brackets span lines."""
    found, opened, position, spaced = list[Token](), list[str](), 0, False
    while position < len(text):
        is_after_value = (
            bool(found) and not spaced and (found[-1].kind in ("name", "number") or found[-1].text in ")]}'")
        )
        string = quoted.match(text, position) if quoted and not is_after_value else None
        match = string or pattern.match(text, position)
        assert match is not None  # each pattern ends with any character
        kind, word = "string" if string else match.lastgroup or "", match[0]
        if kind == "sign" and word in _CLOSERS:
            opened.append(word)
        elif kind == "sign" and word in _CLOSERS.values():
            del opened[-1:]
        if is_token := kind != "space" and not (kind == "newline" and opened[-1:] == ["("]):
            found.append(Token(kind, word, line, spaced))
        position, line, spaced = match.end(), line + word.count("\n"), not is_token or kind == "newline"
    return [*found, Token("stop", "", line)]


class Parser:
    keywords: ClassVar[Collection[str]] = ()

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.index = tokens, 0
        self.in_row = False  # between square brackets, where a space may part two entries
        self.in_index = False
        self._depth = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        self.index += token.kind != "stop"
        return token

    def at(self, *texts: str) -> bool:
        return self.token.text in texts

    def accept(self, *texts: str) -> bool:
        return self.at(*texts) and bool(self.advance())

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def unexpected(self, wanted: str) -> Fault:
        found = {"stop": "the file ends", "newline": "the line ends"}.get(
            self.token.kind, f"{self.token.text[:20]!r} stands"
        )
        return Fault(f"{found} where {wanted} should follow").at(self.token.line)

    def name(self) -> Syntax:
        if self.token.kind != "name" or self.at(*self.keywords):
            raise self.unexpected("a name")
        return made("name", self.token.line, text=self.advance().text)

    @contextmanager
    def inside(self, *, is_row: bool = False, is_index: bool | None = None) -> Iterator[None]:
        before = self.in_row, self.in_index
        self.in_row, self.in_index = is_row, self.in_index if is_index is None else is_index
        self._depth += 1
        try:
            if self._depth > 2 * limits.NESTING:
                raise Fault(f"nested more deeply than the limit of {limits.NESTING} levels").at(self.token.line)
            yield
        finally:
            self.in_row, self.in_index = before
            self._depth -= 1

    def listed(self, closer: str, item: Callable[[], Syntax], is_index: bool | None = None) -> list[Syntax]:
        found = []
        with self.inside(is_index=is_index):
            while not self.accept(closer):
                found.append(item())
                if not self.accept(",") and not self.at(closer):
                    raise self.unexpected(f"`,` or `{closer}`")
        return found

    def statements(
        self, ends: Collection[str], closers: Collection[str], separators: Collection[str], one: Callable[[], Syntax]
    ) -> Syntax:
        """A block, up to one of the `ends`. Any other of the `closers` is out of place."""
        line, found = self.token.line, []
        with self.inside(is_index=False):
            while not self.at(*ends):
                if self.at("", *closers):
                    raise self.unexpected("a statement" if "" in ends else "`end`")
                if not self.accept(*separators):
                    found.append(one())
        return made("block", line, *found)

    def expression(self, least: int = CHOICE) -> Syntax:
        with self.inside(is_row=self.in_row):
            left = self.signed()
            while (binding := self.binding()) >= least:
                left = self.binary(left, self.advance(), binding)
        return left

    def binding(self) -> int:
        """In a row, [a -b] has two entries and [a - b] has one."""
        starts_entry = self.in_row and self.at("+", "-") and self.token.spaced and not self.peek().spaced
        return 0 if starts_entry else _BINDING.get(self.token.text, 0)

    def binary(self, left: Syntax, sign: Token, binding: int) -> Syntax:
        right = self.exponent(left) if binding == POWER else self.expression(binding + 1)
        if binding == CHOICE:
            return made("refused", sign.line, text=str(not_straight(sign.text, "branch")))
        if binding == RANGE:
            return made("range", sign.line, left, right, *([self.expression(SUM)] if self.accept(":") else []))
        if sign.text in ("%", "⋅", "×", "÷", "//"):
            raise Fault(f"the operator {sign.text} is not read").at(sign.line)
        return made("operator", sign.line, left, right, text=sign.text)

    def signed(self) -> Syntax:
        token = self.token
        if self.accept("-", "+", ".-"):
            operand = self.expression(SIGN)
            return operand if token.text == "+" else made("negative", token.line, operand)
        return self.operand()

    def exponent(self, base: Syntax) -> Syntax:
        """For the languages that do not say how a^b^c is grouped."""
        found = self.signed()
        if self.at("^", ".^"):
            raise Fault("a power of a power needs brackets").at(self.token.line)
        return found

    def operand(self) -> Syntax:
        raise NotImplementedError

    def bracketed(self) -> Syntax:
        """After the opening bracket."""
        with self.inside():
            found = self.expression()
        self.expect(")")
        return found

    def literal(self) -> Syntax:
        token = self.token
        if token.kind == "number":
            return made("number", token.line, text=re.sub("[dDf]", "e", self.advance().text.replace("_", "")))
        if token.kind == "string":
            return made("string", token.line, text=self.advance().text[1:-1])
        if token.kind != "name" or self.at(*self.keywords):
            raise self.unexpected("a number, a name or a bracket")
        return self.name()

    def rows(self, closer: str, entry: Callable[[], Syntax]) -> list[list[Syntax]]:
        """Up to the closing bracket. Entries are parted by commas or spaces, and rows by semicolons or lines."""
        rows: list[list[Syntax]] = [[]]
        with self.inside(is_row=True):
            while not self.accept(closer):
                if self.accept(";", "\n"):
                    rows.append([])
                elif not self.accept(","):
                    if rows[-1] and not self.token.spaced and self.tokens[self.index - 1].text != ",":
                        raise self.unexpected("an operator")
                    rows[-1].append(entry())
        return [row for row in rows if row]

    def skipped(self, start: int, fault: Fault, ends: Collection[str]) -> Syntax:
        """A statement that could not be parsed, as one that sets the names before its = to something unknown."""
        self.index, depth, targets = start, 0, list[Token]()
        while self.token.kind != "stop" and (depth > 0 or not self.at(*ends) or self.index == start):
            depth += (self.token.text in _CLOSERS) - (self.token.text in _CLOSERS.values())
            if not depth and not targets and re.fullmatch(r"\.?[-+*/^]?=", self.token.text):
                targets = self.tokens[start : self.index]
            self.advance()
        if depth > 0:
            raise Fault("a bracket is never closed").at(self.tokens[start].line)
        names = [made("name", t.line, text=t.text) for t in targets if t.kind == "name"]
        return made("refused", fault.line or self.tokens[start].line, *names, text=str(fault))
