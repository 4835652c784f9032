"""Julia, with DifferentialEquations' functions or ModelingToolkit's equations. 1/2x is 1/(2x), and 2^3^2 is 2^9."""

import re
import unicodedata
from dataclasses import replace

from helmholtz.reading.programs.julia_macros import macro, viewed
from helmholtz.reading.programs.parsing import CHOICE, NUMBER, POWER, SEPARATORS, SIGN, Parser, Token, tokens_of
from helmholtz.reading.programs.syntax import Fault, Syntax, made

_PATTERN = re.compile(
    r"(?P<space>#=(?s:.*?)(?:=#|\Z)|[^\S\n]+|#.*)|(?P<newline>\n)"
    rf"|(?P<number>{NUMBER.replace('eE', 'eEf').replace('[0-9]+', '[0-9]+(?:_[0-9]+)*', 1)})"
    r"|(?P<name>[^\W\d](?:[\w\u0300-\u036f\u20d0-\u20ff′″]|!(?!=))*)"
    r'|(?P<string>"""(?s:.*?)"""|"(?:[^"\\]|\\(?s:.))*")'
    r"|(?P<sign>\.\.\.|\.?[-+*/^]=|\.[-+*/\\^=]|[=!<>]=|&&|\|\||->|=>|::|//|<:|@\.|.)"
)
_QUOTED = re.compile(r"'(?:[^'\\\n]|\\.)'")
_BLOCKS = ("function", "begin", "let", "module", "for", "while", "if", "try", "struct", "do", "quote", "macro")
_ALTERNATIVES = ("elseif", "else", "catch", "finally")
_AS_CALLS = {"⋅": "dot", "×": "cross", "÷": "div"}


def parse(text: str) -> Syntax:
    text = unicodedata.normalize("NFC", text).replace("−", "-").replace("·", "⋅")  # as Julia does
    return JuliaParser(tokens_of(text, _PATTERN, _QUOTED)).block(("",))


