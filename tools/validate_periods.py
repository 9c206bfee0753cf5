"""Score periods, peaks and flags, and rewrite the tables of docs/periods.md.

    python tools/validate_periods.py SHARED [--tuning]

Real stars come from fold 0 and the test hosts, on which nothing was fitted. With --tuning they come from fold 1 and
the validation hosts, and the tables are only printed.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from pages import rewrite
from period_samples import Case, in_sectors, long_binaries, real_stars, simulated

from fliperclass import variability
from fliperclass.lightcurve import LightCurve
from fliperclass.signal import segments
from fliperclass.simulation import Observation, draw_star
from fliperclass.simulation.instrument.window import window
from fliperclass.simulation.signals import Grid
from fliperclass.simulation.stars import binaries
from fliperclass.training.hosts import FAINT_GMAG, Host, in_host, read_hosts

LISTS = {
    "δ Scuti, 120 s": ("bedding2020_dsct_modes", 120.0),
    "β Cephei, 1800 s": ("vanrespaille2026_bcep_modes", 1800.0),
}
PULSATORS = {
    "rr_lyrae": "RR Lyrae stars",
    "cepheid": "Cepheids",
    "beta_cephei": "β Cephei stars",
    "gamma_dor": "γ Doradus stars",
    "delta_scuti": "δ Scuti stars",
}


def markdown(header: list[str], rows: Iterable[list]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def period_row(title: str, cases: Iterable[Case], class_name: str) -> list:
    measured = [(case.period_d, *variability.period(case.segments(), class_name)[:2]) for case in cases]
    true_d, days, error_d = np.transpose(measured)
    right = np.abs(days / true_d - 1) < (0.1 if class_name == "rotation" else 0.01)
    covered = (np.abs(days - true_d) < 2 * error_d)[right]
    shares = np.isfinite(days).mean(), right.mean(), right.sum() / np.isfinite(days).sum(), covered.mean()
    return [title, len(days), *(f"{share:.1%}" for share in shares)]


def real_rows(shared: Path, fold: range, hosts: list[Host], rng: Generator) -> Iterator[list]:
    bright = [host for host in hosts if host.gmag < FAINT_GMAG]
    for label, noun, longest_d in (("eclipsing", "binaries", 9), ("rotation", "rotators", 13)):
        stars = list(real_stars(shared, label, fold))
        kepler = [star for star in stars if star.sample == "kepler" and star.period_d < longest_d]
        hosted = [star._replace(curves=[in_host(star.curves[0], bright[rng.integers(len(bright))])]) for star in kepler]
        yield period_row(f"Kepler {noun} under {longest_d} d", kepler, label)
        yield period_row("The same, added to uncorrected TESS curves", hosted, label)
        tess = [star for star in stars if star.sample != "kepler" and star.period_d < longest_d]
        yield period_row(f"TESS {noun} under {longest_d} d" + ", uncorrected" * (label == "rotation"), tess, label)
        if label == "eclipsing":
            longer = [star for star in stars if star.sample == "kepler" and star.period_d >= longest_d]
            yield period_row(f"Kepler binaries over {longest_d} d", longer, label)


def simulated_rows(rng: Generator) -> Iterator[list]:
    yield period_row("Detached binaries of 15 to 60 d, in 3 to 13 sectors", long_binaries(300, rng), "eclipsing")
    yield period_row("Binaries of every kind", simulated("eclipsing", 300, rng), "eclipsing")
    yield period_row("Rotators of every kind", simulated("rotation", 300, rng), "rotation")
    yield period_row("Rotators, in 2 to 6 sectors", simulated("rotation", 200, rng, most_sectors=6), "rotation")
    for label, noun in PULSATORS.items():
        yield period_row(noun, simulated(label, 200, rng), label)
    yield period_row("δ Scuti stars at 200 s", simulated("delta_scuti", 200, rng, cadence_s=200.0), "delta_scuti")


def sector_of_noise(cadence_s: float, rng: Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """The times of a sector with its gaps, white noise at them, and the mean amplitude of that noise's spectrum."""
    how = Observation(cadence_s, tmag=rng.uniform(7, 11))
    grid = Grid(how.points, cadence_s)
    time_d = grid.time_d[window(grid, how, rng)]
    return time_d, rng.normal(0, how.noise_ppm, len(time_d)), how.noise_ppm * np.sqrt(np.pi / len(time_d))


