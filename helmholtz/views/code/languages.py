"""Routines in NumPy, JAX and C. SymPy's printers write the formulas; a user's name is only ever an identifier."""

import keyword
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from textwrap import wrap
from typing import Any

from sympy import Expr, Symbol
from sympy.printing.c import C99CodePrinter, known_functions_C99
from sympy.printing.numpy import JaxPrinter, SciPyPrinter

from helmholtz.errors import Undecided
from helmholtz.mechanics.compiled import FloatLiterals, straight_line
from helmholtz.views.code.routines import Routine
from helmholtz.views.printing import replaced

WIDTH = 100  # of a comment
_OURS = "state", "out", "mass", "reordered", "solve_in_place"
_C_WORDS = """
alignas alignof and asm auto bool break case catch char class compl const constexpr continue default delete do double
else enum errno explicit export extern false float for friend goto i386 if inline int linux long mutable namespace new
not nullptr operator or private protected public register restrict return short signed sizeof static struct switch
template this throw true try typedef typename typeof union unix unsigned using virtual void volatile while xor
math_errhandling INFINITY NAN NULL MAXFLOAT SNAN DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS HUGE fabs fmax fmin pow
sqrt cbrt
"""
_MACRO = re.compile(r"_|M_(E|PI|LN|LOG|SQRT|[12]_)|FP_|MATH_ERR|HUGE_VAL")  # how the names of C's own begin
_SOLVER = """// Gaussian elimination with row exchanges: b becomes the solution of a x = b, or NaN if a is singular.
static void solve_in_place(int n, double *a, double *b)
{
    for (int k = 0; k < n; k++) {
        int p = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i*n + k]) > fabs(a[p*n + k])) p = i;
        for (int j = k; j < n; j++) {
            double x = a[k*n + j]; a[k*n + j] = a[p*n + j]; a[p*n + j] = x;
        }
        double y = b[k]; b[k] = b[p]; b[p] = y;
        if (a[k*n + k] == 0) a[k*n + k] = NAN;
        for (int i = k + 1; i < n; i++) {
            double ratio = a[i*n + k]/a[k*n + k];
            for (int j = k + 1; j < n; j++) a[i*n + j] -= ratio*a[k*n + j];
            b[i] -= ratio*b[k];
        }
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++) b[i] -= a[i*n + j]*b[j];
        b[i] /= a[i*n + i];
    }
}"""


class Names(dict[Symbol, Symbol]):
    """An identifier for each symbol: its own name where that is free, and else that name with underscores after it."""

    def __init__(self, symbols: Iterable[Symbol], reserved: Collection[str]) -> None:
        symbols = list(dict.fromkeys(symbols))
        self._taken = {*reserved, *_OURS, *(x.name for x in symbols)}
        for x in symbols:
            name = re.sub("[^A-Za-z0-9_]", "_", x.name)
            name = f"v{name}" if _MACRO.match(name) or not name[:1].isalpha() else name
            if name != x.name or name in reserved or name in _OURS:
                name = next(new for k in count() if (new := name + "_" * k) not in self._taken)
            self._taken.add(name)
            self[x] = Symbol(name)

    def temporaries(self) -> Iterator[Symbol]:
        return (Symbol(f"c{k}") for k in count() if f"c{k}" not in self._taken)


class _Language:
    comment = "#"
    printer: Any

    def commented(self, notes: Iterable[str]) -> list[str]:
        """No character of a note can end the comment, or continue it."""
        plain = ("".join(c if " " <= c <= "~" and c not in "\\?" else " " for c in note) for note in notes)
        return [f"{self.comment} {line}" for note in plain for line in wrap(note, WIDTH, subsequent_indent="  ")]

    def heading(self, routine: Routine, names: Names) -> list[str]:
        state = ", ".join(names[x].name for x in routine.state)
        return self.commented([f"{routine.meaning}.", f"state = [{state}]"])

    def printed(self, routine: Routine, names: Names) -> tuple[list[tuple[Symbol, str]], list[str], list[str]]:
        """The assignments, the values, and the bounds of the region."""
        formulas = [replaced(x, names) for x in (*routine.values, *routine.region)]
        steps, reduced = straight_line(formulas, names.temporaries())
        try:
            texts, assigned = list(map(self.printer.doprint, reduced)), [(x, self.printer.doprint(f)) for x, f in steps]
        except (NotImplementedError, ValueError):
            raise Undecided("it holds a function that this language lacks") from None
        return assigned, texts[: len(routine.values)], texts[len(routine.values) :]


class _NumPyPrinter(FloatLiterals, SciPyPrinter):
    pass


class _JaxPrinter(FloatLiterals, JaxPrinter):
    def _print_erf(self, call: Expr) -> str:
        return f"{self._module_format('jax.scipy.special.erf')}({self._print(call.args[0])})"