class JuliaParser(Parser):
    keywords = (*_BLOCKS, *_ALTERNATIVES, "end")

    def block(self, ends: tuple[str, ...] = ("end",)) -> Syntax:
        return self.statements(ends, ("end", *_ALTERNATIVES), SEPARATORS, self.recovered)

    def recovered(self) -> Syntax:
        start = self.index
        try:
            found = self.statement()
            if not self.at("", "end", *SEPARATORS, *_ALTERNATIVES):
                raise self.unexpected("an operator")
        except Fault as fault:
            return self.skipped_whole(start, fault)
        return found

    def skipped_whole(self, start: int, fault: Fault) -> Syntax:
        """With the blocks that open in it."""
        if self.tokens[start].text in _BLOCKS:
            raise fault
        found = self.skipped(start, fault, ("end", *SEPARATORS, *_BLOCKS))
        while self.at(*_BLOCKS):
            self.skipped(self.index, fault, SEPARATORS)
            while self.block(("end", *_ALTERNATIVES)) and not self.accept("end"):
                self.skipped(self.index, fault, SEPARATORS)
        return found

    def statement(self) -> Syntax:
        token = self.token
        if self.accept("const", "local", "mutable"):
            return self.statement() if not self.at("const", "local", "mutable") else self.name()
        if self.accept("global"):
            found = self.assignment()
            names = (
                n for n in (found.args[0] if found.kind in ("assign", "update") else found).walk() if n.kind == "name"
            )
            return made("block", token.line, made("global", token.line, *names), *([found] if found.args else []))
        if self.accept("return"):
            is_bare = self.at("", "end", *SEPARATORS)
            return made("return", token.line, made("nothing", token.line) if is_bare else self.assignment())
        if self.at("using", "import", "export"):
            return self.imports()
        return self.assignment()

    def imports(self) -> Syntax:
        """Only ModelingToolkit's t and D matter."""
        start, line = self.index, self.token.line
        self.skipped(start, Fault(""), SEPARATORS)
        words = [token.text for token in self.tokens[start : self.index]]
        return made(
            "block",
            line,
            *(
                made("import", line, made("name", line, text=name), text=word)
                for word, _, name in zip(words, words[1:], words[2:])
                if word in ("t_nounits", "D_nounits")
            ),
        )

    def assignment(self, has_commas: bool = True) -> Syntax:
        with self.inside(is_row=self.in_row):
            left = self.relation()
            if has_commas and self.at(","):
                entries = [left]
                while self.accept(",") and not self.at("="):
                    self.accept("\n")
                    entries.append(self.relation())
                left = made("tuple", left.line, *entries)
            if not re.fullmatch(r"\.?[-+*/^]?=", self.token.text):
                return left
            sign = self.advance().text
            self.skip_lines()
            value = self.assignment(has_commas)
        if sign not in ("=", ".="):
            return made("update", left.line, left, value, text=sign[:-1])
        if left.kind == "call":
            return _function(left.args[0].text, left.args[1:], value)
        target = made("fields", left.line, *left.args) if left.kind == "record" else left
        return made("assign", left.line, target, value, text=sign[:-1])

    def skip_lines(self) -> None:
        while self.accept("\n"):
            continue

    def relation(self) -> Syntax:
        left = self.expression()
        if self.accept("where"):
            self.operand()
        if not self.at("~", "=>", "->"):
            return left
        sign = self.advance()
        self.skip_lines()
        if sign.text == "->":
            return _function("", left.args if left.kind == "tuple" else (left,), self.assignment(has_commas=False))
        return made("equation" if sign.text == "~" else "pair", sign.line, left, self.expression())

    def binary(self, left: Syntax, sign: Token, binding: int) -> Syntax:
        self.skip_lines()
        if binding == CHOICE:  # c && (x = 1) may set a name
            return made("branch", sign.line, left, self.expression(CHOICE + 1), text=sign.text)
        if sign.text in _AS_CALLS:
            name = made("name", sign.line, text=_AS_CALLS[sign.text])
            return made("call", sign.line, name, left, self.expression(binding + 1))
        if sign.text == "//" and left.kind in ("number", "negative"):
            return made("operator", sign.line, left, self.expression(binding + 1), text="/")
        return super().binary(left, sign, binding)

    def exponent(self, base: Syntax) -> Syntax:
        return self.expression(SIGN)

    def operand(self) -> Syntax:
        """With the factor that a number or a bracket stands right before."""
        token, found = self.token, self.applied()
        is_coefficient = (token.kind == "number" and self.at("(")) or self.token.kind == "name" or self.at("√")
        if (token.kind == "number" or token.text == "(") and is_coefficient and not self.token.spaced:
            return made("operator", token.line, found, self.expression(POWER), text="*")
        return found

    def applied(self) -> Syntax:
        is_number, found = self.token.kind == "number", self.atom()
        while not is_number and (not self.token.spaced or self.at("::")):
            line = self.token.line
            if self.at("(") or (self.at(".") and self.peek().text == "("):
                mark = "." if self.accept(".") else ""
                self.advance()
                found = made("call", line, found, *self.arguments()[0], text=mark)
                found = viewed(made("index", line, *found.args[1:])) if found.args[0].text == "view" else found
            elif self.accept("["):
                is_array = found.kind == "name" and re.fullmatch("SA(_F64)?|Float64|Equation|Num", found.text)
                found = (
                    self.array(line) if is_array else made("index", line, found, *self.listed("]", self.position, True))
                )
            elif self.accept("{"):
                self.listed("}", self.relation)
            elif self.accept("::"):
                self.applied()
            elif self.accept("'"):
                found = made("transpose", line, found)
            elif self.accept("."):
                found = macro(self) if self.at("@") else made("attribute", line, found, text=self.name().text)
            else:
                break
        return found

    def position(self) -> Syntax:
        return made("colon", self.advance().line) if self.at(":") and self.peek().text in ",]" else self.expression()

    def arguments(self) -> tuple[list[Syntax], bool]:
        """Up to the closing bracket; and whether there is a comma or a semicolon."""
        found, is_list, are_keywords = [], False, False
        with self.inside():
            while not self.accept(")"):
                if self.at(",", ";"):
                    is_list, are_keywords = True, self.advance().text == ";" or are_keywords
                    continue
                item = (
                    self.position() if self.at(":") and self.peek().text == "," else self.assignment(has_commas=False)
                )
                if self.accept("..."):
                    item = made("starred", item.line, item)
                elif item.kind == "assign" and item.args[0].kind == "name":
                    item = made("keyword", item.line, item.args[1], text=item.args[0].text)
                elif are_keywords and item.kind == "name":
                    item = made("keyword", item.line, item, text=item.text)
                found.append(self.generated(item))
                if not self.at(",", ";", ")"):
                    raise self.unexpected("`,` or `)`")
        return found, is_list

    def generated(self, item: Syntax) -> Syntax:
        if not self.at("for"):
            return item
        line, target = self.advance().line, self.expression()
        self.advance()
        self.expression()
        return made("loop", line, target, item, text="for")

    def array(self, line: int) -> Syntax:
        has_commas = False

        def entry() -> Syntax:
            nonlocal has_commas
            item = self.generated(self.relation())
            has_commas |= self.at(",")
            return made("starred", line, item) if self.accept("...") else item

        rows = self.rows("]", entry)
        if has_commas or sum(map(len, rows)) < 2:
            return made("list", line, *(item for row in rows for item in row))
        return made("rows", line, *(made("row", line, *row) for row in rows))

    def atom(self) -> Syntax:
        token, line = self.token, self.token.line
        if self.accept("("):
            items, is_list = self.arguments()
            if len(items) == 1 and not is_list:
                item = items[0]
                return (
                    made("assign", line, made("name", line, text=item.text), *item.args)
                    if item.kind == "keyword"
                    else item
                )
            return made("record" if items and all(x.kind == "keyword" for x in items) else "tuple", line, *items)
        if self.accept("["):
            return self.array(line)
        if self.accept("√"):
            radicand = self.applied()
            if self.at("^", ".^") or (self.token.kind == "name" and not self.token.spaced):
                raise Fault("put brackets around all that is under this root").at(line)
            return made("call", line, made("name", line, text="sqrt"), radicand)
        if self.at(":") and self.peek().kind == "name" and self.advance():
            return made("string", line, text=self.advance().text)
        if self.at("@", "@."):
            return macro(self)
        if self.in_index and self.accept("end", "begin"):
            return made("last", line) if token.text == "end" else made("number", line, text="1")
        if self.accept("nothing"):
            return made("nothing", line)
        return self.compound() if self.at(*_BLOCKS) else self.literal()

    def compound(self) -> Syntax:
        token = self.advance()
        line, word = token.line, token.text
        if word == "struct":
            name = self.name().text
            self.skipped(self.index - 1, Fault(""), SEPARATORS)
            found = made("class", line, *map(_as_field, self.block().args), text=name)
        elif word == "function":
            head = self.relation()
            found = (
                _function(head.args[0].text, head.args[1:], self.block())
                if head.kind == "call"
                else _function("", head.args, self.block())
            )
        elif word == "begin":
            found = self.block()
        else:
            header, blocks = self.skipped(self.index - 1, Fault(""), SEPARATORS), [self.block(("end", *_ALTERNATIVES))]
            target = self.tokens[self.tokens.index(token) + 1]
            while not self.at("end"):
                self.advance() if self.at("else") else self.skipped(self.index, Fault(""), SEPARATORS)
                blocks.append(self.block(("end", *_ALTERNATIVES)))
            if word in ("for", "while"):
                names = [made("name", line, text=target.text)] if word == "for" else []
                found = made("loop", line, made("tuple", line, *names), blocks[0], text=word)
            elif word == "module" or (word == "let" and not header.args):
                found = blocks[0]
            else:
                found = made("branch", line, header, *blocks, text=word)
        self.expect("end")
        return found


def _function(name: str, parameters: tuple[Syntax, ...], body: Syntax) -> Syntax:
    """A parameter may be a tuple, which is unpacked."""
    line, listed, unpacking = body.line, [], []
    for k, p in enumerate(parameters):
        if p.kind in ("tuple", "record"):
            whole = made("name", line, text=f"argument_{k + 1}")
            unpacking.append(made("assign", line, replace(p, kind="fields") if p.kind == "record" else p, whole))
            p = whole
        listed.append(replace(p, text=p.args[0].text, args=()) if p.kind == "starred" else p)
    return made(
        "function",
        line,
        made("parameters", line, *listed),
        made("tuple", line),
        made("block", line, *unpacking, body),
        text=name,
    )


def _as_field(node: Syntax) -> Syntax:
    if node.kind == "assign":
        return made("field", node.line, node.args[1], text=node.args[0].text)
    if node.kind == "function":
        raise Fault("a struct with a constructor of its own is not read").at(node.line)
    return replace(node, kind="field") if node.kind == "name" else node
