"""The course, as nbval runs it and as a reader uses it. Each runs in a temporary folder.

nbval runs on whatever data is there. With WORDODDS_STRICT_NOTEBOOKS=1 its outputs must also equal
the stored ones.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from sklearn.metrics import roc_auc_score

from wordodds import NaiveBayes, Vectorizer
from wordodds.core import paths

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
each_run = pytest.mark.parametrize(
    "notebook",
    [
        pytest.param(path, id=path.stem, marks=[pytest.mark.pretrained] * (path.name[:2] == "14"))
        for path in NOTEBOOKS
    ],
)

# For each exercise, the likeliest slips: (in the solution, instead).
SLIPS = {
    "00": [("if_human * (1 - share)", "if_human * share"), ("return if_llm", "return np.nan")],
    "01": [("[0, 1]", "[0, 0]"), ("[0, 1]", "[0]")],
    "02": [("max(labels.count(0), labels.count(1))", "labels.count(0)")],
    "03": [(".lower()", ""), ("only_letters(text.lower())", "text.lower()")],
    "04": [(">= m", "> m"), ("clean(text).split()", "set(clean(text).split())")],
    "05": [
        ("smooth(in_human, 1375, 2, alpha)", "((in_human + alpha) / 1375)"),
        ("1375, 2, alpha", "1375, 1, alpha"),
        ("3, 2, alpha", "3, 1, alpha"),
    ],
    "06": [("odds / (1 + odds)", "odds"), ("np.exp(log_odds)", "2**log_odds")],
    "07": [("] > scores", "] >= scores"), (".max()", ".mean()")],
    "08": [(" - held_out.get(w, 0)", ""), (">= m", "> m")],
    "09": [(" + 1 - prior", " + 1"), ("prior * ratio", "0.5 * ratio")],
    "10": [("tokens_of(text)", "text.split()"), ("- 2)]", "- 3)]")],
    "11": [("ranks_by_hand(second)", "second"), ("np.mean([", "np.sum([")],
    "12": [("matrix.sum(axis=0) +", "matrix.sum(axis=1) +")],
    "13": [(".softmax(dim=1)", ".exp()"), ("> threshold", "> 0.5")],
    "14": [
        ("np.exp(-np.log(probabilities).mean())", "1 / np.mean(probabilities)"),
        (".mean", ".sum"),
    ],
}


@pytest.fixture
def folder(notebook, tmp_path, monkeypatch):
    """A notebooks/ folder with the sample where notebook 00 looks for it."""
    if notebook.name[:2] == "13" and not find_spec("torch"):
        pytest.skip("torch is not installed")
    shutil.copytree(paths.SAMPLE, tmp_path / "src" / "wordodds" / "sample")
    (tmp_path / "notebooks").mkdir()
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("JUPYTER_PATH", str(Path(sys.prefix) / "share" / "jupyter"))
    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel's own puts figures in the outputs
    if named := paths.named_folder():
        monkeypatch.setenv("WORDODDS_DATA", str(named.resolve()))
    return tmp_path / "notebooks"


@pytest.mark.notebook
@each_run
def test_notebook_runs(notebook, folder):
    mode = ["--nbval-lax"]
    if os.environ.get("WORDODDS_STRICT_NOTEBOOKS") == "1":
        import matplotlib.font_manager  # noqa: F401  (or a cell announces the new font cache)

        mode = ["--nbval", "--nbval-sanitize-with", str(ROOT / "tests" / "nbval_sanitize.cfg")]
    shutil.copy(notebook, folder)
    command = [sys.executable, "-m", "pytest", "-qx", *mode, "--nbval-current-env", notebook.name]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr


@contextmanager
def kernel(folder):
    """Give a function that runs code in one kernel, and returns all that it shows."""
    scratch = nbformat.v4.new_notebook(cells=[new_code_cell()])
    client = NotebookClient(scratch, kernel_name="python3", coalesce_streams=True)

    def run(source):
        outputs = client.execute_cell(new_code_cell(source), 0).outputs
        shown = (output for output in outputs if output.get("name") != "stderr")
        return [output.get("text") or output.get("data") for output in shown]

    with client.setup_kernel(cwd=str(folder)):
        yield run


def sources(notebook, kind="code", tag=None):
    cells = [cell for cell in nbformat.read(notebook, 4).cells if cell.cell_type == kind]
    return [cell.source for cell in cells if not tag or tag in cell.metadata.get("tags", [])]


@pytest.mark.notebook
@each_run
def test_a_reader_can_run_any_cell_again_and_do_the_exercise(notebook, folder):
    with kernel(folder) as run:
        first = [(source, run(source)) for source in sources(notebook)]
        # Out of order, or the cells above would set right what a later one had spoilt.
        for source, shown in random.Random(0).sample(first, len(first)):
            assert run(source) == shown, source

        [exercise], [folded] = (
            sources(notebook, tag="exercise"),
            sources(notebook, "markdown", "solution"),
        )
        solution = re.search(r"```python\n(.*)\n```", folded, re.S)[1]
        stub = re.search(r"def .*\n    return \.\.\..*", exercise)[0]
        assert run(exercise)[0].startswith("Not solved yet") and "Hint" in folded
        assert run(exercise.replace(stub, solution)) == ["Right!\n"]
        a_word = solution.splitlines()[0] + "\n    return 'a word'"
        for wrong in [a_word, *(solution.replace(*slip) for slip in SLIPS[notebook.name[:2]])]:
            assert "should give" in run(exercise.replace(stub, wrong))[0], wrong


def copy_of_the_competition(to):
    """The competition's files alone: the real ones, or the sample's with three generated essays."""
    source = paths.COMPETITION.require(paths.named_folder() or paths.SAMPLE).parent
    shutil.copytree(source, to / source.name, copy_function=shutil.copyfile)
    train = pd.read_csv(file := to / source.name / "train_essays.csv", dtype=str)
    is_spare = (train["generated"] == "1") & (train.groupby("generated").cumcount() >= 3)
    train[~is_spare].to_csv(file, index=False)
    return to / source.name


@pytest.mark.notebook
@pytest.mark.parametrize(
    "notebook",
    [pytest.param(path, id=path.stem, marks=pytest.mark.rehearsal) for path in NOTEBOOKS[1:]],
)
def test_it_runs_on_the_competitions_files_alone(notebook, folder, monkeypatch):
    monkeypatch.setenv("WORDODDS_DATA", str(copy_of_the_competition(folder / "data").parent))
    with kernel(folder) as run:
        for source in sources(notebook):
            run(source)


@pytest.mark.parametrize("zipped", [False, True])
def test_the_first_notebook_runs_anywhere_with_data_beside_it(
    tmp_path, monkeypatch, capsys, zipped
):
    competition = copy_of_the_competition(tmp_path / "data")
    (mix := tmp_path / "data" / "ai-mix-v16").mkdir()
    (mix / "train_essays.csv").write_text("id,text,generated\n1,Not the competition's,0.9\n")
    if zipped:
        (daigt := tmp_path / "data" / paths.DAIGT.name).mkdir()
        with ZipFile(daigt / "archive.zip", "w") as archive:
            archive.writestr(paths.DAIGT.files[0], "text,label\nOne more,1\nAnd another,1\n")
        shutil.make_archive(competition, "zip", competition)
        shutil.rmtree(competition)
    monkeypatch.delenv("WORDODDS_DATA", raising=False)
    run_the_first_notebook(tmp_path, monkeypatch)
    said = capsys.readouterr().out
    assert f"Only {3 + 2 * zipped} essays are generated" in said
    assert "from train_essays.csv" in said and (paths.DAIGT.files[0] in said) == zipped
    assert pd.read_csv(tmp_path / "submission.csv")["generated"].between(0, 1).all()


def run_the_first_notebook(folder, monkeypatch):
    monkeypatch.chdir(folder)
    plt.switch_backend("agg")
    exec("\n".join(sources(NOTEBOOKS[0])), page := {})
    plt.close("all")
    return page


@pytest.mark.notebook
@pytest.mark.parametrize("notebook", NOTEBOOKS[10:11], ids=["10"])
def test_the_six_sentences_may_change_and_stay_as_typed(notebook, folder):
    cells = sources(notebook)
    mine = "Win $500 for only $5"
    with kernel(folder) as run:
        for source in cells[: next(n for n, s in enumerate(cells) if "upper_group" in s)]:
            changed = re.sub('"In conclusion, (homework|reading) fosters.*"', repr(mine), source)
            for shown in run(changed):
                table = shown.get("text/html", "") if isinstance(shown, dict) else ""
                assert mine not in table or "mathjax_ignore" in table


@pytest.mark.notebook
@pytest.mark.parametrize("notebook", NOTEBOOKS[8:9], ids=["08"])
def test_the_sweep_survives_other_values(notebook, folder):
    cells = sources(notebook)
    start = next(n for n, source in enumerate(cells) if source.startswith("values = "))
    with kernel(folder) as run:
        for source in cells[:start]:
            run(source)
        for values in [1, 3, 10, 30, 300, 3000], [20, 30, 40, 50, 60], [5, 500, 5000], [7]:
            run(re.sub("values = .*", f"values = {values}", cells[start]))
            run(cells[start + 1])
            title = run(cells[start + 2])[0]
            assert not re.search(r"cuts ([\d,]+) words to \1;", title)


@pytest.mark.parametrize("notebook", NOTEBOOKS[:1], ids=["00"])
def test_the_one_page_classifier_gives_the_packages_numbers(notebook, folder, monkeypatch):
    page = run_the_first_notebook(folder, monkeypatch)
    assert not any(
        "wordodds" in line for s in sources(notebook) for line in re.findall(".*import.*", s)
    )
    train, dev = page["train"], page["dev"]
    words = Vectorizer(tokens="letters", min_occurrence=5)
    counts = words.fit_transform(train["text"])
    assert words.vocabulary_ == page["reverse_index"]
    holds_the = counts[:, [words.vocabulary_["the"]]].toarray()[:, 0] > 0
    assert page["p_the"] == pytest.approx(holds_the.mean())
    assert page["p_the_given_llm"] == pytest.approx(holds_the[train["author"] == "LLM"].mean())
    for alpha in 0.01, 1:
        model = NaiveBayes("bernoulli", alpha).fit(counts, train["author"] == "LLM")
        odds, truth = model.predict_log_odds(words.transform(dev["text"])), dev["author"] == "LLM"
        p = page["likelihoods"](page["counts"], page["sizes"], alpha, 5)
        np.testing.assert_allclose(page["log_odds"](dev, p, page["sizes"]), odds, atol=1e-6)
        expected = {"accuracy": np.mean((odds > 0) == truth), "AUC": roc_auc_score(truth, odds)}
        assert page["judge"](alpha, 5) == pytest.approx(expected)


@pytest.mark.parametrize(
    "page", [*NOTEBOOKS, *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda path: path.stem
)
def test_every_link_leads_somewhere(page):
    is_notebook = page.suffix == ".ipynb"
    text = "\n".join(sources(page, "markdown")) if is_notebook else page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert not is_notebook or sum(link.startswith("../src/") for link in links) == 1


@each_notebook
def test_stored_outputs_come_from_one_clean_run_on_real_data(notebook):
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    printed = "".join(line for output in outputs for line in output.get("text", []))
    assert "model-written sample" not in printed and "Right!" not in printed
    assert not re.search(r"(?<!\w)/\w+/|\b[A-Z]:\\", printed), "a path of someone's machine"
