"""The model file: arrays in safetensors, everything else as versioned JSON beside them. Nothing in it is executed.

The JSON mirrors the dataclasses in `_PARTS`, so renaming one of them or its fields is a new format.
"""

import json
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fairpath.data.ratings import Scale
from fairpath.data.writing import replacing
from fairpath.errors import InputError
from fairpath.model.head import Head
from fairpath.model.linear import LikesEncoder, RatingsEncoder
from fairpath.model.model import Form, GroupHead, Model
from fairpath.model.ncf.encoder import NcfEncoder
from fairpath.model.offsets import Leaning, Offsets

FORMAT = 1
_KEY = "fairpath"
_PARTS = {
    part.__name__: part
    for part in (Model, Scale, RatingsEncoder, LikesEncoder, NcfEncoder, Head, GroupHead, Form, Offsets, Leaning)
}
Arrays = dict[str, np.ndarray[Any, Any]]


def model_bytes(model: Model) -> bytes:
    arrays: Arrays = {}
    described = _describe(model, "model", arrays)
    header = json.dumps({"format": FORMAT, "checksum": _checksum(described, arrays), "model": described})
    return save(arrays, metadata={_KEY: header})


def save_model(model: Model, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(model_bytes(model))


def model_from_bytes(content: bytes) -> Model:
    with TemporaryDirectory() as folder:  # safetensors reads metadata only from files
        Path(folder, "model").write_bytes(content)
        return load_model(Path(folder, "model"))


def load_model(path: Path) -> Model:
    damaged = InputError(f"{path} is truncated or damaged. Copy it again, or train it again.")
    foreign = InputError(f"{path} is not a fairpath model. Make one with `fairpath train`.")
    try:
        with path.open("rb") as file:
            opening = file.read(64)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
    if f'"{_KEY}"'.encode() not in opening:
        raise damaged if b'{"__metadata__":{"fairpath"'.startswith(opening[8:]) else foreign
    try:
        with safe_open(path, framework="numpy") as stored:
            header = json.loads(stored.metadata()[_KEY])
            if header["format"] > FORMAT:
                raise InputError(
                    f"{path} has the newer model format {header['format']}, and this fairpath reads up to format "
                    f"{FORMAT}. Upgrade fairpath."
                )
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118 - it is no dict
        if header["checksum"] != _checksum(header["model"], arrays):
            raise damaged
        return _rebuild(header["model"], arrays)
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise damaged from error


def _checksum(described: Any, arrays: Arrays) -> int:
    checksum = zlib.crc32(json.dumps(described).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum


def _describe(value: Any, name: str, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name] = np.ascontiguousarray(value)
        return {"array": name}
    if is_dataclass(value):
        content = {f.name: _describe(getattr(value, f.name), f"{name}.{f.name}", arrays) for f in fields(value)}
        return {"part": type(value).__name__, "fields": content}
    if isinstance(value, tuple) and value and is_dataclass(value[0]):
        return [_describe(entry, f"{name}.{index}", arrays) for index, entry in enumerate(value)]
    return value


def _rebuild(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(entry, arrays) for entry in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    return _PARTS[value["part"]](**{name: _rebuild(entry, arrays) for name, entry in value["fields"].items()})
