"""The archives' products: which columns to read, and which points to trust. One row per product."""

from dataclasses import dataclass

ANY_FLAG = -1


@dataclass(frozen=True, slots=True)
class Product:
    """Column names are in lower case. Of several names for one role, the first that holds data is read."""

    name: str
    marks: tuple[str, ...]  # a table with all these columns is this product
    flux: tuple[str, ...]  # corrected for the instrument where the archive does that, but never flattened
    error: tuple[str, ...] = ()
    time: str = "time"
    unit: str = "counts"
    quality: tuple[str, ...] = ("quality",)  # all that are present count
    mask: int | None = None  # None: the mission's own
    raw: str | None = None
    harmless: tuple[str, int] = ("", 0)  # a column of flags, and its bits that mark no bad point
    trends: tuple[str, ...] = ()  # K2SC's fits to the star and to the spacecraft's roll
    uncorrected: str | None = None  # for stars of large amplitude, where the correction is known to damp those
    passed_over: tuple[str, ...] = ()  # what lightkurve takes for `flux` unasked: flattened, less corrected or unitless


def _k2sc(star: str, roll: str, suffix: str = "") -> Product:
    """The two releases in the archive name the trends differently, and older k2sc commands number their columns."""
    trends = star + suffix, roll + suffix
    return Product("K2SC", trends, (f"flux{suffix}",), (f"error{suffix}",), trends=trends)


# In order of preference, where a star was observed twice at once and at one cadence.
PRODUCTS = (
    Product("KEPSEISMIC", (), ("flux",), unit="ppm"),
    *(_k2sc(*trends, suffix) for trends in (("trtime", "trposi"), ("trend_t", "trend_p")) for suffix in ("", "_1")),
    Product("EVEREST", ("fraw", "fraw_err"), ("fcor", "flux"), ("fraw_err",), uncorrected="fraw"),
    Product(
        "K2SFF", ("fcor", "arclength"), ("fcor",), time="t", quality=("moving",), mask=ANY_FLAG, uncorrected="fraw"
    ),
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
    Product("QLP", ("kspsap_flux",), ("sap_flux",), ("kspsap_flux_err",), mask=ANY_FLAG),
    Product(
        "QLP",
        ("det_flux", "sap_flux"),
        ("sys_rm_flux", "sap_flux"),
        ("det_flux_err",),
        mask=ANY_FLAG,
        passed_over=("sap_flux",),
    ),
    Product(
        "TGLC",
        ("aperture_flux", "tglc_flags"),
        ("aperture_flux",),
        quality=("tess_flags", "tglc_flags"),
        mask=ANY_FLAG,
        harmless=("tglc_flags", 4),  # a saturated star, in all of its rows
        passed_over=("cal_psf_flux",),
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
RANKS = {product.name: rank for rank, product in enumerate(PRODUCTS)}
RANKS |= dict.fromkeys(("TESS-SPOC", "Kepler", "K2"), RANKS["SPOC"])
KEPSEISMIC_ORIGIN = "CEA & SSI"
GOOD_LETTER = "G"  # CDIPS and ASAS-SN flag their points with letters


def recognise(columns: set[str]) -> Product | None:
    return next((p for p in PRODUCTS if p.marks and columns.issuperset(p.marks) and columns & set(p.flux)), None)
