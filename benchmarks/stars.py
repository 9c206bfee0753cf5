"""What the benchmarks read: simulated stars of every class, in files laid out as the archives' are."""

import gzip
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.io import fits

import fliperclass
from fliperclass import LightCurve, simulation
from fliperclass.signal.cutting import SECTOR_D
from fliperclass.training.hosts import in_host, read_hosts

FLUX_E_S = 1e4

# SPOC's table, 100 bytes a row, and the lengths of its two headers: reading costs what it does on real files.
SPOC_ROW = np.dtype(
    [("TIME", ">f8"), ("TIMECORR", ">f4"), ("CADENCENO", ">i4")]
    + [(name + error, ">f4") for name in ("SAP_FLUX", "SAP_BKG", "PDCSAP_FLUX") for error in ("", "_ERR")]
    + [("QUALITY", ">i4")]
    + [
        column
        for name in ("PSF_CENTR1", "PSF_CENTR2", "MOM_CENTR1", "MOM_CENTR2")
        for column in ((name, ">f8"), (f"{name}_ERR", ">f4"))
    ]
    + [("POS_CORR1", ">f4"), ("POS_CORR2", ">f4")]
)
PRIMARY_CARDS, TABLE_CARDS, FITS_BLOCK = 44, 167, 2880
# Archive files, by cadence.
REAL_FILES = {
    120: "tess2020106103520-s0024-0000000188589164-0180-s_lc.fits",
    600: "hlsp_tess-spoc_tess_phot_0000001925740387-s0027_tess_v1_lc.fits",
    1800: "hlsp_tess-spoc_tess_phot_0000000188589164-s0024_tess_v1_lc.fits",
}


class NoRealData(Exception):
    pass


def label_of(number: int) -> str:
    return simulation.LABELS[number % len(simulation.LABELS)]


def curve(
    number: int, cadence_s: float, days: float = SECTOR_D, label: str | None = None, **fixed: object
) -> LightCurve:
    """A star with noise, gaps and systematics. The classes take turns, and one number always gives one star."""
    rng = np.random.default_rng(number)
    star = simulation.draw_star(label or label_of(number), rng)
    how = simulation.draw_observation(rng, cadence_s=cadence_s, days=days, product="spoc", tmag=star.tmag, **fixed)
    return simulation.observe(star, how, rng).curve


def spoc_bytes(star: LightCurve, cadence_s: float, tic: int | None, sector: int = 1) -> bytes:
    """A SPOC file, with NaN in its gaps. Without `tic`, the star's id is left to the file's name."""
    places = np.rint((star.time_d - star.time_d[0]) * 86400 / cadence_s).astype(int)
    rows = np.zeros(places[-1] + 1, SPOC_ROW)
    rows["TIME"] = 1325.3 + SECTOR_D * (sector - 1) + np.arange(len(rows)) * cadence_s / 86400
    for name, ppm in (("PDCSAP_FLUX", star.flux_ppm), ("SAP_FLUX", star.raw_ppm)):
        rows[name], rows[f"{name}_ERR"] = np.nan, FLUX_E_S * 1e-6 * star.error_ppm
        rows[name][places] = FLUX_E_S * (1 + 1e-6 * ppm)
    primary, table = _headers()
    primary.update(TICID=tic, SECTOR=sector, TEFF=round(star.meta.teff), TESSMAG=round(star.meta.mag, 3))
    table["NAXIS2"] = len(rows)
    return (primary.tostring() + table.tostring()).encode() + rows.tobytes() + bytes(-rows.nbytes % FITS_BLOCK)


@cache
def _headers() -> tuple[fits.Header, fits.Header]:
    primary, table = fits.PrimaryHDU().header, fits.BinTableHDU(np.zeros(0, SPOC_ROW), name="LIGHTCURVE").header
    primary.update(
        ORIGIN="NASA/Ames",
        TELESCOP="TESS",
        CREATOR="LightCurveExporter",
        TICID=0,
        SECTOR=0,
        RA_OBJ=84.29,
        DEC_OBJ=-80.47,
        TEFF=0,
    )
    table.update(BJDREFI=2457000, BJDREFF=0.0, TIMESYS="TDB")
    table.update(TUNIT1="BJD - 2457000, days", CROWDSAP=0.98, **{f"TUNIT{n}": "e-/s" for n in range(4, 10)})
    for header, cards in ((primary, PRIMARY_CARDS - 1), (table, TABLE_CARDS)):
        header.update({f"NOTE{n}": (n, "in place of a card that is not read") for n in range(len(header), cards)})
    return primary, table


def spoc_name(tic: int, sector: int = 1) -> str:
    return f"tess2018206045859-s{sector:04}-{tic:016}-0120-s_lc.fits"


