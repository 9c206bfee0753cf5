"""Scores and training summaries as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from fliperclass.evaluation.values import LIMITS
from fliperclass.models.model import Description

Rows = Sequence[Sequence[object]]

FEWEST_SCORED = 20  # with fewer, even a perfect score leaves the true accuracy anywhere above 84%
_NEEDED = f"a score needs at least {FEWEST_SCORED}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def accuracy_text(scores: dict[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    counts = f"{scores['right']:,} of {scores['stars']:,}"
    if scores["stars"] < FEWEST_SCORED:
        return f"too few stars to score ({counts} right; {_NEEDED})"
    return f"{scores['accuracy']:.2%} ({counts}; 95% interval {low:.2%} to {high:.2%})"


def aligned(rows: Rows) -> str:
    """The first column flush left, the others flush right."""
    cells = [[str(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in cells)


def ids_differ(star_id: str, labelled_ids: Sequence[str]) -> str:
    """The end of a message on ids that do not match, with one from each side."""
    return f": the stars have ids like {star_id!r}, and the labels like {labelled_ids[0]!r}" if labelled_ids else ""


def confusion_text(scores: dict[str, Any]) -> str:
    """Columns go by number, since a dozen class names do not fit across a terminal."""
    names = list(scores["classes"])
    rows: list[list[object]] = [["label \\ answer", *range(1, len(names) + 1), "stars", "precision", "recall"]]
    for number, (name, of_class) in enumerate(scores["classes"].items(), 1):
        counts = [scores["confusion"].get(name, {}).get(answer) or "." for answer in names]
        ratios = map(percent, (of_class["precision"], of_class["recall"]))
        rows.append([f"{number:2} {name}", *(f"{count:>3}" for count in counts), of_class["stars"], *ratios])
    return aligned(rows)


def evaluation_text(report: dict[str, Any]) -> str:
    lines = _class_lines(report) if "accuracy" in report else []
    lines += [_value_line(name, report[name]) for name in (*LIMITS, "evolutionary_state") if name in report]
    return "\n".join(lines)


def _class_lines(report: dict[str, Any]) -> list[str]:
    lines = [confusion_text(report), "", f"Accuracy: {accuracy_text(report)}"]
    if foreign := report["labels_without_class"]:
        lines.append(f"Wrong in any case, since the model has no such class: {', '.join(foreign)}")
    if within := report.get("within_model_classes"):
        lines.append(f"Among labels that the model has a class for: {accuracy_text(within)}")
    if report["errors"] or report["unknown"]:
        lines.append(f"Included: {report['errors']:,} that failed and {report['unknown']:,} called unknown")
    if report["unlabelled"] or report["labels_without_result"]:
        lines.append(
            f"Not scored: {report['unlabelled']:,} rows without a label "
            f"and {report['labels_without_result']:,} labels without a row"
        )
    return lines


def _value_line(name: str, found: dict[str, Any]) -> str:
    line = f"{name}: measured for {found['measured']:,} of the {found['labelled']:,} stars that list it"
    if not found["measured"]:
        return line
    if "right" in found:
        return f"{line}; {found['right']:,} right"
    offset, scatter, limit = found["offset"], found["scatter"], LIMITS[name]
    if name == "logg":
        line += f"; offset {offset:+.3f} dex, scatter {scatter:.3f} dex"
    else:
        digits = 3 if limit < 0.02 else 1
        line += f"; offset {offset:+.{digits}%}, scatter {scatter:.{digits}%}"
    line += f", {found['outliers']:,} off by more than " + (f"{limit} dex" if name == "logg" else f"{limit:.0%}")
    if found.get("halves") or found.get("doubles"):
        line += f" ({found['halves']:,} at half of it and {found['doubles']:,} at twice)"
    return line


def training_text(description: Description) -> str:
    parts, scores = [], description.scores
    if stars := description.training.get("stars"):
        parts.append("Stars: " + ", ".join(f"{count:,} {name}" for name, count in stars.items()))
    for name, forest in scores.get("forests", {}).items():
        error = "unknown" if forest["out_of_bag_error"] is None else f"{forest['out_of_bag_error']:.4f}"
        rows = [
            [
                key,
                f"{share['splits']:.3f} ± {share['splits_std']:.3f}",
                f"{share['gini']:.3f} ± {share['gini_std']:.3f}",
            ]
            for key, share in forest["importances"].items()
        ]
        parts.append(
            f"Forest {name}: out-of-bag error {error} on {forest['out_of_bag_stars']:,} stars\n"
            + aligned([["input", "share of splits", "Gini decrease"], *rows])
        )
    if held_out := scores.get("held_out"):
        enough = held_out["stars"] >= FEWEST_SCORED
        parts += [confusion_text(held_out)] * enough + [f"Held-out accuracy: {accuracy_text(held_out)}"]
        if enough and (without := scores.get("held_out_without_teff")):
            parts[-1] += f"\nWith Teff hidden: {accuracy_text(without)}"
    elif description.name == "survey":  # the shipped model learns from all the stars, and its twins are scored
        parts.append("The model card gives the accuracy of this recipe.")
    else:
        parts.append(f"Held-out accuracy: too few stars to score (none could be held out; {_NEEDED})")
    return "\n\n".join(parts)
