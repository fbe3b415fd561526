"""Run the built notebooks as Kaggle would: alone, offline, on read-only inputs.

Run with `pytest -m rehearsal -n 2`, best in an environment made from .ci/pinned.txt. The inputs
are made from WORDODDS_DATA and the tracks beside it, or else from the bundled sample.
"""

import hashlib
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from wordodds.apps.kaggle.build import build
from wordodds.apps.kaggle.cells import SOURCES
from wordodds.core import paths

pytestmark = pytest.mark.rehearsal

SCRIPT = Path(__file__).parents[1] / "submission" / "make_submission.py"
DATA = Path(os.environ.get("WORDODDS_DATA") or paths.SAMPLE).resolve()
TRACK = DATA.parent / "tracks" / "new-prompts" / "test_essays.csv"
HIDDEN = TRACK if TRACK.exists() else paths.COMPETITION.require(paths.SAMPLE, "test_essays.csv")

# An audit hook runs before the call that it watches, so nothing is sent. The kernel's own
# messages go through ZeroMQ, which does not use Python's sockets.
OFFLINE = """import sys
_network_calls = []
def _refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddr", "socket.gethostby")):
        _network_calls.append((event, arguments))
        raise OSError("the internet is off")
sys.addaudithook(_refuse)"""
AFTERWARDS = """import pathlib, sys, wordodds
assert not _network_calls, _network_calls
assert sys.prefix == {prefix!r}
assert pathlib.Path(wordodds.__file__).parents[1] == pathlib.Path(WORDODDS)"""

DUMMY = {"0000aaaa": "Aaa bbb ccc.", "1111bbbb": "Bbb ccc ddd.", "2222cccc": "CCC ddd eee."}
AWKWARD = {
    "00940276": "",
    "1261e212": "Cars",
    "12345678": "🚗🚗 🤖",
    "00000001": "Driving less is good for the planet, and it saves money. " * 18_000,
    "1": "I think that we should keep the Electoral College.",
    "1e000000": "I think that we should keep the Electoral College.",
    "NA": "null",
}


