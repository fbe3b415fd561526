"""What the build writes. tests/test_rehearsal.py runs it."""

import base64
import io
import json
import re
import shlex
import zipfile
from types import SimpleNamespace
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from wordodds.apps.kaggle import cells as built_cells
from wordodds.apps.kaggle.build import build
from wordodds.core import paths
from wordodds.core.errors import InputError

NAMES = ["submission", "walkthrough"]
HOME_ONLY = {"tags": ["home-only"]}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Replace the course with an empty one, and give a function that adds a notebook to it."""
    folder = tmp_path / "notebooks"
    folder.mkdir()
    monkeypatch.setattr(built_cells, "COURSE", folder)
    return lambda name, *cells: nbformat.write(new_notebook(cells=list(cells)), folder / name)


def file_of(out, name):
    return out / name / f"wordodds-{name}.ipynb"


def cells_of(out, name):
    return nbformat.read(file_of(out, name), 4).cells


def metadata_of(out, name):
    return json.loads((out / name / "kernel-metadata.json").read_text())


def edit(out, name, change):
    notebook = nbformat.read(file_of(out, name), 4)
    change(notebook)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    nbformat.write(notebook, file_of(out, name))
    return notebook


def commands(capsys):
    lines = capsys.readouterr().out.splitlines()
    return [shlex.split(line) for line in lines if line.startswith("kaggle ")]


@pytest.mark.parametrize("name", NAMES)
def test_each_folder_meets_kaggles_rules(tmp_path, name):
    build(tmp_path, "ada")
    metadata = json.loads((tmp_path / name / "kernel-metadata.json").read_text())
    assert metadata == {
        "id": f"ada/wordodds-{name}",
        "title": f"wordodds {name}",
        "code_file": f"wordodds-{name}.ipynb",
        "language": "python",
        "kernel_type": "notebook",
        "is_private": True,
        "enable_gpu": False,
        "enable_internet": False,
        "competition_sources": ["llm-detect-ai-generated-text"],
        "dataset_sources": ["thedrcat/daigt-v2-train-dataset"],
    }
    assert len(list((tmp_path / name).iterdir())) == 2
    data = (tmp_path / name / metadata["code_file"]).read_bytes()
    assert data.isascii() and len(data) < 1_000_000
    notebook = json.loads(data)
    nbformat.validate(notebook)
    assert notebook["metadata"]["kernelspec"]["name"] == "python3"
    assert not any(cell.get("outputs") for cell in notebook["cells"])
    prose = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    assert not re.findall(r"\]\((?!https?:)\S+\.(?:ipynb|md|py|png)\S*\)", "\n".join(prose))


@pytest.mark.parametrize("name", NAMES)
def test_one_folded_cell_holds_the_whole_package(tmp_path, name):
    build(tmp_path)
    [cell] = [cell for cell in cells_of(tmp_path, name) if "ZIPPED" in cell.source]
    assert cell.metadata.jupyter.source_hidden
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(cell.source.split('"""')[1])))
    for file in paths.PACKAGE.rglob("*.py"):
        assert archive.read(file.relative_to(paths.PACKAGE.parent).as_posix()) == file.read_bytes()


def test_the_walkthrough_is_notebooks_01_to_11_and_nothing_after(tmp_path, course):
    shown = [new_output("stream", text="stored")]
    course("11_last.ipynb", new_code_cell("model = 'é'", outputs=shown))
    course("12_news.ipynb", new_markdown_cell("# News"))
    course("00_whole.ipynb", new_markdown_cell("# Alone"))
    course("01_first.ipynb", new_markdown_cell("# One"), new_code_cell("path", metadata=HOME_ONLY))
    build(tmp_path)
    one, eleven = cells_of(tmp_path, "walkthrough")[2:]
    assert (one.source, eleven.source, eleven.outputs) == ("# One", "model = 'é'", [])
    course("11_last.ipynb", new_code_cell("newer"))
    build(tmp_path)
    assert cells_of(tmp_path, "walkthrough")[-1].source == "newer"


def test_links_to_the_projects_files_become_text(tmp_path, course):
    kept = "[web](https://example.org/a.md), [here](#top) and `calls[0](x)`"
    links = "[two](02_data.ipynb#top), [`docs`](../docs/kaggle.md), "
    course("01_first.ipynb", new_markdown_cell(links + kept))
    build(tmp_path)
    assert cells_of(tmp_path, "walkthrough")[-1].source == "two, `docs`, " + kept


@pytest.mark.parametrize("name", NAMES)
def test_a_new_build_renews_the_package_and_keeps_all_else(tmp_path, course, monkeypatch, name):
    course("01_first.ipynb", new_code_cell("lesson"))
    build(tmp_path)

    def change(notebook):
        notebook.cells.insert(2, new_code_cell("def helper(): ..."))
        notebook.cells[-1].source += "  # mine"
        notebook.metadata.mine = 1

    mine = edit(tmp_path, name, change)
    settings = metadata_of(tmp_path, name) | {"dataset_sources": ["ada/more"], "enable_gpu": True}
    (tmp_path / name / "kernel-metadata.json").write_text(json.dumps(settings))
    monkeypatch.setitem(built_cells.SOURCES, "unpack", built_cells.SOURCES["unpack"] + "  # newer")
    build(tmp_path, "ada")
    rebuilt = nbformat.read(file_of(tmp_path, name), 4)
    assert rebuilt.cells.pop(1).source.endswith("# newer")
    del mine.cells[1]
    assert rebuilt == mine
    assert metadata_of(tmp_path, name) == settings | {"id": f"ada/wordodds-{name}"}


