"""`kaggle build`: write the notebooks to upload, and never lose what the user has done to them.

The submission notebook alone remembers the options. The inputs in its settings follow from them.
"""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from subprocess import list2cmdline
from typing import Any

from wordodds._support.files import check_output, replacing
from wordodds._support.report import printable, say
from wordodds.apps.kaggle import cells
from wordodds.apps.kaggle.cells import Cell, checksum, is_untouched_package, read_notebook
from wordodds.apps.language_model.detector import DEFAULT_MODEL
from wordodds.core import paths
from wordodds.core.errors import InputError

MAX_BYTES = 1_000_000
NO_USER = "YOUR-USER-NAME"
SETTINGS = "kernel-metadata.json"
DEFAULT_OPTIONS = {"method": "detector", "language_model": DEFAULT_MODEL, "extra": []}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
AFRESH = "Move it aside, build again with all your options, and copy your changes over."

Json = dict[str, Any]


def build(
    out: str | Path = "kaggle",
    user: str | None = None,
    method: str | None = None,
    language_model: str | None = None,
    extra: Sequence[str] | None = None,
) -> None:
    """Write a folder for each notebook. What is not given stays as the last build had it."""
    _check_names(user, language_model, extra or ())
    out = Path(out).expanduser()
    files = {n: out / n / f"wordodds-{n}.ipynb" for n in ("submission", "model", "walkthrough")}
    before = DEFAULT_OPTIONS | _saved(files["submission"])[1].get("options", {})
    given = {"method": method, "language_model": language_model, "extra": extra}
    options = before | {name: value for name, value in given.items() if value is not None}
    if language_model and options["method"] != "blend":
        raise InputError("--language-model goes with --method blend.")

    old, new = cells.notebooks(**before), cells.notebooks(**options)
    if options["method"] != "blend":
        del new["model"]
    if not new["walkthrough"]:
        del new["walkthrough"]
        say("No walkthrough: it is made from notebooks/, which only a clone of the project has.")
    notebooks = {files[name]: _notebook(files[name], old[name], new[name]) for name in new}
    notebooks[files["submission"]]["metadata"]["wordodds"]["options"] = options
    settings = {name: _settings(file) for name, file in files.items()}
    owners = [kernel["id"].split("/")[0] for kernel in settings.values()]
    user = user or next((owner for owner in owners if owner != NO_USER), NO_USER)
    attached = _inputs(before, settings["model"]["id"])
    for kernel in settings.values():
        kernel["id"] = f"{user}/{kernel['id'].split('/')[-1]}"
    for kind, wanted in _inputs(options, settings["model"]["id"]).items():
        listed = settings["submission"].get(kind, [])
        # Without its notebook, nothing tells the last build's inputs from the user's own.
        stale = attached[kind] if files["submission"].exists() else set(listed) - {paths.DAIGT.slug}
        if detached := sorted(set(listed) & set(stale) - set(wanted)):
            say(f"Detaching {', '.join(detached)}.")
        if listed or wanted:
            kept = [name for name in listed if name not in detached]
            settings["submission"][kind] = list(dict.fromkeys(kept + wanted))

    _write_all(notebooks | {files[name].with_name(SETTINGS): settings[name] for name in new})
    _say_what_next({files[name]: settings[name]["id"] for name in new})


def _inputs(options: Json, model_kernel: str) -> dict[str, list[str]]:
    """What these options attach to the submission."""
    sets = ["/".join(name.split("/")[:2]) for name in options["extra"]]
    kernels = [model_kernel] if options["method"] == "blend" else []
    return {"dataset_sources": sets, "kernel_sources": kernels}


def _check_names(user: str | None, language_model: str | None, extra: Sequence[str]) -> None:
    if user is not None and not re.fullmatch(r"\w[\w.-]{0,49}", user, re.ASCII):
        raise InputError(f"{user!r} is not a user name: give the NAME in kaggle.com/NAME.")
    if language_model and Path(language_model).is_dir():
        raise InputError("Kaggle cannot see your folders: give the model's name on Hugging Face.")
    for name in extra:
        if not paths.SET_NAME.fullmatch(name) or Path(name).is_file():
            raise InputError(f"{name!r} is no Kaggle data set: give OWNER/SET or OWNER/SET/FILE.")


