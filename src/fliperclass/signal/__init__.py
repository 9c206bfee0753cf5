"""From a light curve to cleaned, sector-length segments and their spectra."""

from fliperclass.signal.cutting import pieces, random_piece
from fliperclass.signal.segment import Segment, segment, segments

__all__ = ["Segment", "pieces", "random_piece", "segment", "segments"]
