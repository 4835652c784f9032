"""A position in a list of tokens, and the moves that the grammar makes with it."""

from helmholtz.errors import InputError
from helmholtz.reading.notation.tree import WRAPPED, Token

CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "|": "|"}
_UNFINISHED = {"+", "-", "*", "/", "^", "relation"}
_ENDS = {"line", "break", "end"}


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = _joined(tokens)
        self.move(0)

    def move(self, index: int) -> None:
        self.index = index
        self.token = self.tokens[index]

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        if token.kind != "end":
            self.move(self.index + 1)
        return token

    def accept(self, kind: str, text: str | None = None) -> bool:
        found = self.token.kind == kind and text in (None, self.token.text)
        if found:
            self.advance()
        return found

    def ahead(self, *pattern: str) -> bool:
        """Whether the next tokens are these; each is given by its kind, or by its text if it is a bracket."""
        for offset, wanted in enumerate(pattern):
            token = self.peek(offset)
            if wanted != (token.text if token.kind in ("open", "close") else token.kind):
                return False
        return True

    def after_brackets(self) -> int:
        """How far ahead the token lies that follows the brackets opening here."""
        depth, ahead = 1, 1
        while depth and (kind := self.peek(ahead).kind) != "end":
            depth += (kind == "open") - (kind == "close")
            ahead += 1
        return ahead

    def close(self, opener: Token) -> None:
        closer = CLOSERS[opener.text]
        if self.accept("close", closer) or (closer == "|" and self.accept("bar")):
            return
        if self.token.text == ";" and closer == "]" and self.peek().kind != "end":
            raise self.token.error("a ; inside brackets; write a vector as [x, y], and a matrix as [[1, 2], [3, 4]]")
        if self.token.kind in _ENDS:
            raise opener.error(f"this bracket is never closed: '{closer}' is missing")
        raise self.unexpected(f"the closing bracket '{closer}'")

    def refuse_decimal_comma(self) -> None:
        before, after = self.peek(-1), self.peek()
        if self.ahead(",", "number") and self.token.text == "," and not after.spaced and before.kind == "number":
            decimal = f"{before.text[:20]}.{after.text[:20]}"
            thousands = ". Thousands take no mark" if len(after.text.partition(".")[0]) == 3 else ""
            raise self.token.error(f"a comma between digits; the decimal mark is a point: {decimal}{thousands}")

    def unexpected(self, wanted: str) -> InputError:
        token = self.token
        if token.kind in _ENDS:
            return token.error(f"the text stops where {wanted} should follow")
        shown = token.text or token.source.text[token.start : token.start + 5]
        return token.error(f"unexpected '{shown[:40]}' where {wanted} should be")


def _joined(tokens: list[Token]) -> list[Token]:
    """Drops each line end that falls inside an equation."""
    lines: list[tuple[bool, list[Token]]] = [(False, [])]  # each with whether TeX would set it beside the last
    for token in tokens[:-1]:
        if token.kind != "line":
            lines[-1][1].append(token)
        elif lines[-1][1]:
            lines.append((token.text == WRAPPED, []))
        elif token.text != WRAPPED:
            lines[-1] = False, []
    if len(lines) == 1:
        return [*lines[0][1], tokens[-1]]
    kept: list[Token] = []
    has_relation = False  # in the statement so far
    for is_wrapped, line in (entry for entry in lines if entry[1]):
        relation = any(token.kind == "relation" for token in line)
        first, are_whole = line[0].kind, relation and has_relation
        # A line that starts with a sign goes on from the last, unless each of the two is a whole equation.
        continues = not are_whole if first in ("+", "-") else first in _UNFINISHED or (is_wrapped and not are_whole)
        if kept and not continues and kept[-1].kind not in _UNFINISHED:
            kept.append(Token("line", "", kept[-1].start + len(kept[-1].text), line[0].source))
            has_relation = False
        line[0].spaced = True
        kept += line
        has_relation |= relation
    return [*kept, tokens[-1]]
