"""Each kind of inverse problem as a linear PDE, with its obstructions, its methods and the way back to a Lagrangian."""

from collections.abc import Callable
from importlib import import_module

from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.question import Question

# The first that applies is used. Only its module is loaded, which spares every command the time of the others.
ROUTES: dict[str, Callable[[Question], object]] = {
    "paths.Metric": lambda q: q.options.paths and q.class_.quadratic,
    "paths.Finsler": lambda q: q.options.paths,
    "homogeneous.Homogeneous": lambda q: q.class_.homogeneous,
    "first_order.FirstOrder": lambda q: q.space.is_first_order,
    "as_typed.AsTyped": lambda q: q.stays_as_typed,
    "two_form.TwoForm": lambda q: q.two_form is not None,
    "natural.Natural": lambda q: q.is_free and q.class_.metric is not None,
    "helmholtz.Helmholtz": lambda q: q.is_free,
    "dalembert.Dalembert": lambda q: (
        q.space.psi or q.class_.metric is not None or (q.is_scaled and q.options.dissipative)
    ),
    "forced.Forced": lambda q: q.system.forces is not None,
    "dissipative.Dissipative": lambda q: q.options.dissipative,
}


def formulate(question: Question) -> Formulation:
    module, name = next(route for route, applies in ROUTES.items() if applies(question)).split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)(question)
