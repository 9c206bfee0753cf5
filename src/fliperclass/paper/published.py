"""What Bugnet et al. (2019), "FliPer_Class: In search of solar-like pulsators among TESS targets", report.

Where a table's percentages disagree with its counts, these are the counts.
"""

SIMULATED_STARS = {  # Table 1
    "solar_like": 3668,
    "delta_scuti": 115,
    "gamma_dor": 1569,
    "beta_cephei": 298,
    "spb": 1846,
    "roap": 287,
    "sdbv": 129,
    "rr_lyrae": 646,
    "cepheid": 1289,
    "lpv": 965,
}
KEPLER_STARS = {  # Table 1
    "solar_like": 802,
    "delta_scuti": 358,
    "gamma_dor": 202,
    "beta_cephei": 5,
    "spb": 26,
    "roap": 3,
    "sdbv": 8,
    "rr_lyrae": 36,
    "cepheid": 2,
    "lpv": 0,
}

# The confusion matrices, as {label: {answer: stars}}.
TABLE_2 = {
    "solar_like": {"solar_like": 713, "rr_lyrae": 1},
    "delta_scuti": {"delta_scuti": 18, "gamma_dor": 9, "roap": 1},
    "gamma_dor": {"gamma_dor": 320, "solar_like": 7, "spb": 3, "delta_scuti": 2, "roap": 1},
    "beta_cephei": {"beta_cephei": 52},
    "spb": {"spb": 360},
    "roap": {"roap": 50, "solar_like": 1},
    "sdbv": {"sdbv": 33},
    "rr_lyrae": {"rr_lyrae": 115, "cepheid": 2},
    "cepheid": {"cepheid": 256, "gamma_dor": 1, "rr_lyrae": 6},
    "lpv": {"lpv": 214},
}
TABLE_3 = {
    "solar_like": {"solar_like": 161},
    "rr_lyrae/cepheid": {"rr_lyrae/cepheid": 9},
    "gamma_dor": {"gamma_dor": 41},
    "delta_scuti/roap/sdbv": {"delta_scuti/roap/sdbv": 73, "gamma_dor": 1, "spb/beta_cephei": 1},
    "spb/beta_cephei": {"spb/beta_cephei": 6, "delta_scuti/roap/sdbv": 1},
}
TABLE_4 = {
    "solar_like": {"solar_like": 161},
    "rr_lyrae/cepheid": {"rr_lyrae/cepheid": 8, "delta_scuti/roap/sdbv": 1},
    "gamma_dor": {"gamma_dor": 41},
    "delta_scuti/roap/sdbv": {"delta_scuti/roap/sdbv": 73, "solar_like": 1, "spb/beta_cephei": 1},
    "spb/beta_cephei": {"solar_like": 5, "gamma_dor": 1, "delta_scuti/roap/sdbv": 1},
}

OUT_OF_BAG_ERROR = 0.011
MONTE_CARLO_DRAWS = 100
MONTE_CARLO_SHARE = 0.99  # of the draws of Kepler stars, classified rightly
