"""What a column holds, judged from the words of its name."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fliperclass.lightcurve.fluxes import Naming
from fliperclass.lightcurve.labels import FLUX_WORDS, TIME_WORDS, flux_unit, meanings, time_unit, words_of


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TIME = _set("time times t bjd btjd bkjd jd hjd mjd tjd bmjd rjd date datetime timestamp day days datebartt")
_BESIDE_TIME = _TIME | set(TIME_WORDS) | _set("tdb utc tt mid tmid bin center start obs barycentric in tess kepler ms")
_FLUX = _set("flux fluxes whiteflux relflux normflux brightness intensity")
_BESIDE_FLUX = set(FLUX_WORDS) | _set("f rel relative norm normalized normalised delta diff in tess kepler e s per")
_LINEAR = _set("rel relative relflux norm normalized normalised normflux sap pdcsap whiteflux")
_CORRECTED = _set("pdcsap pdc corrected corr cor")
_ERROR = _set("err errs error errors sigma sig unc uncertainty std rms magerr fluxerr ferr merr eflux emag")
_NOT_FLUX = _set(
    "bkg bg background sky model trend fit column unit origin quality flag"
    " rv vrad velocity airmass centroid fwhm temperature teff phase period cadenceno"
)
_FREQUENCY = _set("frequency frequencies freq nu")
_POWER = _set("psd power density pds ps amplitude amp")

INDEX = "index"  # our name for the unnamed column of row numbers that pandas writes

# Keys, each in order of preference.
QUALITY_COLUMNS = ("sapquality", "quality", "qualityflag", "qualityflags", "qual", "catflags", "irq1")
SECTOR_COLUMNS = ("sector", "quarter", "campaign")
BAND_COLUMNS = ("filter", "filtercode", "photfilter", "band", "passband", "bandpass", "fid")

ID_COLUMNS = meanings(  # the catalogue that a column's bare numbers belong to
    {
        "": "starid id star name starname target targetid targetname object objectid objectname identifier mainid"
        " file filename",
        "TIC": "tic ticid ticnumber ticno idtic tid tessid",
        "KIC": "kic kicid kicnumber kepid keplerid kickeplerid",
        "EPIC": "epic epicid epicnumber k2id",
        "Gaia DR3": "gaiadr3 gaiadr3id gaiaedr3 gaiadr3sourceid sourceid source gaiaid gaia",
        "Gaia DR2": "gaiadr2 gaiadr2id",
    }
)
VALUE_COLUMNS = {  # each in order of preference
    "teff": "teff teffk stteff ticteff kicteff k2teff teffgspphot teffval stellarefftemp effectivetemperature"
    " temperature",
    "teff_err": "tefferr eteff tefferror tefferrk teffe errteff sigmateff tefferr1 teffunc sttefferr1 k2tefferr1"
    " stellarefftemperr",
    "mag": "mag magnitude tmag tessmag sytmag sttmag kepmag kickepmag k2kepmag kpmag kp",
    "bp_rp": "bprp bprpmag",
    "label": "label class",
    "state": "state evolutionarystate evstate",
    "numax": "numax numaxuhz",
    "dnu": "dnu dnuuhz deltanu",
    "period": "period periodd perioddays",
    "orbital_period": "orbitalperiod orbitalperiodd porb",
    "rotation_period": "rotationperiod rotationperiodd prot",
    "logg": "logg stlogg ticlogg kiclogg k2logg koislogg logggspphot stellarlogg",
    "radius": "radius rad strad stellarradius rstar radiusrsun ticrad kicradius k2rad koisrad radiusgspphot"
    " radiusflame radflame radiusval",
}
_CATALOGUE_KEYS = set(ID_COLUMNS).union(*map(str.split, VALUE_COLUMNS.values()))

_BRACKETS = re.compile(r"[(\[{]([^)\]}]*)[)\]}]?")


class Name(NamedTuple):
    key: str  # letters and digits alone, in lower case and without a bracketed unit
    words: frozenset[str]
    role: str  # "time", "flux", "error", "frequency", "power", "other", or "" if unknown
    rank: int  # among the columns of one role, the lowest is the natural choice


@lru_cache(maxsize=4096)
def parse(name: str) -> Name:
    bare = _BRACKETS.sub(" ", name)
    ordered = words_of(bare)
    words = frozenset(ordered)
    is_error = bool(words & _ERROR) or (len(ordered) > 1 and "e" in (ordered[0], ordered[-1]))
    role, rank = ("error", 0) if is_error else _role(words)
    return Name(re.sub(r"[\W_]", "", bare.lower()), words, role, rank)


def _role(words: frozenset[str]) -> tuple[str, int]:
    if words & _TIME and words <= _BESIDE_TIME:
        return "time", 0 if "time" in words else 2 if words & {"date", "utc"} else 1
    if words & _FREQUENCY and "max" not in words:
        return "frequency", 0
    if words & _POWER:
        return "power", 0 if words & {"psd", "density", "pds"} else 1
    if words & _NOT_FLUX:
        return "other", 0
    if words & _FLUX:
        others = words - _FLUX - _BESIDE_FLUX
        return "flux", 0 if words == {"flux"} else 1 if not others else 2 if others <= _CORRECTED else 3
    if words <= _BESIDE_FLUX and (words == {"f"} or words & set(FLUX_WORDS)):
        return "flux", 4
    return "", 0


def naming(name: str) -> Naming:
    parsed = parse(name)
    return "other" if parsed.role != "flux" else "linear" if parsed.words & _LINEAR else "flux"


def keyed(names: Sequence[str]) -> dict[str, str]:
    """The first column of each key."""
    return {parse(name).key: name for name in reversed(names)}


def is_flag(name: str) -> bool:
    return parse(name).key in QUALITY_COLUMNS


def is_known(name: str) -> bool:
    """Whether this looks like the name of a column that we would read."""
    parsed = parse(name)
    return parsed.role not in ("", "other") or parsed.key in _CATALOGUE_KEYS


def frequency_unit(label: str) -> str | None:
    text = label.lower().replace(" ", "")
    patterns = {"uHz": r"(u|µ|μ|mu|micro)h(ert)?z", "mHz": r"(m|milli)h(ert)?z", "Hz": r"h(ert)?z"}
    patterns["c/d"] = r"/d|d(ay)?\^?-1|cpd|per_?day"
    return next((unit for unit, pattern in patterns.items() if re.search(pattern, text)), None)


def is_unit(cell: str) -> bool:
    """Whether a cell beneath a column's name gives its unit."""
    plain = cell.lower() in ("k", "deg", "dex", "-", "--", "---", "relative", "unitless", "none")
    return plain or cell[:1] in "([" or bool(time_unit(cell)[0] or flux_unit(f" {cell}") or frequency_unit(cell))
