"""The survey model's inputs: what tells pulsators from binaries, rotators and quiet stars."""

from fliperclass.features.wide.assemble import INPUTS, wide_inputs

__all__ = ["INPUTS", "wide_inputs"]
