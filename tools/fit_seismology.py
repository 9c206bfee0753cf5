"""Refit the detector's constants, in seismology/detection/calibration.json. It takes about seven minutes of CPU.

    python tools/fit_seismology.py SHARED_FOLDER [FOLD_TO_LEAVE_OUT]

Fold 0 of the stars and the test sectors of the hosts are always left out: score_seismology.py scores on them.
"""

import json
import sys
from pathlib import Path

from seismic import constants
from seismic.cases import cases
from seismic.sky import Sky

from fliperclass.seismology.detection.calibration import SHIPPED
from fliperclass.seismology.detection.model import Relations
from fliperclass.training.splits import FOLDS


def main(shared: str, left_out: str = "0") -> None:
    folds = set(range(1, FOLDS)) - {int(left_out)}
    sky = Sky.read(Path(shared), folds)
    offsets, scatter = constants.fit_offsets(sky, folds)
    print(f"The scatter of the fitted parameters, which the priors must exceed:\n{scatter.round(2).to_string()}")
    relations = Relations(offsets)
    print(f"The noise of bare uncorrected curves:\n{constants.noise_scatter(sky, relations).round(2)}")
    fitted = constants.fit_rest(constants.measure_all(cases(sky, folds, relations), relations), offsets)
    SHIPPED.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
