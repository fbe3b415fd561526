"""Pack the package into notebooks for Kaggle, which takes one file and runs it offline."""

import json
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

from wordodds._support.files import replacing
from wordodds._support.report import printable, say
from wordodds.core import paths
from wordodds.core.errors import InputError

Cell = dict[str, Any]

COURSE = paths.PACKAGE.parents[1] / "notebooks"
MAX_BYTES = 1_000_000
NO_USER = "YOUR-USER-NAME"
FOLDED = {"_kg_hide-input": True, "_kg_hide-output": True, "jupyter": {"source_hidden": True}}
IMPORT = re.compile(r"\b(?:from|import) (wordodds[\w.]*)(?: import (\([^)]*\)|.*))?")
CODE_OR_RELATIVE_LINK = re.compile(r"(`+)[^`]+\1|!?\[([^\[\]]*)\]\((?!\w+:|#)[^)\s]+\)")

TITLES = {
    "submission": "# Naive Bayes detects LLM-written essays",
    "walkthrough": "# Naive Bayes, from counting words to detecting LLM-written essays",
}
ABOUT = f"""With **Add Input**, attach the competition `{paths.COMPETITION.slug}` and the data set \
`{paths.DAIGT.slug}`. To submit, turn the internet off.

The folded cells below write the `wordodds` package (MIT licence) to a temporary folder. Run them \
and read on. If you edit one, restart the session."""
SETUP = """import sys
import tempfile
from pathlib import Path

WORDODDS = Path(tempfile.mkdtemp()) / "wordodds"
for part in {parts}:
    (WORDODDS / part).mkdir(parents=True)
sys.path.insert(0, str(WORDODDS.parent))"""
ABOUT_MODEL = """## The model

To submit an idea of your own, edit the next cell. `model` can be any scikit-learn classifier \
that takes texts, such as:

```python
from sklearn.pipeline import make_pipeline
from wordodds import NaiveBayes, Vectorizer

model = make_pipeline(Vectorizer(ngram_range=(1, 2), binary=True), NaiveBayes(alpha=0.1))
```"""
MODEL = "from wordodds import EssayDetector\n\nmodel = EssayDetector()"
ABOUT_SUBMIT = """## Write submission.csv

This trains {which} afresh, scores the test essays and checks the file. The visible test has three \
dummy essays; when you submit, Kaggle runs the notebook again on the hidden ones."""
SUBMIT = "from wordodds.apps.submission import make_submission\n\nmake_submission({model}).head()"


def build(out: str | Path = "kaggle", user: str | None = None) -> None:
    """Write a folder for each notebook, and print the commands that upload and submit it."""
    if user is not None and not re.fullmatch(r"\w[\w.-]{0,49}", user, re.ASCII):
        raise InputError(f"{user!r} is not a user name: give the NAME in kaggle.com/NAME.")
    out, owner = Path(out).expanduser(), user or NO_USER
    files = {name: out / name / f"wordodds-{name}.ipynb" for name in TITLES}
    bodies = {"submission": _submission(files["submission"])}
    if chapters := sorted(COURSE.glob("[01][0-9]_*.ipynb")):
        bodies["walkthrough"] = _walkthrough([c for c in chapters if c.name[:2] <= "11"])
    else:
        say("No walkthrough: it is made from notebooks/, which only a clone of the project has.")
    notebooks = {files[name]: _notebook(name, body) for name, body in bodies.items()}
    for file, notebook in notebooks.items():
        _write(file, notebook)
        _write(file.with_name("kernel-metadata.json"), _metadata(file, owner))
        say(f"Wrote {file} ({len(notebook) // 1000} kB of the {MAX_BYTES // 1000:,} allowed).")
    say(
        "In a browser: in a new Kaggle notebook choose File > Import Notebook, add the inputs "
        f"{paths.COMPETITION.slug} and {paths.DAIGT.slug}, turn the internet off and submit."
    )
    if not user:
        say(f"For the commands below, build again with --user NAME to fill in {NO_USER}.")
    say("Or push, watch until COMPLETE, and submit. After -v put the version that push printed.")
    for file in notebooks:
        _print_commands(file, owner)