class Stars:
    """Folders of files, each made when it is first asked for. A star's number is its TIC id."""

    def __init__(self, root: Path, shared: Path | None = None) -> None:
        self.root, self.shared = root, shared

    def first(self, folder: Path, count: int) -> Path:
        return self._folder(f"{folder.name}-first-{count}", ((p.name, p) for p in sorted(folder.iterdir())[:count]))

    def copies(self, cadence_s: int, count: int) -> Path:
        """One real file under many ids, or without the real data, quiet simulated stars."""
        if self.shared is None:
            return self.quiet(cadence_s, count)
        content = (self.shared / "formats" / REAL_FILES[cadence_s]).read_bytes()
        files = ((f"star{n}_lc.fits", _with_id(content, n)) for n in range(1, count + 1))
        return self._folder(f"copies-{cadence_s}-{count}", files)

    def quiet(self, cadence_s: int, count: int) -> Path:
        stars = ((n, curve(n, cadence_s, label="quiet")) for n in range(1, count + 1))
        return self._folder(
            f"quiet-{cadence_s}-{count}", ((spoc_name(n), spoc_bytes(s, cadence_s, n)) for n, s in stars)
        )

    def in_hosts(self, count: int) -> Path:
        """Distinct stars of every class, each added to another real uncorrected curve at 1800 s."""

        def files(shared: Path) -> Iterator[tuple[str, bytes]]:
            hosts = [host for host in read_hosts(shared / "systematics") if host.split != "test" and host.sector < 27]
            for n, place in enumerate(np.random.default_rng(0).permutation(len(hosts))[:count], 1):
                star, host = curve(n, 1800, level="clean"), hosts[place]
                both = in_host(star, host)
                both.raw_ppm, both.error_ppm, both.meta.mag = both.flux_ppm, host.noise_ppm, host.gmag
                yield spoc_name(n), spoc_bytes(both, 1800, n)

        return self._folder(f"hosts-{count}", files(self._real()))

    def real_giants(self) -> tuple[Path, Path]:
        """Kepler giants as gzipped CSV, and a catalogue of their temperatures."""
        catalog = self._real() / "stars" / "labels.csv"
        giants = pd.read_csv(catalog).query("group == 'kepler' and label == 'solar_like' and numax < 250")
        paths = (catalog.parent / "kepler" / f"{star_id.replace(' ', '')}.csv.gz" for star_id in giants.star_id)
        return self._folder("giants", ((path.name, path.read_bytes()) for path in paths)), catalog

    def spoc(self, cadence_s: int, count: int) -> Path:
        """Distinct stars."""
        files = ((spoc_name(n), spoc_bytes(curve(n, cadence_s), cadence_s, n)) for n in range(1, count + 1))
        return self._folder(f"spoc-{cadence_s}-{count}", files)

    def linked(self, count: int, distinct: int = 1000) -> Path:
        """Many quiet stars at 1800 s on little disk: hard links, each with its own id, to fewer distinct curves."""
        files = ((str(n), spoc_bytes(curve(n, 1800, label="quiet"), 1800, None)) for n in range(distinct))
        originals = self._folder(f"nameless-{distinct}", files)
        return self._folder(
            f"linked-{count}", ((spoc_name(n + 1), originals / str(n % distinct)) for n in range(count))
        )

    def sectors(self, cadence_s: int, count: int) -> Path:
        """One solar-like star, in a file for each sector."""
        star = curve(1, cadence_s, label="solar_like")
        files = ((spoc_name(1, n), spoc_bytes(star, cadence_s, 1, n)) for n in range(1, count + 1))
        return self._folder(f"sectors-{cadence_s}-{count}", files)

    def gzipped(self, count: int) -> Path:
        originals = sorted(self.spoc(120, count).iterdir())
        return self._folder(f"gzip-{count}", ((f"{p.name}.gz", gzip.compress(p.read_bytes(), 2)) for p in originals))

    def text(self, cadence_s: int, count: int, days: float = SECTOR_D, jitter: float = 0.0) -> Path:
        """CSV. With `jitter`, each time strays by up to that share of a step, so that no grid fits."""

        def content(number: int) -> bytes:
            star = curve(number, cadence_s, days)
            strays = np.random.default_rng(number).uniform(-jitter, jitter, len(star.time_d)) * cadence_s / 86400
            return _csv("time_d,flux_ppm", star.time_d + strays, star.flux_ppm)

        files = ((f"TIC{n}.csv", content(n)) for n in range(1, count + 1))
        return self._folder(f"text-{cadence_s}-{count}-{days:g}-{jitter:g}", files)

    def spectra(self, count: int) -> Path:
        def content(number: int) -> bytes:
            spectrum = fliperclass.power_spectrum(curve(number, 120))
            return _csv("frequency_uHz,psd", spectrum.step_uhz * np.arange(1, len(spectrum.psd)), spectrum.psd[1:])

        return self._folder(f"spectra-{count}", ((f"TIC{n}.csv", content(n)) for n in range(1, count + 1)))

    def labels(self, count: int) -> Path:
        """A labels file, or catalogue, for the stars of any folder above."""
        lines = "".join(f"{n},{label_of(n)},{4000 + n % 4000}\n" for n in range(1, count + 1))
        (path := self.root / f"labels-{count}.csv").write_text("tic,label,teff\n" + lines)
        return path

    def _real(self) -> Path:
        if self.shared is None:
            raise NoRealData
        return self.shared

    def _folder(self, name: str, files: Iterator[tuple[str, bytes | Path]]) -> Path:
        folder, draft = self.root / name, self.root / f"{name}.draft"
        if not folder.exists():
            draft.mkdir(parents=True, exist_ok=True)
            for file, content in files:
                (draft / file).unlink(missing_ok=True)
                if isinstance(content, Path):
                    os.link(content, draft / file)
                else:
                    (draft / file).write_bytes(content)
            draft.rename(folder)
        return folder


def _with_id(content: bytes, tic: int) -> bytes:
    """A FITS file whose headers name another star."""
    for keyword, value in (("TICID", tic), ("OBJECT", f"TIC {tic}")):
        content = re.sub(f"{keyword:8}=.{{71}}".encode(), fits.Card(keyword, value).image.encode(), content, count=2)
    return content


def _csv(header: str, first: np.ndarray, second: np.ndarray) -> bytes:
    return "\n".join([header, *map("{:.7f},{:.6g}".format, first.tolist(), second.tolist()), ""]).encode()
