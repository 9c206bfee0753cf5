"""The tables of the model card, from the answers that validate_survey.py gathers."""

from collections.abc import Iterator

import pandas as pd

from fliperclass.classes import CLASSES, PAPER_CLASSES

NAMED = {"TIC 261136679": "π Men", "TIC 425935521": "ζ Tuc", "TIC 265488188": "γ Pav", "TIC 303256075": "Polaris"}
GROUPS = {"kepler": "Kepler", "tess_30min": "TESS, 30 minutes", "tess_2min": "TESS, 2 minutes"}
BOTH = ("Fold 0, never tuned on", "All five folds")


def share(hits) -> str:
    return f"{hits.mean():.1%} ({hits.sum():,} of {len(hits):,})" if len(hits) else ""


def markdown(header, rows) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def of(table, trial, group="", clear=True):
    return table[(table.trial == trial) & table.group.str.startswith(group) & (table.clear | (not clear))]


def calibration_error(table) -> float:
    gaps = (table.right - table.p).groupby((15 * table.p).clip(upper=14).astype(int))
    return gaps.sum().abs().sum() / len(table)


def corrected_lines(table) -> Iterator[tuple[str, str]]:
    fast, half_hour = of(table, "as it is", "tess_2min"), of(table, "as it is", "tess_30min", clear=False)
    yield "Kepler", share(of(table, "as it is", "kepler").right)
    yield "Kepler, without Teff", share(of(table, "no Teff", "kepler").right)
    yield "Kepler, with Teff wrong by 1,000 K", share(of(table, "wrong Teff", "kepler").right)
    yield "Kepler, from the spectrum alone", share(of(table, "spectrum", "kepler").right)
    yield "TESS at 30 minutes, clear", share(half_hour.right[half_hour.clear])
    yield "… without its quiet stars", share(half_hour.right[half_hour.clear & (half_hour.label != "quiet")])
    yield "… clear or not: called `solar_like`", share(half_hour.answer == "solar_like")
    unclear = half_hour[~half_hour.clear]
    wrong = ~unclear.right & ~unclear.answer.isin(["quiet", "unknown"]) & (unclear.p > 0.9)
    yield "… not clear: a wrong class with a probability over 0.9", share(wrong)
    yield "TESS at 2 minutes, clear", share(fast.right)
    yield "… with published or repository labels", share(fast.right[fast.label_basis != "model-labelled"])
    yield "… model-labelled", share(fast.right[fast.label_basis == "model-labelled"])
    yield "… without Teff", share(of(table, "no Teff", "tess_2min").right)
    for minutes in (10, 30):
        slow = of(table, f"{minutes} minutes")
        kept = slow.answer == slow.star_id.map(fast.set_index("star_id").answer)
        yield f"… same class when binned to {minutes} minutes", share(kept)
    yield "TESS, clear, from the spectrum alone", share(of(table, "spectrum", "tess").right)
    yield "Expected calibration error, clear stars, 15 bins", f"{calibration_error(of(table, 'as it is')):.3f}"


def hosted(table, size: str):
    """The stars in hosts, and the same stars in white noise."""
    return (table[table.trial.str.fullmatch(f"{kind} {size}")].set_index("pair") for kind in ("host", "white"))


def hosted_lines(table) -> Iterator[tuple[str, str]]:
    for size, words in (("1", "full size"), ("0.5", "half size")):
        host, white = hosted(table, size)
        giants = host.numax.between(10, 250)
        for where, stars in (("in white noise", white[giants]), ("in the host", host[giants])):
            yield f"Giants, {words}: `solar_like` {where}", share(stars.right)
        yield "… host over white noise", f"{host.right[giants].sum() / white.right[giants].sum():.1%}"
        kept = host[white.right]
        others = ~kept.label.isin(["solar_like", "rotation"])
        yield f"Pulsators and binaries, {words}: class kept", share(kept.right[others])
        yield f"Rotators, {words}: class kept", share(kept.right[kept.label == "rotation"])


