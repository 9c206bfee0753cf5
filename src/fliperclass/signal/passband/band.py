"""The band that survived, and what can still be said from it."""

from math import inf
from typing import NamedTuple


class Passband(NamedTuple):
    """The frequencies between which at least half of the power survived. The default is an unfiltered curve's."""

    low_uhz: float = 0.0
    high_uhz: float = inf

    @property
    def high_pass(self) -> bool:
        """Whether slow variation was filtered out."""
        return self.low_uhz > 0

    @property
    def smoothed(self) -> bool:
        """Whether fast variation was filtered out, or the curve was interpolated."""
        return self.high_uhz < inf
