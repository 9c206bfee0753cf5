"""The progress bar. Unless it is shown, it costs nothing, not even an import."""

from typing import Any, Self


class Progress:
    def __init__(self, shown: bool) -> None:
        self._shown = shown
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def start_finding(self) -> None:
        if self._shown:
            self._new_bar(desc="Finding")

    def start(self, done: int, total: int) -> None:
        if self._shown:
            self._new_bar(desc="Classifying", initial=done, total=total, smoothing=0.05)

    def advance(self, files: int) -> None:
        if self._shown:
            self._bar.update(files)

    def _new_bar(self, **options: Any) -> None:
        from tqdm import tqdm

        class Bar(tqdm):
            monitor_interval = 0  # no thread, since workers are forked

        self.__exit__()
        self._bar = Bar(unit=" files", leave=False, delay=0.3, dynamic_ncols=True, **options)
