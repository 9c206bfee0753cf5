"""The fit and the scores of Δν, the evolutionary state, mass and radius."""
