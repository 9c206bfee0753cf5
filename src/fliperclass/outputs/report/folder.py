"""The report's folder: replaced whole, under the same identity, and never at the cost of the user's own files."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fliperclass.errors import UsageError

PAGE = "index.html"
FILES = "report_files"
MANIFEST = "manifest.json"
FORMAT = 1
BUILD_SCRIPT = "build.js"  # names the build in the folder, for a page that may be an old copy
_PAGE_MARK = b'<meta name="generator" content="fliperclass report">'


@dataclass(frozen=True, slots=True)
class Draft:
    root: Path
    report_id: str  # the browser keeps verdicts under it
    earlier_files: list[Path]  # of the report that this one replaces

    @property
    def files(self) -> Path:
        return self.root / FILES

    def add(self, name: str, content: bytes) -> str:
        """Write a file under a name that holds a digest of its content, so that no cache can serve another for it."""
        stem, suffix = name.rsplit(".", 1)
        name = f"{stem}.{digest(content)}.{suffix}"
        (self.files / name).write_bytes(content)
        return name


def digest(content: bytes | str) -> str:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


@contextmanager
def drafting(folder: Path, star_ids: Iterable[str]) -> Iterator[Draft]:
    """Give an empty draft, and put it in place if all goes well."""
    earlier = _earlier_manifest(folder)
    report_id = earlier.get("id") or _new_id(folder, star_ids)
    ours = {MANIFEST, *earlier.get("files", ())}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as scratch:
        draft = Draft(Path(scratch), report_id, [path for path in (folder / FILES).glob("*") if path.name in ours])
        draft.files.mkdir()
        yield draft
        names = sorted(path.name for path in draft.files.iterdir())
        (draft.files / MANIFEST).write_text(json.dumps({"format": FORMAT, "id": report_id, "files": names}))
        _swap(draft, folder, ours)


def _earlier_manifest(folder: Path) -> dict[str, Any]:
    """What an earlier report in this folder left, if there is one. Refuses to stand in for anything else."""
    page, files = folder / PAGE, folder / FILES
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a report needs a folder")
    if page.exists() and _PAGE_MARK not in page.read_bytes():
        raise UsageError(f"{page} is not a fliperclass report and will not be overwritten: choose another folder")
    if not files.exists():
        return {}
    try:
        manifest = json.loads((files / MANIFEST).read_bytes())
        return {"id": str(manifest["id"]), "files": list(manifest["files"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{files} is not part of a fliperclass report: choose another folder") from error


def _new_id(folder: Path, star_ids: Iterable[str]) -> str:
    """The same stars in the same place are the same report, even if its folder was deleted meanwhile."""
    return digest("\n".join([folder.resolve().as_uri(), *sorted(star_ids)]))


def _swap(draft: Draft, folder: Path, ours: set[str]) -> None:
    files = folder / FILES
    if files.exists():
        for path in files.iterdir():
            if path.name not in ours:
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, draft.files / path.name)
        files.rename(draft.root / "earlier")
    draft.files.rename(files)
    (draft.root / PAGE).replace(folder / PAGE)
