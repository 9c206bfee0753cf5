"""The results of the experiments beside the paper's, as Markdown and as a summary for a terminal."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from fliperclass.classes import PAPER_CLASSES
from fliperclass.evaluation.scores import score_counts
from fliperclass.evaluation.text import Rows, aligned, percent
from fliperclass.outputs.plots.style import class_title
from fliperclass.paper import published
from fliperclass.paper.experiments import KEPLER_SPLITS, KEPLER_TESTS

Results = dict[str, Any]
LEFT_OUT = (
    "Left out, since no real stars were given (`--stars`): Tables 3 and 4, the Monte Carlo test on Kepler stars, "
    "the transfer test, and π Men in Figure 2."
)


def summary_text(results: Results) -> str:
    return aligned(_summary(results)) + ("" if "kepler" in results else f"\n{LEFT_OUT}")


def markdown(results: Results) -> str:
    return "\n\n".join(_page(results)) + "\n"


def _page(results: Results) -> Iterator[str]:
    noisy, kepler = results["simulated"]["noisy"], results.get("kepler")
    command = f"fliperclass reproduce -o DIR{' --stars STARS' if kepler else ''} --seed {results['seed']}"
    yield "# Bugnet et al. (2019), reproduced"
    yield f"Written by `{command}`, version {results['version']}. Scores are on stars kept out of training."
    yield _table(_summary(results))
    if not kepler:
        yield LEFT_OUT
    yield "## Table 1: the samples"
    yield _table(_samples(noisy, kepler))
    yield "## Table 2: simulated TESS stars, noisy"
    yield "Rows are labels and columns are answers. The paper's counts are in brackets."
    yield _table(_confusion(noisy["held_out"], published.TABLE_2))
    yield f"Where classes overlap most: {_overlaps(noisy['held_out'])}."
    yield "## Clean, noisy and sysnoisy"
    yield "The same stars at each level, with a forest trained at that level. The paper gives figures for noisy alone."
    yield _table(_levels(results["simulated"]))
    if kepler:
        yield from _real_stars(results)
    yield "## Figures"
    yield "![Power spectra of six simulated pulsators](figure1.png)"
    yield "Figure 1. The simulated star of median power in each of six classes, with its four FliPer bands."
    yield "![Simulated stars in the Teff-FliPer plane](figure2.png)"
    yield "Figure 2. The noisy sample. Large symbols are the stars of Figure 1. Values under 0.01 are drawn at 0.01."
    yield "![Importance of each input](figure3.png)"
    yield "Figure 3. The importance of each input, and its standard deviation over trees. In the paper, Teff leads."


def _real_stars(results: Results) -> Iterator[str]:
    kepler, transfer, pi_men = results["kepler"], results["transfer"], results["pi_men"]
    yield "## Table 3: Kepler stars"
    yield (
        f"The row of {class_title('spb/beta_cephei')} rests on simulated stars, here and in Table 4, so the accuracies "
        f"leave it out. The forest's out-of-bag error, with that row, is {kepler['out_of_bag_error']:.3f}."
    )
    yield _table(_confusion(kepler["held_out"], published.TABLE_3))
    yield "## Table 4: Kepler stars without Teff"
    yield _table(_confusion(kepler["held_out_without_teff"], published.TABLE_4))
    splits = {KEPLER_TESTS[key]: test["splits"] for key, test in kepler["on_real_stars"].items()}
    yield f"One split holds few errors, so here is the accuracy on the real stars over {KEPLER_SPLITS} splits."
    spread = [[name, *map(percent, (fmean(shares), min(shares), max(shares)))] for name, shares in splits.items()]
    yield _table([["", "Mean", "Lowest", "Highest"], *spread])
    yield "## From simulated to real stars"
    yield "The shipped `paper` model has seen no real star. Its answers for all the Kepler pulsators, by group:"
    yield _table(_confusion(transfer["all"]))
    yield (
        "The simulator was adjusted while looking at four fifths of these stars, so the untuned fifth is the fair "
        "test. The summary above gives both."
    )
    if pi_men:
        said = ["`{}` calls it `{class_name}` ({probability:.2f})".format(n, **a) for n, a in pi_men["models"].items()]
        yield f"π Men (TIC 261136679), solar-like in the paper: {' and '.join(said)}."
    else:
        yield "π Men (TIC 261136679) has no usable light curve among the given stars, so it is left out of Figure 2."


def _summary(results: Results) -> Rows:
    noisy, kepler = results["simulated"]["noisy"], results.get("kepler")
    table_2, table_3, table_4 = map(score_counts, (published.TABLE_2, published.TABLE_3, published.TABLE_4))
    draws = f"{published.MONTE_CARLO_DRAWS} Monte Carlo draws"
    rows = [
        ["", "Here", "Paper"],
        ["Simulated stars (Table 2)", _share(noisy["held_out"]), _share(table_2)],
        ["Simulated solar-like stars found", _solar(noisy["held_out"]), _solar(table_2)],
        ["Simulated stars, out-of-bag error", f"{noisy['out_of_bag_error']:.3f}", f"{published.OUT_OF_BAG_ERROR}"],
        [f"Simulated stars, {draws}", _share(noisy["monte_carlo"]), "-"],
    ]
    if kepler:
        real, transfer = kepler["on_real_stars"], results["transfer"]
        rows += [
            ["Kepler stars (Table 3)", _share(real["held_out"]), _share(table_3)],
            ["Kepler stars without Teff (Table 4)", _share(real["held_out_without_teff"]), _share(table_4)],
            [f"Kepler stars, {draws}", _share(real["monte_carlo"]), f"{published.MONTE_CARLO_SHARE:.0%}"],
        ]
        for name, scores in {"all": transfer["all"], "the untuned fifth of": transfer["unseen"]}.items():
            if scores:
                rows.append([f"Trained on simulated, tried on {name} Kepler stars", _share(scores), "-"])
                rows.append(["Of these, solar-like stars found", _solar(scores), "-"])
    return rows


def _samples(simulated: Results, kepler: Results | None) -> Rows:
    def real(name: str) -> str:
        if not kepler:
            return "-"
        found, added = kepler["real_stars"].get(name, 0), kepler["simulated_stars"].get(name)
        return f"{found:,}" + (f" + {added} simulated" if added else "")

    ours, theirs = simulated["stars"], (published.SIMULATED_STARS, published.KEPLER_STARS)
    return [
        ["Class", "Simulated, here", "Simulated, paper", "Kepler, here", "Kepler, paper"],
        *([class_title(n), f"{ours[n]:,}", f"{theirs[0][n]:,}", real(n), f"{theirs[1][n]:,}"] for n in PAPER_CLASSES),
    ]


def _levels(simulated: Results) -> Rows:
    rows = [["Level", "Accuracy", "95% interval", "Solar-like found", "Out-of-bag error", "Without Teff"]]
    for level, found in simulated.items():
        test, without = found["held_out"], percent(found["held_out_without_teff"]["accuracy"])
        interval = " to ".join(map(percent, test["accuracy_interval"]))
        rows.append([level, _share(test), interval, _solar(test), f"{found['out_of_bag_error']:.3f}", without])
    return rows


def _confusion(ours: Results, paper: dict[str, dict[str, int]] | None = None) -> Rows:
    names = list(paper or ours["classes"])
    rows = [["", *map(class_title, names), "Found"]]
    for label in (name for name in names if name in ours["confusion"]):
        here, there = ours["confusion"][label], (paper or {}).get(label, {})
        cells = [
            f"{here.get(n, 0)} ({there[n]})" if n in there else f"{here[n]:,}" if here.get(n) else "" for n in names
        ]
        recall = f" ({percent(there.get(label, 0) / sum(there.values()))})" if there else ""
        rows.append([class_title(label), *cells, percent(ours["classes"][label]["recall"]) + recall])
    return rows


def _overlaps(scores: Results) -> str:
    confusion, names = scores["confusion"], list(scores["confusion"])
    pairs = [(confusion[a][b] + confusion[b][a], a, b) for k, a in enumerate(names) for b in names[k + 1 :]]
    worst = [f"{class_title(a)} and {class_title(b)} ({n})" for n, a, b in sorted(pairs, reverse=True)[:5] if n]
    return f"{', '.join(worst) or 'nowhere'}, of {scores['stars'] - scores['right']} errors"


def _share(scores: Results) -> str:
    return f"{scores['accuracy']:.1%} ({scores['right']:,} of {scores['stars']:,})"


def _solar(scores: Results) -> str:
    return percent(scores["classes"].get("solar_like", {}).get("recall"))


def _table(rows: Rows) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(map(str, cells)) + " |"

    return "\n".join([line(rows[0]), "|---|" + "--:|" * (len(rows[0]) - 1), *map(line, rows[1:])])
