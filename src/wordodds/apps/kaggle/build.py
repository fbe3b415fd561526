"""`kaggle build`: write the notebooks to upload, and never lose what the user has done to them."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordodds._support.files import check_output, replacing
from wordodds._support.report import printable, say
from wordodds.apps.kaggle import cells as notebooks
from wordodds.apps.kaggle.cells import Cell, checksum, is_untouched_package, read_notebook
from wordodds.apps.language_model.network import DEFAULT_MODEL
from wordodds.core import paths
from wordodds.core.errors import InputError

MAX_BYTES = 1_000_000
NO_USER = "YOUR-USER-NAME"
DEFAULT_OPTIONS = {"method": "detector", "language_model": DEFAULT_MODEL, "extra": []}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

Json = dict[str, Any]


def build(
    out: str | Path = "kaggle",
    user: str | None = None,
    method: str | None = None,
    language_model: str | None = None,
    extra: Sequence[str] = (),
) -> None:
    """Write a folder for each notebook. What is not given stays as the last build had it."""
    _check_names(user, language_model, extra)
    out = Path(out).expanduser()
    submission = _file(out, "submission")
    before = DEFAULT_OPTIONS | _record(_saved(submission)).get("options", {})
    options: Json = {
        "method": str(method or before["method"]),
        "language_model": language_model or before["language_model"],
        "extra": list(dict.fromkeys([*before["extra"], *extra])),
    }
    blends = options["method"] == "blend"
    if language_model and not blends:
        raise InputError("--language-model goes with --method blend.")

    cells = {"model": notebooks.fetching_cells(options["language_model"])} if blends else {}
    cells["submission"] = notebooks.submission_cells(**options)
    if walkthrough := notebooks.walkthrough_cells():
        cells["walkthrough"] = walkthrough
    else:
        say("No walkthrough: it is made from notebooks/, which only a clone of the project has.")

    files, kernels = {}, {}
    for name, fresh in cells.items():
        file = _file(out, name)
        files[file] = _notebook(file, fresh, {} if name == "walkthrough" else options)
        metadata = _metadata(file, user, online=name == "model")
        kernels[file] = metadata["id"]
        if name == "submission":
            _attach(metadata, "dataset_sources", ["/".join(e.split("/")[:2]) for e in extra])
            _attach(metadata, "kernel_sources", [kernels[_file(out, "model")]] if blends else [])
        files[file.with_name("kernel-metadata.json")] = metadata
    _write_all(files)
    _say_what_next(kernels)


def _check_names(user: str | None, language_model: str | None, extra: Sequence[str]) -> None:
    if user is not None and not re.fullmatch(r"\w[\w.-]{0,49}", user, re.ASCII):
        raise InputError(f"{user!r} is not a user name: give the NAME in kaggle.com/NAME.")
    if language_model and Path(language_model).is_dir():
        raise InputError("Kaggle cannot see your folders: give the model's name on Hugging Face.")
    for name in extra:
        if not paths.SET_NAME.fullmatch(name) or Path(name).is_file():
            raise InputError(
                f"{name!r} is not a Kaggle data set: give OWNER/SET or OWNER/SET/FILE."
            )


def _file(out: Path, name: str) -> Path:
    return out / name / f"wordodds-{name}.ipynb"


def _saved(file: Path) -> Json:
    """The notebook that is there, or else a blank one."""
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    blank = {"cells": [], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return read_notebook(file) if file.exists() else blank


def _record(notebook: Json) -> Json:
    """What the last build noted in a notebook: its options, and a checksum of its cells."""
    return notebook["metadata"].get("wordodds", {})


def _cells_checksum(cells: list[Cell]) -> str:
    own = [cell for cell in cells if not is_untouched_package(cell)]
    return checksum([[cell["source"], cell["metadata"], cell.get("outputs")] for cell in own])


def _notebook(file: Path, fresh: list[Cell], options: Json) -> Json:
    """The fresh cells, unless the user has changed the old ones. Then only the package is new."""
    notebook = _saved(file)
    record = _record(notebook)
    if not file.exists() or record.get("cells") == _cells_checksum(notebook["cells"]):
        notebook["metadata"]["wordodds"] = {"options": options, "cells": _cells_checksum(fresh)}
        return notebook | {"cells": fresh, "nbformat_minor": 4}

    aside = "Move it aside, build again, and copy your changes over"
    if record.get("options", options and DEFAULT_OPTIONS) != options:
        raise InputError(f"These options would overwrite your changes to {file}. {aside}.")
    old_packages = list(filter(is_untouched_package, notebook["cells"]))
    for package in filter(is_untouched_package, fresh):
        if not old_packages:
            raise InputError(f"{file} has no untouched package cell to renew. {aside}.")
        for cell in old_packages:
            cell["source"] = package["source"]
    say(f"Keeping your changes to {file}: only the package in it is renewed.")
    return notebook


def _metadata(file: Path, user: str | None, online: bool) -> Json:
    """The settings that `kaggle kernels push` reads. Those already in the folder win."""
    metadata: Json = {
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
    if (saved := file.with_name("kernel-metadata.json")).exists():
        try:
            metadata = {"id": metadata["id"]} | json.loads(saved.read_bytes())
        except (ValueError, TypeError):
            raise InputError(f"{saved} is not valid JSON. Mend it or delete it.") from None
    if user:
        metadata["id"] = f"{user}/{metadata['id'].split('/')[-1]}"
    return metadata


def _attach(metadata: Json, kind: str, sources: list[str]) -> None:
    if sources:
        kept = [name for name in metadata.get(kind, []) if not name.startswith(NO_USER)]
        metadata[kind] = list(dict.fromkeys(kept + sources))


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
    say(
        "In a browser: in a new Kaggle notebook choose File > Import Notebook, add the inputs "
        f"{paths.COMPETITION.slug} and {paths.DAIGT.slug}, turn the internet off and submit."
    )
    if any(kernel.startswith(NO_USER) for kernel in kernels.values()):
        say(f"For the commands below, build again with --user NAME to fill in {NO_USER}.")
    say("Or push, watch until COMPLETE, and submit. After -v put the version that push printed.")
    for file, kernel in kernels.items():
        print(f"\nkaggle kernels push -p {_quoted(file.parent.resolve().as_posix())}")
        print(f"kaggle kernels status {_quoted(kernel)}")
        if file.parent.name == "model":
            say("Wait for that one to be COMPLETE: the submission takes its output as an input.")
        else:
            print(
                f"kaggle competitions submit {paths.COMPETITION.slug} "
                f"-k {_quoted(kernel)} -f submission.csv -m {file.stem} -v 1"
            )


def _quoted(word: str) -> str:
    """cmd.exe knows only double quotes, and within those a Unix shell still runs $ and `."""
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    needs_single = os.name != "nt" and re.search(r'[$`"\\!]', word)
    return printable(shlex.quote(word) if needs_single else f'"{word}"')
