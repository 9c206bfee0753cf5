import io
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from made_up_results import pulsation, write_curve
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pypdf import PdfReader
from scipy.ndimage import binary_dilation

import fliperclass
from fliperclass import InputError, LightCurve, Spectrum, UsageError
from fliperclass.cli import main
from fliperclass.outputs.plots.axes import decades, extremes, number, round_ticks
from fliperclass.outputs.plots.curves import Timeline, thinned
from fliperclass.outputs.plots.panel import Label, PlacedFigure
from fliperclass.outputs.plots.spectra import mean_spectrum
from fliperclass.outputs.plots.star import star_figure
from fliperclass.outputs.plots.style import styled
from fliperclass.pipeline import inspect


def curve(teff=6900, star_id="test", **shape):
    return LightCurve(*pulsation(**shape), flux_unit="ppm", teff=teff, star_id=star_id)


def panels(figure):
    return {axes.get_label(): axes for axes in figure.axes}


def texts(figure):
    figure.savefig(io.BytesIO(), format="raw", dpi=30)
    return [text.get_text() for text in figure.findobj(matplotlib.text.Text)]


def labelled_line(axes, words):
    return next(line for line in axes.lines if words in line.get_label())


def run(*words):
    return CliRunner().invoke(main, ["plot", *map(str, words)], catch_exceptions=False)


def test_the_figure_shows_the_tables_numbers():
    star = curve()
    row, figure = fliperclass.classify(star).iloc[0], fliperclass.plot(star)
    axes, shown = panels(figure), texts(figure)
    assert list(axes) == ["light curve", "fold", "spectrum", "amplitudes", "plane", "probabilities"]
    _, _, period, _, error, _ = axes["fold"].get_title("left").split()
    assert float(period) == pytest.approx(row["period"], abs=row["period_err"] / 2)
    assert float(period) == pytest.approx(0.55, rel=1e-3)
    assert len(period) == len(error)
    assert len(error.lstrip("0.")) <= 2
    assert labelled_line(axes["spectrum"], "noise").get_ydata()[0] == pytest.approx(row["noise"])
    assert axes["plane"].lines[-1].get_xydata()[0] == pytest.approx([6900, row["fp07"]])
    assert axes["probabilities"].patches[0].get_width() == pytest.approx(row["probability"])
    for column in ("fp07", "fp7", "fp20", "fp50"):
        assert any(number(row[column]) in text for text in shown)
    assert any(text.startswith("Weighed most: ") for text in shown)


def test_removed_points_are_marked():
    time_d, flux_ppm = pulsation(period_d=3.0, amplitude_ppm=1000)
    flux_ppm[[300, 700]] += 5e4
    axes = panels(fliperclass.plot(LightCurve(time_d, flux_ppm, flux_unit="ppm")))["light curve"]
    assert list(labelled_line(axes, "2 points removed").get_xdata()) == pytest.approx(time_d[[300, 700]])


@pytest.fixture(scope="module")
def giant(shared):
    """KIC 9145955, with numax = 131 and dnu = 11.0 µHz (Yu et al. 2018)."""
    return fliperclass.analyse(shared / "more_stars/kepler_long/KIC9145955.csv.gz", teff=4925)


def test_a_giant_shows_its_fit_and_needs_no_model_panels(giant):
    axes = panels(giant.plot())
    assert list(axes) == ["light curve", "oscillations", "spectrum", "echelle"]
    assert labelled_line(axes["oscillations"], "numax").get_xdata()[0] == pytest.approx(131, rel=0.03)
    for label, fitted in [("background", giant.seismic.background), ("envelope", giant.seismic.model)]:
        frequency_uhz, psd = labelled_line(axes["spectrum"], label).get_data()
        assert psd == pytest.approx(fitted(frequency_uhz))


def test_radial_modes_line_up_under_their_mark_in_the_echelle_diagram(giant):
    (axes,) = giant.plot_echelle().axes
    assert axes.get_xlim()[1] == pytest.approx(11.0, rel=0.015)
    ridge = axes.collections[0].get_array().data.mean(axis=0)
    column = int(axes.lines[0].get_xdata()[0] / axes.get_xlim()[1] * len(ridge))
    assert ridge[column - 1 : column + 2].max() > 4 * np.median(ridge)
    with pytest.raises(InputError, match="no Δν"):
        fliperclass.analyse(curve()).plot_echelle()


