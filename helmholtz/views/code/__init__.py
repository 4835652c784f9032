"""Answers as source code. `routines` says which functions there are, and `languages` writes them."""

from sympy import Basic

from helmholtz.errors import InputError, Undecided
from helmholtz.results.analyze import Analysis
from helmholtz.results.identify import Identification
from helmholtz.results.motion import Motion
from helmholtz.results.result import Result
from helmholtz.views.answers.analyze import left_open
from helmholtz.views.code.languages import LANGUAGES, Names
from helmholtz.views.code.routines import with_arguments
from helmholtz.views.decimals import InDecimals
from helmholtz.views.text import inline


def render(result: Result, motion: Motion | str, language: str) -> str:
    """`motion` is that of the result's equations, or why there is none. A comment names what is left out."""
    if not isinstance(language, str) or language not in LANGUAGES:
        raise InputError(f"the language is one of {', '.join(LANGUAGES)}, and not {language!r}")
    if len(result.system.independent) > 1:
        raise InputError("code is written for ordinary differential equations, and these are field equations")
    writer = LANGUAGES[language]()
    routines, parameters, inputs, left_out = with_arguments(result, motion)
    symbols = [result.system.time, *parameters, *inputs, *(x for routine in routines for x in routine.state)]
    names, functions = Names(symbols, {*writer.reserved(), *(routine.name for routine in routines)}), []
    for routine in routines:
        try:
            functions.append(writer.function(routine, [result.system.time, *parameters, *inputs], names))
        except Undecided as why:
            left_out[routine.name] = str(why)
    if left_out and not functions:
        raise InputError(f"no code can be written: {next(iter(left_out.values()))}")

    def listing(what: str, listed: list[str]) -> list[str]:
        return [f"{what}: {', '.join(listed)}."] if listed else []

    is_fitted = isinstance(result, Identification)
    grounds = "are approximate: they were fitted to a recording" if is_fitted else "were checked exactly"
    grounds = "are approximate: they are for fitted equations" if result.fitted else grounds
    notes = [
        f"Written by helmholtz. The formulas {grounds}; this code evaluates them in floating point.",
        *([f"The answer: {headline}."] if (headline := result.headline()) else []),
        *(note.replace("$", "") for note in (left_open(result) if isinstance(result, Analysis) else ())),
        *listing("Parameters", [names[x].name for x in parameters]),
        *listing("Inputs, each given by its value at that time", [names[x].name for x in inputs]),
        *listing("Renamed", [f"{x.name} is {own.name}" for x, own in names.items() if x.name != own.name]),
        *(f"Warning: {warning}." for warning in result.warnings),
        *(f"Assumption: {inline(_shown(result, assumption))}." for assumption in result.assumptions),
        *(f"There is no `{name}`: {why}." for name, why in left_out.items()),
    ]
    return writer.module(notes, functions)


def _shown(result: Result, assumption: object) -> object:
    return InDecimals(result)(assumption) if isinstance(assumption, Basic) else assumption
