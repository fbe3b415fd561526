"""The competition's essays and the extra ones, in one table and one alphabet."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd

from wordodds._reading.guessing import find_column
from wordodds._reading.unpacking import tables_in_zip
from wordodds._support.checks import meaning, simplified
from wordodds._support.report import narrate, say
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.table import read_table
from wordodds.core.text import to_competition_alphabet

SURE_HUMAN, SURE_GENERATED = 0.3, 0.7  # a soft label between these says too little


def read_competition(folder: str | Path, name: str = "train_essays.csv") -> pd.DataFrame:
    """One of the competition's files just as it is, with every cell a string."""
    path = paths.COMPETITION.require(Path(folder), name)
    return read_table(path, member=name, expect=("id", "prompt_id"))


def load_training_essays(
    folder: str | Path | None = None, extra: Iterable[str | Path] = (), find_extra: bool = True
) -> pd.DataFrame:
    """The competition's essays, then the extra ones found in the folder, then those in `extra`.

    `extra` names files, or Kaggle data sets in the folder as OWNER/SET or OWNER/SET/FILE.
    The columns are text, generated (0 or 1), prompt and source. Repeated essays are dropped.
    """
    folder = Path(folder or paths.data_folder())
    competition = _labelled(paths.COMPETITION.require(folder), "train_essays.csv", is_extra=False)
    competition["prompt"] = competition["prompt"].replace(_prompt_names(folder))
    files = paths.extra_essay_files(folder) if find_extra else []
    files += [file for name in extra for file in paths.named_essay_files(folder, name)]
    if files and paths.is_sample(folder):
        raise InputError("Real essays are never mixed with the sample: get the competition's too.")
    if find_extra and (unread := paths.unread_sets(folder, files)):
        narrate(f"Not reading {', '.join(unread)}, unless you name it with --extra or extra=.")
    # A zip may hold several tables, as the 7-prompt set's does.
    others = [_labelled(file, name) for file in files for name in tables_in_zip(file) or [""]]
    read = pd.concat([competition, *others])
    essays = read.drop_duplicates("text", ignore_index=True)
    if len(essays) < len(read):
        say(f"Dropped {len(read) - len(essays):,} repeats, which leaves {_by_class(essays)}.")
    if contested := len(read.drop_duplicates(["text", "generated"])) - len(essays):
        say(f"{contested:,} essay(s) come again with the opposite label, and keep their first.")
    if essays["generated"].nunique() < 2:
        raise InputError(f"Training needs essays of both classes, and found {_by_class(essays)}.")
    return essays


def load_test_essays(folder: str | Path, file: str | Path | None = None) -> pd.DataFrame:
    """The essays to score, from `file` or the competition's. The columns are id, text, prompt."""
    path = Path(file) if file else paths.COMPETITION.require(Path(folder), "test_essays.csv")
    table = read_table(path, member=None if file else "test_essays.csv", expect=("id", "text"))
    essays = _essays(table, path, "prompt_name", "prompt_id")
    essays.insert(0, "id", _column(table, path, "id"))
    if not any(essays["text"]):
        raise InputError(f"{path} holds no essays: it has no rows, or all their texts are blank.")
    if (missing := essays["id"].str.strip() == "").any():
        raise InputError(f"{path}: essay {missing.argmax() + 1} has no id.")
    if (repeated := essays["id"].duplicated()).any():
        raise InputError(f"{path}: the id {essays['id'][repeated.idxmax()]!r} is repeated.")
    say(f"Read {len(essays):,} essays to score from {path.name}.")
    return essays


def _labelled(path: Path, member: str, is_extra: bool = True) -> pd.DataFrame:
    table = read_table(path, member=member or None, expect=("text", "generated", "label"))
    name, source = member or path.name, path.stem if is_extra else "competition"
    if is_extra and Path(name).stem == "train_essays":  # AI-Mix's file has the competition's name
        source = path.resolve().parent.name
        name = f"{source}/{name}"
    # Each set numbers the prompts in its own way, so only their names can be compared.
    essays = _essays(table, path, "prompt_name" if is_extra else "prompt_id")
    essays["source"] = _column(table, path, "source", default=source).str.strip()
    labels = _column(table, path, "generated", "label")[essays["text"] != ""]
    if blank := len(essays) - len(labels):
        say(f"{name}: leaving out {blank:,} row(s) without a text.")
    generated = _hard_labels(labels, path, may_be_soft=is_extra)
    essays = essays.loc[generated.index].assign(generated=generated)
    say(f"Read {_by_class(essays)} from {name}.")
    return essays[["text", "generated", "prompt", "source"]]


def _hard_labels(labels: pd.Series, path: Path, may_be_soft: bool) -> pd.Series:
    """0 or 1 for each row that has a clear label. A soft label is a number between the two."""
    numbers = pd.to_numeric(labels, errors="coerce").round(6)
    soft = numbers.between(0, 1, inclusive="neither")
    if soft.any() and not may_be_soft:
        raise InputError(f"{path} has soft labels: it is not the competition's file. Move it.")
    if {-1, 0} <= set(numbers):
        raise InputError(f"{path} has the labels -1 and 0. Give 0 for a human and 1 for an LLM.")
    unclear = numbers.between(SURE_HUMAN, SURE_GENERATED, inclusive="neither")
    if soft.any():
        say(
            f"{soft.sum():,} labels are soft. Up to {SURE_HUMAN} is read as human, from "
            f"{SURE_GENERATED} as generated, and the {unclear.sum():,} in between are left out."
        )
    try:
        rounded = labels.mask(numbers.between(0, 1), numbers.round())
        return rounded[~unclear].map(cache(meaning)).astype(int)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _essays(table: pd.DataFrame, path: Path, *prompt_columns: str) -> pd.DataFrame:
    texts = map(to_competition_alphabet, _column(table, path, "text").tolist())
    prompts = _column(table, path, *prompt_columns, default="").str.strip()
    return pd.DataFrame({"text": pd.Series(texts, dtype=object), "prompt": prompts})


def _column(table: pd.DataFrame, path: Path, *names: str, default: str | None = None) -> pd.Series:
    """The first of these columns. If it only helps, and may be missing, it has a `default`."""
    try:
        return table[find_column(table, *names)]
    except InputError as error:
        if default is None:
            raise InputError(f"{path}: {error}") from None
        return pd.Series(default, table.index, object)


def _prompt_names(folder: Path) -> dict[str, str]:
    """The extra sets name the prompts that the competition numbers."""
    with suppress(InputError, KeyError):
        table = read_competition(folder, "train_prompts.csv").rename(columns=simplified)
        return dict(zip(table["prompt_id"], table["prompt_name"], strict=True))
    return {}


def _by_class(essays: pd.DataFrame) -> str:
    generated = essays["generated"].sum()
    return f"{len(essays) - generated:,} human and {generated:,} generated essays"