def test_the_row_decides_on_the_fold_and_on_the_heading():
    (star,) = inspect(curve())
    star.row.update(period=np.nan, class_name="solar_like", oscillations="not_detected")
    figure = star_figure(star)
    assert "fold" not in panels(figure)
    assert any(text.startswith("Solar-like by granulation alone") for text in texts(figure))


@pytest.mark.parametrize("period_d", [0.55, 0.5455, 0.101])  # on a bin of the plain spectrum, and between two
def test_a_pulsators_amplitude_is_read_off_in_cycles_per_day(period_d):
    axes = panels(fliperclass.plot(curve(period_d=period_d, amplitude_ppm=20_000)))["amplitudes"]
    per_day, amplitude = axes.lines[0].get_data()
    assert (axes.get_yscale(), axes.get_ylabel()) == ("linear", "Amplitude (ppt)")
    assert amplitude.max() == pytest.approx(20, rel=0.03)
    assert per_day[amplitude.argmax()] == pytest.approx(1 / period_d, abs=0.01)


def test_no_text_covers_data_or_other_text(shared):
    sources = [next((shared / "stars/kepler").glob("KIC8110811*")), curve(star_id="a long name " * 20, teff=np.nan)]
    for figure in map(fliperclass.plot, sources):
        renderer = FigureCanvasAgg(figure).get_renderer()
        drawn = [axes for axes in figure.axes if axes.axison]
        words = [*figure.texts, *(text for axes in figure.axes for text in axes.findobj(Label))]
        boxes = [text.get_window_extent(renderer) for text in words if text.get_text()]
        assert len(boxes) > 20
        for box in boxes:
            assert sum(box.padded(-2).overlaps(other) for other in boxes) == 1
            points = (line.get_transform().transform(line.get_xydata()) for axes in drawn for line in axes.lines)
            assert not any(box.padded(-2).count_contains(xy) for xy in points if len(xy) > 20 and inside(box, drawn))


def inside(box, all_axes):
    return any(axes.bbox.overlaps(box) for axes in all_axes)


def test_quick_ticks_stand_where_matplotlibs_own_do():
    def ink(usual):
        with styled():
            figure = PlacedFigure(figsize=(3, 2), dpi=150)
            axes = figure.panel("", (0.7, 2.8, 0.5, 1.8))
            axes.set(xscale="log", xlim=(2, 3000), ylim=(-7, 12))
            decades(axes.xaxis, 2, 3000, plain=True)
            round_ticks(axes.yaxis)
            if usual:
                axes.tick_params(direction="out")
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., 0] < 140

    quick, usual = ink(False), ink(True)
    assert quick.sum() == pytest.approx(usual.sum(), rel=0.2)
    assert not (quick & ~binary_dilation(usual, np.ones((9, 9)))).any()
    assert not (usual & ~binary_dilation(quick, np.ones((9, 9)))).any()


def test_a_temperature_is_taken_for_one_star_only(tmp_path):
    assert any("Teff 7100 K" in text for text in texts(fliperclass.plot(curve(), teff=7100)))
    paths = [write_curve(tmp_path / f"{name}.csv") for name in "ab"]
    assert run(*paths, "--teff", 7100, "-o", tmp_path / "a.png").exit_code == 2


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_only_an_earlier_figure_is_replaced(tmp_path, suffix):
    output = tmp_path / f"star.{suffix}"
    for _ in range(2):
        assert fliperclass.save_plots(curve(), output).files == [output]
    matplotlib.figure.Figure().savefig(output)
    mine = output.read_bytes()
    with pytest.raises(UsageError, match="not overwritten"):
        fliperclass.save_plots(curve(), output)
    assert output.read_bytes() == mine


def test_a_spectrum_without_teff():
    figure = fliperclass.plot(fliperclass.power_spectrum(curve(teff=np.nan)))
    assert "light curve" not in panels(figure)
    assert "no Teff" in texts(figure)


def test_sectors_years_apart_at_two_cadences_share_one_axis():
    sectors = [curve(star_id="TIC 1"), curve(star_id="TIC 1", start_d=2500.0, cadence_s=600)]
    figure = fliperclass.plot(sectors)
    axes = panels(figure)["light curve"]
    assert np.ptp(axes.get_xlim()) < 60
    assert {"1400", "2500"} <= {label.get_text() for label in axes.get_xticklabels()}


