import pytest

import fairpath
from fairpath import InputError
from fairpath.report.files import write_text
from fairpath.tables.writing import check_model_output, check_output


@pytest.mark.parametrize("name", ["study.toml", "study.sqlite3", "secret.key", "raffle.json"])
def test_no_writer_replaces_a_studys_file_even_through_a_link(tmp_path, name):
    study, link = tmp_path / "study", tmp_path / "link.json"
    (study / "results").mkdir(parents=True)
    for file in ("study.toml", name):
        (study / file).write_text("kept")
    link.symlink_to(study / name)
    for path in (study / name, link, study / "study.sqlite3-wal", study / "any.json"):
        with pytest.raises(InputError, match="holds only its own files"):
            write_text("lost", path)
    with pytest.raises(InputError, match="holds only its own files"):
        check_model_output(study / name, [])
    assert (study / name).read_text() == "kept"
    write_text("results", study / "results/results.json")


def test_only_a_model_replaces_an_arms_model(tmp_path):
    (tmp_path / "study.toml").write_text('arms = [{ model = "ours.fairpath" }]')
    (tmp_path / "ours.fairpath").touch()
    check_model_output(tmp_path / "ours.fairpath", [])
    with pytest.raises(InputError, match="one of a study's files"):
        check_output(tmp_path / "ours.fairpath")


def test_a_reports_tables_spare_its_input(cli, tmp_path):
    fairpath.simulate_study(people=20).write_csv(ratings := tmp_path / "acceptance.csv")
    before = ratings.read_bytes()
    assert "also an input" in cli("study", "analyze", ratings, "--tables", ".", fails=True).stderr
    assert ratings.read_bytes() == before
