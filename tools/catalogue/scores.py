"""The measured tables of docs/catalogue.md."""

from collections.abc import Mapping, Sequence
from math import nan

import numpy as np
import pandas as pd

from catalogue.stars import IN_HOSTS, KEPLER, SIMULATED, SPANS_D, TESS_NOISE, WITHOUT_OSCILLATIONS, Case
from fliperclass.robust import MAD_TO_SIGMA
from fliperclass.seismology.analysis import interpret
from fliperclass.seismology.modes import Population

GIANTS = (KEPLER, TESS_NOISE, *IN_HOSTS)
LONG = {f"{days} days": f"{days} days" for days in SPANS_D} | {"kepler_long": "Three to four years"}
SINGLE = {"kepler_short_cadence": "Kepler, 59 s", "tess_2min": "TESS, 120 s", "k2_giants": "K2"}
Row = dict[str, str]


def markdown(rows: Mapping[str, Row]) -> str:
    names = list(next(iter(rows.values())))
    lines = [["", *names], ["---"] * (len(names) + 1), *([name, *row.values()] for name, row in rows.items())]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def results(cases: Sequence[Case], population: Population, teff: str = "teff") -> pd.DataFrame:
    """Our columns, with the published ones under `true_`. `teff` names the published Teff that is used, if any."""
    rows = []
    for star, found in cases:
        seismic = interpret(found, star.get(teff, nan), population=population)
        rows.append({f"true_{name}": value for name, value in star.items()} | seismic._asdict())
    return pd.DataFrame(rows).set_index("true_sample")


def tables(cases: Sequence[Case], population: Population) -> str:
    stars = results(cases, population)
    giants = [case for case in cases if case.about["sample"] == KEPLER]
    states = {name: stars.loc[name] for name in GIANTS} | {f"{KEPLER}, no Teff": results(giants, population, teff="")}
    same_teff = results([case for case in cases if case.about["sample"] in GIANTS[:2]], population, "mass_teff")
    masses = {name: same_teff.loc[name] for name in GIANTS[:2]} | {
        f"{KEPLER}, Teff of Huber et al. 2014": stars.loc[KEPLER]
    }
    quiet = stars.loc[WITHOUT_OSCILLATIONS]
    return f"""### Δν from one month

{markdown({name: _dnu(stars.loc[name]) for name in (*GIANTS, SIMULATED)})}

Of {len(quiet)} real stars of other classes, {quiet.dnu.notna().sum()} got a Δν.

### Evolutionary state

{markdown({name: _state(each) for name, each in states.items()})}

The first two samples together show how well `p_heb` is calibrated:

{markdown(_reliability(stars.loc[[KEPLER, TESS_NOISE]]))}

### Radius and mass

{markdown({name: _miss(each, "radius") | _miss(each, "mass") for name, each in masses.items()})}

{_blends(giants, population)}

### Long light curves

{markdown({label: _long(stars.loc[name]) for name, label in LONG.items()})}

{_worst(stars.loc["kepler_long"])}

### Dwarfs, subgiants and other missions

{markdown(_single(stars.loc[list(SINGLE)]))}"""


def _share(chosen: pd.Series) -> str:
    return f"{chosen.mean():.1%}" if len(chosen) else ""


def _covered(stars: pd.DataFrame, name: str) -> str:
    return f"{((stars[name] - stars[f'true_{name}']).abs() < stars[f'{name}_err']).mean():.0%}"


def _dnu(stars: pd.DataFrame) -> Row:
    detected = stars[stars.oscillations == "detected"]
    given = detected.dropna(subset="dnu")
    miss = given.dnu / given.true_dnu - 1
    return {
        "Stars": str(len(stars)),
        "Detected": str(len(detected)),
        "Δν given": _share(detected.dnu.notna()),
        "Within 3%": _share(miss.abs() < 0.03),
        "Bias": f"{miss.median():+.2%}",
        "Scatter": f"{MAD_TO_SIGMA * (miss - miss.median()).abs().median():.2%}",
        "Within 1σ": _covered(given, "dnu"),
    }


