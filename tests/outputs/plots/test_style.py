from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from fliperclass.classes import CLASSES, KEPLER_GROUPS
from fliperclass.outputs.plots.style import looks

# Machado, Oliveira & Fernandes 2009, at full severity, on linear RGB.
SIGHTS = {
    "normal": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colour, sight):
    rgb = np.array(to_rgb(colour))
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ np.clip(SIGHTS[sight] @ linear, 0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_class_colours_stay_apart_in_colour_blind_sight(sight):
    seen = [cielab(star_class.colour, sight) for star_class in CLASSES.values()]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 12  # about 2.3 is just noticeable


def test_groups_and_users_classes_get_colours_of_their_own():
    found = looks([*KEPLER_GROUPS, "flare star", "blazar"])
    assert len({look.colour for look in found.values()}) == 7
    assert found["solar_like"].colour == CLASSES["solar_like"].colour
    assert found["spb/beta_cephei"].title == "SPB / β Cephei"
