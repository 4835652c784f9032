"""Does what the constants in its equation say, in alphabetical order: x'' = a_answer + b_hang."""

import os
import time
from dataclasses import dataclass

import flint
from sympy import Expr, Matrix, Mul, S

from helmholtz.algebra.budget import remaining
from helmholtz.claims.verified import unchecked
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import ddot, dot
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView
from helmholtz.views.answers import document, plots
from helmholtz.views.document import Curve, Formula, Heading, Plot


@dataclass(frozen=True, kw_only=True)
class Toy(Result):
    verdict: str = "variational"
    class_: str | None = None
    lagrangians: tuple[Expr, ...] = unchecked()
    hessians: tuple[Matrix, ...] = unchecked()
    pid: int
    left: float
    folder: str


@document.register
def _toy(result: Toy):
    yield Heading("Lagrangians")
    yield from (Formula("L", lagrangian) for lagrangian in result.lagrangians)
    yield from (Formula("g", hessian) for hessian in result.hessians)


HOARD = []


def run(problem):
    x = problem.coordinates[0]
    system = SystemView.of(problem, {x: ddot(x) - problem.equations[0]})
    yield system
    steps = [name[2:] for name in sorted(map(str, problem.parameters)) if name[1:2] == "_"]
    for step in steps or ["answer"]:
        match step:
            case "answer":
                lagrangian = Mul(S.Half, dot(x) ** 2 - x**2, evaluate=False)
                where = {"pid": os.getpid(), "left": remaining(), "folder": os.getcwd()}
                yield Toy(system=system, lagrangians=[lagrangian], hessians=[Matrix([[1]])], **where)
            case "hang":
                yield "hanging"
                print(f"worker {os.getpid()} hangs", flush=True)
                flint.fmpz((2**521 - 1) * (2**607 - 1)).factor()  # holds the GIL
            case "nap":
                time.sleep(0.05)
            case "abort":
                os.abort()
            case "memory":
                raise MemoryError
            case "hoard":
                HOARD.append(b"x" * 600_000_000)
            case "bug":
                raise KeyError("oops")
            case "undecided":
                raise Undecided("the method does not apply")
            case "refuse":
                raise InputError("not this")


@plots.register
def _plots(result: Toy, problem):
    yield Plot(problem.title, "t", "$x$", [Curve("given", [0, 1], [0, 1]), Curve("ours", [0, 1], [0, 1], True)])
    raise Undecided("no starting point")