def _state(stars: pd.DataFrame) -> Row:
    known = stars[stars.oscillations == "detected"].dropna(subset="true_state")
    given = known[known.evolutionary_state != ""]
    right = given.evolutionary_state == given.true_state
    return {"Detected": str(len(known)), "State given": _share(known.evolutionary_state != ""), "Right": _share(right)}


def _reliability(stars: pd.DataFrame) -> dict[str, Row]:
    known = stars.dropna(subset=["true_state", "p_heb"])
    return {
        f"`p_heb` {max(edges.left, 0):g} to {edges.right:g}": {
            "Stars": str(len(each)),
            "Mean `p_heb`": f"{each.p_heb.mean():.2f}",
            "Share that is `heb`": f"{(each.true_state == 'heb').mean():.2f}",
        }
        for edges, each in known.groupby(pd.cut(known.p_heb, [-1, 0.05, 0.25, 0.75, 0.95, 1]), observed=True)
    }


def _miss(stars: pd.DataFrame, name: str) -> Row:
    given = stars.dropna(subset=[name, f"true_{name}"])
    miss = given[name] / given[f"true_{name}"] - 1
    return {
        f"Bias of {name}": f"{miss.median():+.1%}",
        f"Scatter of {name}": f"{MAD_TO_SIGMA * (miss - miss.median()).abs().median():.1%}",
        f"{name.capitalize()} within 1σ": _covered(given, name),
    }


def _blends(giants: Sequence[Case], population: Population) -> str:
    rng = np.random.default_rng(0)
    known = [case for case in giants if case.found.oscillations == "detected" and case.about["radius"] > 0]
    radii = (
        [star["radius"] * rng.lognormal(0, 0.1) for star, _ in known],
        rng.uniform(0.2, 2.0, len(known)),
    )
    own, dwarf = (
        sum(
            interpret(found, star["teff"], nan, radius, population=population).blend
            for (star, found), radius in zip(known, each, strict=True)
        )
        for each in radii
    )
    return (
        f"Of {len(known)} giants, `blend` marks {own} when they are given their own radius with an error of 10%, and "
        f"{dwarf} when they are given a dwarf's, of 0.2 to 2 solar radii."
    )


def _long(stars: pd.DataFrame) -> Row:
    given = stars.dropna(subset="dnu")
    miss, known = (given.dnu / given.true_dnu - 1).abs(), stars.dropna(subset="true_state")
    return {
        "Δν given": f"{len(given)} of {len(stars)}",
        "Within 1.5%": str((miss < 0.015).sum()),
        "Median offset": f"{miss.median():.2%}",
        "Median `dnu_err`": f"{(given.dnu_err / given.dnu).median():.2%}",
        "State right": f"{(known.evolutionary_state == known.true_state).sum()} of {len(known)}",
    }


def _worst(stars: pd.DataFrame) -> str:
    star = stars.iloc[(stars.dnu / stars.true_dnu - 1).abs().argmax()]
    return (
        f"The largest offset of a whole curve is for {star.true_star_id}: {star.dnu:.3f} ± {star.dnu_err:.3f} µHz "
        f"against a published {star.true_dnu:.3f}."
    )


def _single(stars: pd.DataFrame) -> dict[str, Row]:
    return {
        star.true_star_id: {
            "Data": SINGLE[star.Index],
            "Published numax": f"{star.true_numax:.0f}",
            "Published Δν": f"{star.true_dnu:.2f}",
            "Our Δν": f"{star.dnu:.2f} ± {star.dnu_err:.2f}" if star.dnu > 0 else _absence(star.oscillations),
            "Offset": f"{star.dnu / star.true_dnu - 1:+.1%}" if star.dnu > 0 else "",
        }
        for star in stars.itertuples()
    }


def _absence(oscillations: str) -> str:
    return "empty" if oscillations == "detected" else "not detected"