def _submission(previous: Path) -> list[Cell]:
    # The model cell is the user's work, which a new build must not wipe out.
    edited = [c["source"] for c in _read(previous) if "model" in _tags(c) and c["source"] != MODEL]
    if edited:
        say(f"Keeping your model cell. Delete {previous} to get the default back.")
    return [
        _markdown(ABOUT_MODEL),
        *(_code(source, tags=["model"]) for source in edited or [MODEL]),
        _markdown(ABOUT_SUBMIT.format(which="the model")),
        _code(SUBMIT.format(model="model")),
    ]


def _walkthrough(chapters: list[Path]) -> list[Cell]:
    cells = [cell for file in chapters for cell in _read(file) if "home-only" not in _tags(cell)]
    return [
        *(_code(c["source"]) if c["cell_type"] == "code" else _unlinked(c) for c in cells),
        _markdown(ABOUT_SUBMIT.format(which="the default model")),
        _code(SUBMIT.format(model="")),
    ]


def _unlinked(cell: Cell) -> Cell:
    """The project's other files are not on Kaggle, so a link to one becomes its text."""
    return _markdown(CODE_OR_RELATIVE_LINK.sub(lambda m: m[0] if m[1] else m[2], cell["source"]))


def _notebook(name: str, body: list[Cell]) -> str:
    code = "\n".join(cell["source"] for cell in body if cell["cell_type"] == "code")
    modules = _imported_modules(code, {})
    parts = sorted({module.rpartition("/")[0] for module in modules if "/" in module})
    # Real files, not exec: numba needs one to cache its compiled code.
    package = [f'%%writefile "{{WORDODDS}}/{file}"\n{modules[file]}\n' for file in sorted(modules)]
    cells = [
        _markdown(f"{TITLES[name]}\n\n{ABOUT}"),
        *(_code(source, **FOLDED) for source in [SETUP.format(parts=parts), *package]),
        *body,
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    text = json.dumps(notebook, indent=1)  # ASCII, which reads the same in every locale
    if len(text) >= MAX_BYTES:
        raise InputError(f"The {name} has {len(text):,} bytes; Kaggle takes under {MAX_BYTES:,}.")
    return text


def _imported_modules(code: str, found: dict[str, str]) -> dict[str, str]:
    """Add the source of each of our modules that `code` imports, and of those that they import."""
    for module, names in IMPORT.findall(code):
        for name in ["", *re.findall(r"\w+", names)]:  # an imported name may be a module itself
            steps = [*module.split(".")[1:], name]
            packages = ["/".join([*steps[:n], "__init__.py"]) for n in range(len(steps) + 1)]
            for file in [*packages, "/".join(filter(None, steps)) + ".py"]:
                if file not in found and file in _module_files():
                    found[file] = (paths.PACKAGE / file).read_text("utf-8").rstrip()
                    _imported_modules(found[file], found)
    return found


@cache
def _module_files() -> set[str]:
    return {file.relative_to(paths.PACKAGE).as_posix() for file in paths.PACKAGE.rglob("*.py")}


def _metadata(file: Path, owner: str) -> str:
    metadata = {
        "id": f"{owner}/{file.stem}",
        "title": file.stem.replace("-", " "),
        "code_file": file.name,
        "language": "python",
        "kernel_type": "notebook",
        "is_private": True,
        "enable_gpu": False,
        "enable_internet": False,  # the client turns it on unless told
        "competition_sources": [paths.COMPETITION.slug],
        "dataset_sources": [paths.DAIGT.slug],
    }
    return json.dumps(metadata, indent=1)


def _print_commands(file: Path, owner: str) -> None:
    kernel, folder = f"{owner}/{file.stem}", file.parent.resolve().as_posix()
    print(f"\nkaggle kernels push -p {printable(shlex.quote(folder))}")
    print(f"kaggle kernels status {kernel}")
    print(
        f"kaggle competitions submit {paths.COMPETITION.slug} "
        f"-k {kernel} -f submission.csv -m {file.stem} -v 1"
    )


def _read(file: Path) -> list[Cell]:
    """A notebook's cells, each source as one string; none if there is no such file."""
    try:
        cells = json.loads(file.read_bytes())["cells"] if file.is_file() else []
        return [cell | {"source": "".join(cell["source"])} for cell in cells]
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{file} is not a valid notebook. Mend it or delete it.") from None


def _write(file: Path, text: str) -> None:
    with replacing(file) as draft:
        draft.write_bytes(text.encode("ascii"))


def _tags(cell: Cell) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str, **metadata: Any) -> Cell:
    unrun: Cell = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": source, **unrun}