def peak_row(title: str, listed: pd.DataFrame, cadence_s: float, rng: Generator) -> list:
    """Each star's published frequencies and relative amplitudes, at random phases."""
    wanted, sigmas, false, total, noise_peaks = 0, [], 0, 0, 0
    for _, modes in listed[listed.freq_per_day < 43200 / cadence_s].groupby("star_id"):
        time_d, flux, noise_ppm = sector_of_noise(cadence_s, rng)
        per_day, phase = modes.freq_per_day.to_numpy(), rng.uniform(0, 2 * np.pi, len(modes))
        ppm = modes.amp_rel.to_numpy() * 10 ** rng.uniform(3, 4)
        for term in zip(per_day, ppm, phase, strict=True):
            flux += term[1] * np.cos(2 * np.pi * term[0] * time_d + term[2])
        found = variability.peaks(segments(LightCurve.from_ppm(time_d, flux)))
        span_d = time_d[-1] - time_d[0]
        apart = np.abs(per_day[:, None] - found.frequency_per_day) * span_d
        resolved = (np.abs(per_day[:, None] - per_day) * span_d < 1.5).sum(axis=1) == 1
        false, total = false + (apart.min(axis=0) > 1.5).sum(), total + len(found.peak)
        for mode in np.flatnonzero(resolved & (ppm > 6 * noise_ppm)):
            wanted += 1
            if apart[mode].min(initial=1) < 0.5:
                k = apart[mode].argmin()
                turn = np.angle(
                    np.exp(1j * (found.phase[k] - phase[mode] - 2 * np.pi * per_day[mode] * found.epoch[k]))
                )
                misses = found.frequency_per_day[k] - per_day[mode], found.amplitude[k] - ppm[mode], turn
                sigmas.append(
                    np.abs(misses) / [found.frequency_per_day_err[k], found.amplitude_err[k], found.phase_err[k]]
                )
    for _ in range(400):
        noise_peaks += len(variability.peaks(segments(LightCurve.from_ppm(*sector_of_noise(cadence_s, rng)[:2]))).peak)
    covered = ", ".join(f"{share:.0%}" for share in (np.array(sigmas) < 2).mean(axis=0))
    return [title, f"{wanted:,}", f"{len(sigmas) / wanted:.1%}", covered, f"{false} of {total:,}", noise_peaks]


def hot_jupiters(count: int, rng: Generator) -> Iterator[Case]:
    for _ in range(count):
        star = draw_star("quiet", rng)
        while (planet := binaries.transits(rng)).period_d > 10 or planet.profile_ppm.min() > -5000:
            pass
        star.parts["transits"], star.tmag = planet, rng.uniform(8, 12)
        yield Case("", "", -1, planet.period_d, in_sectors(star, 1, rng))


def flag_row(title: str, cases: Iterable[Case], class_name: str) -> list:
    """A binary is never flagged `transits`: for one, the column counts those whose eclipses pass for transits."""
    shown = []
    for pieces in map(Case.segments, cases):
        flags = variability.flags(pieces, class_name, variability.period(pieces, class_name))
        shown.append((variability.transits(pieces) is not None, "flares" in flags, "pulsation" in flags))
    return [title, f"{len(shown):,}", *(f"{share:.1%}" for share in np.mean(shown, axis=0))]


def flag_rows(shared: Path, fold: range, hosts: list[Host], rng: Generator) -> Iterator[list]:
    yield flag_row("Simulated planets over 0.5% deep and under 10 d", hot_jupiters(300, rng), "quiet")
    yield flag_row("Real binaries", real_stars(shared, "eclipsing", fold), "eclipsing")
    yield flag_row("Real rotators", real_stars(shared, "rotation", fold), "rotation")
    yield flag_row(
        "Uncorrected TESS curves of field stars", (Case("", "", -1, np.nan, [h.curve]) for h in hosts), "quiet"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--tuning", action="store_true")
    options, rng = parser.parse_args(), np.random.default_rng(1)
    shared, fold, split = options.shared, *((range(1, 2), "validation") if options.tuning else (range(1), "test"))
    hosts = [host for host in read_hosts(shared / "systematics") if host.split == split]
    scores = ["Stars", "Given", "Right", "Right, of those given", "Within two errors"]
    peak_rows = (
        peak_row(title, pd.read_csv(shared / f"catalogs/{name}.csv.gz"), cadence_s, rng)
        for title, (name, cadence_s) in LISTS.items()
    )
    peak_header = [
        "Rebuilt from",
        "Resolved modes",
        "Found",
        "Within two errors",
        "False peaks",
        "Peaks in 400 curves of noise",
    ]
    tables = [
        markdown(["Periods of real stars", *scores], real_rows(shared, fold, hosts, rng)),
        markdown(["Periods of simulated stars", *scores], simulated_rows(rng)),
        markdown(peak_header, peak_rows),
        markdown(["Second signals", "Stars", "Transits", "Flares", "Pulsation"], flag_rows(shared, fold, hosts, rng)),
    ]
    print("\n\n".join(tables))
    if not options.tuning:
        rewrite("periods.md", "\n\n".join(tables))


if __name__ == "__main__":
    main()
