"""What `publish` writes, replaces and refuses."""

import json
from pathlib import Path

import pytest

FORMATS = Path(__file__).parents[1] / "formats"
TRAINED = "--model", FORMATS / "model-1/fair.fairpath"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_publishing_again_replaces_only_its_own_files(cli, tmp_path):
    site = tmp_path / "site"
    (site / "majors").mkdir(parents=True)
    for name in ("CNAME", "majors/ours.html", "index.html"):
        (site / name).write_text("ours")
    before = files_in(site)
    refusal = cli("publish", *TRAINED, "--share-model", "-o", site, fails=True).stderr
    assert "did not write, and would replace: index.html" in refusal and files_in(site) == before

    (site / "index.html").unlink()
    cli("publish", *TRAINED, "--share-model", "-o", site)
    assert list(site.glob("majors/synthetic-*"))
    cli("publish", "--model", FORMATS / "model-3/tailored.fairpath", "-o", site)
    assert not list(site.glob("majors/synthetic-*"))
    assert (site / "CNAME").read_text() == (site / "majors/ours.html").read_text() == "ours"

    (tmp_path / "outside").write_text("ours")
    (site / "fairpath-files.json").write_text(json.dumps(["../outside"]))
    assert "is damaged" in cli("publish", *TRAINED, "--share-model", "-o", site, fails=True).stderr
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        ("model-1/fair", "add --share-model"),
        ("model-1/paper-aware", "not linear"),
        ("model-2/tailored", "fairpath tailor starter"),
    ],
)
def test_a_refused_model_names_the_remedy(cli, tmp_path, model, remedy):
    refusal = cli("publish", "--model", FORMATS / f"{model}.fairpath", "-o", "site", fails=True)
    assert remedy in refusal.stderr and not (tmp_path / "site").exists()
