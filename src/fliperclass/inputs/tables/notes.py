"""What the comments above a text table say: keywords, column names and units."""

import re

_KEYWORD = re.compile(
    r"(?:^[#%!/\\ -]*|[{,] ?)([A-Za-z_]{3,9})(?: (?:number|id))? *[:=] *['\"]?([^,}'\"\n]*)", re.I | re.M
)
_NUMBERED = re.compile(r"^\W*col(?:umn)? *(\d+) *[:=-] *(.+)$", re.I | re.M)
_DECLARED = re.compile(r"- \{?name: *['\"]?([^,'\"\n]+)['\"]?[,\s#]+unit: *['\"]?([^,'\"}\n]+)")
_SERIALISED_UNIT = re.compile(
    r"^[# ]{2,6}(\w+):\n(?:[# ]{5,}.*\n)*?[# ]{5,}(?:format: (\w+)|unit: .*\{unit: (.*)\})", re.M
)


def keywords(comments: str) -> dict[str, str]:
    """Lines such as `# KIC: 123`, `#NAME=TIC 123`, and the metadata of an ECSV file."""
    return {key.upper(): value.strip() for key, value in reversed(_KEYWORD.findall(comments))}


def listed_names(comments: str, width: int) -> list[str] | None:
    """KASOC describes a column a line; VStar lists them after `FIELDS=`."""
    numbered = {int(position): name.strip() for position, name in _NUMBERED.findall(comments)}
    if len(numbered) == width:
        return [numbered[position] for position in sorted(numbered)]
    listed = re.search(r"^\W*(?:fields|columns) *[:=](.+)$", comments, re.I | re.M)
    names = [name.strip() for name in listed[1].split(",")] if listed else []
    return names if len(names) == width else None


def declared_units(description: str) -> dict[str, str]:
    """From an ECSV header, without astropy's slow import. A time's format, such as btjd, counts as its unit."""
    serialised = description.partition("__serialized_columns__:")[2]
    formats = {name: time_format or unit for name, time_format, unit in _SERIALISED_UNIT.findall(serialised)}
    return formats | dict(_DECLARED.findall(description))
