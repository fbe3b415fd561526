"""Separators, quotes and headers."""

import csv
import io
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordodds._reading.table import Table
from wordodds.core.errors import InputError

ROWS = [["ham", "See you at six"], ["spam", "Win a prize"], ["ham", "On my way"], ["spam", "Call"]]
BODY = "".join(f"{label},{text}\n" for label, text in ROWS)
CLEAN = "label,text\n" + BODY


def parse(text, name="d.csv", **options):
    """The names ("" where there are none), the rows, and what was said."""
    with TemporaryDirectory() as folder, redirect_stderr(io.StringIO()) as said:
        (Path(folder) / name).write_bytes(text.encode())
        table = Table(Path(folder) / name, **options)
        rows = list(table.rows())
    return table.names if table.has_header else [""] * len(table.names), rows, said.getvalue()


SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", ", "),
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", "\r\r\n"),
    "sep line": lambda text: "sep=^\n" + text.replace(",", "^"),
    "title": lambda text: "My messages\n" + text,
    "padded title": lambda text: "My messages,\n,\n" + text,
    "empty rows": lambda text: "\n" + text.replace("six\n", "six\n  \n,\n") + ",\n\n",
    "line ends": lambda text: text.replace("\n", ",,\n"),
    "one line end": lambda text: text.replace("six", "six,,"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("names", [["label", "text"], ["v1", "v2"], ["", ""]], ids=" ".join)
def test_a_file_as_people_save_it(how, names):
    header = ",".join(names) + "\n" if any(names) else ""
    assert parse(SAVED[how](header + BODY))[:2] == (names, ROWS)


@pytest.mark.parametrize("above", ["Exported,May\nBy,Sam\n\n", "Group A,Group B\n"])
def test_rows_above_the_header_are_skipped_aloud(above):
    names, rows, notes = parse(above + CLEAN)
    assert (names, rows) == (["label", "text"], ROWS)
    assert "skipping line 1" in notes


@pytest.mark.parametrize(
    "first", ["rare,Nothing else has this label.", "ham,", "NA,Who is this", "Ham,Who is this"]
)
def test_an_odd_first_row_is_still_a_row(first):
    assert parse(f"{first}\n{BODY}", expect=["text"])[1] == [first.split(","), *ROWS]


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("Feedback\nWin cash now\n", True),
        ("Win cash now\nSee you\n", False),
        ("review_id,review_text\nA17,Win cash now\n", True),
        ("id,location,text\n1,location,Win cash\n2,location,See you\n3,,Hello\n", True),
        ("Note,Spam\n" + "Win cash now,spam\nSee you soon,not spam\n" * 3, True),
        ("What did you think of it?,Stars\nIt was good,5\nIt was bad,1\n", True),
        ("What did you think?,Mood\n" + "It was good,happy\nIt was bad,sad\n" * 2, True),
        ("Texto da avaliação;Você voltaria?\n" + "Foi muito bom;sim\nFoi ruim;não\n" * 2, True),
        ("ann,Who is this\n" + "bo,It is me\n" * 5 + "cy,And me too\n", False),
        ("Win cash now\nok\nok\n", False),
        ("review,It was good\nreview,It was bad\nnews,It rained\nnews,It is dry\n", False),
        ("2020-01-01,good\n2020-01-02,bad\n", False),
        (",0,1\n0,good,It was good\n1,bad,It was bad\n", True),
    ],
)
def test_the_first_row_is_the_header_unless_it_is_plainly_data(text, has_header):
    rows = text.count("\n")
    assert len(parse(text)[1]) == rows - has_header
    assert len(parse(text, header=not has_header)[1]) == rows - (not has_header)


def test_a_name_that_is_given_always_marks_the_header():
    assert parse("Tell us more\nIt was good\n", expect=["tell us more"])[1] == [["It was good"]]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("header", ["label,text", "v1,v2"])
def test_files_joined_end_to_end_lose_only_their_later_headers(mark, header):
    names, rows, notes = parse(f"{mark}{header}\n{BODY}" * 3)
    assert (names, rows) == (header.split(","), ROWS * 3)
    assert "skipping 2 row(s) that repeat the header" in notes


@pytest.mark.parametrize("row", ["text", "0,1"])
def test_a_row_that_only_happens_to_match_the_header_stays(row):
    assert parse(f"{row}\n{row}\n")[1] == [row.split(",")]


def test_empty_rows_are_counted_aloud():
    assert "skipping 2 empty row(s)" in parse(CLEAN.replace("six\n", "six\n\n,\n"))[2]


@pytest.mark.parametrize("columns", [["text"], ["label", "text"], ["text", "label"]])
@pytest.mark.parametrize("separator", ",;\t")
def test_what_pandas_writes_comes_back(columns, separator):
    texts = ["Dear all,\nhello", "one\n\ttwo", 'a "b" c', "", "NA", "x; y"]
    frame = pd.DataFrame({"label": "pos", "text": texts})[columns]
    written = frame.to_csv(sep=separator, index=False)
    assert parse(written, "d.tsv")[:2] == (columns, frame.to_numpy().tolist())


