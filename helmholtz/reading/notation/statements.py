"""A text as a list of equations, inequalities or expressions.

text      = statement {(";" | "," | line end) statement}, perhaps in brackets
statement = sum {("=" | "<" | ...) sum}
"""

import re
from collections.abc import Container

from helmholtz.reading.notation.differentials import with_differentials
from helmholtz.reading.notation.grammar import Grammar
from helmholtz.reading.notation.tokens import tokenize
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import SOLVERS

_SEPARATORS = {"break", "line", ","}
_NO_FACTOR = {*_SEPARATORS, "end", "relation", "+", "-", "*", "/", "^"}
_ENDS_FACTOR = {"name", "number", "close", "prime", "subscript"}
_WIDE_GAP = re.compile(r"(?:\s\s|\t|\\[; ]|~~|&)\s*$")
_RELATIONS = {"Eq": "=", "Ne": "!="}


def parse(text: str, where: str, declared: Container[str] = (), differentials: bool = False) -> list[Node]:
    """The statements of `text`. A name in `declared` is taken whole, whatever else it looks like."""
    tokens = tokenize(text, where, declared)
    return Parser(with_differentials(tokens, declared) if differentials else tokens, declared).statements()


class Parser(Grammar):
    def statements(self) -> list[Node]:
        found: list[Node] = []
        while True:
            while self.token.kind in _SEPARATORS:
                self.advance()
            if self.token.kind == "end":
                return found
            found += self.labelled()
            self.refuse_decimal_comma()
            if self.token.kind == "close":
                raise self.token.error(f"the bracket '{self.token.text}' closes nothing")
            if self.token.kind not in _SEPARATORS and self.token.kind != "end":
                raise self.unexpected("an operator")

    def labelled(self) -> list[Node]:
        """A label before whole equations is dropped. Before an expression it may be a definition, and is kept."""
        start, label = self.index, None
        if self.token.kind == "name" and self.peek().text in (":=", "=") and self.peek(2).kind != "end":
            label = Node("name", self.advance(), text=self.peek(-1).text)
            if self.advance().kind != ":=" and not (self.at_list() or self.token.text in (*_RELATIONS, *SOLVERS)):
                label = None
                self.move(start)
        self.refuse_numbering()
        if self.token.text in SOLVERS and self.peek().kind == "open":
            return self.solver_equations()
        if self.at_list():
            return self.listed()
        found = [self.statement()]
        if label is None or found[0].kind == "relation":
            return found
        return [Node("relation", label.token, (label, *found), text=":=", value=["="])]

    def solver_equations(self) -> list[Node]:
        """The leading arguments of DSolve[...] or dsolve(...). The unknowns and the options follow them."""
        self.advance()
        end, found = self.index + self.after_brackets(), list[Node]()
        self.advance()
        while not found or (self.accept(",") and self.at_equations()):
            found += self.listed() if self.at_list() else [self.statement()]
        self.move(min(end, len(self.tokens) - 1))
        return found

    def at_equations(self) -> bool:
        """Whether this argument holds an equation, and is no option such as ics=... or Method -> ..."""
        after = self.peek()
        if after.kind == "relation" and not after.source.text.startswith("==", after.start):
            return False
        depth = 0
        for token in self.tokens[self.index :]:
            depth += (token.kind == "open") - (token.kind == "close")
            if token.kind == "relation" or token.text == "Eq":
                return True
            if depth < 0 or (depth == 0 and token.kind == ","):
                break
        return False

    def refuse_numbering(self) -> None:
        """`(2) y'' = x` and `2. y'' = x` would be read as 2*y'' = x. The second is just that in Mathematica."""
        pointed = self.token.kind == "number" and self.token.text.endswith(".") and not self.token.source.mathematica
        size = 3 if self.ahead("(", "number", ")") else int(pointed)
        after = self.peek(size)
        signed = after.text == "-" and not self.peek(size + 1).spaced
        if size and after.spaced and (signed or after.kind not in _NO_FACTOR):
            raise self.token.error("this looks like an equation's number; remove it, or write * after it")

    def at_list(self) -> bool:
        """Whether brackets open here that hold whole equations: {x'' == y, y'' == x}."""
        depth = 0
        for index in range(self.index, len(self.tokens)):
            token = self.tokens[index]
            depth += (token.kind == "open") - (token.kind == "close")
            if depth <= 0 or token.kind == "relation" or (token.text == "Eq" and depth == 1):
                return depth == 1
        return False

    def listed(self) -> list[Node]:
        opener = self.advance()
        found = [self.statement()]
        while self.token.kind == ",":
            self.refuse_decimal_comma()
            self.advance()
            found.append(self.statement())
        self.close(opener)
        return found

    def refuse_side_by_side(self, start: int) -> None:
        """In `x'' = y   y'' = x`, the middle of what looks like a chain is no product."""
        for before, token, after in zip(*(self.tokens[start + k : self.index + k] for k in range(3))):
            if before.kind in _ENDS_FACTOR and token.kind in ("name", "accent", "frac") and token.spaced:
                text = token.source.text
                is_wide = _WIDE_GAP.search(text[max(token.start - 4, 0) : token.start])
                if is_wide or (after.kind == "prime" and "*" in text):
                    raise token.error("if another equation starts here, write a comma before it; if not, write *")

    def statement(self) -> Node:
        token, start = self.token, self.index
        sides, signs = [self.sum()], list[str]()
        while self.token.kind == "relation" or (self.token.kind == ":=" and not signs):
            if signs:
                self.refuse_side_by_side(start)
            signs.append(self.advance().text.lstrip(":"))
            start = self.index
            sides.append(self.sum())
        if not signs and sides[0].kind == "call" and sides[0].text in _RELATIONS and len(sides[0].args) == 2:
            sides, signs = list(sides[0].args), [_RELATIONS[sides[0].text]]
        return Node("relation", token, tuple(sides), value=signs) if signs else sides[0]
