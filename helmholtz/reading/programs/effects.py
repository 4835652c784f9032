"""Which functions, of those that are not followed, are known to leave their arguments alone. Any other may not."""

from typing import Any

import numpy as np

from helmholtz.reading.programs.names import PACKAGES
from helmholtz.reading.programs.sharing import inside, shared
from helmholtz.reading.programs.syntax import JULIA, MATLAB, Language
from helmholtz.reading.programs.terms import Unread, Variable
from helmholtz.reading.programs.values import Library


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READING_PACKAGES = PACKAGES | _words(
    "argparse control csv h5py IPython itertools json logging mpl_toolkits os pandas pathlib pickle plotly pprint sys "
    "tabulate time tqdm warnings yaml"
)
KEEPING_METHODS = _words("all any argmax argmin count cumsum index item keys max mean min prod round std trace")
_WRITING = _words(  # into their first argument, or the array whose method they are
    "at copyto fill_diagonal partition place put put_along_axis putmask resize setattr shuffle sort"
)
_MAKING = KEEPING_METHODS | _words(  # the result is new. That of any other function on arrays may be an argument
    "allclose arange cholesky concatenate cond copy det eig eigh eigvals eigvalsh expm hstack inv kron len linspace "
    "lstsq norm pinv qr solve sum svd tile vstack"
)
_ARRAY_PACKAGES = _words("autograd jax numpy pandas pylab scipy torch")
_TAKING = _words(  # the result may hold what is inside the argument
    "chain enumerate get getattr items iter next product reversed sorted tqdm values zip"
)
_READING = _words(  # Python's own, and the methods of texts, files, logs and plots
    "bar bool contour contourf debug format hasattr hist id imshow info isinstance join loglog matshow pcolormesh plot "
    "plot3D plot_surface quiver range repr scatter semilogx semilogy set set_data set_xlim set_xticks set_ylim "
    "set_yticks sol str streamplot type warning write writerow writerows"
)
# These hand their arguments on to the first.
_CALLING = "scipy.optimize", "scipy.integrate", "functools", "numpy.apply", "numpy.vectorize"
_RUNNING_TEXT = _words("assignin eval evalin exec globals include")
_COMMANDS = _words(  # MATLAB's, unlike the name of a script
    "axes axis beep box cla clc clear clearvars clf close colorbar drawnow figure gca gcf grid hold legend nexttile "
    "pause shg toc who whos"
)


def sets_names(called: Any, name: str, has_arguments: bool, language: Language) -> bool:
    """Whether the call runs other code among the names of its caller."""
    if language is MATLAB and isinstance(called, Variable) and not (called.is_given or has_arguments):
        return name not in _COMMANDS
    return name in _RUNNING_TEXT or (language is MATLAB and name == "run")


def written(called: Any, name: str, arguments: list[Any], keywords: dict[str, Any], language: Language) -> list[Any]:
    """The arguments that the call may write into. `name` is the function's or the method's."""
    everything = [*arguments, *keywords.values()]
    if not language.is_python:
        is_marked = language is JULIA and name.endswith("!") and not name.startswith(("plot", "scatter"))
        return everything if is_marked else []
    if name in _WRITING and isinstance(called, Library) and name not in ("sort", "partition", "resize"):
        return everything[:1]
    if not _only_reads(called, name, arguments) or any(key.startswith("overwrite") for key in keywords):
        return [called, *everything]
    operands = 2 if name in ("dot", "outer") else getattr(vars(np).get(name), "nin", len(arguments))
    return [keywords.get("out"), *arguments[operands:]]


def _only_reads(called: Any, name: str, arguments: list[Any]) -> bool:
    if isinstance(called, Library):
        return not (called.path.startswith(_CALLING) and isinstance(next(iter(arguments), None), Variable | Unread))
    if isinstance(called, Variable) and called.package:
        return called.package in READING_PACKAGES
    is_numpys = (name in vars(np) or name in vars(np.linalg)) and name not in _WRITING
    return is_numpys or name in _READING or name in _TAKING or name == "vars"


def returned(called: Any, name: str, arguments: list[Any]) -> tuple[Any, ...]:
    """The containers that the result may be, beside those that the call may write into."""
    if name in _TAKING:
        return tuple(x for argument in (called, *arguments) for x in inside(argument))
    is_new = name in _MAKING or name in _READING or isinstance(vars(np).get(name), np.ufunc)
    package = called.path.rpartition(".")[0] if isinstance(called, Library) else getattr(called, "package", "")
    is_on_arrays = not package or package.partition(".")[0] in _ARRAY_PACKAGES
    return shared([called, *arguments]) if is_on_arrays and not is_new else ()
