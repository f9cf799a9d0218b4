"""Writing the student app into a folder, for any web host."""

import json
from contextlib import suppress
from pathlib import Path

from fairpath.advice.model.model import Model
from fairpath.advice.recommender import load_adviser
from fairpath.advice.training.calibration import REBALANCED
from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.writing import replacing
from fairpath.web.site import Site, configure
from fairpath.web.student.files import AppFiles
from fairpath.web.student.model_data import why_not_in_script

_MANIFEST = "fairpath-files.json"  # what was published, and so may be replaced


def publish_app(site: Site, folder: Path, *, share_model: bool) -> int:
    """Gives the number of files."""
    adviser = load_adviser(site.model)
    _check_publishable(adviser.model, share_model)
    configure(site)
    app = AppFiles(adviser, has_api=False)
    files = _static_files() | {path: app.content(path) for path in app.paths}
    try:
        _write(files, folder)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename}: {error.strerror}. Choose another -o."
        ) from None
    return len(files)


def _check_publishable(model: Model, share_model: bool) -> None:
    if reason := why_not_in_script(model):
        raise InputError(
            f"This model cannot run in a browser, because {reason}, or use `fairpath serve`."
        )
    from_own_people = model.provenance.name != "starter" or REBALANCED in model.provenance.changes
    if from_own_people and not share_model:
        raise InputError(
            "This model learned from your own people, and anyone can download the weights of a "
            "published app. Read docs/privacy.md on what they reveal, then add --share-model."
        )


def _static_files() -> dict[str, bytes]:
    static = Path(__file__).parents[1] / "static"
    return {
        path.relative_to(static.parent).as_posix(): path.read_bytes()
        for path in sorted(static.rglob("*"))
        if path.suffix in (".css", ".js", ".svg") and path.stem != "study"
    }


def _write(files: dict[str, bytes], folder: Path) -> None:
    earlier = _published_in(folder)
    if others := [path for path in files if path not in earlier and (folder / path).exists()]:
        raise InputError(
            f"{folder} has files that `publish` did not write, and would replace: "
            f"{some(others)}. Move them, or choose another -o."
        )
    # Listed first, so that publishing again can finish a run that was cut short.
    _save(folder / _MANIFEST, json.dumps(sorted({*earlier, *files}), indent=0).encode())
    for path, content in files.items():
        _save(folder / path, content)
    for path in earlier - files.keys():
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that holds anything else stays
            for parent in Path(path).parents[:-1]:
                (folder / parent).rmdir()
    _save(folder / _MANIFEST, json.dumps(sorted(files), indent=0).encode())


def _published_in(folder: Path) -> set[str]:
    manifest = folder / _MANIFEST
    if not manifest.exists():
        return set()
    with suppress(ValueError, TypeError):
        paths = set(json.loads(manifest.read_bytes()))
        if all(folder.resolve() in (folder / path).resolve().parents for path in paths):
            return paths
    raise InputError(
        f"{manifest} is damaged, so it is not known what may be replaced. Publish to a new folder."
    )


def _save(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
