"""What the comments above a text table say: keywords, column names and units."""

import re

from fliperclass.errors import InputError

_KEYWORD = re.compile(
    r"(?:^[#%!/\\ -]*|[{,] ?)([A-Za-z_]{3,9})(?: (?:number|id))? *[:=] *['\"]?([^,}'\"\n]*)", re.I | re.M
)
_NUMBERED = re.compile(r"^[^\w\n]*col(?:umn)? *(\d+) *[:=-] *(.+)$", re.I | re.M)


def keywords(comments: str) -> dict[str, str]:
    """Lines such as `# KIC: 123`, `#NAME=TIC 123`, and the metadata of an ECSV file."""
    return {key.upper(): value.strip() for key, value in reversed(_KEYWORD.findall(comments))}


def listed_names(comments: str, width: int) -> list[str] | None:
    """KASOC describes one column per line; VStar lists them after `FIELDS=`."""
    numbered = {int(position): name.strip() for position, name in _NUMBERED.findall(comments)}
    if len(numbered) == width:
        return [numbered[position] for position in sorted(numbered)]
    listed = re.search(r"^[^\w\n]*(?:fields|columns) *[:=](.+)$", comments, re.I | re.M)
    names = [name.strip() for name in listed[1].split(",")] if listed else []
    return names if len(names) == width else None


def ecsv_units(comments: list[str]) -> dict[str, str]:
    """An ECSV header is YAML, read here as plain text and lists. A time's format, such as btjd, counts as its unit."""
    import yaml

    try:
        lines = [line[2:] for line in comments[1:] if not line.startswith("##")]
        header = yaml.load("\n".join(lines), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        meta = header.get("meta", {})
        meta = meta if isinstance(meta, dict) else {key: value for entry in meta for key, value in entry.items()}
        units = {name: about.get("format") for name, about in meta.get("__serialized_columns__", {}).items()}
        units |= {column["name"]: column["unit"] for column in header["datatype"] if "unit" in column}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise InputError("has a damaged ECSV header") from error
    return {name: unit for name, unit in units.items() if isinstance(unit, str)}
