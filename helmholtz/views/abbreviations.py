"""Names for the long sums that a document repeats: "where r = sqrt(x^2 + y^2)"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count, islice, takewhile
from random import Random

from sympy import Basic, Expr, Float, Function, Mul, Pow, S, Symbol, cos, cosh, exp, sin, sinh, tan

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.field import Field
from helmholtz.algebra.sampling import FREE, Sample
from helmholtz.algebra.writing import is_written_negative
from helmholtz.views.document import Block, Formula, Paragraph, Part, expressions, mapped
from helmholtz.views.letters import unused
from helmholtz.words import undotted

MOST_NAMES = 6
# The nodes that a sum needs for a name: under the root of a length (x^2 + y^2 has 7), in any power, and elsewhere.
LEAST_LENGTH, LEAST_BASE, LEAST_SIZE = 7, 14, 40
LEAST_SAVED = 21  # nodes
MOST_NODES = 50_000  # of a document; no one reads a longer one
COMPARING_WORK = 100_000  # for two spellings: a few hundredths of a second
_SINGLE_VALUED = sin, cos, tan, exp, sinh, cosh
_LENGTHS, _SUMS = ["rho", "s", "w", "u"], ["Delta", "Sigma", "S", "Q", "U", "X", "Y", "Z", "Xi", "Pi"]


@dataclass
class _Sum:
    """One value, up to its sign, in each of its spellings."""

    signs: dict[Basic, int] = field(default_factory=dict)
    count: int = 0
    exponents: set[Expr] = field(default_factory=set)  # that it is raised to

    def is_length(self) -> bool:
        is_squares = any(all(term.is_Pow and term.exp == 2 for term in x.args) for x in self.signs)
        return is_squares and any((2 * k).is_odd for k in self.exponents)

    def least(self) -> int:
        return LEAST_LENGTH if self.is_length() else LEAST_BASE if self.exponents else LEAST_SIZE


def abbreviated(blocks: list[Block], taken: Collection[str]) -> list[Block]:
    """Each name is defined after the formulas in which it first occurs."""

    @cache
    def sizes(x: Basic) -> int:
        return 1 + sum(map(sizes, x.args))

    defined: list[Formula] = []
    if sum(map(sizes, expressions(blocks))) > MOST_NODES:
        return blocks
    taken = {*taken, *(undotted(s.name)[0] for x in expressions(blocks) for s in x.atoms(Symbol))}
    for _ in range(MOST_NAMES):
        choices, whole = [], set(expressions(blocks))  # a whole formula has its name already
        for found in _sums(expressions([*blocks, *defined]), sizes):
            shortest = min(found.signs, key=lambda x: (sum(map(is_written_negative, x.args)) == len(x.args), sizes(x)))
            if sizes(shortest) >= found.least() and whole.isdisjoint(found.signs):
                choices.append(((found.count - 1) * sizes(shortest), found, shortest))
        if not (choices := [choice for choice in choices if choice[0] >= LEAST_SAVED]):
            break
        _, found, value = max(choices, key=lambda choice: choice[0])
        is_length = found.is_length()
        if not (name := _name_of_length(value, taken) if is_length else unused(_SUMS, taken)):
            break
        taken = {*taken, name}
        signs = {x: sign * found.signs[value] for x, sign in found.signs.items()}
        change = _Naming(Symbol(name), signs, 2 if is_length else 1)
        blocks, earlier = mapped(blocks, change), mapped(defined, change)
        root = Pow(value, S.Half, evaluate=False) if is_length else value
        defined = [*(f for f in earlier if isinstance(f, Formula)), Formula(Symbol(name), root)]
    return _with_definitions(blocks, defined)


def _name_of_length(square: Basic, taken: Collection[str]) -> str | None:
    """A speed is v and a distance r. Beside r_1 and r_2, a reader takes r for the length of that vector."""
    held = square.atoms(Symbol)
    usual = "v" if any(undotted(x.name)[1] for x in held) else "r"
    components = list(takewhile(lambda x: x.name in taken, (Symbol(f"{usual}_{k}") for k in count(1))))
    is_another = len(components) > 1 and set(square.args) != {x**2 for x in components}
    return unused(_LENGTHS, taken) if usual in taken or is_another else usual


def _sums(roots: Iterable[Basic], sizes: Callable[[Basic], int]) -> list[_Sum]:
    """The same sum is often spelt in several ways. Values at two points tell which spellings to compare."""
    samples = [Sample(partial(_drawn, k)) for k in range(2)]
    counts, exponents, pending = Counter[Basic](), defaultdict[Basic, set[Expr]](set), list(roots)
    while pending:
        if sizes(x := pending.pop()) >= LEAST_LENGTH and not isinstance(x, FREE):
            counts[x] += x.is_Add
            if x.is_Pow:
                exponents[x.base].add(x.exp)
            pending += x.args
    found: dict[object, _Sum] = {}
    for x in (x for x in counts if x.is_Add):
        values = [float(sample(x)) for sample in samples]
        sign = -1 if values[0] < 0 else 1
        entry = found.setdefault((frozenset(x.free_symbols), *(f"{sign * v:.10e}" for v in values)), _Sum())
        if not all(_are_equal(x, other, sign * own) for other, own in islice(entry.signs.items(), 1)):
            entry = found.setdefault(x, _Sum())
        entry.signs[x], entry.count = sign, entry.count + counts[x]
        entry.exponents |= exponents[x]
    return [entry for entry in found.values() if entry.count > 1]


def _are_equal(x: Expr, y: Expr, sign: int) -> bool:
    """Exactly: in floats, 10^17 - x^2 has the values of 10^17 - x^4."""
    if _is_analytic(x) and _is_analytic(y):
        with attempt("comparing two sums"):
            algebra = Field(sorted(x.free_symbols | y.free_symbols, key=str))
            with algebra.working(COMPARING_WORK):
                return algebra(x) == algebra(y) * sign
    return False


def _is_analytic(x: Basic) -> bool:
    """Only then does no branch have to be chosen: sqrt(x^2) is x on one side."""
    has_branch = any(not p.exp.is_Integer and not p.base.is_Atom for p in x.atoms(Pow))
    is_exact = not x.has(Float, *FREE[1:])
    return is_exact and not has_branch and all(isinstance(f, _SINGLE_VALUED) for f in x.atoms(Function))


def _drawn(seed: int, leaf: Expr) -> float:
    return Random(f"{seed} {leaf}").uniform(0.4, 0.9)


@dataclass
class _Naming:
    name: Symbol
    signs: dict[Basic, int]
    power: int  # of the name, that the sum is

    def __call__(self, part: Part) -> Part:
        return part if isinstance(part, str) else self._named(part)

    def _named(self, x: Basic) -> Basic:
        if isinstance(x, FREE) or not x.args:
            return x
        if x.is_Relational and x.rhs == 0 and self.signs.get(x.lhs) == 1:
            return x.func(self.name, 0, evaluate=False)
        if x in self.signs:
            return self.signs[x] * self.name**self.power
        if x.is_Pow and self.signs.get(x.base) == 1:
            return self.name ** (self.power * self._named(x.exp))
        args = tuple(map(self._named, x.args))
        if args == x.args:
            return x
        if x.is_Mul and not any(arg.is_Add for arg in args):
            return Mul(*args)
        return x.func(*args, evaluate=False) if x.is_Add or x.is_Mul or x.is_Relational else x.func(*args)


def _with_definitions(blocks: list[Block], defined: list[Formula]) -> list[Block]:
    result: list[Block] = []
    needed: set[Expr] = set()
    for block, after in zip(blocks, [*blocks[1:], None]):
        result.append(block)
        needed |= {s for x in expressions([block]) for s in x.free_symbols}
        if isinstance(block, Formula) and isinstance(after, Formula):
            continue
        for _ in defined:
            needed |= {s for x in expressions([f for f in defined if f.left in needed]) for s in x.free_symbols}
        if due := [f for f in defined if f.left in needed]:
            result += [Paragraph("where"), *due]
            defined = [f for f in defined if f.left not in needed]
    return result
