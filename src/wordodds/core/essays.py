"""The competition's essays and the extra ones, in one table and one alphabet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from wordodds._reading.guessing import find_column
from wordodds._reading.unpacking import tables_in_zip
from wordodds._support.labels import meaning
from wordodds._support.report import narrate, say
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.table import read_table
from wordodds.core.text import to_competition_alphabet


def read_competition(folder: str | Path, name: str = "train_essays.csv") -> pd.DataFrame:
    """One of the competition's files just as it is, with every cell a string."""
    path = paths.COMPETITION.require(Path(folder), name)
    return read_table(path, member=name, expect=("id", "prompt_id"))


def load_training_essays(
    folder: str | Path, extra: Iterable[str | Path] = (), find_extra: bool = True
) -> pd.DataFrame:
    """The competition's essays, then the extra ones found in the folder, then those in `extra`.

    `extra` names files, or Kaggle data sets in the folder as OWNER/SET or OWNER/SET/FILE.
    The columns are text, generated (0 or 1), prompt and source. Repeated essays are dropped.
    """
    folder = Path(folder)
    competition = _labelled(paths.COMPETITION.require(folder), member="train_essays.csv")
    competition["prompt"] = competition["prompt"].replace(_prompt_names(folder))
    competition["source"] = "competition"
    files = paths.extra_essay_files(folder) if find_extra else []
    files += [file for name in extra for file in paths.named_essay_files(folder, name)]
    if files and paths.is_sample(folder):
        raise InputError("Real essays are never mixed with the sample: get the competition's too.")
    if find_extra and (unread := paths.unread_sets(folder, files)):
        narrate(
            f"Not reading {', '.join(unread)}. To train on a set, name it with --extra or extra=."
        )
    # A zip may hold several tables, as the 7-prompt set's does.
    others = [_labelled(file, member) for file in files for member in _members(file)]
    read = pd.concat([competition, *others])
    essays = read.drop_duplicates("text", ignore_index=True)
    if len(essays) < len(read):
        say(f"Dropped {len(read) - len(essays):,} repeats, which leaves {_by_class(essays)}.")
    if essays["generated"].nunique() < 2:
        raise InputError(f"Training needs essays of both classes, and found {_by_class(essays)}.")
    return essays


def load_test_essays(folder: str | Path, file: str | Path | None = None) -> pd.DataFrame:
    """The essays to score, from `file` or the competition's. The columns are id, text, prompt."""
    path = Path(file) if file else paths.COMPETITION.require(Path(folder), "test_essays.csv")
    table = read_table(path, member=None if file else "test_essays.csv", expect=("id", "text"))
    essays = _essays(table, path).assign(id=_column(table, path, "id"))
    if essays.empty:
        raise InputError(f"{path} holds no essays.")
    if (missing := essays["id"].str.strip() == "").any():
        raise InputError(f"{path}: essay {missing.argmax() + 1} has no id.")
    if (repeated := essays["id"].duplicated()).any():
        raise InputError(f"{path}: the id {essays['id'][repeated.idxmax()]!r} is repeated.")
    say(f"Read {len(essays):,} essays to score from {path.name}.")
    return essays[["id", "text", "prompt"]]


def _members(file: Path) -> Sequence[str | None]:
    return (file.is_file() and tables_in_zip(file)) or [None]


def _labelled(path: Path, member: str | None = None) -> pd.DataFrame:
    table = read_table(path, member=member, expect=("text", "generated", "label"))
    labels = _column(table, path, "generated", "label")
    try:
        generated = labels.map({label: meaning(label) for label in labels.unique()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    essays = _essays(table, path).assign(
        generated=generated.astype(int), source=_hint(table, "source", default=path.stem)
    )
    say(f"Read {_by_class(essays)} from {member or path.name}.")
    return essays[["text", "generated", "prompt", "source"]]


def _essays(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    texts = map(to_competition_alphabet, _column(table, path, "text").tolist())
    prompts = _hint(table, "prompt_name", "prompt_id")
    return pd.DataFrame({"text": pd.Series(texts, dtype=object), "prompt": prompts})


def _column(table: pd.DataFrame, path: Path, *names: str) -> pd.Series:
    try:
        return table[find_column(table, *names)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _hint(table: pd.DataFrame, *names: str, default: str = "") -> pd.Series | str:
    """A column that helps but may be missing."""
    try:
        return table[find_column(table, *names)].str.strip()
    except InputError:
        return default


def _prompt_names(folder: Path) -> dict[str, str]:
    """The extra sets name the prompts that the competition numbers."""
    try:
        table = read_competition(folder, "train_prompts.csv")
        numbers, names = (table[find_column(table, name)] for name in ("prompt_id", "prompt_name"))
    except InputError:
        return {}
    return dict(zip(numbers, names, strict=True))


def _by_class(essays: pd.DataFrame) -> str:
    generated = essays["generated"].sum()
    return f"{len(essays) - generated:,} human and {generated:,} generated essays"
