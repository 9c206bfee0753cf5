"""The report as its users meet it: in Chromium, and where verdicts are at stake in Firefox too."""

import csv
import json
import os
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from click.testing import CliRunner
from made_up_results import made_up_table, write_curve
from playwright.sync_api import expect

import fliperclass
from fliperclass.cli import main
from fliperclass.inputs import read_labels

expect.set_options(timeout=20_000)
TABLE = made_up_table(400)
BY_DOUBT = TABLE[TABLE["status"] == "ok"].sort_values("probability")
IDS = list(BY_DOUBT["star_id"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return fliperclass.report(TABLE, tmp_path_factory.mktemp("site"), plots=0).page


@pytest.fixture(scope="module")
def pulsators(tmp_path_factory):
    """A table of four stars that can be plotted, TIC 1 to TIC 4, the last being the most certain."""
    folder = tmp_path_factory.mktemp("curves")
    for k in range(1, 5):
        write_curve(folder / f"TIC{k}.csv", period_d=0.1 * k + 0.3, seed=k)
    return fliperclass.classify(folder).sort_values("star_id").assign(probability=[0.6, 0.7, 0.8, 0.9])


@contextmanager
def serving(root):
    """The address of a server of the folder `root[0]`, which lets browsers keep its files for an hour."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=root[0])

        def end_headers(self):
            self.send_header("Cache-Control", "max-age=3600")
            super().end_headers()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def visit(page, path, address="view=stars"):
    page.goto("about:blank")
    page.goto(f"{path.as_uri()}#{address}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def cells(page, field):
    return page.locator(f".tabulator-cell[tabulator-field={field}]")


def expect_stars(page, stars):
    expect(page.locator("#matches")).to_have_text(f"{len(stars)} of {len(TABLE)}")
    for place, star_id in enumerate(stars["star_id"][:3]):
        expect(cells(page, "star_id").nth(place)).to_have_text(star_id)


def download(page, path, button="#download"):
    with page.expect_download() as event:
        page.click(button)
    event.value.save_as(path)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stored(page):
    """The label of each star that has a verdict."""
    return page.evaluate("Object.fromEntries(verdicts.entries().map(([key, { label }]) => [key, label]))")


def expect_text(page, selector, text):
    """Wait until the text is in view. Unlike Playwright's `expect`, this works in Firefox too."""
    found = f"[...document.querySelectorAll({json.dumps(selector)})]"
    shown = "(node) => node.checkVisibility() && node.textContent.trim()"
    page.wait_for_function(f"{found}.map({shown}).includes({json.dumps(text)})")


def expect_open(page, star_id):
    expect_text(page, "#star-name", star_id)


def pixels(page):
    """A digest of the picture in the pane, as the browser has it."""
    page.wait_for_function("byId('plot').complete && byId('plot').naturalWidth > 0")
    return page.evaluate(
        """(() => {
          const canvas = new OffscreenCanvas(400, 240).getContext("2d");
          canvas.drawImage(document.getElementById("plot"), 0, 0, 400, 240);
          return canvas.getImageData(0, 0, 400, 240).data.reduce((sum, byte) => (31 * sum + byte) % 1000000007);
        })()"""
    )


def run(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_classify_vet_reload_download_train_and_evaluate(page, tmp_path):
    curves, results, labels = tmp_path / "curves", tmp_path / "stars.csv", tmp_path / "labels.csv"
    for k in range(8):
        write_curve(curves / f"TIC{k + 1}.csv", period_d=0.5 if k % 2 else 0.06, amplitude_ppm=3e3 * 2**k, seed=k)
    catalog = {"star_id": [f"TIC {k + 1}" for k in range(8)], "teff": [6500.0 + 100 * k for k in range(8)]}
    table = fliperclass.classify(curves, catalog=catalog, output=results).sort_values("probability", kind="stable")
    run("report", results, "-o", tmp_path / "site", "--plots", 2, "--jobs", 2)

    visit(page, tmp_path / "site" / "index.html", "")
    page.click("#start")
    expect(page.locator("#position")).to_have_text("1 / 2")
    expect(page.locator("#plot")).to_have_js_property("complete", True)
    page.click("#clear")
    cells(page, "star_id").first.click()
    press(page, "a", "2", "s", "8", "8", "2", "2", "e", "ArrowLeft", "x")
    page.reload()
    expect(page.locator("#position")).to_have_text("8 / 8")
    expect(page.locator("#progress")).to_have_text("6 labelled")
    expect(cells(page, "verdict").nth(2)).to_have_text("skipped")

    given = [table["class_name"].iloc[0], "delta_scuti", "", "rr_lyrae", "rr_lyrae", "delta_scuti", "delta_scuti", ""]
    expected = table.assign(label=given).query("label != ''")
    found = {row["star_id"]: (row["label"], float(row["teff"])) for row in download(page, labels) if row["label"]}
    assert found == {star.star_id: (star.label, star.teff) for star in expected.itertuples()}

    run("train", curves, "--labels", labels, "--method", "paper", "-o", tmp_path / "mine.npz")
    assert set(fliperclass.load_model(tmp_path / "mine.npz").description.classes) == set(expected["label"])
    run("train", curves, "--labels", labels, "--base", "survey", "-o", tmp_path / "more.npz")
    again = fliperclass.classify(curves, catalog=catalog, model=tmp_path / "more.npz")
    assert fliperclass.evaluate(again, labels)["right"] > fliperclass.evaluate(results, labels)["right"]
    scores = fliperclass.evaluate(results, labels)
    assert (scores["stars"], scores["right"]) == (6, (expected["label"] == expected["class_name"]).sum())


def test_filters_and_sorting_agree_with_pandas(page, site):
    visit(page, site)
    stars = TABLE.sort_values("probability")
    expect_stars(page, stars)
    page.select_option("[name=flag]", "short")
    expect_stars(page, stars := stars[stars["flags"].str.contains("short")])
    page.select_option("#add-range", "probability")
    page.fill("[name='probability.min']", "0.5")
    page.fill("[name='probability.max']", "0.95")
    expect_stars(page, stars := stars[stars["probability"].between(0.5, 0.95)])
    page.select_option("[name=oscillations]", "not_detected")
    expect_stars(page, stars := stars[stars["oscillations"] == "not_detected"])
    page.click(".tabulator-col[tabulator-field=star_id]")
    expect_stars(page, stars.sort_values("star_id", key=lambda ids: ids.str[4:].astype(int)))
    page.click("#columns summary")
    page.check("#columns [value=fp07]")
    page.click("#matches")
    page.click(".tabulator-col[tabulator-field=fp07]")
    page.click(".tabulator-col[tabulator-field=fp07]")
    expect_stars(page, stars := stars.sort_values("fp07", ascending=False))
    page.select_option("[name=class]", name := stars["class_name"].iloc[0])
    expect_stars(page, stars := stars[stars["class_name"] == name])
    page.fill("[name=search]", stars["star_id"].iloc[-1].lower().replace(" ", "") + ".fits")
    expect_stars(page, stars.tail(1))


def test_the_overview_leads_to_its_stars(page, site):
    visit(page, site, "")
    expect(page.locator(".chart.drawn")).to_have_count(2)
    page.click("#classes >> text=Cepheid")
    expect_stars(page, BY_DOUBT[BY_DOUBT["class_name"] == "cepheid"])
    page.go_back()
    page.click(".totals >> text=failed")
    expect_stars(page, TABLE[TABLE["status"] == "error"])
    press(page, "n", "a", "2")  # a file that failed takes no class
    expect(page.locator("#plot-problem")).to_contain_text("the flux is constant")
    expect(page.locator("#progress")).to_have_text("0 labelled")
    page.click("#to-overview")
    page.click("#failures a:has-text('too short')")
    expect_stars(page, TABLE[TABLE["message"].str.contains("too short")])


def test_a_click_on_a_chart_opens_the_star(page, tmp_path):
    table = TABLE.head(3).assign(teff=[4000.0, 5000.0, 6250.0], fp07=[10.0, 100.0, 1000.0])
    visit(page, fliperclass.report(table, tmp_path, plots=0).page, "")
    page.locator("#fp07.drawn .bk-CartesianFrame").click(force=True)  # the middle of both logarithmic axes
    expect(page.locator("#star-name")).to_have_text(table["star_id"][1])


def test_keys_cross_pages_and_leave_typing_alone(page, site):
    visit(page, site)
    cells(page, "star_id").first.click()
    press(page, *["ArrowDown"] * 101, "q")
    expect(page.locator(".tabulator-row.current")).to_contain_text(BY_DOUBT["star_id"].iloc[102])
    page.keyboard.down("a")
    page.keyboard.down("a")  # held, so it repeats
    page.keyboard.up("a")
    press(page, "/", "a", "2", "Control+a", "Backspace", "Escape", "Control+a")
    expect(page.locator("#progress")).to_have_text("2 labelled")
    page.select_option("[name=verdict]", "accepted")
    expect_stars(page, BY_DOUBT.iloc[[102]])


def test_users_text_stays_text_and_comes_back_from_the_labels(page, tmp_path):
    markup = '<img src=x onerror="console.error(1)"></script><b>é\u2028'
    ids = [markup + "1", "=1+2", "-5", "@quoted", 'a,"b";c', "#7"]
    table = made_up_table(50).tail(7).assign(star_id=[*ids, "failed"], files=markup, flags=markup, model=markup)
    table = table.assign(class_name=[markup] * 6 + [""], message=markup, input_radius=2.5)
    visit(page, fliperclass.report(table, tmp_path / "site", plots=1).page, "")
    expect(page.locator("#failures")).to_contain_text("<img src=x")
    page.click("#to-stars")
    cells(page, "star_id").filter(has_text=markup).click()
    expect(page.locator("#star-name")).to_have_text(ids[0])
    assert page.locator("img[src=x], b:not(#star-name):has-text('é')").count() == 0
    cells(page, "star_id").first.click()
    press(page, *"aaaaaa")
    assert not any(row["star_id"].startswith(tuple("=+-@#")) for row in download(page, tmp_path / "labels.csv"))
    found = read_labels(tmp_path / "labels.csv", ("radius",)).lookup(ids)
    assert all(label.startswith("<img") for label in found["label"])
    assert list(found["radius"]) == [2.5] * 6


def test_verdicts_outlast_rebuilding_and_stay_with_their_report(page, tmp_path):
    def labelled_in(table, name):
        visit(page, fliperclass.report(table, tmp_path / name, plots=0).page)
        return expect(page.locator("#progress"))

    table = BY_DOUBT.head(5)
    labelled_in(table, "first")
    press(page, "n", "a", "a")
    labelled_in(table, "second").to_have_text("0 labelled")
    shutil.rmtree(tmp_path / "first")
    labelled_in(table, "first").to_have_text("2 labelled")

    (tmp_path / "first").rename(tmp_path / "moved")
    retrained = table.iloc[1:].assign(class_name="mine", probability=[0.9, 0.8, 0.7, 0.6])
    labelled_in(retrained, "moved").to_have_text("1 labelled")
    expect(cells(page, "verdict").last).to_contain_text("→")
    gone = download(page, tmp_path / "others.csv", "#download-others")
    assert [row["star_id"] for row in gone] == [table["star_id"].iloc[0]]
    labelled_in(TABLE.tail(5), "first").to_have_text("0 labelled")
    expect(page.locator("#download-others")).to_be_hidden()


def test_a_bare_name_does_not_carry_a_verdict_to_other_data(page, tmp_path):
    table = BY_DOUBT.head(2).assign(star_id="lc", n_points=[1000, 1200], rms_ppm=50.0)
    visit(page, fliperclass.report(table, tmp_path, plots=0).page, "view=stars&star=first")
    press(page, "a")
    expect(cells(page, "verdict")).to_have_text(["✓ accepted", ""])
    expect(page.locator("#namesake")).to_be_visible()


def test_two_tabs_keep_each_others_verdicts(page, site):
    other = page.context.new_page()
    visit(page, site, f"view=stars&star={IDS[20]}")
    visit(other, site, f"view=stars&star={IDS[21]}")
    press(page, "a")
    press(other, "a")
    expect(page.locator("#progress")).to_have_text("2 labelled")


def test_a_rebuild_behind_a_warm_cache_shows_each_star_its_own_plots(any_page, pulsators, tmp_path):
    page = any_page

    def build(**options):
        fliperclass.report(pulsators, tmp_path, plots=3, jobs=1, **options)

    build()
    with serving([tmp_path]) as address:
        page.goto(f"{address}#view=stars&star=first")
        seen = {}
        for star_id in ("TIC 1", "TIC 2", "TIC 3"):
            expect_open(page, star_id)
            seen[star_id] = pixels(page)
            press(page, "n" if star_id == "TIC 3" else "q")
        press(page, "p")
        assert len(set(seen.values())) == 3

        build(stars="4")  # every other star moves down one row
        page.reload()
        expect_text(page, ".plotted", "TIC 4")
        expect_open(page, "TIC 3")
        assert pixels(page) == seen["TIC 3"]
        press(page, "e")
        expect_open(page, "TIC 4")
        assert pixels(page) not in seen.values()
        assert stored(page) == {"TIC 1": "quiet", "TIC 2": "quiet", "TIC 3": "eclipsing"}


def test_a_tab_left_open_follows_a_rebuild_on_disk(any_page, pulsators, tmp_path):
    page = any_page
    visit(page, fliperclass.report(pulsators, tmp_path, plots=3, jobs=1).page, "view=stars&star=first")
    expect_open(page, "TIC 1")
    press(page, "q")
    fliperclass.report(pulsators.tail(3).assign(class_name="spb"), tmp_path, plots=2, order="confident", jobs=1)
    page.evaluate("void setTimeout(() => dispatchEvent(new Event('focus')))")  # the user comes back to the tab
    expect_text(page, "#matches", "3 of 3")
    expect_text(page, "#accept span", "Accept SPB")
    expect_open(page, "TIC 2")
    press(page, "a")
    assert stored(page) == {"TIC 1": "quiet", "TIC 2": "spb"}


def test_a_second_report_on_the_same_port_shows_its_own_stars_and_verdicts(any_page, tmp_path):
    page = any_page
    for name, table in [("first", BY_DOUBT.head(3)), ("second", BY_DOUBT.iloc[2:7])]:
        fliperclass.report(table, tmp_path / name, plots=0)
    for path in (tmp_path / "second").rglob("*"):
        os.utime(path, (1e9, 1e9))  # so that the server answers "not modified" for the first report's files
    root = [tmp_path / "first"]
    with serving(root) as address:
        page.goto(f"{address}#view=stars&star=first")
        expect_open(page, IDS[0])
        press(page, "a", "a", "a")
        expect_text(page, "#progress", "3 labelled")
        root[0] = tmp_path / "second"
        page.goto("about:blank")
        page.goto(f"{address}#view=stars")
        expect_text(page, "#matches", "5 of 5")
        assert stored(page) == {}


def test_typing_ids_passes_no_verdicts(any_page, tmp_path):
    page = any_page
    visit(page, fliperclass.report(TABLE, tmp_path, plots=0).page)
    expect_text(page, ".tabulator-cell", IDS[0])
    press(page, "/")
    for star_id in IDS[5:8]:
        page.keyboard.type(star_id.removeprefix("TIC "))
        press(page, "Enter")
        expect_open(page, star_id)
    assert stored(page) == {}
    press(page, "Escape", "q")
    expect_text(page, "#finished h2", "Finished")
    page.keyboard.type(IDS[8])  # the search has the keys again
    assert stored(page) == {IDS[7]: "quiet"}


def test_stray_presses_and_double_clicks_pass_no_further_verdicts(page, site):
    visit(page, site, "view=stars&star=first")
    page.click("[data-label=spb]")
    press(page, "Space", "Enter")
    page.dblclick("[data-label=lpv]")
    page.focus("[data-label=roap]")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert stored(page) == {IDS[0]: "spb", IDS[1]: "lpv", IDS[2]: "roap"}


def test_the_last_star_finishes_the_list_and_verdicts_can_be_undone(page, tmp_path):
    visit(page, fliperclass.report(BY_DOUBT.head(2), tmp_path, plots=0).page, "view=stars&star=first")
    press(page, "q", "e", "r", "r")
    expect(page.locator("#finished")).to_contain_text("Every star in it has a verdict")
    assert stored(page) == {IDS[0]: "quiet", IDS[1]: "eclipsing"}
    press(page, "ArrowLeft", "r", "z")
    expect_open(page, IDS[1])
    assert stored(page) == {IDS[0]: "quiet", IDS[1]: "eclipsing"}
    press(page, "z", "Control+z")
    expect_open(page, IDS[0])
    assert stored(page) == {}


def test_search_takes_any_spelling_and_says_what_the_filters_hide(page, tmp_path):
    table = BY_DOUBT.head(4).assign(star_id=["KIC 59009091", "KIC 5900909", "TIC 261136679", "a;b: c"])
    table = table.assign(class_name=["spb", "spb", "lpv", "spb"], files=["", "", "", "/x/a;;b: c.csv;/y/d\\e.csv"])
    visit(page, fliperclass.report(table, tmp_path, plots=0).page, "view=stars&class=spb")
    for text in ("KIC 005900909", "kplr005900909", "\u00a0 5900909\t", "kic5900909"):
        page.fill("[name=search]", text)
        expect(cells(page, "star_id")).to_have_text(["KIC 5900909"])
    page.fill("[name=search]", "kplr00590")
    expect(cells(page, "star_id")).to_have_count(2)
    page.fill("[name=search]", "b: C")
    press(page, "Enter")
    expect(page.locator("#facts")).to_contain_text("a;b: c.csv, d\\e.csv")
    page.fill("[name=search]", "TIC-261136679")
    expect(page.locator("#hidden-stars")).to_contain_text("The filters hide 1 star")
    page.click("#hidden-stars a")
    expect(cells(page, "star_id")).to_have_text(["TIC 261136679"])


def test_labels_follow_the_newest_table_and_sectors_keep_their_own(page, tmp_path):
    sectors = BY_DOUBT.head(2).assign(star_id="TIC 9", files=["/a/s1.fits", "/a/s2.fits"], teff=5000.0)
    visit(page, fliperclass.report(sectors, tmp_path / "site", plots=0).page, "view=stars&star=first")
    press(page, "q", "e")
    again = sectors[::-1].assign(files=["/b/s2.fits", "/b/s1.fits"], teff=6000.0, class_name="quiet")
    visit(page, fliperclass.report(again, tmp_path / "site", plots=0).page)
    found = {(row["key"], row["label"], row["teff"], row["predicted"]) for row in download(page, tmp_path / "a.csv")}
    assert found == {("TIC 9/s1.fits", "quiet", "6000", "quiet"), ("TIC 9/s2.fits", "eclipsing", "6000", "quiet")}
    visit(page, fliperclass.report(again, tmp_path / "other", plots=0, labels=tmp_path / "a.csv").page)
    assert stored(page) == {"TIC 9/s1.fits": "quiet", "TIC 9/s2.fits": "eclipsing"}


def test_two_peoples_labels_merge_and_their_disagreements_show(any_page, tmp_path):
    page = any_page
    theirs = tmp_path / "ben.csv"  # as a spreadsheet saves it
    lines = [
        "Star_ID;Label",
        f"{IDS[0].lower()};Quiet",
        f"{IDS[1]};γ Doradus",
        f"{IDS[2]};spb",
        f"{IDS[3]};",
        "KIC 5;lpv",
    ]
    theirs.write_text("\r\n".join(lines), encoding="utf-16")
    visit(page, fliperclass.report(TABLE, tmp_path / "site", plots=0).page, "view=stars&star=first")
    expect_open(page, IDS[0])
    press(page, "q", "e", "s")
    page.set_input_files("#labels-file", theirs)
    expect_text(page, "#notice-text", "ben.csv: verdicts on 5 stars were loaded, 1 of them not in this table.")
    expect_text(page, "#progress", "2 labelled")
    expect_text(page, ".tabulator-cell", "skipped")
    page.click("#disputed")
    expect_open(page, IDS[1])
    expect_text(page, ".side", "✚Eclipsing binary (given here)")
    expect_text(page, ".side", "■γ Doradus (ben.csv)")
    press(page, "3")
    expect_text(page, "#progress", "3 labelled")
    assert stored(page) == {IDS[0]: "quiet", IDS[1]: "gamma_dor", IDS[2]: "spb", IDS[3]: "", "KIC 5": "lpv"}


def test_a_colleague_goes_on_from_labels_files_or_starts_afresh(page, tmp_path):
    table = BY_DOUBT.head(5)
    for name, keys in [("anna", "qes"), ("ben", "qr")]:
        visit(page, fliperclass.report(table, tmp_path / name, plots=0).page, "view=stars&star=first")
        press(page, *keys)
        download(page, tmp_path / f"{name}.csv")
    fliperclass.write_table(table, results := tmp_path / "stars.csv")
    run(
        "report",
        results,
        "-o",
        tmp_path / "both",
        "--plots",
        0,
        *(f"--labels={tmp_path / n}.csv" for n in ("anna", "ben")),
    )
    visit(page, tmp_path / "both" / "index.html", "view=stars&star=first&verdict=none")
    expect_open(page, IDS[3])
    expect(page.locator("#disputed")).to_have_text("1 disputed")

    download(page, merged := tmp_path / "merged.csv")
    with pytest.warns(UserWarning, match="conflicting"):
        assert list(read_labels(merged).lookup(IDS[:3])["label"]) == ["quiet", "", ""]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#restart")
    page.reload()
    assert stored(page) == {}
    page.set_input_files("#labels-file", [merged, results])
    expect(page.locator("#notice")).to_contain_text("stars.csv was not loaded: it has no column named label")
    expect(page.locator("#disputed")).to_have_text("1 disputed")
    assert stored(page) == {IDS[0]: "quiet", IDS[1]: "eclipsing", IDS[2]: ""}


def test_a_range_of_stars_downloads_as_a_result_table(page, tmp_path):
    table = TABLE.assign(gaia=2**60 + TABLE.index, note="=a, b", period=1.2345678, period_err=4e-4, mass=1e-12)
    visit(page, fliperclass.report(table, tmp_path / "site", plots=0).page)
    expect(cells(page, "period").first).to_have_text("1.2346")
    page.select_option("#add-range", "numax")
    page.keyboard.type("20")
    page.fill("[name='numax.max']", "100")
    page.reload()
    expect_stars(page, wanted := table[table["numax"].between(20, 100)].sort_values("probability"))
    download(page, tmp_path / "list.csv", "#download-list")
    found = fliperclass.read_results(tmp_path / "list.csv").drop(columns="note")
    pd.testing.assert_frame_equal(found, fliperclass.read_results(wanted).drop(columns="note"), rtol=1e-12, atol=0)


def test_a_downloaded_list_can_be_exported(page, shared, tmp_path):
    giants = [next((shared / "stars/kepler").glob(f"{name}*")) for name in ("KIC8110811", "KIC10001796")]
    table = fliperclass.classify(giants, catalog=shared / "stars/labels.csv")  # numax is near 100 and 33 µHz
    visit(page, fliperclass.report(table, tmp_path / "site", plots=0).page, "view=stars&numax.max=60")
    download(page, tmp_path / "list.csv", "#download-list")
    exported = fliperclass.export(tmp_path / "list.csv", "pysyd", tmp_path / "pysyd")
    assert (list(exported["star_id"]), list(exported["message"])) == (["KIC 10001796"], [""])


def test_the_keys_leave_the_plots_whole_in_a_low_window(page, pulsators, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 600})
    visit(page, fliperclass.report(pulsators, tmp_path, plots=1).page, "view=stars&star=first")
    plot, keys = (page.locator(part).bounding_box() for part in ("#plot", "#vetting"))
    assert 340 < plot["height"] <= keys["y"] - plot["y"]
    assert keys["y"] + keys["height"] <= 600


def test_a_full_storage_is_announced(page, site):
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }")
    visit(page, site, "view=stars&star=first")
    press(page, "a")
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("#download")).to_be_enabled()
