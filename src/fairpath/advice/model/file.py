"""The model file: arrays in safetensors, everything else as versioned JSON beside them.

Nothing in it is executed.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fairpath.advice.model.formats import FORMAT, PARTS_BY_FORMAT, Part, upgraded
from fairpath.advice.model.model import Model
from fairpath.errors import InputError
from fairpath.tables.writing import replacing

_KEY = "fairpath"
_KINDS = {part.holder: (kind, part) for kind, part in PARTS_BY_FORMAT[FORMAT].items()}
Arrays = dict[str, np.ndarray[Any, Any]]


def model_bytes(model: Model) -> bytes:
    arrays: Arrays = {}
    described = _describe(model, "model", arrays)
    header = json.dumps(
        {"format": FORMAT, "checksum": _checksum(described, arrays), "model": described}
    )
    return save(arrays, metadata={_KEY: header})


def save_model(model: Model, path: Path) -> None:
    with replacing(path, private=True) as temporary:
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
        raise InputError(
            f"Cannot read the model {path}: {error.strerror}. Check the path."
        ) from error
    if f'"{_KEY}"'.encode() not in opening:
        raise damaged if b'{"__metadata__":{"fairpath"'.startswith(opening[8:]) else foreign
    try:
        with safe_open(path, framework="numpy") as stored:
            header = json.loads(stored.metadata()[_KEY])
            if header["format"] > FORMAT:
                raise InputError(
                    f"{path} has the newer model format {header['format']}, "
                    "and this fairpath reads up to format "
                    f"{FORMAT}. Upgrade fairpath."
                )
            names = stored.keys()
            arrays = {name: stored.get_tensor(name) for name in names}
        if header["checksum"] != _checksum(header["model"], arrays):
            raise damaged
        model = _rebuild(header["model"], arrays, PARTS_BY_FORMAT[header["format"]])
        return upgraded(model, header["format"])
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise damaged from error


def _checksum(described: Any, arrays: Arrays) -> int:
    checksum = zlib.crc32(json.dumps(described).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum


def _describe(value: Any, name: str, arrays: Arrays) -> Any:
    """`value` as JSON. Its arrays go to `arrays`, under names that say where they belong."""
    if isinstance(value, np.ndarray):
        arrays[name] = np.ascontiguousarray(value)
        return {"array": name}
    if is_dataclass(value):
        kind, part = _KINDS[type(value)]
        content = {
            key: _describe(getattr(value, held), f"{name}.{key}", arrays)
            for key, held in part.fields().items()
        }
        return {"part": kind, "fields": content}
    if isinstance(value, tuple) and value and is_dataclass(value[0]):
        return [_describe(entry, f"{name}.{index}", arrays) for index, entry in enumerate(value)]
    return value


def _rebuild(value: Any, arrays: Arrays, parts: Mapping[str, Part]) -> Any:
    if isinstance(value, list):
        return tuple(
            _rebuild(entry, arrays, parts) if isinstance(entry, dict) else entry for entry in value
        )
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    part = parts[value["part"]]
    return part.holder(
        **{
            held: _rebuild(value["fields"][key], arrays, parts)
            for key, held in part.fields().items()
            if key in value["fields"]
        }
    )