@pytest.mark.parametrize(
    ("cell", "options"), [(3, {"method": "blend"}), (5, {"extra": ["ada/more"]}), (1, {})]
)
def test_a_build_that_would_lose_an_edit_is_refused(tmp_path, course, cell, options):
    build(tmp_path)
    edit(tmp_path, "submission", lambda n: n.cells[cell].update(source=n.cells[cell].source + "#"))
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with pytest.raises(InputError, match="Move it aside"):
        build(tmp_path, **options)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_options_attach_their_inputs_and_are_remembered(tmp_path, course):
    build(tmp_path, method="blend", extra=["ada/more/a.csv"])
    build(tmp_path, "ada")
    settings, cells = metadata_of(tmp_path, "submission"), cells_of(tmp_path, "submission")
    assert settings["dataset_sources"] == [paths.DAIGT.slug, "ada/more"]
    assert settings["kernel_sources"] == [metadata_of(tmp_path, "model")["id"]]
    assert metadata_of(tmp_path, "model")["enable_internet"] and not settings["enable_internet"]
    assert "SecondOpinion(" in cells[3].source and "['ada/more/a.csv']" in cells[-1].source


def test_the_walkthrough_has_no_exercises(tmp_path):
    build(tmp_path)
    text = "\n".join(cell.source for cell in cells_of(tmp_path, "walkthrough"))
    assert not re.search("Your turn|your code here|<summary>Solution|exercises import", text)


def inputs_of(out):
    """The sets that the submission reads, the further ones attached, and the notebooks attached."""
    settings = metadata_of(out, "submission")
    read = re.search(r"extra=(.*?\])", cells_of(out, "submission")[-1].source)[1]
    return eval(read), settings["dataset_sources"][1:], settings.get("kernel_sources", [])


def test_extra_essays_come_and_go_around_an_edited_model(tmp_path, course, wordodds):
    build(tmp_path)
    edit(tmp_path, "submission", lambda n: n.cells[3].update(source="model = Mine()"))
    for options, sets in [
        (["--extra", "ada/mroe"], ["ada/mroe"]),
        (["--extra", "ada/more", "--extra", "bo/b"], ["ada/more", "bo/b"]),
        ([], ["ada/more", "bo/b"]),
        (["--no-extra"], []),
    ]:
        assert wordodds("kaggle", "build", "--out", tmp_path, *options).code == 0
        assert inputs_of(tmp_path) == (sets, sets, [])
        assert cells_of(tmp_path, "submission")[3].source == "model = Mine()"


def test_the_attached_model_follows_the_user_and_the_method(tmp_path, course):
    build(tmp_path, "bob")
    for options, kernels in [
        ({"method": "blend"}, ["bob/wordodds-model"]),
        ({"user": "cy"}, ["cy/wordodds-model"]),
        ({"method": "detector"}, []),
        ({"user": "di"}, []),
        ({"method": "blend"}, ["di/wordodds-model"]),
    ]:
        build(tmp_path, **options)
        assert inputs_of(tmp_path)[2] == kernels


@pytest.mark.parametrize(
    ("gone", "inputs"),
    [
        ("wordodds-submission.ipynb", ([], [], [])),
        ("kernel-metadata.json", (["ada/more"], ["ada/more"], ["ada/wordodds-model"])),
    ],
)
def test_the_notebook_and_its_settings_agree_after_either_is_gone(tmp_path, course, gone, inputs):
    build(tmp_path, "ada", "blend", extra=["ada/more"])
    (tmp_path / "submission" / gone).unlink()
    build(tmp_path)
    assert inputs_of(tmp_path) == inputs


def test_on_windows_a_path_with_spaces_gets_quotes_that_cmd_knows(tmp_path, course, capsys):
    with patch("wordodds.apps.kaggle.build.os", SimpleNamespace(name="nt")):
        build(out := tmp_path / "my work")
    assert f'-p "{out.resolve().as_posix()}/submission"' in capsys.readouterr().out


def test_a_damaged_notebook_is_named_and_left_alone(tmp_path, course):
    build(tmp_path)
    file_of(tmp_path, "submission").write_text('{"cells": [my edit')
    with pytest.raises(InputError, match="wordodds-submission.ipynb is not a valid notebook"):
        build(tmp_path)
    assert file_of(tmp_path, "submission").read_text() == '{"cells": [my edit'


def test_a_notebook_over_the_limit_stops_the_build_before_it_writes(tmp_path, course):
    course("01_first.ipynb", new_markdown_cell("é" * 170_000))  # six bytes each, once escaped
    with pytest.raises(InputError, match="walkthrough.ipynb has 1,.* bytes; Kaggle takes under"):
        build(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_without_the_course_the_submission_is_built_alone(tmp_path, course, capsys):
    build(tmp_path / "out")
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["submission"]
    said = "".join(capsys.readouterr())
    assert "No walkthrough" in said and "Import Notebook" in said and "--user NAME" in said


def test_the_commands_are_filled_in_and_quoted(tmp_path, course, capsys):
    out = tmp_path / "it's $(a) folder"
    build(out, "ada")
    push, status, submit = commands(capsys)
    assert push == ["kaggle", "kernels", "push", "-p", (out / "submission").resolve().as_posix()]
    assert status == ["kaggle", "kernels", "status", "ada/wordodds-submission"]
    assert " ".join(submit) == (
        "kaggle competitions submit llm-detect-ai-generated-text "
        "-k ada/wordodds-submission -f submission.csv -m wordodds-submission -v 1"
    )


@pytest.mark.parametrize("user", ["", "ada lovelace", "a/b", "a;b", "-x", "ada\n", "a@b.org", "é"])
def test_a_bad_user_name_is_refused(tmp_path, user):
    with pytest.raises(InputError, match="not a user name"):
        build(tmp_path, user)
    assert not any(tmp_path.iterdir())
