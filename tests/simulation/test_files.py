import pytest

import fliperclass


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("noise", ["clean", "sysnoisy"])
def test_lightkurve_reads_a_simulated_file(tmp_path, noise):
    import lightkurve

    fliperclass.simulate(tmp_path, 1, "solar_like", noise=noise, jobs=1)
    (path,) = tmp_path.glob("*.fits")
    theirs, ours = lightkurve.read(str(path)).normalize(), fliperclass.read(path)
    assert theirs.time.btjd == pytest.approx(ours.time_d, abs=1e-8)
    assert 1e6 * (theirs.flux.value - 1) == pytest.approx(ours.flux_ppm, abs=5)
