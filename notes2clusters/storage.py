"""Save and load fitted results as JSON, NumPy and Parquet files. Nothing is pickled."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

_INDEX = "index.json"


def save(value: Any, folder: Path) -> None:
    """Write `value` into the new `folder`.

    It may nest JSON values, tuples, dicts, arrays, DataFrames, dataclasses and estimators. Of an
    estimator, the attributes without a leading underscore are kept; the others are caches that it
    rebuilds on demand.
    """
    folder.mkdir(parents=True)
    index = _encode(value, folder, "")
    (folder / _INDEX).write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")


def load(folder: Path, classes: Iterable[type] = ()) -> Any:
    """Read what `save` wrote. Only dataclasses and estimators listed in `classes` are built."""
    index = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
    return _decode(index, folder, {known.__name__: known for known in classes})


def _encode(value: Any, folder: Path, place: str) -> Any:
    def fields(members: Mapping[str, Any]) -> dict[str, Any]:
        return {key: _encode(item, folder, f"{place}{key}.") for key, item in members.items()}

    def items(members: Iterable[Any]) -> list[Any]:
        return [_encode(item, folder, f"{place}{at}.") for at, item in enumerate(members)]

    stem = place or "value."
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case PurePath():
            return str(value)
        case list():
            return items(value)
        case tuple():
            return {"tuple": items(value)}
        case dict() if {type(key) for key in value} == {str} and _are_plain(value.values()):
            return {"plain": value}
        case Mapping():
            # Files are named by position, since keys may come from users' data.
            return {
                "keys": [_encode(key, folder, "") for key in value],
                "of": items(value.values()),
            }
        case np.ndarray():
            np.save(folder / f"{stem}npy", value, allow_pickle=False)
            return {"array": f"{stem}npy"}
        case pd.DataFrame():
            value.to_parquet(folder / f"{stem}parquet")
            return {"frame": f"{stem}parquet"}
        case BaseEstimator():
            members = {key: item for key, item in vars(value).items() if not key.startswith("_")}
        case _:
            members = {item.name: getattr(value, item.name) for item in dataclasses.fields(value)}
    return {"class": type(value).__name__, "fields": fields(members)}


def _are_plain(values: Iterable[Any]) -> bool:
    return set(map(type, values)) <= {int, float, str}


def _decode(node: Any, folder: Path, classes: Mapping[str, type]) -> Any:
    def decode(child: Any) -> Any:
        return _decode(child, folder, classes)

    match node:
        case list():
            return [decode(child) for child in node]
        case {"plain": members}:
            return members
        case {"tuple": children}:
            return tuple(decode(children))
        case {"keys": keys, "of": children}:
            return dict(zip(decode(keys), decode(children), strict=True))
        case {"array": name}:
            return np.load(folder / name, allow_pickle=False)
        case {"frame": name}:
            return pd.read_parquet(folder / name)
        case {"class": name, "fields": children}:
            members = {key: decode(child) for key, child in children.items()}
            if dataclasses.is_dataclass(classes[name]):
                return classes[name](**members)
            estimator: Any = object.__new__(classes[name])
            vars(estimator).update(members)
            return estimator
    return node
