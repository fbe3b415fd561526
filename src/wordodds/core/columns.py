"""Which column of a table is the text, and which the label."""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from statistics import fmean

import pandas as pd
import pyarrow as pa

from wordodds._reading.delimited import LABEL_NAMES, TEXT_NAMES, recurs, simplified
from wordodds._support.limits import MAX_CLASSES
from wordodds._support.report import printable, say
from wordodds.core.errors import InputError
from wordodds.core.table import read_table

# Columns about a text, known by their name or by their values: links and dates.
ABOUT_NAME = re.compile(r"(^|[\W_])(id|index|url|link|date|time|authors?|user|username)$|^unnamed")
ABOUT_VALUE = re.compile(r"https?://\S+$|(\d+[-/.]\d+[-/.]\d+|\d+ \w{3} \d{4})([ T][\d:.+Z]+)?$")
WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # a Chinese character counts as one

Sample = dict[str, list[str]]


@dataclass
class Labelled:
    """The rows of a file that have a label, and the columns that their texts came from."""

    texts: list[str]
    labels: list[str]
    groups: list[str] | None
    text_columns: list[str]


def read_labelled(
    path: str | Path,
    *,
    text: Sequence[str] = (),
    label: str | None = None,
    group: str | None = None,
    encoding: str | None = None,
) -> Labelled:
    """Read texts and labels. Columns that are not given are guessed, if there is no doubt."""
    given = [str(name) for name in (*text, label, group) if name]
    table = read_table(path, encoding=encoding, expect=given)
    if table.empty:
        raise InputError(f"{path} has no rows.")
    sample = _sample(table, without=[find_column(table, name) for name in given])
    text_columns = [find_column(table, name) for name in text] or _guess_text(table, sample)
    others = {name: cells for name, cells in sample.items() if name not in text_columns}
    label_column = find_column(table, label) if label else _guess_label(table, others)
    if label_column in text_columns:
        raise InputError(f"Column {label_column} cannot be both the text and the label.")
    name = Path(path).name
    if not (text and label):
        say(f"{name}: text from column {' + '.join(text_columns)}, label from {label_column}.")

    labels = tidy_labels(_strings(table, [label_column]))
    sizes = Counter(filter(None, labels))
    if not 0 < len(sizes) <= MAX_CLASSES:
        raise InputError(
            f"Column {label_column} has {len(sizes):,} different labels, and 1 to {MAX_CLASSES:,} "
            f"are allowed; that is usually the wrong column. {_listed(table)}"
        )
    groups = tidy_labels(_strings(table, [find_column(table, group)])) if group else None
    stream = _strings(table, text_columns)
    del table  # so that its memory shrinks as the list grows
    texts = list(stream)
    if not any(map(str.strip, texts)):
        raise InputError(f"Column {' + '.join(text_columns)} of {path} holds no text.")
    if lonely := [repr(label[:40]) for label, size in sizes.items() if size == 1]:
        say(f"{name}: {len(lonely)} label(s) on one row only, such as {', '.join(lonely[:3])}.")
    if missing := labels.count(""):
        say(f"{name}: leaving out {missing:,} row(s) without a label.")
        texts, groups = list(compress(texts, labels)), groups and list(compress(groups, labels))
    return Labelled(texts, list(filter(None, labels)), groups, text_columns)


def read_unlabelled(
    path: str | Path,
    *,
    text: Sequence[str] = (),
    remembered: Sequence[str] = (),
    encoding: str | None = None,
) -> tuple[list[str], list[str]]:
    """The id and the text of every row. `remembered` is the columns that a model learned from."""
    table = read_table(path, encoding=encoding, expect=["id", *map(str, text), *remembered])
    names = {simplified(name): name for name in table.columns}
    columns = [find_column(table, name) for name in text]
    if not columns:
        sample = _sample(table)
        columns = [names.get(simplified(name), "") for name in remembered]
        # A number says little about another file, so it counts only if it points at prose.
        numbers = [name for name in columns if name.isdecimal()]
        if not (columns and all(columns) and all(_prose(sample.get(n, [])) for n in numbers)):
            columns = list(table.columns) if len(names) == 1 else _guess_text(table, sample)
        say(f"{Path(path).name}: text from column {' + '.join(columns)}.")
    ids = _strings(table, [names["id"]]) if "id" in names else map(str, range(1, len(table) + 1))
    return list(ids), list(_strings(table, columns))


