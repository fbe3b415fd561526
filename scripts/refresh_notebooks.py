"""Run notebooks and store their outputs: `make refresh ARGS="NOTEBOOK..."`, or all.

The picture of a cell tagged `image:NAME` is also saved as docs/images/NAME.png. A cell tagged
`folded` opens with its code hidden.
"""

import base64
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
FOLDED = {"_kg_hide-input": True, "jupyter": {"source_hidden": True}}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        folded = FOLDED if "folded" in tags else {}
        cell.metadata = nbformat.from_dict({"tags": tags, **folded} if tags else {})
        for output in cell.get("outputs", []):
            if "text" in output:  # where it ran is of no interest to a reader
                output.text = output.text.replace(str(Path(folder).resolve()), "…")
        names = [tag.removeprefix("image:") for tag in tags if tag.startswith("image:")]
        pictures = filter(
            None, (o.get("data", {}).get("image/png") for o in cell.get("outputs", []))
        )
        for name, picture in zip(names, pictures, strict=False):  # a skipped cell has no picture
            (ROOT / "docs" / "images" / f"{name}.png").write_bytes(base64.b64decode(picture))
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    # The kernel starts in another folder, and must be this Python.
    os.environ["PYTHONPATH"] = str(ROOT / "src")
    os.environ["JUPYTER_PATH"] = str(Path(sys.prefix) / "share" / "jupyter")
    if data := os.environ.get("WORDODDS_DATA"):
        os.environ["WORDODDS_DATA"] = str(Path(data).expanduser().resolve())
    for path in [Path(name) for name in sys.argv[1:]] or sorted(ROOT.glob("notebooks/*.ipynb")):
        print(path.name, flush=True)
        refresh(path)
