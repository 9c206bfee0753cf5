"""The survey model's inputs: what tells pulsators from binaries, rotators and quiet stars."""

from fliperclass.features.wide.assemble import COLUMN, INPUTS, wide_inputs

__all__ = ["COLUMN", "INPUTS", "wide_inputs"]
