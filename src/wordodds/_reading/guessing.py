"""Which column of a table is the text, and which the label. docs/files.md has the rules."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from wordodds._reading import cells
from wordodds._reading.cells import is_sentence, is_stamp, last_word, recurs
from wordodds._reading.table import HEAD_ROWS, Table
from wordodds._support.labels import label_key, simplified
from wordodds._support.report import printable, say
from wordodds.core.errors import InputError

ABOUT_NAMES = {"id", "index", "url", "link", "date", "time", "timestamp"}
PERSON_NAMES = {"author", "authors", "user", "username"}
STRUCTURE = re.compile(r"""\{\s*["'].*\}|\[\s*(["'{].*|[\d\s.,]*)\]""")  # an object or a list
FEW_ROWS = 20  # too few for labels to recur

Sample = dict[str, list[str]]


def find_column(names: Iterable[str], *wanted: str | int) -> str:
    """The first of the wanted columns that exists: a name in any case, or a number from 1."""
    names = list(names)
    for choice in map(str, wanted):
        found = [name for name in names if name == choice]
        found += [name for name in names if simplified(name) == simplified(choice)]
        found += [name for place, name in enumerate(names, 1) if str(place) == choice]
        if found:
            return found[0]
    raise InputError(f"No column {' or '.join(map(str, wanted))}. {listed(names)}")


def text_columns(table: Table, given: Sequence[str], remembered: Sequence[str]) -> list[str]:
    """The columns given, else those that a model learned from, else a guess."""

    def fits(name: str) -> bool:
        if simplified(name) not in map(simplified, table.names):
            return False
        place = table.names.index(find_column(table.names, name))
        # A number says little about another file, so it counts only if it points at prose.
        return not name.isdecimal() or is_prose([row[place] for row in table.head])

    if given or (remembered and all(map(fits, remembered))):
        columns = [find_column(table.names, name) for name in given or remembered]
    else:
        columns = guess_text(table)
    say_choice(table, f"text from column {' + '.join(columns)}")
    return columns


def guess_text(table: Table, taken: Sequence[str] = ()) -> list[str]:
    """The column of texts, or several that belong together, as a headline and its summary do."""
    sample = _sample(table.names, table.head, taken)
    named = [name for name in sample if last_word(name) in cells.TEXT_NAMES]
    wordy = [
        name
        for name, values in sample.items()
        if re.search(r"[^\W\d]", "".join(values))
        and last_word(name) not in cells.LABEL_NAMES | PERSON_NAMES
    ]
    prose = [name for name in wordy if is_prose(sample[name])]
    found = (
        [name for name in named if simplified(name) == "text"]
        or [name for name in prose if not recurs(sample[name])]
        or prose
        or named
        or [name for name in wordy if not recurs(sample[name])]
        or wordy
    )
    together = all(name in prose and (name in named or name.isdecimal()) for name in found)
    if len(found) == 1 or (found and together):
        return found
    doubt = "Which column is the text?" if found else "No column seems to hold text."
    raise InputError(f"{doubt} Give --text. {listed(table.names)}")


def guess_label(table: Table, taken: Sequence[str]) -> str:
    """The column of labels, by its name if possible."""
    names = [name for name in table.names if name not in taken]
    found = (
        [name for name in names if simplified(name) == "label"]
        or [name for name in names if simplified(name) in cells.LABEL_NAMES]
        or [name for name in names if last_word(name) in cells.LABEL_NAMES]
        or _recurring(table, taken)
    )
    if len(found) == 1:
        return found[0]
    raise InputError(f"Which column is the label? Give --label. {listed(table.names)}")


def _recurring(table: Table, taken: Sequence[str]) -> list[str]:
    # Rows from all over the file, which may be sorted by its labels.
    n_rows = sum(1 for _ in table.rows())
    rows = list(islice(table.rows(), 0, None, n_rows // HEAD_ROWS | 1))
    sample = _sample(table.names, rows, taken)
    varied = [name for name, values in sample.items() if recurs(values) and len(set(values)) > 1]
    return (
        [name for name in varied if last_word(name) not in PERSON_NAMES]
        or varied
        or [name for name, values in sample.items() if recurs(values) or n_rows < FEW_ROWS]
    )


def _sample(names: list[str], rows: list[list[str]], taken: Sequence[str]) -> Sample:
    """The filled cells of each column that is not an id, a link, a date or nearly empty."""
    sample = {}
    for place, name in enumerate(names):
        values = [row[place] for row in rows if row[place].strip()]
        is_about = last_word(name) in ABOUT_NAMES or simplified(name).startswith("unnamed")
        is_used = len(values) > len(rows) / 10 and not all(map(is_stamp, values))
        if name not in taken and not is_about and (is_used or last_word(name) in cells.TEXT_NAMES):
            sample[name] = values
    return sample


def is_prose(values: Sequence[str]) -> bool:
    return sum(map(is_sentence, values)) > len(values) / 2 and not all(map(is_stamp, values))


def say_choice(table: Table, choice: str) -> None:
    """Say which columns are read, and what was assumed of the first row."""
    if not table.header_assumed:
        say(f"{table.name}: {choice}.")
    elif table.has_header:
        say(f"{table.name}: {choice}. The first row is the header (if not, give --no-header).")
    else:
        say(f"{table.name}: {choice}. The first row is data (if not, give --header).")


def tidy_labels(labels: Iterable[str]) -> list[str]:
    """Give each label its commonest spelling, and a missing one "".

    >>> tidy_labels(["spam", "SPAM ", "spam", "1", "1.0", "n/a"])
    ['spam', 'spam', 'spam', '1', '1', '']
    """
    trimmed = list(map(sys.intern, map(str.strip, labels)))  # one copy of each in memory
    commonest = dict.fromkeys(cells.MISSING_LABELS, "")
    tidy = {}
    for label, _ in Counter(trimmed).most_common():
        tidy[label] = commonest.setdefault(label_key(label), label)
    return [tidy[label] for label in trimmed]


def listed(names: Sequence[str]) -> str:
    shown = [name[:40] for name in names[:30]] + ["..."] * (len(names) > 30)
    return printable(f"The columns are: {', '.join(shown)}.")