def test_a_lightkurve_curve():
    import lightkurve

    time_d, flux_ppm = pulsation()
    assert "fold" in panels(fliperclass.plot(lightkurve.LightCurve(time=time_d, flux=1 + 1e-6 * flux_ppm)))


def test_dollars_stay_text_and_the_users_settings_play_no_part():
    star_id = r"$\nosuchcommand$ a_b <i>"
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "figure.autolayout": True}):
        before = dict(matplotlib.rcParams.copy())
        assert star_id in texts(fliperclass.plot(curve(star_id=star_id)))
        assert dict(matplotlib.rcParams.copy()) == before


def test_python_refuses_several_stars_and_names_a_failure(tmp_path):
    with pytest.raises(UsageError, match="one star"):
        fliperclass.plot([curve(star_id="a"), curve(star_id="b")])
    with pytest.raises(InputError, match=r"brief\.csv.*too short"):
        fliperclass.plot(write_curve(tmp_path / "brief.csv", days=1))


def test_a_new_process_writes_a_png_without_pyplot(tmp_path):
    script = (
        "import sys, fliperclass; fliperclass.save_plots(*sys.argv[1:]); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, write_curve(tmp_path / "a.csv"), tmp_path / "a.png"], check=True)
    assert matplotlib.image.imread(tmp_path / "a.png").shape[1] == 2100


def test_several_stars_get_pages_or_files_and_a_failure_is_reported(tmp_path):
    curves = tmp_path / "curves"
    for name, days in [("one/lc", 27), ("two/LC", 20), ("brief", 1)]:
        write_curve(curves / f"{name}.csv", days=days)
    result = run(curves, "-o", tmp_path / "all.pdf", "--jobs", 2)
    assert result.exit_code == 1
    assert "brief.csv" in result.stderr
    pdf = (tmp_path / "all.pdf").read_bytes()
    assert ["Power spectrum" in page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages] == [True, True]
    assert b"/Type3" not in pdf
    run(curves, "-o", tmp_path / "star.svg")
    assert {path.name for path in tmp_path.glob("*.svg")} == {"star_lc.svg", "star_LC_2.svg"}


@pytest.mark.parametrize(("output", "days", "status"), [("a.csv", 27, 2), ("no/a.png", 27, 2), ("a.pdf", 1, 1)])
def test_a_refusal_or_failure_writes_nothing(tmp_path, output, days, status):
    path = write_curve(tmp_path / "a.csv", days=days)
    before = path.read_bytes()
    assert run(path, "-o", tmp_path / output).exit_code == status
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == {path: before}


def test_thinning_keeps_a_brief_eclipse():
    flux = np.random.default_rng(0).normal(size=2_000_000)
    flux[1_234_567] = -9
    kept = thinned(flux)
    assert len(kept) < 9_000
    assert 1_234_567 in kept


@given(st.lists(st.lists(st.integers(-3, 3), min_size=1, max_size=5), min_size=1, max_size=5))
def test_extremes_are_those_of_each_run(runs):
    starts = np.cumsum([0, *map(len, runs)])[:-1]
    expected = {start + run.index(pick(run)) for start, run in zip(starts, runs, strict=True) for pick in (min, max)}
    assert set(extremes(np.concatenate(runs).astype(float), starts)) == expected


def test_a_timeline_closes_only_long_gaps():
    time_d = np.array([2458000.0, 2458010, 2458400, 2458401])
    assert list(Timeline(time_d)(time_d)) == [0, 10, 13, 14]


def test_kepler_times_are_shown_as_kepler_counts_them():
    time_d = np.array([2455433.0, 2455440]) - 2457000
    assert list(Timeline(time_d, "Kepler")(time_d)) == [600, 607]


def test_a_slow_pulsator_is_folded_without_the_harm_of_its_trend():
    dots = panels(fliperclass.plot(curve(period_d=4.9)))["fold"].lines[0].get_ydata()
    assert np.std(np.diff(dots)) < 0.4  # per cent; the noise alone gives 0.28


def test_spectra_are_averaged_as_far_as_each_reaches():
    frequency_uhz, psd = mean_spectrum(
        [Spectrum(np.full(101, 2.0), 1.0, 5000, 27), Spectrum(np.full(101, 4.0), 2.0, 2500, 27)]
    )
    assert (frequency_uhz[0], frequency_uhz[-1]) == (1, 200)
    assert list(psd) == [3] * 100 + [4] * 100