@pytest.mark.parametrize("row", ["ham,one,two", "ham", 'ham,"never closed', 'ham,"a" b'])
def test_a_broken_row_is_an_error_that_names_its_line(row):
    with pytest.raises(InputError, match="line 8 has"):
        parse(f'{CLEAN}ham,"two\nlines"\n{row}\n{BODY}')


@pytest.mark.parametrize("first", ["id,text", "0a,Hello"])
def test_unquoted_commas_beside_ids_are_an_error(first):
    with pytest.raises(InputError, match="line 2 has 3"):
        parse(f"{first}\n1b,Hello, you\n2c,Yes, please, do\n")


@pytest.mark.parametrize(
    "texts", [['"Open', "middle", "never shut"], ['"Hi" he said', "a\x85b", "\0"]]
)
def test_stray_quotes_merge_no_rows_of_tabs_or_bare_lines(texts):
    rows = [["ham", text] for text in texts]
    assert parse("\n".join(map("\t".join, rows)))[1] == rows
    assert parse("\n".join(texts), "d.txt")[1] == [[text] for text in texts]


@pytest.mark.parametrize("end", ["", "\t"])
def test_quotes_that_could_join_whole_rows_are_asked_about(end):
    with pytest.raises(InputError, match="line 2 may be a stray one"):
        parse(f'id\ttext\n1\t"Open\n2\tmiddle\n3\ta screen of 12"\n4\tlast{end}\n')


def test_a_doubled_quote_shows_that_a_tab_file_is_quoted():
    rows = [["1", "one\nand\ta tab"], ["2", 'say "hi"']]
    written = pd.DataFrame(rows, columns=["id", "text"]).to_csv(sep="\t", index=False)
    assert parse(written)[1] == rows


@pytest.mark.parametrize("header", [None, True, False])
def test_a_usual_name_among_the_data_makes_no_titles(header):
    text = "question,type\nWhat is it,what\nWhy is it blue,description\nWho is it,who\n"
    assert len(parse(text, header=header)[1]) == 3 + (header is False)


def test_saying_where_the_header_is_switches_the_titles_off():
    assert parse("Only this,\n" + BODY, header=False)[1] == [["Only this", ""], *ROWS]


def test_a_narrow_title_of_several_cells_is_skipped():
    assert parse("Exported,May\nKey,Message,Spam\n7,Hello,no\n")[1] == [["7", "Hello", "no"]]


def test_a_surveys_second_header_is_named():
    answers = "".join(f"2025-03-0{n},It went well,yes\n" for n in range(1, 6))
    survey = "Start,Q1,Q2\nStart Date,How did it go?,Again?\n" + answers
    with pytest.raises(InputError, match="line 2 looks like a second header"):
        parse(survey)
    assert len(parse(survey, header=True)[1]) == 6


def test_an_unquoted_tab_file_is_blamed_for_its_real_fault():
    with pytest.raises(InputError, match="line 4 has 3"):
        parse('ham\t"Hi" he said\nham\tYes\nham\tNo\nham\tone\ttwo\n')


@pytest.mark.parametrize(
    "texts",
    [
        ["Hello, world", "Yes, please", "No, thanks"],
        ["Well, well, well", "Plain", "It cost 1,000; too much"],
        ["It cost 1,200 dollars", "Paid 2,500 for it", "Only 3,5 stars"],
        ["ส่งของช้ามาก", "สินค้าคุณภาพดี"],
        ["배송이 느려요", "품질이 좋아요"],
        ["Just one, with a comma"],
    ],
)
@pytest.mark.parametrize("header", [[], ["text"]])
def test_commas_in_prose_are_not_separators(header, texts):
    assert parse("\n".join(header + texts))[1] == [[text] for text in texts]


def test_one_quoted_column_keeps_line_breaks_and_empty_texts():
    assert parse('text\n"a,\n\nb"\n""\nc\n')[1] == [["a,\n\nb"], [""], ["c"]]


def test_spilled_text_is_left_unread_and_counted():
    names, rows, notes = parse("v1,v2,,\n" + BODY.replace("prize", "prize, now, today"))
    assert (names, rows) == (["v1", "v2"], ROWS)
    assert "1 row(s) spill" in notes


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.text("ab ,;|\t\"'\n\r\0\x85é", max_size=12), max_size=6), st.sampled_from(",;|\t")
)
def test_what_the_csv_module_writes_comes_back(texts, separator):
    rows = [[f"r{number}", text] for number, text in enumerate(texts)]
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([["id", "text"], *rows])
    assert parse(file.getvalue())[:2] == (["id", "text"], rows)