def read(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def write(table, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(file, index=False)


def make_inputs(root, layout, test, attached):
    """Lay out Kaggle's input folder, and return the test ids."""

    def folder(slug):
        kind = "datasets" if "/" in slug else "competitions"
        return root / (slug.split("/")[-1] if layout == "flat" else f"{kind}/{slug}")

    competition = folder(paths.COMPETITION.slug)
    competition.mkdir(parents=True)
    for name in ("train_essays.csv", "train_prompts.csv"):
        shutil.copyfile(paths.COMPETITION.require(DATA, name), competition / name)
    if test == "hidden":
        essays = read(HIDDEN)
    else:
        texts = {"dummy": DUMMY, "awkward": AWKWARD}[test]
        essays = pd.DataFrame({"id": list(texts), "prompt_id": 2, "text": list(texts.values())})
    write(essays, competition / "test_essays.csv")
    write(essays[["id"]].assign(generated=0.5), competition / "sample_submission.csv")

    train = read(competition / "train_essays.csv")
    if attached == "daigt":
        # With no extra essays to hand, it only repeats the competition's, as DAIGT v2 also does.
        repeats = train[["text"]].assign(label=train["generated"], prompt_name="", source="")
        found = paths.extra_essay_files(DATA)
        write(read(found[0]) if found else repeats, folder(paths.DAIGT.slug) / paths.DAIGT.files[0])
    if attached == "unrelated":
        # It has the right columns and file name, and would spoil any model that read it.
        poison = essays.assign(generated=np.arange(len(essays)) % 2)
        write(poison, folder("someone/other-essays") / "train_essays.csv")
    return essays["id"].tolist()


def fingerprint(root):
    return {p: p.is_file() and hashlib.sha256(p.read_bytes()).digest() for p in root.rglob("*")}


def execute(notebook, tmp_path, on_kaggle=True):
    """Run a notebook on tmp_path/input, in an empty working folder, and return that folder."""
    root, working, scratch = (tmp_path / name for name in ("input", "working", "a temp folder"))
    for folder in (root, working, scratch):
        folder.mkdir(exist_ok=True)
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MPLBACKEND")}
    env.pop("WORDODDS_DATA", None)
    if on_kaggle:
        env |= {"WORDODDS_DATA": str(root), "KAGGLE_KERNEL_RUN_TYPE": "Batch"}
    env |= dict.fromkeys(["TMPDIR", "IPYTHONDIR"], str(scratch))
    notebook.cells.insert(0, new_code_cell(OFFLINE))
    before = fingerprint(root)
    for path in [root, *before]:
        path.chmod(0o555)
    try:
        client = NotebookClient(notebook, timeout=600, kernel_name="python3")
        client.execute(cwd=str(working), env=env)
    finally:
        for path in [root, *before]:
            path.chmod(0o755)
    assert fingerprint(root) == before  # modes do not stop the superuser
    return working


def built(name, tmp_path, **options):
    build(tmp_path / "built", **options)
    notebook = nbformat.read(tmp_path / "built" / name / f"wordodds-{name}.ipynb", 4)
    checks = AFTERWARDS.format(prefix=sys.prefix)
    notebook.cells.append(new_code_cell(checks))
    notebook.nbformat_minor = 5  # the cells that we add have ids
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def scores_of_the_script(tmp_path, *options):
    out = tmp_path / "script.csv"
    command = [sys.executable, SCRIPT, "--data", tmp_path / "input", "--out", out, *options]
    subprocess.run(command, check=True)
    return read(out)


CASES = [
    ("dummy", "daigt"),
    ("hidden", "daigt"),
    ("awkward", "daigt"),
    ("dummy", "nothing"),
    ("hidden", "unrelated"),
]
LAYOUTS = ["flat", "nested"]
# The walkthrough is slow, so its cases take the layouts in turn.
RUNS = [("walkthrough", LAYOUTS[n % 2], *case) for n, case in enumerate(CASES[1:4])]
RUNS += [("submission", layout, *case) for layout in LAYOUTS for case in CASES]


@pytest.mark.parametrize(("name", "layout", "test", "attached"), RUNS)
def test_every_essay_gets_a_score(tmp_path, name, layout, test, attached):
    ids = make_inputs(tmp_path / "input", layout, test, attached)
    notebook = built(name, tmp_path)
    working = execute(notebook, tmp_path)
    assert [file.name for file in working.iterdir()] == ["submission.csv"]
    submission = read(working / "submission.csv")
    assert list(submission.columns) == ["id", "generated"]
    assert submission["id"].tolist() == ids
    assert submission["generated"].astype(float).between(0, 1).all()
    said = "".join(
        output.get("text", "") for c in notebook.cells for output in c.get("outputs", [])
    )
    assert (paths.DAIGT.files[0] in said) == (attached == "daigt")
    if test == "hidden":
        options = ["--no-extra"] if attached == "unrelated" else []
        assert submission["generated"].nunique() > len(ids) / 2
        if name == "submission":  # the walkthrough may submit a challenger
            assert submission.equals(scores_of_the_script(tmp_path, *options))


def test_the_example_for_the_model_cell_runs_and_changes_the_scores(tmp_path):
    ids = make_inputs(tmp_path / "input", "flat", "hidden", "nothing")
    notebook = built("submission", tmp_path)
    [model] = [cell for cell in notebook.cells if "model" in cell.metadata.get("tags", [])]
    model.source = re.search(r"```python(.*)```", SOURCES["about_model"], re.S)[1]
    submission = read(execute(notebook, tmp_path) / "submission.csv")
    assert submission["id"].tolist() == ids
    assert not submission.equals(scores_of_the_script(tmp_path))


@pytest.mark.parametrize("name", ["submission", "walkthrough"])
def test_without_the_competition_it_stops_and_says_where_it_looked(tmp_path, name):
    with pytest.raises(CellExecutionError) as stopped:
        execute(built(name, tmp_path), tmp_path)
    assert stopped.value.ename == "InputError"
    for place in ("", "competitions"):
        assert str(tmp_path / "input" / place / paths.COMPETITION.slug) in stopped.value.evalue
    assert "Add Input" in stopped.value.evalue
    assert not any((tmp_path / "working").iterdir())


@pytest.mark.parametrize("name", ["submission", "walkthrough"])
def test_away_from_kaggle_it_runs_on_the_sample(tmp_path, name):
    working = execute(built(name, tmp_path), tmp_path, on_kaggle=False)
    assert len(read(working / "submission.csv")) == 12


def test_the_walkthrough_submits_the_readers_model(tmp_path):
    notebook = built("walkthrough", tmp_path)
    [model] = [cell for cell in notebook.cells if "model" in cell.metadata.get("tags", [])]
    model.source = "from sklearn.dummy import DummyClassifier\nmodel = DummyClassifier()"
    working = execute(notebook, tmp_path, on_kaggle=False)
    assert set(read(working / "submission.csv")["generated"]) == {"0.5"}


def test_the_first_notebook_runs_as_it_is(tmp_path):
    ids = make_inputs(tmp_path / "input", "nested", "awkward", "daigt")
    notebook = nbformat.read(SCRIPT.parents[1] / "notebooks" / "00_the_whole_idea.ipynb", 4)
    submission = read(execute(notebook, tmp_path) / "submission.csv")
    assert (
        submission["id"].tolist() == ids
        and submission["generated"].astype(float).between(0, 1).all()
    )


def test_a_blend_without_its_model_fails_on_the_visible_test(tmp_path):
    pytest.importorskip("transformers")
    make_inputs(tmp_path / "input", "flat", "dummy", "nothing")
    with pytest.raises(CellExecutionError, match="holds the language model"):
        execute(built("submission", tmp_path, method="blend"), tmp_path)


@pytest.mark.pretrained
def test_a_blend_runs_offline_on_what_the_model_notebook_saves(tmp_path):
    ids = make_inputs(tmp_path / "input", "nested", "awkward", "nothing")
    notebook = built("submission", tmp_path, method="blend")
    output = tmp_path / "input" / "notebooks" / "ada" / "wordodds-model"
    output.mkdir(parents=True)
    fetching = nbformat.read(tmp_path / "built" / "model" / "wordodds-model.ipynb", 4)
    NotebookClient(fetching, kernel_name="python3").execute(cwd=str(output))
    assert read(execute(notebook, tmp_path) / "submission.csv")["id"].tolist() == ids


def test_the_rehearsal_is_really_offline(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"import socket; socket.socket().connect({server.getsockname()})"
        with pytest.raises(CellExecutionError, match="the internet is off"):
            execute(new_notebook(cells=[new_code_cell(call)]), tmp_path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
