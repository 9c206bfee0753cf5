"""Handing stars over to pySYD and PBjam: their curves, spectra and starting values, as each tool lays them out."""

from fliperclass.outputs.exports.run import export

__all__ = ["export"]