def untrained_lines(table) -> Iterator[tuple[str, str]]:
    faint = table[table.trial == "faint host"]
    harmless = faint.answer.isin(["quiet", "unknown"])
    yield "Hosts of G 13 and fainter, alone: `quiet` or `unknown`", share(harmless)
    yield "… `unknown`", share(faint.answer == "unknown")
    yield "… another class with a probability over 0.9", share(~harmless & (faint.p > 0.9))
    yield "… oscillations `detected`", share(faint.detected)
    for trial, words in (("tess_raw_rotators", "Rotators of IC 2391 from TESScut"), ("k2_giants", "K2 giants")):
        yield f"{words}: right class", share(table.right[table.trial == trial])
        yield "… without Teff", share(table.right[table.trial == f"{trial}, no Teff"])


def recall_rows(table) -> Iterator[list[str]]:
    """Each cell's second number is the sample's make-up."""
    host, white = hosted(table, ".*")
    samples = [*(of(table, "as it is", group) for group in GROUPS), white, host]
    for name in CLASSES:
        cells = [share(sample.right[sample.label == name]) for sample in samples]
        if any(cells):
            yield [f"`{name}`", *cells]


def made_up_lines(table) -> Iterator[tuple[str, str]]:
    for label, rebuilt in table[table.trial == "rebuilt"].groupby("label"):
        yield f"Rebuilt from published terms: `{label}` right", share(rebuilt.right)
    for trial in ("white noise", "noise and systematics"):
        for name in ("quiet", "solar_like"):
            yield f"{trial.capitalize()}: called `{name}`", share(table.answer[table.trial == trial] == name)
    for trial in ("nonsense in training", "other nonsense"):
        odd = table[table.trial == trial]
        name = f"{trial.capitalize()} ({', '.join(odd.label.unique()).replace('_', ' ')}): a pulsator at over 0.5"
        yield name, share(odd.answer.isin(PAPER_CLASSES) & (odd.p > 0.5))


def rare_rows(table) -> Iterator[list[str]]:
    plain = table[table.trial == "as it is"]
    rare = plain.label.isin(["spb", "sdbv", "cepheid", "lpv"]) | plain.star_id.isin(NAMED)
    for star in plain[rare].sort_values(["label", "star_id"]).itertuples():
        name, clear = NAMED.get(star.star_id, star.star_id), "yes" if star.clear else "no"
        yield [name, f"`{star.label}`", clear, f"`{star.answer}`", f"{star.p:.2f}"]


def error_rows(table) -> Iterator[list[str]]:
    plain = of(table, "as it is")
    for group, wrong in plain[~plain.right].groupby("group"):
        pairs = (wrong.label + " → " + wrong.answer).value_counts()
        yield [GROUPS.get(group, "Others"), ", ".join(f"{pair} {count}" for pair, count in pairs.items())]


def tables(table: pd.DataFrame, untouched_fold: int = 0) -> str:
    def both(first: str, lines) -> str:
        pairs = zip(lines(table[table.fold == untouched_fold]), lines(table), strict=True)
        return markdown((first, *BOTH), [(name, untouched, every) for (name, untouched), (_, every) in pairs])

    recall_header = ("Class", *GROUPS.values(), "Kepler in white noise", "Kepler in real systematics")
    sections = {
        "Corrected data": both("Real stars: right class", corrected_lines),
        "Real stars inside real systematics": both("Kepler stars in hosts of G under 12", hosted_lines),
        "Uncorrected and K2 curves": markdown(("Real curves", "Share"), untrained_lines(table)),
        "Recall of each class, in all five folds": markdown(recall_header, recall_rows(table)),
        "Errors on clear stars": markdown(("Sample", "Label → answer"), error_rows(table)),
        "Rare and well-known stars": markdown(("Star", "Label", "Clear", "Answer", "Probability"), rare_rows(table)),
        "Simulated curves": markdown(("Curves", "Share"), made_up_lines(table)),
    }
    return "\n\n".join(f"### {title}\n\n{text}" for title, text in sections.items())
