"""The archives' products: which columns to read, and which points to trust. One row a product."""

from dataclasses import dataclass

BTJD, BKJD = 2457000.0, 2454833.0  # the Julian dates of time zero for TESS, and for Kepler and K2

# The faults that lightkurve 2.6 masks by default. The bits differ between the missions.
QUALITY_MASKS = {"TESS": 17087, "Kepler": 1130799, "K2": 1130799}
ANY_FLAG = -1


@dataclass(frozen=True, slots=True)
class Product:
    """Column names are in lower case. Of several names for one role, the first that a file has is read."""

    name: str
    marks: tuple[str, ...]  # a table with all these columns is this product
    flux: tuple[str, ...]  # corrected for the instrument where the archive does that, but never flattened
    error: tuple[str, ...] = ()
    time: str = "time"
    unit: str = "counts"
    quality: tuple[str, ...] = ("quality",)  # all that are present count
    mask: int | None = None  # None: the mission's own
    raw: str | None = None
    position_trend: str | None = None  # to be subtracted from the flux
    passed_over: tuple[str, ...] = ()  # what lightkurve may take for `flux`: flattened, less corrected, or unitless


# In order of preference, where a star was observed twice at once.
PRODUCTS = (
    Product("KEPSEISMIC", (), ("flux",), unit="ppm"),
    Product("K2SC", ("trposi", "trtime"), ("flux",), ("error",), position_trend="trposi"),
    Product("EVEREST", ("fraw", "fraw_err"), ("fcor", "flux"), ("fraw_err",)),
    Product("K2SFF", ("fcor", "arclength"), ("fcor",), time="t", quality=("moving",), mask=ANY_FLAG),
    Product(
        "SPOC",
        ("pdcsap_flux",),
        ("pdcsap_flux",),
        ("pdcsap_flux_err",),
        quality=("sap_quality", "quality"),
        raw="sap_flux",
    ),
    Product(
        "TASOC", ("flux_corr", "flux_raw", "pixel_quality"), ("flux_corr",), ("flux_corr_err",), unit="ppm", mask=3
    ),
    Product("QLP", ("kspsap_flux",), ("sap_flux",), ("kspsap_flux_err",), mask=ANY_FLAG, passed_over=("kspsap_flux",)),
    Product(
        "QLP", ("det_flux", "sap_flux"), ("sap_flux",), ("det_flux_err",), mask=ANY_FLAG, passed_over=("det_flux",)
    ),
    Product(
        "TGLC",
        ("aperture_flux", "tglc_flags"),
        ("aperture_flux",),
        quality=("tess_flags", "tglc_flags"),
        mask=ANY_FLAG,
        passed_over=("cal_psf_flux", "cal_aper_flux"),
    ),
    Product(
        "eleanor",
        ("corr_flux", "raw_flux", "x_com"),
        ("pca_flux", "corr_flux"),
        ("flux_err",),
        mask=ANY_FLAG,
        passed_over=("corr_flux",),
    ),
    Product("PATHOS", ("psf_flux_cor", "psf_flux_raw"), ("psf_flux_cor",), quality=("dquality",)),
    Product(
        "CDIPS", ("irm1", "irq1"), ("irm1",), ("ire1",), "tmid_bjd", "mag", ("irq1",), ANY_FLAG, passed_over=("irm1",)
    ),
)
KEPSEISMIC = PRODUCTS[0]  # its columns are anyone's, so its header marks it
KEPSEISMIC_ORIGIN = "CEA & SSI"
GOOD_LETTER = "G"  # CDIPS and ASAS-SN flag their points with letters


def recognise(columns: set[str]) -> Product | None:
    return next((p for p in PRODUCTS if p.marks and columns.issuperset(p.marks) and columns & set(p.flux)), None)
