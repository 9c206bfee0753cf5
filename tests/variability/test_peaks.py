import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from curves import curve, noise, times

from fliperclass.cli import main
from fliperclass.errors import InputError
from fliperclass.signal import segments
from fliperclass.variability import peaks


def star(time_d, modes, seed=0):
    flux = noise(time_d, seed=seed) + sum(ppm * np.cos(2 * np.pi * f * time_d + 0.7) for f, ppm in modes.items())
    return segments(curve(time_d, flux))


def test_the_errors_cover_frequency_amplitude_and_phase():
    sigmas = []
    for seed in range(60):
        found = peaks(star(times(), {7.123: 300}, seed))
        turn = np.angle(np.exp(1j * (found.phase[0] - 0.7 - 2 * np.pi * 7.123 * found.epoch[0])))
        misses = np.array([found.frequency[0] * 0.0864 - 7.123, found.amplitude[0] - 300, turn])
        sigmas.append(misses / [found.frequency_per_day_err[0], found.amplitude_err[0], found.phase_err[0]])
    assert np.std(sigmas, axis=0) == pytest.approx(1, abs=0.3)  # three errors of a scatter of 60


def test_harmonics_and_combinations_are_named():
    modes = {5.31: 9000, 7.07: 5000, 10.62: 2000, 12.38: 1000, 1.76: 600, 15.5: 300}
    found = peaks(star(times(), modes))
    assert found.frequency_per_day == pytest.approx(list(modes), abs=0.002)
    assert found.combination.tolist() == ["", "", "2f1", "f1+f2", "f2-f1", ""]


def test_a_crowd_of_modes_does_not_hide_itself():
    modes = dict.fromkeys(np.round(3 + 0.09 * np.arange(20) ** 1.05, 3), 500)
    assert np.sort(peaks(star(times(), modes)).frequency_per_day) == pytest.approx(list(modes), abs=0.003)


def test_a_large_slow_signal_leaves_no_false_peak():
    assert peaks(star(times(), {0.4: 200_000})).frequency_per_day == pytest.approx([0.4], abs=1e-4)


def test_noise_has_no_peaks():
    assert sum(len(peaks(star(times(), {}, seed)).peak) for seed in range(60)) <= 1


@pytest.mark.parametrize("later_d", [27.4, 110.0, 740.0])
def test_gaps_between_sectors_add_no_aliases(later_d):
    modes = {6.283: 3000, 9.871: 800}
    found = peaks(star(times(), modes) + star(times() + later_d, modes, seed=1))
    assert found.frequency_per_day == pytest.approx(list(modes), abs=5e-4)


def test_a_fast_mode_is_taken_from_the_sectors_that_sample_it():
    modes = {31.0: 2000}
    found = peaks(star(times(), modes) + star(times() + 27.4, modes) + star(times(600.0) + 54.8, modes))
    assert found.frequency_per_day == pytest.approx([31.0], abs=1e-3)


def test_a_spectrum_is_refused():
    with pytest.raises(InputError, match="needs the light curve"):
        peaks(segments(star(times(), {})[0].spectrum))


def test_the_command_lists_each_star_and_names_a_bad_file(tmp_path):
    for name, modes in {"a": {4.4: 900, 8.1: 500}, "b": {}, "c": {12.0: 700}}.items():
        made = star(times(), modes)[0].curve
        pd.DataFrame({"time_d": made.time_d, "flux_ppm": made.flux_ppm}).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "bad.csv").write_text("time_d,flux_ppm\n1,2\n2,3\n")
    call = ["peaks", *map(str, sorted(tmp_path.iterdir())), "-j", "1", "-o", str(tmp_path / "peaks.csv")]
    for _ in range(2):  # it may replace its own table
        result = CliRunner().invoke(main, call)
        assert (result.exit_code, "bad.csv" in result.output, "3 peak(s) of 3 star(s)" in result.output) == (
            1,
            True,
            True,
        )
    table = pd.read_csv(tmp_path / "peaks.csv")
    assert table.star_id.tolist() == ["a", "a", "c"]
    assert table.frequency_per_day.tolist() == pytest.approx([4.4, 8.1, 12.0], abs=0.002)


@pytest.mark.parametrize("text", ["star_id,files,status\nTIC 1,a.fits,ok\n", "time,flux\n1,2\n"])
def test_the_command_replaces_neither_results_nor_data(tmp_path, text):
    (tmp_path / "stars.csv").write_text(text)
    result = CliRunner().invoke(main, ["peaks", str(tmp_path), "-o", str(tmp_path / "stars.csv")])
    assert (result.exit_code, (tmp_path / "stars.csv").read_text()) == (2, text)
    assert "table of peaks" in result.output


def test_regular_gaps_do_not_turn_red_noise_into_fast_peaks():
    time_d = times()
    red = np.cumsum(np.cumsum(noise(time_d, 5))) + 9000 * np.sin(time_d) * np.sin(0.11 * time_d)
    kept = np.rint((time_d - time_d[0]) * 48) % 5 != 0
    found = peaks(segments(curve(time_d[kept], (red + noise(time_d, seed=1))[kept])))
    assert 0 < found.frequency_per_day.max() < 4


def test_a_dense_crowd_of_weak_modes_is_not_taken_for_red_noise():
    time_d, rng = times(), np.random.default_rng(2)
    per_day, ppm = np.linspace(4, 9, 50) + rng.uniform(-0.02, 0.02, 50), rng.uniform(15, 90, 50)
    flux = noise(time_d) + ppm @ np.cos(2 * np.pi * per_day[:, None] * time_d + rng.uniform(0, 7, (50, 1)))
    found = peaks(segments(curve(time_d, flux)))
    listed = abs(per_day[:, None] - found.frequency_per_day).min(axis=1) < 0.02
    assert listed[ppm > 42].all()  # eight times the noise of 5 ppm
    assert (found.snr >= 4.8).all()
