"""Which column of a table is the text, and which the label. docs/files.md has the rules."""

import re
from collections.abc import Iterable
from itertools import islice

from wordodds._reading import cells
from wordodds._reading.cells import Names, is_sentence, is_stamp, last_word, recurs
from wordodds._reading.table import HEAD_ROWS, Table
from wordodds._support.checks import MAX_CLASSES, simplified
from wordodds._support.report import printable
from wordodds.core.errors import InputError

ABOUT_NAMES = {"id", "index", "url", "link", "date", "time", "timestamp"}
PERSON_NAMES = {"author", "authors", "user", "username"}
JOINER = re.compile(r"\s*[#,;|+]\s*")
FORMULA = re.compile(r"=[A-Z]+[(\d]")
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


def text_columns(table: Table, given: Names, remembered: Names, taken: Names = ()) -> list[str]:
    """The columns given, else those that a model learned from, else a guess."""
    sample = _sample(table.names, table.head, taken)
    prose = [name for name in sample if sum(map(is_sentence, sample[name])) > len(sample[name]) / 2]
    # A number says little about another file, so it counts only if it points at prose.
    usable = {simplified(name) for name in table.names if name in prose or not name.isdecimal()}
    if given or (remembered and usable.issuperset(map(simplified, remembered))):
        return [find_column(table.names, name) for name in given or remembered]

    found = [name for name in sample if simplified(name) == "text"]
    found = found or _likeliest_texts(sample, prose, len(table.head))
    if found and all(map(cells.STRUCTURE.fullmatch, sample[found[0]] or [""])):
        raise InputError(f"Column {found[0]} holds nested objects. Export the table as plain CSV.")
    together = (last_word(n) in cells.TEXT_NAMES or (n.isdecimal() and n in prose) for n in found)
    if len(found) == 1 or (found and all(together)):
        return found  # several may belong together, as a headline and its summary do
    doubt = "Which column is the text?" if found else "No column seems to hold text."
    raise InputError(f"{doubt} Give --text. {listed(table.names)}")


def _likeliest_texts(sample: Sample, prose: list[str], n_rows: int) -> list[str]:
    wordy = [name for name, values in sample.items() if re.search(r"[^\W\d]", "".join(values))]
    wordy = [name for name in wordy if last_word(name) not in cells.LABEL_NAMES | PERSON_NAMES]
    wordy = [name for name in wordy if len(sample[name]) > n_rows / 2] or wordy
    prose = [name for name in wordy if name in prose]
    varied = [name for name in wordy if not recurs(sample[name])]
    named = [n for n in wordy if last_word(n) in cells.TEXT_NAMES and n in prose + varied]
    if any(last_word(name) in cells.BODY_NAMES for name in named):
        return named
    rivals = [name for name in wordy if name in named or (name in prose and name in varied)]
    return rivals or prose or varied or wordy


def guess_label(table: Table, taken: Names) -> str:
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


def _recurring(table: Table, taken: Names) -> list[str]:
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


def _sample(names: list[str], rows: list[list[str]], taken: Names) -> Sample:
    """The filled cells of each column that is not an id, a link, a date or nearly empty."""
    sample = {}
    for place, name in enumerate(names):
        values = [row[place] for row in rows if row[place].strip()]
        is_about = last_word(name) in ABOUT_NAMES or simplified(name).startswith("unnamed")
        is_used = len(values) > len(rows) / 10 and not all(map(is_stamp, values))
        if name not in taken and not is_about and (is_used or last_word(name) in cells.TEXT_NAMES):
            sample[name] = values
    return sample


def check_labels(table: Table, column: str, labels: set[str]) -> None:
    """Refuse what would be learnt as false classes."""
    if not 0 < len(labels) <= MAX_CLASSES:
        raise InputError(
            f"Column {column} has {len(labels):,} different labels, and 1 to {MAX_CLASSES:,} "
            f"are allowed; that is usually the wrong column. {listed(table.names)}"
        )
    for label in sorted(labels):
        is_joined = set(JOINER.split(label)) <= labels - {label}
        if is_joined or cells.STRUCTURE.fullmatch(label) or FORMULA.match(label):
            raise InputError(
                f"Some rows of column {column} seem to hold several labels, objects or lists, or "
                f"formulas, such as {label[:60]!r}. Give each row one plain label."
            )
    if "answer" in table.names and column != "answer":  # as the annotation tool Prodigy writes
        place = table.names.index("answer")
        if any(row[place] in ("reject", "ignore") for row in table.rows()):
            raise InputError("Column answer marks labels as rejected. Keep only the accepted rows.")


def listed(names: Names) -> str:
    shown = [name[:40] for name in names[:30]] + ["..."] * (len(names) > 30)
    return printable(f"The columns are: {', '.join(shown)}.")
