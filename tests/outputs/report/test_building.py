import json
import os
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from made_up_results import made_up_table, write_curve

import fliperclass
from fliperclass import UsageError
from fliperclass.classes import CLASSES
from fliperclass.cli import main
from fliperclass.outputs.plots.style import looks
from fliperclass.outputs.report.charts import charts, thinned
from fliperclass.outputs.report.overview import Overview, cause_of
from fliperclass.outputs.report.selection import Selection
from fliperclass.outputs.report.stars import key_suffixes

TABLE = made_up_table(500)


def selection(**changes):
    plain = Selection(plots=5, rows=1000, order="uncertain", classes=(), flags=(), detected=False, stars=())
    return replace(plain, **changes)


def page_data(folder):
    head, columns = next(folder.glob("report_files/data.*.js")).read_text().splitlines()
    data = json.loads(json.loads(head.removeprefix("const REPORT = JSON.parse(")[:-2]))
    return data | {"columns": json.loads(columns.removeprefix("REPORT.columns = ")[:-1])}


def column(folder, name):
    """A column of the page's table."""
    return next(json.loads(column["json"]) for column in page_data(folder)["columns"] if column["name"] == name)


def plots(folder):
    """The file and the problem of each star that was to be plotted."""
    ids = column(folder, "star_id")
    return {ids[int(row)]: (plot["file"], plot["problem"]) for row, plot in page_data(folder)["plots"].items()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_least_certain_are_plotted_and_all_are_listed():
    plotted, listed = selection().choose(TABLE)
    assert list(plotted) == list(TABLE.nsmallest(5, "probability").index)
    assert sorted(listed) == list(TABLE.index)


def test_conditions_narrow_the_selection_and_named_stars_add_to_it():
    named = TABLE["star_id"][7].lower().replace(" ", "")
    chosen = selection(
        order="confident", classes=["spb", "lpv"], flags=["short"], detected=True, stars=[named], plots=2
    )
    plotted, listed = chosen.choose(TABLE)
    meet = TABLE.query("class_name in ['spb', 'lpv'] and flags.str.contains('short') and oscillations == 'detected'")
    assert list(plotted) == [7, *meet.nlargest(2, "probability").index]
    assert chosen.describe(TABLE, plotted, listed) == (
        "Plots were made for the 2 most certain stars of class spb or lpv, flagged short, with oscillations detected"
        " and 1 named star."
    )


@pytest.mark.parametrize("wrong", [{"classes": ["giant"]}, {"flags": ["shor"]}, {"stars": ["TIC 2"]}])
def test_a_selection_that_names_nothing_is_refused(wrong):
    with pytest.raises(UsageError, match="the results have no"):
        selection(**wrong).choose(TABLE)


def test_a_bare_number_names_a_star_only_if_it_is_unique():
    table = TABLE.head(3).assign(star_id=["KIC 7", "TIC 7", "EPIC 8"])
    assert list(selection(stars=["008"], plots=0).choose(table)[0]) == [2]
    with pytest.raises(UsageError, match="could be KIC 7 or TIC 7"):
        selection(stars=["7"]).choose(table)


def test_no_two_rows_share_a_key():
    files = ["/a/s1.fits", "/a/s2.fits", "/b/s2.fits", "", "", "/a/s1.fits"]
    table = TABLE.head(6).assign(star_id=["TIC 1"] * 5 + ["TIC 2"], files=files)
    suffixes = list(key_suffixes(table))
    assert len(set(suffixes[:5])) == 5
    assert (suffixes[0], suffixes[5]) == ("/s1.fits", "")


def test_a_colon_or_semicolon_in_a_name_is_no_part_of_the_cause():
    row = {"star_id": "x", "files": "/data/run: 3;; b.csv", "message": "run: 3; b.csv: too short: 12 good points"}
    assert cause_of(row) == "too short"


def test_the_kiel_diagram_has_giants_at_the_top_right_and_sets_estimates_apart():
    stars = TABLE.head(3).assign(teff=4800.0, logg=[2.4, 3.0, 2.0], evolutionary_state=["heb", "", ""], row=0)
    stars["oscillations"] = ["detected", "detected", "not_detected"]
    chart = charts(stars, looks(list(CLASSES)))[1].item["doc"]["roots"][0]["attributes"]
    assert chart["x_range"]["attributes"]["flipped"]
    assert chart["y_range"]["attributes"]["flipped"]
    fills = {
        part["attributes"]["name"]: part["attributes"]["glyph"]["attributes"]["fill_alpha"]["value"]
        for part in chart["renderers"]
    }
    assert fills == {"Helium burning": 0.7, "Other detections": 0.7, "Estimated from granulation": 0}


def test_plots_that_cannot_be_drawn_again_are_kept_and_not_claimed(tmp_path):
    path, site = write_curve(tmp_path / "star.csv"), tmp_path / "site"
    table = fliperclass.classify(path)
    assert fliperclass.report(table, site).scope == "Plots were made for every classified star."
    file, _ = plots(site)["star"]
    path.unlink()
    assert fliperclass.report(table, site).scope == "Plots were asked for every classified star; none could be drawn."
    assert plots(site)["star"][0] == file
    assert "from an earlier build" in plots(site)["star"][1]
    before = contents(site)
    with pytest.raises(UsageError, match="no plot could be drawn"):
        fliperclass.report(TABLE, site, plots=1)
    assert contents(site) == before
    assert site / "report_files" / file in before


@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9"), "a\\b"], ids=["not utf-8", "backslash"])
def test_any_file_name_gets_its_plots(tmp_path, name):
    write_curve(tmp_path / "curves" / f"{name}.csv")
    fliperclass.classify(tmp_path / "curves", output=tmp_path / "stars.csv")
    made = fliperclass.report((tmp_path / "stars.csv").rename(tmp_path / f"{name}.csv"), tmp_path / name)
    assert made.problems == []
    assert len(list(made.page.parent.rglob("*.webp"))) == 1


def test_any_labels_file_can_start_a_report_and_another_file_is_refused(tmp_path):
    (tmp_path / "mine.csv").write_text("tic,class\n8,Solar-like\n")
    fliperclass.report(TABLE, tmp_path / "site", plots=0, labels=tmp_path / "mine.csv")
    assert page_data(tmp_path / "site")["labels"][0]["records"] == [{"star_id": "TIC 8", "label": "solar_like"}]
    with pytest.raises(UsageError, match=r"a\.csv"):
        fliperclass.report(TABLE, tmp_path / "site", plots=0, labels=write_curve(tmp_path / "a.csv"))


def test_a_cut_table_says_so_and_the_overview_still_covers_all(tmp_path):
    made = fliperclass.report(TABLE, tmp_path, plots=0, rows=30)
    wanted = [*TABLE["star_id"][TABLE["status"] == "error"], *TABLE.nsmallest(20, "probability")["star_id"]]
    assert column(tmp_path, "star_id") == wanted
    page = made.page.read_text(encoding="utf-8")
    assert "<b>500</b> stars" in page
    assert "covers all 500 stars; the table holds 30" in page


def test_failures_are_counted_by_cause():
    overview = Overview.of(TABLE)
    assert [(failure.cause, failure.stars) for failure in overview.failures] == [
        ("too short", 6),
        ("the flux is constant", 4),
    ]
    assert overview.flags["short"] == TABLE["flags"].str.contains("short").sum()


def test_thinning_a_chart_keeps_outliers_and_rare_classes():
    stars = made_up_table(30_000).dropna(subset="teff").assign(row=0, series="quiet")
    stars.loc[5, "fp07"], stars.loc[29_000, "series"] = 1e12, "roap"
    kept = thinned(stars, np.log10(stars["fp07"]))
    assert len(kept) < 10_000
    assert {5, 29_000} <= set(kept.index)


def test_a_moved_or_changed_curve_costs_only_its_own_star(tmp_path):
    paths = [write_curve(tmp_path / "curves" / f"{name}.csv") for name in ("kept", "moved", "changed")]
    fliperclass.classify(tmp_path / "curves", output=tmp_path / "stars.parquet")
    paths[1].unlink()
    write_curve(paths[2], days=20)
    site = tmp_path / "site"
    result = CliRunner().invoke(main, ["report", str(tmp_path / "stars.parquet"), "-o", str(site), "--jobs", "1"])
    assert result.exit_code == 0
    assert "missing or incomplete: 2" in result.stderr
    stars = plots(site)
    assert (site / "report_files" / stars["kept"][0]).is_file()
    assert stars["kept"][1] == ""
    assert stars["moved"] == ("", f"A light curve has moved or was deleted: {paths[1]}")
    assert "has changed" in stars["changed"][1]


def test_a_lost_model_is_named_and_can_be_given(tmp_path):
    fliperclass.save_model(fliperclass.load_model("paper"), tmp_path / "mine.npz")
    table = fliperclass.classify(write_curve(tmp_path / "star.csv"), model=tmp_path / "mine.npz")
    moved = (tmp_path / "mine.npz").rename(tmp_path / "moved.npz")
    assert "was not found" in fliperclass.report(table, tmp_path / "site").problems[0]
    assert plots(tmp_path / "site")["star"][0]
    assert fliperclass.report(table, tmp_path / "site", model=moved).problems == []


@pytest.mark.parametrize("name", ["index.html", "report_files/thesis.tex"])
def test_a_users_own_site_is_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="choose another folder"):
        fliperclass.report(TABLE, tmp_path, plots=0)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_rebuilding_keeps_the_users_files_and_drops_old_plots(tmp_path):
    site = tmp_path / "site"
    fliperclass.report(fliperclass.classify(write_curve(tmp_path / "star.csv")), site)
    mine = [site / "labels.csv", site / "report_files" / "notes.txt"]
    for path in mine:
        path.write_text("mine")
    fliperclass.report(TABLE, site, plots=0)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert not list(site.rglob("*.webp"))


def test_an_interrupted_build_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    fliperclass.report(TABLE, tmp_path, plots=0)
    before = contents(tmp_path)

    def interrupt(table):
        raise KeyboardInterrupt

    monkeypatch.setattr(Overview, "of", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fliperclass.report(TABLE.head(9), tmp_path, plots=0)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "table",
    [
        TABLE[TABLE["status"] == "error"],
        TABLE.head(3).assign(teff=np.nan),
        TABLE.head(3)[["star_id", "class_name"]],
    ],
    ids=["all failed", "no teff", "two columns"],
)
def test_sparse_tables_make_a_report(tmp_path, table):
    table.to_csv(tmp_path / "stars.csv", index=False)
    made = fliperclass.report(tmp_path / "stars.csv", tmp_path / "site", jobs=1)
    assert sorted(column(tmp_path / "site", "star_id")) == sorted(table["star_id"])
    assert "No star has both Teff" in made.page.read_text(encoding="utf-8")
