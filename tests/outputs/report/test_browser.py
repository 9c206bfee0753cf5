"""The report as its users meet it: opened from disk in Chromium."""

import csv
import shutil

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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return fliperclass.report(TABLE, tmp_path_factory.mktemp("site"), plots=0).page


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
    expect(page.locator("#plot")).to_have_js_property("naturalWidth", 1575)
    page.click("text=Clear >> nth=0")
    cells(page, "star_id").first.click()
    press(page, "a", "2", "s", "8", "8", "2", "2", "e", "x")
    page.wait_for_url("**star=7")
    page.reload()
    expect(page.locator("#position")).to_have_text("8 / 8")
    expect(page.locator("#progress")).to_have_text("6 labelled")
    expect(cells(page, "verdict").nth(2)).to_have_text("skipped")

    given = [table["class_name"].iloc[0], "delta_scuti", "", "rr_lyrae", "rr_lyrae", "delta_scuti", "delta_scuti", ""]
    expected = table.assign(label=given).query("label != ''")
    found = {row["star_id"]: (row["label"], float(row["teff"])) for row in download(page, labels)}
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
    page.fill("[name=min]", "0.5")
    page.fill("[name=max]", "0.95")
    expect_stars(page, stars := stars[stars["probability"].between(0.5, 0.95)])
    page.select_option("[name=oscillations]", "not_detected")
    expect_stars(page, stars := stars[stars["oscillations"] == "not_detected"])
    page.click(".tabulator-col[tabulator-field=star_id]")
    expect_stars(page, stars.sort_values("star_id", key=lambda ids: ids.str[4:].astype(int)))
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
    press(page, "n", "a")  # there is no answer to accept
    expect(page.locator("#plot-problem")).to_contain_text("the flux is constant")
    expect(page.locator("#progress")).to_have_text("0 labelled")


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
    assert page.locator("img[src=x], b:has-text('é')").count() == 0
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
    visit(page, site, "view=stars&star=20")
    visit(other, site, "view=stars&star=21")
    press(page, "a")
    press(other, "a")
    expect(page.locator("#progress")).to_have_text("2 labelled")


def test_a_full_storage_is_announced(page, site):
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }")
    visit(page, site, "view=stars&star=first")
    press(page, "a")
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("#download")).to_be_enabled()
