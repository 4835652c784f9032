"""The grammar of expressions: tokens to trees, by recursive descent.

    sum       = term {("+" | "-") term}
    term      = signed {"*" signed | "/" signed | power}
    signed    = {"+" | "-"} power
    power     = atom {prime | ".diff" arguments} ["^" signed]
    atom      = number | name {subscript | prime} [arguments] | function | brackets | fraction | root

The grammar refuses what two readers would group differently. What depends on the kind of a name is left to `meaning`.
"""

from collections.abc import Callable, Container
from dataclasses import replace

from sympy import S

from helmholtz.reading import limits
from helmholtz.reading.notation import applications, leibniz
from helmholtz.reading.notation.arithmetic import check_exponent, number
from helmholtz.reading.notation.cursor import Cursor
from helmholtz.reading.notation.leibniz import derivative, derivative_order
from helmholtz.reading.notation.orders import order_above
from helmholtz.reading.notation.tree import Node, Token, joined, quotient
from helmholtz.reading.notation.vocabulary import DERIVATIVES, FIELD_EQUATION, FUNCTIONS, OPERATORS, RESERVED
from helmholtz.words import undotted

_STARTS_FACTOR = {"number", "name", "open", "frac", "root", "accent", "leibniz"}


class Grammar(Cursor):
    def __init__(self, tokens: list[Token], declared: Container[str]) -> None:
        super().__init__(tokens)
        self.declared = declared
        self.depth = 0
        self.in_bars = False

    def sum(self) -> Node:
        terms = [self.term()]
        while self.token.kind in ("+", "-"):
            terms.append(self.term())
        return joined("sum", terms)

    def term(self) -> Node:
        factors = self.signs()
        run = len(factors)  # where the factors that only stand side by side begin
        factors.append(self.power())
        loose = True  # whether a factor may follow a divisor with no sign between them
        while True:
            token = self.token
            if token.kind in ("*", "/"):
                self.advance()
                if token.kind == "/" and self.slashed_derivative(factors, run):
                    run = len(factors)
                    continue
                loose = token.source.mathematica or not (token.spaced or self.token.spaced)
                factors += self.signs()
                run = len(factors) + (token.kind == "/")
                factor = self.power()
                factor.sign = token.text if token.text in "×·" else ""
                if token.kind == "/":
                    self.check_divisor(factors[-1], factor)
                factors.append(factor if token.kind == "*" else Node("over", token, (factor,)))
            elif self.at_factor():
                if factors[-1].kind == "over" and not (loose and token.spaced):
                    raise token.error("ambiguous division: a/b c may be a/(b*c) or (a/b)*c; write one of those")
                factors.append(self.juxtaposed(factors[-1]))
            else:
                return joined("product", factors)

    def signs(self) -> list[Node]:
        token, negative = self.token, False
        while self.token.kind in ("+", "-"):
            negative ^= self.advance().kind == "-"
        return [Node("number", token, value=S.NegativeOne)] if negative else []

    def at_factor(self) -> bool:
        return self.token.kind in _STARTS_FACTOR or (self.token.kind == "bar" and not self.in_bars)

    def check_divisor(self, before: Node, divisor: Node) -> None:
        if before.kind == "operator" and divisor.kind == "number" and not divisor.token.spaced:
            name = before.text
            raise divisor.error(f"ambiguous: write {name}(.../{divisor.value}) or {name}(...)/{divisor.value}")
        if before.kind == "power" and before.args[1].kind == "number" and abs(before.args[1].value) == 1:
            raise before.args[1].error("ambiguous exponent; put a fraction in brackets, as in x^(1/2)")
        if divisor.value == 2 and not self.peek(-2).spaced and (exponent := _halved_exponent(before)):
            n = exponent.value
            raise exponent.error(f"ambiguous exponent: write ^({n}/2) in brackets, or ^{n} / 2 for half the power")

    def juxtaposed(self, before: Node) -> Node:
        token = self.token
        if token.kind == "number" and not (token.source.latex and self.peek(-1).kind == "close"):
            raise token.error("an operator is missing before this number; write * for a product or ^ for a power")
        if self.ahead("(", "number", ")") and token.spaced:
            raise token.error("this looks like an equation's number; remove it, or write * before it")
        if before.kind == "derivative" and self.ahead("(", "name", ")"):
            raise token.error("ambiguous: remove this argument, or write * before it")
        return self.power()

    def slashed_derivative(self, factors: list[Node], run: int) -> bool:
        """Reads the rest of dx/dt, if the last of `factors` are its numerator."""
        for start in range(max(run, len(factors) - 2), len(factors)):
            if (found := self.leibniz_fraction(factors[start:])) is not None:
                factors[start:] = [found]
                return True
        leibniz.refuse_near_miss(factors[run:], self)
        return False

    def leibniz_fraction(self, factors: list[Node]) -> Node | None:
        above = leibniz.numerator(factors, self.declared)
        variables = above and leibniz.denominator(self, above.order, self.declared)
        if not above or not variables:
            return None
        style = "partial" if above.sign.text == "∂" else "total"
        return derivative(style, above.operand or self.differentiated(), variables, above.sign)

    def differentiated(self) -> Node:
        """What follows d/dt."""
        if not self.at_factor():
            raise self.unexpected("the expression to differentiate")
        operand = self.power()
        if operand.kind != "group" and (self.at_factor() or self.token.kind in ("*", "/")):
            raise operand.error("ambiguous: put brackets around all that is differentiated")
        return operand

    def leibniz_command(self) -> Node:
        """\\dv[2]{x}{t}, \\pdv{V}{x}{y} and \\dv{t}(...), of the package `physics`."""
        place, order = Node("name", self.advance()), 1
        if self.ahead("[", "number", "]"):
            order = derivative_order(self.peek().text, self.brackets())
        operand, *variables = self.tex_argument(), *(self.brackets().ungrouped() for _ in range(2) if self.ahead("{"))
        if not variables:
            operand, variables = self.differentiated(), [operand.ungrouped()]
        return derivative(place.token.text, operand, variables * order, place)

    def power(self) -> Node:
        self.enter()
        base = self.atom()
        while self.token.kind in ("prime", ".diff"):
            token = self.advance()
            if token.kind == ".diff":
                base = applications.diff(base, (base, *self.arguments()))
            elif base.kind not in ("group", "derivative") and [a.bare for a in base.args] != ["t"]:
                raise token.error("ambiguous prime; write f'(...) for a function, or use d/dt(...)")
            else:
                base = derivative("total", base, [Node("time", token)] * len(token.text), base)
        if self.token.kind == "^":
            base = self.raised(base)
        self.depth -= 1
        return base

    def enter(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.token.error(f"nested more deeply than the limit of {limits.NESTING} levels")

    def raised(self, base: Node) -> Node:
        token = self.advance()
        if base.kind == "name" and (order := order_above(base, token, self)):
            derived = self.named(replace(base, order=order, marks="'"))
            return self.raised(derived) if self.token.kind == "^" else derived
        exponent = self.exponent()
        check_exponent(exponent.ungrouped())
        if base.kind != "name":
            return Node("power", token, (base, exponent))
        if self.token.kind == "subscript":  # \omega^2_0
            base = replace(base, text=f"{base.text}_{self.advance().text}")
        if base.order and exponent.ungrouped().kind == "number" and exponent.ungrouped().value == 1:
            raise token.error("this looks like an upper index; write indices below, as in q_1")
        glued = self.token.kind == "name" and not self.token.spaced and self.token.text not in OPERATORS
        if base.text == "e" and exponent.kind != "group" and glued:
            raise self.token.error("ambiguous exponent; put all of it in brackets, as in e^(-a*t)")
        if self.ahead("(", "name", ")"):  # x^2(t)
            return Node("power", token, (self.call(base), exponent), early=True)
        return Node("power", token, (base, exponent))

    def exponent(self) -> Node:
        if self.ahead("{"):
            exponent = self.brackets()
            if self.token.kind == "^":
                raise self.token.error("a second exponent; put brackets around the first power")
            return exponent
        if self.token.source.latex and self.ahead("name", "subscript"):
            raise self.peek().error("ambiguous subscript; put braces around the exponent")
        return joined("product", [*self.signs(), self.power()])

    def atom(self) -> Node:
        token = self.token
        if token.kind == "number":
            return Node("number", self.advance(), value=number(token), decimal=bool(set(".eE") & set(token.text)))
        if token.kind == "name":
            return self.named(Node("name", self.advance(), text=token.text))
        if token.kind in ("open", "bar"):
            if self.ahead("(", "name", "@@", "number", ")") and self.peek().text == "D":  # Maple's (D@@2)(x)(t)
                order = derivative_order(self.peek(3).text, Node("number", token))
                self.move(self.index + 5)
                return applications.functional(self, order)
            group = self.brackets()
            is_name = group.kind == "group" and group.args[0].kind == "name"
            is_applied = token.source.mathematica and self.ahead("[", "name", "]")  # (x'')[t]
            return self.named(group.args[0]) if is_name and (token.text == "{" or is_applied) else group
        if token.kind == "leibniz":
            return self.leibniz_command()
        if token.kind == "accent":
            accented = self.accented()
            return self.named(accented) if accented.kind == "name" else accented
        if token.kind == "frac":
            return self.fraction()
        if token.kind == "root":
            return self.root()
        raise self.unexpected("a number, a name or a bracket")

    def brackets(self) -> Node:
        opener, outer = self.advance(), self.in_bars
        self.in_bars = opener.kind == "bar"
        if self.ahead(",", "}"):
            raise self.token.error("a comma between digits; the decimal mark is a point")
        items = [self.sum()]
        if self.accept("over"):
            items = [self.over(items[0], self.sum)]
        while self.token.kind == ",":
            is_list = opener.text == "[" or (opener.text == "{" and opener.source.mathematica)
            if len(items) == 1 and not (is_list or self.ahead(",", "number", ",")):
                self.refuse_decimal_comma()
            self.advance()
            items.append(self.sum())
        self.close(opener)
        self.in_bars = outer
        if opener.text == "|":
            return Node("function", opener, tuple(items), "Abs")
        return Node("group" if len(items) == 1 else "tuple", opener, tuple(items))

    def arguments(self) -> tuple[Node, ...]:
        if self.token.kind != "open" or self.token.text == "|":
            raise self.unexpected("arguments in brackets")
        opener, outer = self.advance(), self.in_bars
        self.in_bars = False
        items = [self.sum()]
        while self.token.kind in (",", "$"):
            if self.advance().kind == "$":
                items[-1] = Node("tuple", items[-1].token, (items[-1], self.sum()))
            else:
                items.append(self.sum())
        self.close(opener)
        self.in_bars = outer
        return tuple(items)

    def tex_argument(self) -> Node:
        """What a TeX command takes: a group in braces, or one character."""
        token = self.token
        if token.kind == "number" and len(token.text) > 1 and token.text.isdigit():
            first, token.text = replace(token, text=token.text[0]), token.text[1:]
            return Node("number", first, value=number(first))
        if token.kind == "name":
            return Node("name", self.advance(), text=token.text)
        if token.kind == "accent":
            return self.accented()
        if token.kind == "number" or self.ahead("{"):
            return self.atom() if token.kind == "number" else self.brackets()
        raise self.unexpected("an argument in braces")

    def accented(self) -> Node:
        token = self.advance()
        self.enter()
        inner = self.tex_argument().ungrouped()
        self.depth -= 1
        if token.text == "vec":
            return inner.mapped(lambda node: replace(node, vector=True) if _is_markable(node, inner) else node)
        if token.text[0] != ".":
            if inner.kind != "name":
                raise token.error("this accent goes on a name only")
            return replace(inner, text=f"{inner.text}_{token.text}")
        if inner.kind in ("name", "call"):
            return replace(
                inner, token=token, order=inner.order + len(token.text), dotted=True, marks=f"{inner.marks}."
            )
        return derivative("total", inner, [Node("time", token)] * len(token.text), inner)

    def fraction(self) -> Node:
        self.advance()
        token, letter = self.token, self.token.text.rstrip("0123456789")
        if token.kind == "name" and letter != token.text:  # \frac m2 has two arguments, though m2 is one token
            above = Node("name", replace(token, text=letter), text=letter)
            token.kind, token.text = "number", token.text.removeprefix(letter)
        else:
            above = self.tex_argument()
        return self.over(above, self.tex_argument) if self.ahead("{") else quotient(above, self.tex_argument())

    def over(self, above: Node, below: Callable[[], Node]) -> Node:
        if (found := self.leibniz_fraction([above])) is not None:
            return found
        leibniz.refuse_near_miss([above], self)
        return quotient(above, below())

    def root(self) -> Node:
        token = self.advance()
        if token.source.text[token.start] == "\\":
            index = self.brackets() if self.ahead("[") else None
            radicand = self.tex_argument()
            if index is not None:
                return Node("function", token, (radicand, index), "real_root")
            return Node("function", token, (radicand,), "sqrt")
        if self.token.kind == "open":
            return Node("function", token, (self.brackets(),), "sqrt")
        radicand = self.power()
        if self.at_factor() or self.token.kind == "/":
            raise token.error("ambiguous root; put brackets around all that is under it")
        return Node("function", token, (radicand,), "sqrt")

    def named(self, node: Node) -> Node:
        """What follows a name: subscripts, primes and arguments."""
        name, order, marks = node.text, node.order, node.marks
        if name == "Subscript" and self.ahead("[", "name", ",", "number", "]"):
            name = f"{self.peek().text}_{self.peek(3).text}"
            self.move(self.index + 5)
        while True:
            if self.token.kind == "subscript":
                name += f"_{self.advance().text}"
            elif self.token.kind == "prime":
                marks += self.token.text[0]
                order += len(self.advance().text)
            elif self.token.kind == "open" and not order and (size := self.index_size(name)):  # q[1], K[1, 2]
                name += "".join(f"_{self.peek(k).text}" for k in range(1, size, 2))
                self.move(self.index + size)
            else:
                break
        if len(name) > limits.NAME:
            raise node.error(f"a name passes the limit of {limits.NAME} characters")
        name, dots = undotted(name)
        dotted = node.dotted or "." in marks or dots > 0
        node = Node("name", node.token, text=name, order=order + dots, dotted=dotted, marks=marks, vector=node.vector)
        if node.order and name not in self.declared and (name in RESERVED or (name in FUNCTIONS and self.ahead("("))):
            raise node.error(f"{name} takes no prime; write diff({name}(x), x), or list the name in `coordinates`")
        if node.bare and name not in self.declared and (known := applications.known(self, node)) is not None:
            return known
        if name == "∇" and self.token.kind == "^":
            raise node.error(f"this is a Laplacian, and {FIELD_EQUATION}")
        if name == "∇":
            return Node("gradient", node.token, (self.power(),))
        return self.call(node) if self.token.kind == "open" else node

    def index_size(self, name: str) -> int:
        """How many tokens an index in square brackets takes here. In Maple it may be a name."""
        if self.token.text != "[" or name in FUNCTIONS or name in DERIVATIVES:
            return 0
        if self.ahead("[", "name", "]") and not self.token.spaced:
            is_maple = self.peek(3).text == "(" and self.peek(4).kind == "name" and self.peek(5).text == ")"
            is_maple |= "diff(" in self.token.source.text and not self.token.source.mathematica
            return 3 if is_maple and not self.token.source.latex and self.peek().text != "t" else 0
        if self.ahead("[", "number", "]") and self.peek().text.isdigit():
            return 3
        is_pair = self.ahead("[", "number", ",", "number", "]") and not self.token.spaced
        return 5 if is_pair and self.peek().text.isdigit() and self.peek(3).text.isdigit() else 0

    def call(self, node: Node) -> Node:
        spaced = self.token.spaced
        if self.ahead("{", "(", "name", ")", "}"):  # x{\left(t \right)}, as SymPy typesets it
            return replace(node, kind="call", args=(self.brackets().ungrouped(),))
        if (
            self.ahead("[", "[")
            or self.token.text not in "(["
            or (self.at_bracketed_numerator() and node.text not in ("d", "∂"))
        ):
            return node
        if spaced and self.ahead("(", "number", ")"):
            return node
        return replace(node, kind="call", args=self.arguments(), spaced=spaced)

    def at_bracketed_numerator(self) -> bool:
        """Whether (dx)/(dt) starts here."""
        if not leibniz.is_differential(self.peek(), self.declared):
            return False
        after = self.after_brackets()
        below = self.peek(after + 1 + (self.peek(after + 1).kind == "open"))
        return self.peek(after).kind == "/" and leibniz.is_differential(below, self.declared)


def _halved_exponent(factor: Node) -> Node | None:
    """The 3 of a/b^3, b^-3 or (1 + b^2)^3, where a /2 after it may belong to it. In k*x^3/2 it does not."""
    power = factor.args[0] if factor.kind == "over" else factor
    if power.kind != "power":
        return None
    base, signed = power.args[0].ungrouped(), power.args[1]
    exponent = signed.args[-1] if signed.kind == "product" else signed
    is_odd = exponent.kind == "number" and exponent.value % 2 == 1
    is_printed = power.token.source.text.startswith("**", power.token.start)  # by a program, which means what it says
    is_of_squares = base.kind == "sum" and all(map(_is_square, base.args)) and not is_printed
    return exponent if is_odd and (power is not factor or exponent is not signed or is_of_squares) else None


def _is_square(term: Node) -> bool:
    """A number, or a term with a square in it."""
    squares = (node.kind == "power" and node.args[1].ungrouped().value == 2 for node in term.walk())
    return term.kind == "number" or any(squares)


def _is_markable(node: Node, whole: Node) -> bool:
    """In bold x(t), the x is a vector and the t is not."""
    return node.kind == "call" or (node.kind == "name" and whole.kind != "call")
