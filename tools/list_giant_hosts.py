"""List the bright hosts that may show a giant's oscillations, which the survey model's training leaves out.

python tools/list_giant_hosts.py SYSTEMATICS
"""

import sys
from pathlib import Path

from fliperclass.seismology.detection import detect
from fliperclass.signal import segments
from fliperclass.training.hosts import FAINT_GMAG, read_hosts
from fliperclass.training.survey.training_set import GIANT_HOSTS

FALSE_ALARM = 0.1  # ten times that of a detection, since a host is cheap to lose

if __name__ == "__main__":
    bright = [host for host in read_hosts(Path(sys.argv[1])) if host.gmag < FAINT_GMAG]
    giants = {host.star_id for host in bright if detect(segments(host.curve)).false_alarm < FALSE_ALARM}
    GIANT_HOSTS.write_text("".join(f"{star_id}\n" for star_id in sorted(giants)), encoding="utf-8")
    print(f"{len(giants)} of {len(bright)} bright hosts")
