"""TESS, apart from the stars: when it looks, its noise and its systematics."""