def find_column(table: pd.DataFrame, *names_or_numbers: str | int) -> str:
    """The first of these columns that exists: a name in any case, or a number from 1."""
    for wanted in map(str, names_or_numbers):
        found = [name for name in table.columns if name == wanted]
        found += [name for name in table.columns if simplified(name) == simplified(wanted)]
        found += [name for n, name in enumerate(table.columns, 1) if str(n) == wanted]
        if found:
            return found[0]
    raise InputError(f"No column {' or '.join(map(str, names_or_numbers))}. {_listed(table)}")


def tidy_labels(labels: Iterable[str]) -> list[str]:
    """Give each label its commonest spelling.

    >>> tidy_labels(["spam", "SPAM ", "spam", "1", "1.0"])
    ['spam', 'spam', 'spam', '1', '1']
    """
    trimmed = list(map(sys.intern, map(str.strip, labels)))  # one copy of each in memory
    commonest: dict[str, str] = {}
    tidy = {}
    for label, _ in Counter(trimmed).most_common():
        tidy[label] = commonest.setdefault(
            re.sub(r"^(-?\d+)\.0+$", r"\1", simplified(label)), label
        )
    return [tidy[label] for label in trimmed]


def _strings(table: pd.DataFrame, columns: list[str]) -> Iterator[str]:
    """The columns joined by a space, a slice at a time. A slice is let go once it is read."""
    slices = pa.table([table[name] for name in columns], columns).to_batches(10_000)[::-1]
    del table
    while slices:
        parts = [part.to_numpy(zero_copy_only=False) for part in slices.pop().columns]
        yield from map(" ".join, zip(*parts, strict=True))
        if len(slices) % 20 == 0:
            pa.default_memory_pool().release_unused()


def _sample(table: pd.DataFrame, without: Sequence[str] = ()) -> Sample:
    """Cells from all over the table, for the columns that could be a text or a label."""
    rows = table.iloc[random.Random(0).sample(range(len(table)), min(len(table), 1000))]
    sample = {}
    for name in table.columns.difference(without, sort=False):
        cells = [simplified(cell[:100]) for cell in rows[name].to_numpy() if cell.strip()]
        about = ABOUT_NAME.search(simplified(name)) or (
            cells and all(map(ABOUT_VALUE.match, cells))
        )
        if not about and (
            len(cells) > len(rows) / 10 or simplified(name) in TEXT_NAMES + LABEL_NAMES
        ):
            sample[name] = cells
    return sample


def _prose(cells: list[str]) -> bool:
    return bool(cells) and fmean(len(WORD.findall(cell)) for cell in cells) >= 3


def _guess_text(table: pd.DataFrame, sample: Sample) -> list[str]:
    named = [name for name in sample if simplified(name).endswith(TEXT_NAMES)]
    lettered = [name for name in sample if re.search(r"[^\W\d]", "".join(sample[name]))]
    wordy = [name for name in lettered if simplified(name) not in LABEL_NAMES]
    prose = [name for name in wordy if _prose(sample[name])]
    found = (
        [name for name in named if simplified(name) == "text"]
        or [name for name in prose if not recurs(sample[name])]
        or prose
        or named
        or [name for name in wordy if not recurs(sample[name])]
        or wordy
    )
    # A headline and its description belong together; columns with other names might not.
    together = all(name in prose and (name in named or name.isdecimal()) for name in found)
    if len(found) == 1 or (found and together):
        return found
    raise InputError(f"Which column is the text? Give --text. {_listed(table)}")


def _guess_label(table: pd.DataFrame, sample: Sample) -> str:
    found = (
        [name for name in sample if simplified(name) == "label"]
        or [name for name in sample if simplified(name) in LABEL_NAMES]
        or [name for name, cells in sample.items() if recurs(cells) and len(set(cells)) > 1]
        or [name for name, cells in sample.items() if recurs(cells) or len(table) < 20]
    )
    if len(found) == 1:
        return found[0]
    raise InputError(f"Which column is the label? Give --label. {_listed(table)}")


def _listed(table: pd.DataFrame) -> str:
    names = [name[:40] for name in table.columns[:30]] + ["..."] * (table.shape[1] > 30)
    return printable(f"The columns are: {', '.join(names)}.")
