"""From a light curve to cleaned, sector-length segments and their spectra."""
