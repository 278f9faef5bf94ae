"""Fingerprints of what a result depends on, and the versions that the manifest records."""

import hashlib
import json
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.exports.sources import Source, source_files
from notes2clusters.lexicon.bundled import LEXICONS
from notes2clusters.pipelines.run_folder import file_digest
from notes2clusters.settings import CommonSettings

_LIBRARIES = (
    "notes2clusters numpy scipy pandas pyarrow scikit-learn numba "
    "morfeusz2 simplemma spacy openTSNE prince gensim"
)


def fingerprint(*parts: Any) -> str:
    """A short hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def source_digests(source: Source) -> list[dict[str, str]]:
    """The name and SHA-256 of each file. A folder of notes, whose names may be ids, gets one."""
    if isinstance(source, pd.DataFrame):
        cells = pd.util.hash_pandas_object(source.astype(str)).to_numpy()
        headers = str([*source, *source.index.names]).encode()
        return [
            {"name": "DataFrame", "sha256": hashlib.sha256(cells.tobytes() + headers).hexdigest()}
        ]
    tables, notes = source_files(source)
    try:
        digests = [(path.name, file_digest(path)) for path in tables]
        for folder, files in notes.items():
            named = [(str(file.relative_to(folder)), file_digest(file)) for file in files]
            digests.append((folder.name, fingerprint(named)))
    except OSError as error:
        raise UserError(
            f"{error.filename} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from None
    return [{"name": name, "sha256": digest} for name, digest in digests]


def settings_digest(settings: CommonSettings, names: str) -> str:
    """A fingerprint of the named settings, in which files stand for their contents."""
    values = {name: getattr(settings, name) for name in names.split()}
    for name in values.keys() & settings.file_settings():
        paths = values[name] if isinstance(values[name], list) else [values[name]]
        values[name] = [file_digest(path) for path in paths if path]
    return fingerprint(values)


@cache
def program_digest() -> str:
    """A fingerprint of this package's code and lexicons, and of the libraries' versions."""
    files = [*Path(__file__).parents[1].rglob("*.py"), *LEXICONS.rglob("*.csv")]
    return fingerprint(sorted(map(file_digest, files)), versions())


@cache
def versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0]}
    for name in _LIBRARIES.split():
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found
