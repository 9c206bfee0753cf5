import numpy as np
import pytest
from astropy.io import fits
from click.testing import CliRunner

import fliperclass
from fliperclass.cli import main
from fliperclass.pipeline import run


def write_star(path, tic, sector=1, teff=6000.0, points=1300, cadence_s=1800.0, amplitude=None):
    """A small TESS file whose sinusoid has 100 * tic ppm, so that a row shows which data it came from."""
    rng = np.random.default_rng([tic, sector])
    time = 1325.3 + 27.4 * (sector - 1) + np.arange(points) * cadence_s / 86400
    ppm = (100 * tic if amplitude is None else amplitude) * np.sin(2 * np.pi * 1.7 * time) + rng.normal(0, 20, points)
    flux = (1e4 * (1 + 1e-6 * ppm)).astype("f4")
    table = fits.BinTableHDU.from_columns(
        [
            fits.Column("TIME", "D", "BJD - 2457000, days", array=time),
            fits.Column("SAP_FLUX", "E", "e-/s", array=2 * flux - 1e4),
            fits.Column("PDCSAP_FLUX", "E", "e-/s", array=flux),
            fits.Column("QUALITY", "J", array=np.zeros(points, int)),
        ],
        name="LIGHTCURVE",
    )
    cards = {"TELESCOP": "TESS", "ORIGIN": "NASA/Ames", "OBJECT": f"TIC {tic}", "TICID": tic, "SECTOR": sector}
    cards |= {"TEFF": teff, "TESSMAG": 7.5, "RA_OBJ": 84.291188, "DEC_OBJ": -80.469119}
    path.parent.mkdir(parents=True, exist_ok=True)
    fits.HDUList([fits.PrimaryHDU(header=fits.Header(cards)), table]).writeto(path, overwrite=True)
    return path


@pytest.fixture(scope="session")
def star(tmp_path_factory):
    fliperclass.classify(write_star(tmp_path_factory.mktemp("warm") / "a.fits", 1))  # so that forks start warm
    return write_star


@pytest.fixture(scope="session")
def survey(star, tmp_path_factory):
    """Sixty stars in two sector folders: half with ids in their names, some in both sectors, one file cut short."""
    folder = tmp_path_factory.mktemp("survey")
    for tic in range(1, 61):
        for sector in (1, 2) if tic % 5 == 0 else (1,):
            star(folder / f"s{sector}" / (f"TIC{tic}.fits" if tic % 2 else f"star{tic}_lc.fits"), tic, sector)
    (folder / "s2" / "cut.fits").write_bytes((folder / "s1" / "TIC1.fits").read_bytes()[:1000])
    (folder / "README.md").write_text("# Two sectors\n")
    return folder


@pytest.fixture(autouse=True)
def no_instance_metadata(monkeypatch):
    """No test asks a cloud host for its role, unless it names a stand-in of its own."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(run, "BATCH_STARS", 4)


@pytest.fixture(scope="session")
def classify():
    """The command, run in this process."""
    return lambda *words: CliRunner().invoke(main, ["classify", *map(str, words)], catch_exceptions=False)


@pytest.fixture(scope="session")
def undisturbed(classify, survey):
    return classify(survey, "--jobs", 1).stdout_bytes
