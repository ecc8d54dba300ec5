"""Snowball sampling (Verel, Daolio, Ochoa and Tomassini, 2018). Each run is one walk."""

from lonscope.samplers.ils import IteratedLocalSearch
from lonscope.samplers.ils.trajectory import Trajectory
from lonscope.settings import Settings

_DEPTH = 2


def roll(trajectory: Trajectory, current: int) -> None:
    """Walk at random over the optima, and sample the escapes around each."""
    walked = [current]
    while True:
        neighbours = _gather(trajectory, walked[-1], _DEPTH)
        if len(walked) == trajectory.settings.steps:
            return
        # The escapes were drawn at random, so the first is a random one.
        following = next((each for each in neighbours if each not in walked), None)
        if following is None and (following := trajectory.start()) is None:
            return
        walked.append(following)


def _gather(trajectory: Trajectory, optimum: int, depth: int) -> list[int]:
    """Try escapes from an optimum, and go on along each new edge. Returns where they ended."""
    ends = []
    for _ in range(trajectory.settings.escapes):
        found = trajectory.escape(optimum)
        if trajectory.record(optimum, found) and depth > 1:
            _gather(trajectory, found, depth - 1)
        ends.append(found)
    return [end for end in ends if end in trajectory.visits]


class Snowball(IteratedLocalSearch):
    description = "sampled by snowballs along random walks"
    decided_by = ("runs", "flips")
    variants = ("improvement", "steps", "escapes")
    walk = staticmethod(roll)

    def climbs(self, settings: Settings) -> int:
        return settings.steps * settings.escapes**_DEPTH // 2
