"""The cells of the notebooks for Kaggle, which takes one file and runs it offline."""

import base64
import hashlib
import io
import json
import re
import textwrap
import tomllib
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

from wordodds.core import paths
from wordodds.core.errors import InputError

Cell = dict[str, Any]

COURSE = paths.PACKAGE.parents[1] / "notebooks"
NOT_PUBLISHED = {"home-only", "your-turn", "exercise", "solution"}  # tags of the lessons' cells
PACKED = ("**/*.py", "**/*.toml", "core/*.txt", "sample/*/*")
FOLDED = {"_kg_hide-input": True, "jupyter": {"source_hidden": True}}
CODE_OR_RELATIVE_LINK = re.compile(r"(`+)[^`]+\1|!?\[([^\[\]]*)\]\((?!\w+:|#)[^)\s]+\)")
PACKAGE_MARK = "# The wordodds package, zipped. Checksum: "
SOURCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def notebooks(method: str, language_model: str, extra: list[str]) -> dict[str, list[Cell]]:
    """The cells of each notebook, in the order to run them."""
    fetch, model = (SOURCES[key].format(name=language_model) for key in ("fetch", method))
    submission = [
        *_opening("Naive Bayes detects LLM-written essays"),
        _cell("markdown", SOURCES["about_model"]),
        _cell("code", model, tags=["model"]),
        _cell("markdown", SOURCES["about_submit"]),
        _cell("code", SOURCES["submit"].format(extra=list(extra))),
    ]
    fetching = [_cell("markdown", SOURCES["about_fetch"]), _cell("code", fetch)]
    return {"model": fetching, "submission": submission, "walkthrough": walkthrough_cells()}


def walkthrough_cells() -> list[Cell]:
    """Notebooks 01 to 11 as one, or nothing if there is no clone to take them from."""
    lessons = [f for f in sorted(COURSE.glob("[01][0-9]_*.ipynb")) if "01" <= f.name[:2] <= "11"]
    cells = _opening("Naive Bayes, from counting words to detecting LLM-written essays")
    for lesson in lessons:
        for cell in read_notebook(lesson)["cells"]:
            kind, source = cell["cell_type"], cell["source"]
            if kind == "markdown":  # our other files are not on Kaggle, so a link becomes its text
                source = CODE_OR_RELATIVE_LINK.sub(lambda m: m[0] if m[1] else m[2], source)
            if NOT_PUBLISHED.isdisjoint(cell["metadata"].get("tags", [])):
                cells.append(_cell(kind, source, **cell["metadata"]))
    return cells if lessons else []


def _opening(title: str) -> list[Cell]:
    """The title, and a cell with all the source and the sample, for running away from Kaggle."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for file in sorted(file for kind in PACKED for file in paths.PACKAGE.glob(kind)):
            undated = ZipInfo(file.relative_to(paths.PACKAGE.parent).as_posix())
            archive.writestr(undated, file.read_bytes(), ZIP_DEFLATED)
    zipped = base64.b64encode(packed.getvalue()).decode()
    code = SOURCES["unpack"].format(zipped="\n".join(textwrap.wrap(zipped, 10_000)))
    package = _cell("code", f"{PACKAGE_MARK}{checksum(code)}\n{code}", **FOLDED)
    return [_cell("markdown", f"# {title}\n\n{SOURCES['about']}"), package]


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
