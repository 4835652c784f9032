"""A recording, as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from helmholtz.numerics.evaluation import Floats, Indices


@dataclass(frozen=True, eq=False)
class Recording:
    """Its rows are finite, and in the order of their runs and then of time."""

    runs: Indices
    times: Floats
    positions: Floats  # a column for each coordinate
    forces: Floats  # a column for each of `driven`
    driven: tuple[int, ...] = ()  # the coordinates along which a force was recorded

    def __len__(self) -> int:
        return len(self.times)

    def rows(self, which: np.ndarray) -> "Recording":
        picked = {name: getattr(self, name)[which] for name in ("runs", "times", "positions", "forces")}
        return replace(self, **picked)

    @property
    def is_one_run(self) -> bool:
        return bool(self.runs[0] == self.runs[-1])

    @property
    def steps(self) -> Floats:
        """Of the time from each row to the next; infinite between runs."""
        return np.where(np.diff(self.runs) == 0, np.diff(self.times), np.inf)

    @property
    def usual_step(self) -> float:
        steps = self.steps
        steps = steps[(steps > 0) & np.isfinite(steps)]
        return float(np.median(steps)) if len(steps) else np.inf


@dataclass(frozen=True, eq=False)
class Recorded:
    """A recording with what is known of its columns."""

    recording: Recording
    names: tuple[str, ...]
    angles: frozenset[str]
    degrees: frozenset[str]  # by their headings; so are `radians`
    radians: frozenset[str]
    units: Mapping[str, str]
    incomplete: int = 0  # rows that were left out
    fixed: tuple[tuple[str, float], ...] = ()  # columns that never change, which are no coordinates

    def without_motionless(self) -> "Recorded":
        own = self.recording
        if len(own) < 2:
            return self
        moving = [int(i) for i in np.flatnonzero(np.ptp(own.positions, axis=0))]
        pushed = [k for k, i in enumerate(own.driven) if i in moving]
        driven = tuple(moving.index(own.driven[k]) for k in pushed)
        return replace(
            self,
            recording=replace(own, positions=own.positions[:, moving], forces=own.forces[:, pushed], driven=driven),
            names=tuple(self.names[i] for i in moving),
            fixed=tuple((x, float(own.positions[0, i])) for i, x in enumerate(self.names) if i not in moving),
        )
