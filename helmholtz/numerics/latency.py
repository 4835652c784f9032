"""When a recorded force acts. A controller holds each value until the next row, and so is half a step late."""

from dataclasses import replace

import numpy as np

from helmholtz.numerics.recording import Recording
from helmholtz.numerics.regression import Fit

LONGEST = 3  # steps, either way
_BETWEEN = np.array([-1, 7, 7, -1]) / 12  # the value at a boundary, from the means over four steps


def suggested(fit: Fit, step: float) -> float:
    """In whole half steps: to first order, a force that is late by d is F - d F'."""
    balance = fit.balance
    rates = np.array([balance.windows.rate(force) for force in balance.windows.forces]).T
    columns = np.column_stack([*(column.ravel() for column in balance.columns), step * rates.ravel()])
    sizes = np.linalg.norm(columns, axis=0) + 1e-300
    lag = np.linalg.lstsq(columns / sizes, balance.forces.ravel())[0][-1] / sizes[-1]
    return float(np.clip(np.round(2 * lag) / 2, -LONGEST, LONGEST))


def delayed(recording: Recording, steps: float) -> Recording:
    """With the forces that act at the time of each row."""
    offsets, weights = (np.zeros(1), np.ones(1)) if steps % 1 == 0 else (np.arange(-1.5, 2), _BETWEEN)
    first, end = (np.searchsorted(recording.runs, recording.runs, side)[:, None] for side in ("left", "right"))
    rows = np.clip(np.arange(len(recording))[:, None] + (offsets - steps).astype(np.intp), first, end - 1)
    return replace(recording, forces=weights @ recording.forces[rows])
