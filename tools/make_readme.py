"""Copy the headline figures from the manual's generated tables into the README: python tools/make_readme.py"""

import textwrap

from pages import DOCS, rewrite


def cell(page: str, row: str, column: int, nth: int = 0) -> str:
    """From the `nth` table row of the page whose first cell is `row`."""
    lines = (DOCS / page).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if line.startswith(f"| {row} |")][nth][column].strip(" |")


def classes(row: str, nth: int = 0) -> str:
    return cell("model-card.md", row, 1, nth)


def headlines() -> list[tuple[str, str, str]]:
    kepler, noisy, hosted = "Kepler, 27 days", "With TESS's noise, Tmag 8 to 10", "In the same at half size"
    binaries, rotators = "Kepler binaries under 9 d", "Kepler rotators under 13 d"
    in_hosts, tess_noise = "The same, added to uncorrected TESS curves", "With TESS's noise at magnitudes 8 to 10"

    def found(size: str) -> str:
        return f"{cell('seismology.md', size, 3)}, against {cell('seismology.md', size, 2)} in white noise"

    def separations(row: str) -> str:
        given, right = cell("catalogue.md", row, 3), cell("catalogue.md", row, 4)
        return f"given for {given} of the detected, and {right} of those are within 3%"

    return [
        (
            "[Class](docs/model-card.md)",
            f"Kepler: {classes('Kepler')}. TESS variables at 30 minutes, which include no giant or rotator: "
            f"{classes('… without its quiet stars')}. TESS at 2 minutes: {classes('TESS at 2 minutes, clear')}.",
            "In bright hosts, of those that are right in white noise: pulsators and binaries "
            f"{classes('Pulsators and binaries, full size: class kept')}, rotators "
            f"{classes('Rotators, full size: class kept')}. Faint hosts alone are `quiet` or `unknown`: "
            f"{classes('Hosts of G 13 and fainter, alone: `quiet` or `unknown`')}.",
        ),
        (
            "[Giants detected](docs/seismology.md)",
            f"Kepler: {cell('seismology.md', 'Giants of 10 to 250 µHz, 27 days', 2)}. "
            f"{tess_noise}: {cell('seismology.md', tess_noise, 2)}. False detections in "
            f"{cell('seismology.md', 'All four', 1)} other stars: {cell('seismology.md', 'All four', 2)}.",
            f"In hosts of G 10 to 12: {found('As they are')}. With the hosts at half size: {found('At half size')}.",
        ),
        (
            "[Δν](docs/catalogue.md)",
            f"Kepler: {separations(kepler)}. With TESS's noise: {separations(noisy)}.",
            f"With the hosts at half size: {separations(hosted)}. At full size it is given for "
            f"{cell('catalogue.md', 'In uncorrected TESS curves, G 10 to 12', 3)}.",
        ),
        (
            "[State, radius, mass](docs/catalogue.md)",
            f"Kepler: {cell('catalogue.md', kepler, 3, 1)} of the states given are right. Radius scatters by "
            f"{cell('catalogue.md', kepler, 2, 2)}, and mass by {cell('catalogue.md', kepler, 5, 2)}.",
            f"With the hosts at half size, {cell('catalogue.md', hosted, 3, 1)} of the states given are right.",
        ),
        (
            "[Right period](docs/periods.md), given the class",
            f"Binaries under 9 days: {cell('periods.md', binaries, 3)} in Kepler, "
            f"{cell('periods.md', 'TESS binaries under 9 d', 3)} in TESS. "
            f"Kepler rotators: {cell('periods.md', rotators, 3)}.",
            f"In hosts: binaries {cell('periods.md', in_hosts, 3)}, rotators {cell('periods.md', in_hosts, 3, 1)}. "
            "Nearly all of the others get none.",
        ),
    ]


def speed() -> str:
    quiet, mixed = cell("benchmarks.md", "`survey`", 3), cell("benchmarks.md", "`survey`", 4, 1)
    slowest = [cell("benchmarks.md", "`survey`", column, 1) for column in (1, 2)]
    text = (
        f"From file to table on one core, a quiet star at 30 minutes takes {quiet}, and the mean over all classes "
        f"in real systematics is {mixed}. In brackets is the speed relative to a tuned pipeline of public parts that "
        f"computes only the four FliPer values. Over all classes it is {slowest[0]} at 2 minutes and {slowest[1]} at "
        "10 minutes "
        "([benchmarks](docs/benchmarks.md))."
    )
    return textwrap.fill(text.replace("**", ""), 120)


if __name__ == "__main__":
    rows = [("One month of data", "Corrected data", "Uncorrected TESS data"), ("---",) * 3, *headlines()]
    rewrite("../README.md", "\n".join(f"| {' | '.join(row)} |" for row in rows) + f"\n\n{speed()}")
