"""The run folder: a lock, stage results named by their fingerprint, and atomic publishing.

`manifest.json` is the commit point. It names the stage results under `model/` that make up the
current run. A command first stores new results beside the old ones and prepares its outputs under
`.pending/`; only then does it move the outputs into place, and the manifest last.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from notes2clusters import storage
from notes2clusters.errors import UserError

FORMAT = 1
MANIFEST = "manifest.json"
_PRODUCT = "notes2clusters"
_LOCK = ".notes2clusters.lock"
_CHECKSUMS = "checksums.json"
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


def file_digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class RunFolder:
    """A folder that holds one run of the given `kind`, "visits" or "diseases"."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = Path(path)
        self.kind = kind
        self.pending = self.path / ".pending"
        self._model = self.path / "model"

    def manifest(self) -> dict[str, Any]:
        """The manifest of the last finished command."""
        file = self.path / MANIFEST
        if not file.is_file():
            raise UserError(
                f"{self.path} holds no finished run: it has no {MANIFEST}. "
                "Name the folder that was given to -o, or make the run first."
            )
        try:
            manifest = json.loads(file.read_text(encoding="utf-8"))
            if manifest["product"] != _PRODUCT:
                raise KeyError("product")
            if manifest["format"] > FORMAT:
                raise UserError(
                    f"{self.path} has format {manifest['format']}, newer than the format {FORMAT} "
                    "that this version reads. Upgrade notes2clusters, or use another folder."
                )
            kind, _, _ = manifest["kind"], dict(manifest["stages"]), dict(manifest["outputs"])
        except UserError:
            raise
        except (ValueError, KeyError, TypeError):
            raise UserError(
                f"{file} is damaged or is not a notes2clusters manifest. "
                "Restore it from a copy, or run into a new folder."
            ) from None
        if kind != self.kind:
            raise UserError(
                f"{self.path} holds a run on {kind}, not on {self.kind}. Use another folder."
            )
        return dict(manifest)

    def previous(self) -> dict[str, Any]:
        """Like `manifest`, but a folder without a finished run gives an empty one."""
        return self.manifest() if (self.path / MANIFEST).exists() else {"stages": {}, "outputs": {}}

    @contextmanager
    def writing(self) -> Iterator["RunFolder"]:
        """Claim the folder for one command. Without a `commit`, the last run stays as it was."""
        self._refuse_if_foreign()
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / _LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise UserError(
                f"Another run is writing to {self.path}. Wait for it, or use another folder."
            ) from None
        try:
            self._publish_pending()
            self.pending.mkdir()
            yield self
        finally:
            self._publish_pending()
            lock.release()
            if all(entry.name == _LOCK for entry in self.path.iterdir()):
                _remove(self.path if is_new else self.path / _LOCK)

    def is_intact(self, name: str) -> bool:
        """Whether the result `name` is stored, with every file as it was written."""
        folder = self._model / name
        try:
            checksums = json.loads((folder / _CHECKSUMS).read_text(encoding="utf-8"))
            return all(file_digest(folder / file) == digest for file, digest in checksums.items())
        except (OSError, ValueError, AttributeError):
            return False

    def store(self, name: str, result: Any) -> None:
        """Keep a stage's result, so that even an interrupted command's successor can reuse it."""
        draft = self.pending / ".draft"
        storage.save(result, draft)
        checksums = {file.name: file_digest(file) for file in sorted(draft.iterdir())}
        (draft / _CHECKSUMS).write_text(json.dumps(checksums), encoding="utf-8")
        self._model.mkdir(exist_ok=True)
        _remove(self._model / name)
        draft.rename(self._model / name)

    def fetch(self, name: str, classes: Iterable[type]) -> Any:
        """Read a stored result."""
        if not self.is_intact(name):
            raise UserError(
                f"{self._model / name} is damaged or missing. Restore the folder from a copy, "
                "or repeat the run from the export."
            )
        return storage.load(self._model / name, classes)

    def commit(self, record: Mapping[str, Any], kept_outputs: Mapping[str, str] = {}) -> None:
        """Make what is in `pending` the current run.

        `record` goes into the manifest. Its "stages" maps each stage to a dict whose "result"
        names a stored result; its "outputs" maps each entry of `pending` to the stage that wrote
        it. Earlier outputs that are not in `kept_outputs` are removed as stale. Entries of
        `pending` that no stage claims, such as sheets for the user to edit, are never removed.
        """
        manifest = {"product": _PRODUCT, "format": FORMAT, "kind": self.kind, **record}
        manifest["outputs"] = {**kept_outputs, **record["outputs"]}
        draft = self.pending / ".manifest"
        draft.write_text(json.dumps(manifest, indent=2, ensure_ascii=False), encoding="utf-8")
        draft.rename(self.pending / MANIFEST)
        self._publish_pending()

    def _refuse_if_foreign(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file. Give -o a new or empty folder.")
        names = {entry.name for entry in self.path.glob("*")} - _LEFT_BY_FILE_MANAGERS
        if MANIFEST in names:
            self.manifest()
        elif names and _LOCK not in names:
            raise UserError(
                f"{self.path} is not empty and is not a notes2clusters run folder, so it is left "
                "as it is. Give -o a new or empty folder."
            )

    def _publish_pending(self) -> None:
        """Finish a commit, also one that a kill interrupted; discard anything uncommitted."""
        committed = self.pending / MANIFEST
        if committed.exists():
            manifest = json.loads(committed.read_text(encoding="utf-8"))
            for entry in sorted(self.pending.glob("[!.]*")):
                if entry != committed:
                    self._move_into_place(entry)
            stale = self.previous()["outputs"].keys() - manifest["outputs"].keys()
            for entry in list(self.path.iterdir()):
                if entry.name in stale:
                    _remove(entry)
            committed.replace(self.path / MANIFEST)
            current = {stage["result"] for stage in manifest["stages"].values()}
            for result in list(self._model.glob("*")):
                if result.name not in current:
                    _remove(result)
        _remove(self.pending)

    def _move_into_place(self, entry: Path) -> None:
        target = self.path / entry.name
        if target.is_dir():
            target.rename(self.pending / f".replaced-{entry.name}")
        entry.replace(target)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
