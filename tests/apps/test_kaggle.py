"""What the build writes. tests/test_rehearsal.py runs it."""

import ast
import json
import re
import shlex

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from wordodds.apps import kaggle
from wordodds.apps.kaggle import build
from wordodds.core import paths
from wordodds.core.errors import InputError

NAMES = ["submission", "walkthrough"]
HOME_ONLY = {"tags": ["home-only"]}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Replace the course with an empty one, and give a function that adds a notebook to it."""
    folder = tmp_path / "notebooks"
    folder.mkdir()
    monkeypatch.setattr(kaggle, "COURSE", folder)
    return lambda name, *cells: nbformat.write(new_notebook(cells=list(cells)), folder / name)


def file_of(out, name):
    return out / name / f"wordodds-{name}.ipynb"


def cells_of(out, name):
    return nbformat.read(file_of(out, name), 4).cells


def embedded(cells):
    written = (re.match(r'%%writefile "{WORDODDS}/(.*?)"\n(.*)', c.source, re.S) for c in cells)
    return dict(match.groups() for match in written if match)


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
def test_the_embedded_source_is_the_packages_and_lacks_nothing_that_it_imports(tmp_path, name):
    build(tmp_path)
    modules = embedded(cells_of(tmp_path, name))
    assert {"__init__.py", "apps/__init__.py", "apps/detector/model.py", "core/bayes.py"} <= set(
        modules
    )
    assert not {"cli.py", "apps/kaggle.py"} & set(modules)
    for file, source in modules.items():
        assert source == (paths.PACKAGE / file).read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, "the build does not follow relative imports"
                for module in [node.module, *(f"{node.module}.{a.name}" for a in node.names)]:
                    needed = module.removeprefix("wordodds.").replace(".", "/") + ".py"
                    assert needed in modules or not (paths.PACKAGE / needed).is_file()


@pytest.mark.parametrize(
    "code",
    [
        "import wordodds.apps.download",
        "from wordodds.apps.download import download",
        "from wordodds.apps import submission, download as fetch",
        "def later():\n    from wordodds.apps import (\n        download,\n    )",
    ],
)
def test_every_form_of_import_is_followed(tmp_path, course, code):
    course("01_first.ipynb", new_code_cell(code))
    build(tmp_path)
    assert "apps/download.py" in embedded(cells_of(tmp_path, "walkthrough"))
    assert "apps/download.py" not in embedded(cells_of(tmp_path, "submission"))


def test_the_walkthrough_is_notebooks_01_to_11_and_then_the_default_model(tmp_path, course):
    shown = [new_output("stream", text="stored")]
    course("11_last.ipynb", new_code_cell("model = 'é'", outputs=shown))
    course("12_news.ipynb", new_markdown_cell("# News"))
    course("01_first.ipynb", new_markdown_cell("# One"), new_code_cell("path", metadata=HOME_ONLY))
    build(tmp_path)
    one, eleven, _, last = cells_of(tmp_path, "walkthrough")[-4:]
    assert (one.source, eleven.source, eleven.outputs) == ("# One", "model = 'é'", [])
    assert "import make_submission" in last.source and "make_submission()" in last.source


def test_links_to_the_projects_files_become_text(tmp_path, course):
    kept = "[web](https://example.org/a.md), [here](#top) and `calls[0](x)`"
    links = "[two](02_data.ipynb#top), [`docs`](../docs/kaggle.md), "
    course("01_first.ipynb", new_markdown_cell(links + kept))
    build(tmp_path)
    assert cells_of(tmp_path, "walkthrough")[-3].source == "two, `docs`, " + kept


def test_an_edited_model_cell_survives_a_new_build(tmp_path, course):
    build(tmp_path)
    notebook = nbformat.read(file_of(tmp_path, "submission"), 4)
    [model] = [cell for cell in notebook.cells if "model" in cell.metadata.get("tags", [])]
    model.source = "from wordodds.apps.submission import textbook_model\nmodel = textbook_model()"
    nbformat.write(notebook, file_of(tmp_path, "submission"))
    build(tmp_path, "ada")
    assert cells_of(tmp_path, "submission") == notebook.cells


def test_a_damaged_notebook_is_named_and_left_alone(tmp_path, course):
    build(tmp_path)
    file_of(tmp_path, "submission").write_text('{"cells": [my edit')
    with pytest.raises(InputError, match="wordodds-submission.ipynb is not a valid notebook"):
        build(tmp_path)
    assert file_of(tmp_path, "submission").read_text() == '{"cells": [my edit'


def test_a_notebook_over_the_limit_stops_the_build_before_it_writes(tmp_path, course):
    course("01_first.ipynb", new_markdown_cell("é" * 170_000))  # six bytes each, once escaped
    with pytest.raises(InputError, match="walkthrough has 1,.* bytes; Kaggle takes under"):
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
