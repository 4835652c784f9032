"""Trees to SymPy expressions in plain symbols: x, x_dot, x_ddot. Nothing is expanded or simplified."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sympy import Derivative, Expr, Integral, Mul, Rational, S, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef

from helmholtz.algebra.arbitrary import derivative_at
from helmholtz.algebra.decimals import read
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import HIGHEST_ORDER
from helmholtz.reading.notation import arithmetic, derivatives
from helmholtz.reading.notation.leibniz import derivative_order
from helmholtz.reading.notation.scope import Scope, bound_names
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.notation.vocabulary import ANGLES, FIELD_EQUATION, NOT_FINITE, RESERVED
from helmholtz.words import undotted

MOST_GROUPS = 40  # of one sum: more than a body has springs. Nested definitions would double them at each level.


class Meaning:
    """Evaluates the trees of one problem, and notes the constants and functions that it meets."""

    def __init__(self, scope: Scope, values: Mapping[Symbol, Expr] | None = None) -> None:
        self.scope = scope
        self.values = dict(values or {})
        self.rates: dict[Symbol, Expr] = {}  # what x' stands for, given kinematics
        self.with_momenta, self.highest_order = False, 2
        self.keeps_floats = False
        self.decimals: dict[Rational, None] = {}  # those that may carry rounding, in order
        self.typed_decimals: dict[Rational, None] = {}  # all of them, as they were read
        self.groups: dict[Expr, list[Expr]] = {}  # in each sum, the products like 3*(x - y) that SymPy multiplied out
        self.constants: dict[str, Node] = {}
        self.functions: dict[str, Expr] = {}
        self._bound: frozenset[str] = frozenset()
        self._euler: set[str] = set()
        self._partial = derivatives.Partials()
        self._built: dict[tuple[Any, ...], Expr] = {}  # by operation and operands
        self._shared: dict[tuple[Any, ...], tuple[Node, Expr]] | None = None  # by identity, with what keeps that valid

    def __call__(self, node: Node) -> Expr:
        if self._shared is None or not node.args:
            return self._evaluated(node)
        if (key := (id(node), bool(self.rates), self._bound)) not in self._shared:  # a derivative has no rates
            self._shared[key] = node, self._evaluated(node)
        return self._shared[key][1]

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """A tree that stands in several places is evaluated once. No name may change its meaning meanwhile."""
        self._shared = {}
        try:
            yield
        finally:
            self._shared = None

    def _evaluated(self, node: Node) -> Expr:
        if node.kind in ("function", "operator"):
            arithmetic.check_typed_depth(node)
        return getattr(self, f"_{node.kind}")(node)

    def _once(self, operation: Callable[..., Expr], place: Node, *operands: Any) -> Expr:
        """Long equations repeat most of their parts. Each is built and checked once, and is then one object."""
        if (value := self._built.get(key := (operation, *operands))) is None:
            value = self._built[key] = operation(*operands, place)
        return value

    def _number(self, node: Node) -> Expr:
        value = arithmetic.checked(node.value, node)
        if node.decimal and (reading := read(value, self.keeps_floats)):
            self.decimals[abs(value)] = None
            value = value if reading.meant is None else reading.meant
        if node.decimal and value:
            self.typed_decimals[abs(value)] = None
        return value

    def _time(self, node: Node) -> Expr:
        return Symbol(self.scope.time)

    def _group(self, node: Node) -> Expr:
        return self(node.args[0])

    def _tuple(self, node: Node) -> Expr:
        raise node.error("a list cannot stand here; if this is a number, the decimal mark is a point, not a comma")

    def _gradient(self, node: Node) -> Expr:
        raise node.error("a gradient is a vector, and cannot stand here")

    def _relation(self, node: Node) -> Expr:
        raise node.error(f"an expression is wanted here, without '{node.value[0]}'")

    def _sum(self, node: Node) -> Expr:
        return self.total([self(term) for term in node.args], node)

    def total(self, terms: Sequence[Expr], node: Node) -> Expr:
        value = self._once(arithmetic.total, node, tuple(terms))
        if groups := [group for term in terms for group in self.groups.get(term, ())]:
            self.groups[value] = groups[:MOST_GROUPS]
        return value

    def product(self, factors: Sequence[Expr], node: Node) -> Expr:
        value = self._once(arithmetic.product, node, tuple(factors))
        if value.is_Add and len(sums := [f for f in factors if not f.is_Rational]) == 1:
            number = Mul(*(f for f in factors if f.is_Rational))
            self.groups[value] = list(dict.fromkeys([value, *(number * g for g in self.groups.get(sums[0], ()))]))
        return value

    def _product(self, node: Node) -> Expr:
        return self.product([value for factor in node.args for value in self._factors(factor)], node)

    def _factors(self, node: Node) -> list[Expr]:
        """Kept apart until the whole product is known, because SymPy would multiply out 2*(a + b)."""
        if node.kind == "name":  # as most factors are
            return [self._name(node)]
        if node.kind != "over":
            return [self(part) for part in self._split(node)]
        divisor = node.args[0]
        if len(self._split(divisor)) > 1 or self._runs_on(divisor):
            raise divisor.error("ambiguous division: a/b(c) may be a/(b*c) or (a/b)*c; write one of those")
        inner = divisor.ungrouped()
        values = (
            [v for factor in inner.args for v in self._factors(factor)] if inner.kind == "product" else [self(inner)]
        )
        return [self._once(arithmetic.power, node, value, S.NegativeOne) for value in values]

    def _runs_on(self, node: Node) -> bool:
        """Whether further factors follow a function without brackets, as in sin x x' or sin^2 x (1 + x)."""
        inner = node.args[0].args[0] if node.kind == "group" and node.token.kind == "^" else node
        factors = [part for factor in inner.args for part in self._split(factor)] if inner.kind == "operator" else []
        return any(map(_ends_argument, factors[1:]))

    def _split(self, node: Node) -> list[Node]:
        """The two factors of k(a + b) or k(a + b)^2, if k is no function; otherwise the node alone."""
        call = node.args[0] if node.kind == "power" else node
        return node.factors() if call.kind == "call" and self.scope.is_product(call) else [node]

    def _power(self, node: Node) -> Expr:
        if len(parts := self._split(node)) > 1:
            return arithmetic.product([self(part) for part in parts], node)
        base, exponent = node.args
        if base.kind == "operator":  # in sin^2 θ φ' the exponent is the sine's alone
            return self._operator(base, self(exponent))
        last = exponent.args[-1] if exponent.kind == "product" and not node.exact else exponent
        inferred = last.kind == "call" and last.text in self.scope.applied and last.text not in self.scope.functions
        if len(self._split(last)) > 1 or (inferred and not node.exact and base.text in self.scope.moving):
            raise last.error("ambiguous exponent; put brackets around all of it")
        if self._is_euler(base, exponent):
            self._euler.add(base.text)
            self._check_euler(base)
            return arithmetic.function("exp", [self(exponent)], node)
        value = self(exponent)
        if node.early and base.text in self.scope.applied and value == -1:
            raise node.error(f"ambiguous: inverse functions are not read; write 1/{base.text}(...) for the reciprocal")
        return self._once(arithmetic.power, node, self(base), value)

    def _is_euler(self, base: Node, exponent: Node) -> bool:
        """An undeclared e or E with a variable exponent is Euler's number. In e^2 it is a constant, like a charge."""
        name, scope = base.bare, self.scope
        if base.exact or name not in ("e", "E"):
            return False
        return name not in scope.constants | scope.variables and scope.varies(exponent, scope.variables | self._bound)

    def _check_euler(self, node: Node) -> None:
        if node.text in self._euler and node.text in self.constants:
            raise self.constants[node.text].error(
                f"{node.text} is both Euler's number and a constant; write exp(...) for the first"
            )

    def _name(self, node: Node) -> Expr:
        name, scope = node.text, self.scope
        if node.vector:
            raise node.error(f"{name} is a vector, and cannot stand here; write its components, {name}_1 and so on")
        if name in self._bound and not node.order:
            return Symbol(name)
        if name in scope.moving or (self.with_momenta and name in scope.momenta):
            return self._rate(Symbol(name), node.order, node)
        if name in scope.applied:
            return self._without_arguments(node)
        if node.order:
            raise node.error(
                f"{name} has a derivative here but is not a coordinate; "
                f'list it in `coordinates`, or as a given function: functions = ["{name}({scope.time})"]'
            )
        return Symbol(name) if name == scope.time else self._constant(node)

    def _constant(self, node: Node) -> Expr:
        name = node.text
        if name not in self.constants and name not in self.scope.constants:
            if name == "pi" or (name in ("Pi", "PI") and not node.exact and not node.token.source.latex):
                return S.Pi
            if name in NOT_FINITE:
                raise node.error(f"{name} is not a finite number")
            if name in RESERVED or "∂" in name or "∇" in name:
                cause = f"; {FIELD_EQUATION}" if "∂" in name else ""
                raise node.error(f"{name} is an operator and lacks its operand{cause}")
        self.constants.setdefault(name, node)
        self._check_euler(node)
        return self.values.get(symbol := Symbol(name), symbol)

    def _rate(self, x: Symbol, order: int, place: Node) -> Expr:
        if order > self.highest_order:
            limit = (
                "this command takes the second order at most"
                if order <= HIGHEST_ORDER
                else f"the limit is {HIGHEST_ORDER}"
            )
            raise place.error(f"a derivative of order {order} of {x}; {limit}")
        if order == 1 and x in self.rates:
            return self.rates[x]
        return dot(x, order)

    def _without_arguments(self, node: Node) -> Expr:
        """V for a declared V(x)."""
        declared = self.scope.functions.get(node.text)
        if declared is None:
            raise node.error(
                f"{node.text} is written both with and without arguments; put * before the bracket for a product, "
                "or list it with its arguments in `functions`"
            )
        return self._call(replace(node, kind="call", args=declared.args))

    def _call(self, node: Node) -> Expr:
        if len(parts := self._split(node)) > 1:
            return arithmetic.product([self(part) for part in parts], node)
        if node.text in self.scope.moving:
            if node.args[0].text in self._bound:
                raise node.error(f"{node.text} varies with a variable that is bound here")
            return self._rate(Symbol(node.text), node.order, node)
        arguments = [self(argument) for argument in node.args]
        arithmetic.check_size(arguments, node)
        function = arithmetic.arbitrary(node.text)
        first = self.functions.setdefault(node.text, function(*arguments))
        if len(first.args) != len(arguments):
            raise node.error(f"{node.text} has another number of arguments in {first}")
        if not node.order:
            return function(*arguments)
        if len(arguments) > 1 or (node.dotted and arguments[0] != self._time(node)):
            raise node.error(f"ambiguous derivative; write diff({node.text}(...), x) or d/dt({node.text}(...))")
        return derivative_at(function, tuple(arguments), (derivative_order(str(node.order), node),))

    def _function(self, node: Node) -> Expr:
        return self._once(arithmetic.function, node, node.text, tuple(map(self, node.args)))

    def _operator(self, node: Node, exponent: Expr = S.One) -> Expr:
        """sin ωt is sin(ω*t), and sin θ φ' is sin(θ)*φ': constants and one variable, before velocities or brackets."""
        factors = [part for factor in node.args for part in self._split(factor)]
        end = next((i for i, factor in enumerate(factors) if i and _ends_argument(factor)), len(factors))
        inside, outside = factors[:end], factors[end:]
        varying = [self.scope.varies(factor) for factor in inside]
        if varying[-1]:
            clear = not any(varying[:-1])
        else:
            bracket_follows = bool(outside) and not _is_velocity(outside[0])
            clear = not bracket_follows and not any(varying) and all(f.kind == "number" for f in inside[:-1])
        if not clear or self._ends_early(node.text, inside) or (node.text in ("sqrt", "cbrt") and len(factors) > 1):
            raise node.error(f"ambiguous argument; put brackets around it: {node.text}(...)")
        argument = arithmetic.product([self(factor) for factor in inside], node)
        value = arithmetic.function(node.text, [argument], node)
        raised = value if exponent == 1 else arithmetic.power(value, exponent, node)
        return arithmetic.product([raised, *map(self, outside)], node)

    def _ends_early(self, function: str, factors: list[Node]) -> bool:
        """Whether the first factor may be the whole argument: in cos α x and ln 2 x, but not cos ω t or sin 2 x."""
        if len(factors) < 2 or not (token := factors[1].token).spaced:
            return False
        is_whole = factors[0].bare.partition("_")[0] in ANGLES or (function == "log" and factors[0].kind == "number")
        is_apart = token.source.text[max(token.start - 9, 0) : token.start].rstrip().endswith(("\\,", "\\;"))
        return is_whole or (is_apart and self.scope.varies(factors[1], self.scope.moving))

    def _derivative(self, node: Node) -> Expr:
        operand, *variables = node.args
        rates, self.rates = self.rates, {}
        value, time = self(operand), self._time(node)
        arithmetic.check_size([value], node)
        for variable in variables:
            by = self(variable)
            is_argument = isinstance(by, AppliedUndef) or (isinstance(by, Derivative) and value.has(by))
            if not (by.is_Symbol or (is_argument and operand.text in self.scope.applied)):
                raise variable.error("a derivative is taken by a variable; this is not one, or it was given a value")
            if by == time and by.name not in self._bound and not derivatives.is_partial(node, value, self.scope):
                value = self._total(value, node)
            else:
                if not isinstance(by, Derivative):
                    derivatives.check_partial(node, value, by, self.scope, self._bound)
                value = self._partial(value, by, node)
        self.rates = rates
        derivatives.check_taken(value, node)
        return value.xreplace({dot(x): rate for x, rate in rates.items()})

    def _total(self, value: Expr, node: Node) -> Expr:
        moving = derivatives.moving_in(value, self.scope)
        if not value.is_Symbol and not moving and not value.has(self._time(node)) and not node.exact:
            raise node.error("nothing here depends on time; list the coordinates in `coordinates`")
        terms = [self._partial(value, self._time(node), node)]
        for symbol in moving:
            name, order = undotted(symbol.name)
            terms.append(self._partial(value, symbol, node) * self._rate(Symbol(name), order + 1, node))
        if value.is_Symbol and not any(terms) and not node.exact:
            return self._name(replace(node.args[0], text=value.name, order=1))
        return arithmetic.total(terms, node)

    def _binder(self, node: Node) -> Expr:
        outer = self._bound
        if taken := sorted(bound_names(node) & RESERVED):
            raise node.error(f"{taken[0]} has a meaning of its own; give the bound variable another name")
        self._bound = outer | bound_names(node)
        body = self(node.args[0])
        arithmetic.check_size([body], node)
        if node.text == "Subs":
            self._bound = outer
            return self._subs(node, body)
        ranges = []
        for index, limit in enumerate(node.args[1:], 2):  # innermost first: its ends may hold the later variables
            self._bound = outer | bound_names(replace(node, args=node.args[index - 1 :]))
            variable, *ends = limit.args if limit.kind == "tuple" else [limit.ungrouped()]
            if not variable.bare and not self.scope.is_variable(variable):
                raise limit.error("write Integral(f(s), (s, a, b))")
            symbol = Symbol(variable.text) if ends and variable.bare else self(variable)
            if len(ends) not in (0, 2) or not symbol.is_Symbol:
                raise limit.error("write Integral(f(s), (s, a, b))")
            ranges.append(Tuple(symbol, *map(self, ends)))
        self._bound = outer
        if not ranges:
            raise node.error("write Integral(f(s), (s, a, b))")
        if not (integral := Integral(body, *ranges)).free_symbols:
            raise node.error("this integral is a number; write its value, or a name for it")
        if integral.has(S.NaN, S.ComplexInfinity):
            raise node.error("this is infinite or undefined, like a division by zero")
        return integral

    def _subs(self, node: Node, body: Expr) -> Expr:
        lists = [item.args if item.kind == "tuple" else (item.ungrouped(),) for item in node.args[1:]]
        names = [variable.bare for variable in lists[0]] if len(lists) == 2 else [""]
        if not (all(names) and len(set(names)) == len(names) == len(lists[1]) and isinstance(body, Derivative | Subs)):
            raise node.error("Subs is read in the form Subs(Derivative(V(s), s), s, x - y)")
        return _substituted(body, [Symbol(name) for name in names], [self(point) for point in lists[1]])


def _substituted(body: Expr, variables: list[Symbol], points: list[Expr]) -> Expr:
    """A derivative at a point. At new symbols it needs no Subs."""
    if all(point.is_Symbol and not body.has(point) for point in points) and len(set(points)) == len(points):
        return body.xreplace(dict(zip(variables, points)))
    return Subs(body, variables, points)


def _is_velocity(node: Node) -> bool:
    inner = node.args[0].ungrouped() if node.kind == "power" else node
    return inner.kind == "derivative" or inner.order > 0


def _ends_argument(node: Node) -> bool:
    inner = node.args[0] if node.kind == "power" else node
    return _is_velocity(node) or inner.kind not in ("name", "number", "call")
