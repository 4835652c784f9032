"""A position in a list of tokens, and the moves that the grammar makes with it."""

from helmholtz.errors import InputError
from helmholtz.formats.notation.tree import Token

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

    def close(self, opener: Token) -> None:
        closer = CLOSERS[opener.text]
        if self.accept("close", closer) or (closer == "|" and self.accept("bar")):
            return
        if self.token.kind in _ENDS:
            raise opener.error(f"this bracket is never closed: '{closer}' is missing")
        raise self.unexpected(f"the closing bracket '{closer}'")

    def refuse_decimal_comma(self) -> None:
        before, after = self.peek(-1), self.peek()
        if self.ahead(",", "number") and not after.spaced and before.kind == "number":
            decimal = f"{before.text[:20]}.{after.text[:20]}"
            raise self.token.error(f"a comma between digits; the decimal mark is a point: {decimal}")

    def unexpected(self, wanted: str) -> InputError:
        token = self.token
        if token.kind in _ENDS:
            return token.error(f"the text stops where {wanted} should follow")
        shown = token.text or token.source.text[token.start : token.start + 5]
        return token.error(f"unexpected '{shown[:40]}' where {wanted} should be")


def _joined(tokens: list[Token]) -> list[Token]:
    """Drops each line end inside an equation: after an operator, or before a line that only continues it."""
    if not any(token.kind == "line" for token in tokens):
        return tokens
    kept = [tokens[-1]]
    has_relation = False  # in the line that follows
    for index in reversed(range(len(tokens) - 1)):
        token, following = tokens[index], kept[-1].kind
        if token.kind == "line":
            continues = following in _UNFINISHED and not (has_relation and following in "+-")
            if following in _ENDS or continues or (index and tokens[index - 1].kind in _UNFINISHED):
                has_relation = has_relation and following not in _UNFINISHED
                continue
            if index and tokens[index - 1].kind == "line":
                continue
        has_relation = token.kind == "relation" or (has_relation and token.kind not in _ENDS)
        kept.append(token)
    return kept[::-1]
