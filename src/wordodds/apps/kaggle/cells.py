"""The cells of the notebooks for Kaggle, which takes one file and runs it offline."""

import base64
import hashlib
import io
import json
import re
import textwrap
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

from wordodds.core import paths
from wordodds.core.errors import InputError

Cell = dict[str, Any]

COURSE = paths.PACKAGE.parents[1] / "notebooks"
NOT_PUBLISHED = {"home-only", "your-turn", "exercise", "solution"}  # tags of the lessons' cells
FOLDED = {"_kg_hide-input": True, "jupyter": {"source_hidden": True}}
CODE_OR_RELATIVE_LINK = re.compile(r"(`+)[^`]+\1|!?\[([^\[\]]*)\]\((?!\w+:|#)[^)\s]+\)")

ABOUT = f"""With **Add Input**, attach the competition `{paths.COMPETITION.slug}` and the data set \
`{paths.DAIGT.slug}`. To submit, turn the internet off. The folded cell below unpacks the \
`wordodds` package (MIT licence): run it and read on."""
PACKAGE_MARK = "# The wordodds package, zipped. Checksum: "
UNPACK = '''import base64, io, sys, tempfile, zipfile

ZIPPED = """
{zipped}
"""
WORDODDS = tempfile.mkdtemp()  # real files, because numba keeps its compiled code beside them
zipfile.ZipFile(io.BytesIO(base64.b64decode(ZIPPED))).extractall(WORDODDS)
sys.path.insert(0, WORDODDS)'''
ABOUT_MODEL = """## The model

To submit an idea of your own, edit the next cell. `model` can be any model that takes texts, and \
you can import anything that the course does, such as `Blend` from `wordodds`."""
MODELS = {
    "detector": "from wordodds import EssayDetector\n\nmodel = EssayDetector()",
    "textbook": "from wordodds.apps.submission import textbook_model\n\nmodel = textbook_model()",
    "blend": "from wordodds.apps.language_model import SecondOpinion\n\n"
    "model = SecondOpinion({!r})  # attach the output of the notebook wordodds-model",
}
ABOUT_SUBMIT = """## Write submission.csv

This trains the model and ranks the test essays. The visible test has three \
dummy essays; when you submit, Kaggle runs the notebook again on the hidden ones."""
SUBMIT = """from wordodds.apps.submission import make_submission

make_submission(model, extra={!r}).head()"""
ABOUT_FETCH = """# The language model, for a notebook that has no internet

Run this once with the internet **on**, and save a version. Its output is then an input that the \
submission can attach."""
FETCH = """from transformers import AutoModelForCausalLM, AutoTokenizer

name = {!r}
for kind in AutoTokenizer, AutoModelForCausalLM:
    kind.from_pretrained(name, trust_remote_code=False).save_pretrained(name.split("/")[-1])"""


def notebooks(method: str, language_model: str, extra: list[str]) -> dict[str, list[Cell]]:
    """The cells of each notebook, in the order to run them."""
    fetching = [_cell("markdown", ABOUT_FETCH), _cell("code", FETCH.format(language_model))]
    submission = [
        _cell("markdown", f"# Naive Bayes detects LLM-written essays\n\n{ABOUT}"),
        package_cell(),
        _cell("markdown", ABOUT_MODEL),
        _cell("code", MODELS[method].format(language_model), tags=["model"]),
        _cell("markdown", ABOUT_SUBMIT),
        _cell("code", SUBMIT.format(list(extra))),
    ]
    return {"model": fetching, "submission": submission, "walkthrough": walkthrough_cells()}


def walkthrough_cells() -> list[Cell]:
    """Notebooks 01 to 11 as one, or nothing if there is no clone to take them from."""
    lessons = [f for f in sorted(COURSE.glob("[01][0-9]_*.ipynb")) if "01" <= f.name[:2] <= "11"]
    if not lessons:
        return []
    title = "# Naive Bayes, from counting words to detecting LLM-written essays"
    cells = [_cell("markdown", f"{title}\n\n{ABOUT}"), package_cell()]
    for lesson in lessons:
        for cell in read_notebook(lesson)["cells"]:
            kind, source = cell["cell_type"], cell["source"]
            if kind == "markdown":  # our other files are not on Kaggle, so a link becomes its text
                source = CODE_OR_RELATIVE_LINK.sub(lambda m: m[0] if m[1] else m[2], source)
            if NOT_PUBLISHED.isdisjoint(cell["metadata"].get("tags", [])):
                cells.append(_cell(kind, source, **cell["metadata"]))
    return cells


def package_cell() -> Cell:
    """All the source, and the sample for running away from Kaggle."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for file in sorted({*paths.PACKAGE.rglob("*.py"), *paths.SAMPLE.glob("*/*")}):
            undated = ZipInfo(file.relative_to(paths.PACKAGE.parent).as_posix())
            archive.writestr(undated, file.read_bytes(), ZIP_DEFLATED)
    zipped = base64.b64encode(packed.getvalue()).decode()
    code = UNPACK.format(zipped="\n".join(textwrap.wrap(zipped, 10_000)))
    return _cell("code", f"{PACKAGE_MARK}{checksum(code)}\n{code}", **FOLDED)


def is_untouched_package(cell: Cell) -> bool:
    first_line, _, code = cell["source"].partition("\n")
    return first_line == PACKAGE_MARK + checksum(code.rstrip())


def checksum(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def read_notebook(file: Path) -> Cell:
    """A notebook in which each cell's source is one string."""
    try:
        return nbformat.reads(file.read_text("utf-8-sig"), as_version=4)
    except Exception:  # JSON and nbformat each have many ways to object
        raise InputError(f"{file} is not a valid notebook. Mend it or delete it.") from None


def _cell(kind: str, source: str, **metadata: Any) -> Cell:
    unrun: Cell = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **unrun}
