import numpy as np
import pytest
from inputs.made_up import csv_text

from fliperclass import InputError, read

STEP_UHZ = 277.78 / 700
UHZ = STEP_UHZ * np.arange(1, 701)
PSD = (50 + 5000 / (1 + (UHZ / 20) ** 2)) * np.random.default_rng(2).exponential(size=len(UHZ))
BARE = csv_text({0: UHZ, 1: PSD}, header=False, sep=" ")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", csv_text({"frequency_uHz": UHZ, "psd": PSD}), {}),
        ("a.csv", csv_text({"Power (ppm^2/uHz)": PSD[::-1], "nu": UHZ[::-1]}, sep=";", decimal=","), {}),
        ("a.csv", csv_text({"freq [Hz]": UHZ / 1e6, "PSD [ppm2/Hz]": PSD * 1e6}), {}),
        ("a.csv", csv_text({"freq (c/d)": UHZ * 0.0864, "power (ppt^2/(c/d))": PSD / 0.0864e6}), {}),
        ("7_PS.txt", BARE, {}),
        ("a.txt", BARE, {"flux_unit": "psd"}),
    ],
    ids=range(6),
)
def test_every_unit_gives_the_same_spectrum(save, name, content, options):
    spectrum = read(save(content, name), **options)
    assert spectrum.psd == pytest.approx([0, *PSD])
    assert spectrum.step_uhz == pytest.approx(STEP_UHZ)
    assert spectrum.cadence_s == pytest.approx(1800, rel=1e-4)


REFUSED = {
    "give --flux-unit psd": BARE,
    "give --time-unit": csv_text({"frequency": UHZ * 1.7, "psd": PSD}),
    "only a power density": csv_text({"frequency": UHZ, "amplitude (ppm)": np.sqrt(PSD)}),
    "holds amplitudes": csv_text({"frequency": UHZ, "psd": np.sqrt(PSD)}),
    "hold logarithms": csv_text({"frequency": UHZ, "psd": np.log10(PSD / 100)}),
    "FliPer needs 0.7 to 277": csv_text({"frequency (uHz)": UHZ / 2, "psd": PSD}),
    "not evenly spaced": csv_text({"frequency (uHz)": np.geomspace(0.5, 280, 700), "psd": PSD}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_spectrum_that_could_mislead_is_refused(save, cause):
    with pytest.raises(InputError, match=cause):
        read(save(REFUSED[cause]))


@pytest.mark.parametrize("oversampling", [1, 2, 5, 10])
def test_the_span_of_the_data_shows_through_oversampling(save, oversampling):
    points = 4000
    power = abs(np.fft.rfft(np.random.default_rng(3).normal(size=points), points * oversampling)) ** 2
    uhz = np.fft.rfftfreq(points * oversampling, 1800e-6)
    spectrum = read(save(csv_text({"frequency_uHz": uhz, "psd": power})))
    assert spectrum.span_d == pytest.approx(points / 48, rel=0.12)


def test_one_negative_bin_is_a_missing_one(save):
    spectrum = read(save(csv_text({0: UHZ, 1: np.where(np.arange(700) == 50, -3.0, PSD)}, header=False), "7_PS.txt"))
    assert spectrum.psd[1:] == pytest.approx(np.where(np.arange(700) == 50, (PSD[49] + PSD[51]) / 2, PSD))


@pytest.mark.parametrize(("unit", "ppm"), [("relative", 1e6), ("percent", 1e4), ("ppt", 1e3)])
def test_power_in_another_unit_of_flux_is_asked_for(save, unit, ppm):
    path = save(csv_text({0: UHZ, 1: PSD / ppm**2}, header=False), "7_PS.txt")
    with pytest.raises(InputError, match=f"--flux-unit .*{unit}"):
        read(path)
    assert read(path, flux_unit=unit).psd == pytest.approx([0, *PSD])


@pytest.mark.parametrize(("cadence_s", "top_uhz"), [(1800, 500), (1765.5, 4000), (120, 5000), (600, 833.3)])
@pytest.mark.parametrize("oversampling", [1.0, 1.13, 5.0])
def test_a_spectrum_ends_at_its_true_nyquist_frequency(save, cadence_s, top_uhz, oversampling):
    points = round(27 * 86400 / cadence_s)
    size = round(points * oversampling) | 1
    power = abs(np.fft.fft(np.random.default_rng(4).normal(0, 100, points), size)) ** 2 * 2e-6 * cadence_s / points
    uhz = np.arange(0, top_uhz, 1e6 / cadence_s / size)
    spectrum = read(save(csv_text({"frequency_uHz": uhz, "psd": np.resize(power, len(uhz))})))
    assert spectrum.cadence_s == pytest.approx(cadence_s, rel=2e-3)