def _saved(file: Path) -> tuple[Json, Json]:
    """The notebook that is there or else a blank one, and what earlier builds noted in it."""
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    blank = {"cells": [], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    notebook: Json = read_notebook(file) if file.exists() else blank
    return notebook, notebook["metadata"].setdefault("wordodds", {})


def _cells_checksum(cells: list[Cell]) -> str:
    own = [cell for cell in cells if not is_untouched_package(cell)]
    return checksum([[cell["source"], cell["metadata"], cell.get("outputs")] for cell in own])


def _notebook(file: Path, old: list[Cell], new: list[Cell]) -> Json:
    """The new cells. If the user has changed the notebook, only those that must be renewed."""
    notebook, record = _saved(file)
    if not file.exists() or record.get("cells") == _cells_checksum(notebook["cells"]):
        record["cells"] = _cells_checksum(new)
        return notebook | {"cells": new, "nbformat_minor": 4}

    for was, fresh in zip(old, new, strict=True):
        if is_untouched_package(fresh):
            stale = list(filter(is_untouched_package, notebook["cells"]))
        elif was != fresh:
            stale = [cell for cell in notebook["cells"] if cell["source"] == was["source"]]
        else:
            continue
        if not stale:
            raise InputError(f"This build must renew a cell that you changed in {file}. {AFRESH}")
        stale[0]["source"] = fresh["source"]
    say(f"Keeping your changes to {file}.")
    return notebook


def _settings(file: Path) -> Json:
    """What `kaggle kernels push` reads. The settings already in the folder win."""
    online = file.parent.name == "model"
    settings: Json = {
        "id": f"{NO_USER}/{file.stem}",
        "title": file.stem.replace("-", " "),
        "code_file": file.name,
        "language": "python",
        "kernel_type": "notebook",
        "is_private": True,
        "enable_gpu": False,
        "enable_internet": online,  # the client turns it on unless told
        "competition_sources": [] if online else [paths.COMPETITION.slug],
        "dataset_sources": [] if online else [paths.DAIGT.slug],
    }
    if (saved := file.with_name(SETTINGS)).exists():
        try:
            return settings | json.loads(saved.read_bytes())
        except (ValueError, TypeError):
            raise InputError(f"{saved} is not valid JSON. Mend it or delete it.") from None
    return settings


def _write_all(files: dict[Path, Json]) -> None:
    texts = {file: json.dumps(content, indent=1) for file, content in files.items()}
    for file, text in texts.items():
        check_output(file)
        if len(text) >= MAX_BYTES:
            raise InputError(f"{file} has {len(text):,} bytes; Kaggle takes under {MAX_BYTES:,}.")
    for file, text in texts.items():
        with replacing(file) as draft:
            draft.write_bytes(text.encode("ascii"))  # which reads the same in every locale
        if file.suffix == ".ipynb":
            say(f"Wrote {file} ({len(text) // 1000} kB of the {MAX_BYTES // 1000:,} allowed).")


def _say_what_next(kernels: dict[Path, str]) -> None:
    say("In a new Kaggle notebook choose File > Import Notebook, and do as its first cell says.")
    if any(kernel.startswith(NO_USER) for kernel in kernels.values()):
        say(f"For the commands below, build again with --user NAME to fill in {NO_USER}.")
    say("Or push, watch until COMPLETE, and submit. After -v put the version that push printed.")
    for file, kernel in kernels.items():
        print(f"\nkaggle kernels push -p {_quoted(file.parent.resolve().as_posix())}")
        print(f"kaggle kernels status {_quoted(kernel)}")
        if file.parent.name == "model":
            say("Wait for that one to be COMPLETE: the submission takes its output as an input.")
        else:
            options = f"-k {_quoted(kernel)} -f submission.csv -m {file.stem} -v 1"
            print(f"kaggle competitions submit {paths.COMPETITION.slug} {options}")


def _quoted(word: str) -> str:
    """For this machine's shell."""
    return printable(list2cmdline([word]) if os.name == "nt" else shlex.quote(word))