class _NumPy(_Language):
    module_name, kind, advice = "numpy", _NumPyPrinter, ()

    def __init__(self) -> None:
        self.printer = self.kind({"strict": True})

    def reserved(self) -> list[str]:
        used = "numpy", "scipy", "jax", "functools", "math", "abs", "float"
        return [*keyword.kwlist, *self.printer.reserved_words, *used]

    def function(self, routine: Routine, arguments: Sequence[Symbol], names: Names) -> str:
        xp, (time, *others) = self.module_name, (names[x].name for x in arguments)
        steps, values, bounds = self.printed(routine, names)
        held = set().union(*(x.free_symbols for x in (*routine.values, *routine.region)))
        body = [f"[{', '.join(names[x].name for x in routine.state)}] = {xp}.asarray(state, dtype=float)"]
        body += [f"{names[x]} = {xp}.asarray({names[x]}, dtype=float)" for x in arguments if x in held]
        body += [f"{x} = {value}" for x, value in steps]
        n, size = routine.coupled, len(values) - routine.coupled**2
        body.append(f"out = {self._array(values[:size], routine.shape)}")
        if n:
            body.append(f"mass = {self._array(values[size:], (n, n))}")
            body.append(f"out = {xp}.concatenate([out[:-{n}], {xp}.linalg.solve(mass, out[-{n}:])])")
        if routine.order:
            body.append(f"out = out[{xp}.array({list(routine.order)})]")
        body += [f"out = {xp}.where({bound} >= 0, out, {xp}.nan)" for bound in bounds]
        signature = f"def {routine.name}({', '.join([time, 'state', *others])}):"
        return "\n".join([*self.heading(routine, names), "\n    ".join([signature, *body, "return out"])])

    def _array(self, values: Sequence[str], shape: tuple[int, ...]) -> str:
        if not shape:
            return values[0]
        width = shape[-1]
        rows = [f"[{', '.join(values[k : k + width])}]" for k in range(0, len(values), width)] if shape[1:] else values
        return "".join([f"{self.module_name}.array([", *(f"\n        {row}," for row in rows), "\n    ], dtype=float)"])

    def module(self, notes: Sequence[str], functions: Sequence[str]) -> str:
        imports = [f"import {name}" for name in sorted({self.module_name, *self.printer.module_imports})]
        return "\n\n\n".join(["\n".join([*self.commented([*notes, *self.advice]), "", *imports]), *functions])


class _Jax(_NumPy):
    module_name, kind = "jax.numpy", _JaxPrinter  # type: ignore[assignment]
    advice = ('For double precision, first call jax.config.update("jax_enable_x64", True).',)  # type: ignore[assignment]


class _CPrinter(FloatLiterals, C99CodePrinter):
    def _print_sign(self, call: Expr) -> str:
        """SymPy's is an int, and a quotient of two would be cut."""
        return f"((double) {super()._print_sign(call)})"

    def _print_Abs(self, call: Expr) -> str:
        return f"fabs({self._print(call.args[0])})"


class _C(_Language):
    comment = "//"

    def __init__(self) -> None:
        self.printer, self._solves = _CPrinter({"strict": True, "math_macros": {}}), False

    def reserved(self) -> list[str]:
        functions = (name for name in known_functions_C99.values() if isinstance(name, str))
        return [*_C_WORDS.split(), *self.printer.reserved_words, *functions]

    def function(self, routine: Routine, arguments: Sequence[Symbol], names: Names) -> str:
        steps, values, bounds = self.printed(routine, names)
        n, size = routine.coupled, len(values) - routine.coupled**2
        used = set(re.findall(r"\w+", " ".join([*values, *bounds, *(value for _, value in steps)])))
        time, *others = (f"double {names[x]}" for x in arguments)
        body = [f"const double {names[x]} = state[{k}];" for k, x in enumerate(routine.state) if names[x].name in used]
        idle = [names[x].name for x in arguments if names[x].name not in used] + ["state"] * (not body)
        body += [" ".join(f"(void) {name};" for name in idle)] if idle else []
        body += [f"const double {x} = {value};" for x, value in steps]
        declared = [time, f"const double state[{len(routine.state)}]", *others]
        if routine.shape:
            declared.append(f"double out[{size}]")
            body += [f"out[{k}] = {value};" for k, value in enumerate(values[:size])]
        else:
            body.append(f"return {values[0]};")
        if n:
            self._solves = True
            body += [f"double mass[{n * n}];", *(f"mass[{k}] = {value};" for k, value in enumerate(values[size:]))]
            body.append(f"solve_in_place({n}, mass, out + {size - n});")
        if routine.order:
            body.append(f"const double reordered[{size}] = {{{', '.join(f'out[{k}]' for k in routine.order)}}};")
            body += [f"out[{k}] = reordered[{k}];" for k, place in enumerate(routine.order) if k != place]
        spoiled = " = ".join(f"out[{k}]" for k in range(size))
        body += [f"if (!({bound} >= 0)) {spoiled} = NAN;" for bound in bounds]
        rows = self.commented([f"out is {' by '.join(map(str, routine.shape))}, row by row."] * len(routine.shape[1:]))
        signature = f"{'void' if routine.shape else 'double'} {routine.name}({', '.join(declared)})"
        return "\n".join([*self.heading(routine, names), *rows, signature, "\n    ".join(["{", *body]), "}"])

    def module(self, notes: Sequence[str], functions: Sequence[str]) -> str:
        head = "\n".join([*self.commented([*notes, "C99; link with -lm."]), "", "#include <math.h>"])
        return "\n\n".join([head, *[_SOLVER] * self._solves, *functions])


LANGUAGES: dict[str, type[_NumPy | _C]] = {"numpy": _NumPy, "jax": _Jax, "c": _C}
