"""Choosing the text and the label."""

import os
from pathlib import Path

import pandas as pd
import pytest

from wordodds._reading.guessing import find_column, text_columns
from wordodds._reading.table import Table
from wordodds._support.checks import tidy_labels
from wordodds.core.columns import read_labelled
from wordodds.core.errors import InputError

DATA = Path(os.environ.get("WORDODDS_DATA", ""))
HAS_FILES = "WORDODDS_DATA" in os.environ and (DATA / "../files").exists()
COLUMNS = {
    "prose": [f"this is sentence number {n}" for n in range(30)],
    "more": [f"and here is some more on {n}" for n in range(30)],
    "chinese": [f"送餐很快味道好{n}" for n in range(30)],
    "word": [f"word{n}" for n in range(30)],
    "template": ["I have an issue with it", "Please help me with this"] * 15,
    "sparse": [""] * 20 + [f"Closed on call {n}" for n in range(10)],
    "thai": [f"ส่งของช้ามากเลย{n}" for n in range(30)],
    "tag": ["good", "bad", "bad"] * 10,
    "digit": ["0", "1"] * 15,
    "date": ["2020-01-01", "2020-01-02"] * 15,
    "stamp": [f"Tue Mar {n} 08:10:00 UTC 2020" for n in range(30)],
    "url": [f"https://example.org/{n}" for n in range(30)],
    "person": ["Ann Lee and Bo Li", "Cy Young and Di Wu"] * 15,
}


def read_unlabelled(path, text=(), remembered=()):
    table = Table(path, expect=[*text, *remembered])
    rows = list(table.texts(text_columns(table, text, remembered)))
    return [row[0] for row in rows], [row[1] for row in rows]


@pytest.fixture
def write(tmp_path):
    def write(text="", header=True, **kinds):
        frame = pd.DataFrame({name.rstrip("_"): COLUMNS[kind] for name, kind in kinds.items()})
        (tmp_path / "d.csv").write_bytes(
            (text or frame.to_csv(index=False, header=header)).encode()
        )
        return tmp_path / "d.csv"

    return write


@pytest.mark.parametrize(
    "kinds, text",
    [
        ({"id": "word", "prompt_id": "digit", "text_": "prose", "generated": "tag"}, ["text"]),
        ({"text_": "prose", "label": "tag", "source": "digit", "notes": "more"}, ["text"]),
        ({"a": "url", "b": "date", "authors": "person", "c": "tag", "d": "prose"}, ["d"]),
        ({"headline": "prose", "c": "tag", "short_body": "more"}, ["headline", "short_body"]),
        ({"a": "word", "b": "chinese", "c": "tag"}, ["b"]),
        ({"label": "tag", "Description": "template", "Outcome": "sparse"}, ["Description"]),
        ({"Issue": "template", "Resolution": "sparse", "label": "tag"}, ["Issue"]),
        ({"product": "prose", "review": "thai", "c": "tag"}, ["review"]),
        ({"product": "prose", "review": "word", "c": "tag"}, ["review"]),
        ({"a": "tag", "b": "word"}, ["b"]),
        ({"id": "word", "text_": "prose", "author": "tag"}, ["text"]),
        ({"shop": "digit", "shop_sentiment": "tag", "text_": "prose"}, ["text"]),
        ({"header": False, "a": "tag", "b": "stamp", "c": "prose"}, ["3"]),
        ({"header": False, "a": "tag", "b": "prose", "c": "more"}, ["2", "3"]),
    ],
)
def test_obvious_columns_are_guessed_aloud(write, capsys, kinds, text):
    data = read_labelled(write(**kinds))
    assert (data.text_columns, data.labels, data.groups) == (text, COLUMNS["tag"], None)
    assert f"text from column {' + '.join(text)}, label from" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "kinds, option",
    [
        ({"a": "prose", "b": "more", "c": "tag"}, "--text"),
        ({"a": "prose", "b": "digit", "c": "tag"}, "--label"),
        ({"a": "prose", "b": "word", "c": "date"}, "--label"),
    ],
)
def test_doubtful_columns_are_listed(write, kinds, option):
    with pytest.raises(InputError, match=f"{option}. The columns are: a, b, c"):
        read_labelled(write(**kinds))


def test_given_columns_are_joined_and_unlabelled_rows_counted(write, capsys):
    path = write("A,B,C,D\none,two,x,g1\nlost,row, ,g2\nthree,,X,g3\n")
    data = read_labelled(path, text=["b", "1"], label="c", group="d")
    assert (data.texts, data.labels) == (["two one", " three"], ["x", "x"])
    assert (data.groups, data.text_columns) == (["g1", "g3"], ["B", "A"])
    assert "1 row(s) without a label" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "text, options, cause",
    [
        ("text,label\n", {}, "no rows"),
        ("text,label\n,a\n,b\n", {}, "no text"),
        ('text,label\na,"{""x"": 1}"\nb,"{""x"": 0}"\n', {}, "objects or lists"),
        ('text,label\na,x\nb,y\nc,"{""choices"": [""x"", ""y""]}"\n', {}, "several labels"),
        ("text,label\na,x\nb,y\nc,y#x\n", {}, "several labels.* such as 'y#x'"),
        ("text,label,answer\na,x,accept\nb,y,reject\n", {}, "rejected"),
        ('data,label\n"{""text"": ""Hi, you""}",x\n', {}, "nested objects"),
        ("text,label\na,\nb,\n", {}, "0 different labels"),
        ("text,label\na,b\n", {"text": ["1"], "label": "text"}, "both"),
        ("text,text,label\na,b,c\n", {"text": ["text"]}, r"text \(1\), text \(2\)"),
    ],
)
def test_nothing_to_learn_from(write, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_labelled(write(text), **options)


def test_a_thousand_classes_and_no_more(write):
    text = "text,label\n" + "".join(f"hello,c{n}\n" for n in range(1000))
    assert len(set(read_labelled(write(text)).labels)) == 1000
    with pytest.raises(InputError, match="usually the wrong column"):
        read_labelled(write(text + "hello,another\n"))


def test_labels_take_their_commonest_spelling():
    assert tidy_labels(["SPAM", "spam ", " spam", "Spam"]) == ["spam"] * 4
    assert tidy_labels(["1.0", "1", "1", "10", "1.5", "01"]) == ["1", "1", "1", "10", "1.5", "01"]
    assert tidy_labels(["cafe\u0301", "café", "café", " "]) == ["café"] * 3 + [""]


def test_missing_labels_are_no_class_but_stay_as_texts(write, capsys):
    words = ["NA", "NaN", "n/a", "#N/A", "null", "?", "\\N", "None"]
    data = read_labelled(write("text,label\n" + "".join(f"{w},{w}\n{w},x\n" for w in words)))
    assert set(data.labels) == {"x", "None"} and set(data.texts) == set(words)
    said = capsys.readouterr().err
    assert '7 row(s) without a label: "NA" 1, "NaN" 1' in said and "real class, rename" in said


def test_labels_that_only_look_joined_or_listed_stay(write):
    labels = ["C", "C++", "C#", "[deleted]", "a,b"]
    rows = pd.DataFrame({"text": "Hello", "label": labels})
    assert read_labelled(write(rows.to_csv(index=False))).labels == labels


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_a_list_of_one_label_is_that_label(tmp_path, kind):
    rows = pd.DataFrame({"text": list("abc"), "label": [["x"], ["y"], []]})
    getattr(rows, f"to_{kind}")(tmp_path / f"d.{kind}")
    assert read_labelled(tmp_path / f"d.{kind}").labels == ["x", "y"]


def test_a_file_sorted_by_its_labels_shows_them_all(write):
    rows = "".join(f"this is number {n},same,{n // 2000}\n" for n in range(4000))
    assert set(read_labelled(write("a,b,c\n" + rows)).labels) == {"0", "1"}


def test_ids_alone_are_no_text(write):
    with pytest.raises(InputError, match="No column seems to hold text"):
        read_unlabelled(write("id\n101\n102\n"))


def test_find_column():
    table = pd.DataFrame(columns=["ID", "Text", "1"])
    assert [find_column(table, "essay", name) for name in ("TEXT", 2, "1")] == ["Text", "Text", "1"]
    with pytest.raises(InputError, match="No column 0 or 4. The columns are: ID, Text, 1."):
        find_column(table, "0", "4")


def test_predicting_keeps_every_row_and_id(write):
    assert read_unlabelled(write("ID,text\n007,NA\n008,\n")) == (["007", "008"], ["NA", ""])
    path = write("Hello, you\nYes, please\n")
    assert read_unlabelled(path, remembered=["2"]) == (["1", "2"], ["Hello, you", "Yes, please"])


@pytest.mark.parametrize(
    "kinds, options",
    [
        ({"a": "more", "b": "prose", "c": "tag"}, {"remembered": ["B"]}),
        ({"a": "more", "b": "prose", "c": "tag"}, {"remembered": ["a"], "text": ["b"]}),
        ({"id": "word", "message": "prose"}, {"remembered": ["v2"]}),
        ({"header": False, "a": "more", "b": "prose"}, {"remembered": ["2"]}),
        ({"header": False, "a": "prose", "b": "tag"}, {"remembered": ["2"]}),
        ({"header": False, "a": "word", "b": "prose"}, {"remembered": ["1"]}),
        ({"message": "prose", "label": "tag"}, {"remembered": ["2"]}),
    ],
)
def test_remembered_columns_serve_only_where_they_fit(write, kinds, options):
    assert read_unlabelled(write(**kinds), **options)[1] == COLUMNS["prose"]


@pytest.mark.skipif(not HAS_FILES, reason="needs WORDODDS_DATA, with published files beside it")
@pytest.mark.parametrize(
    "name, rows, classes, text",
    [
        ("../files/spam.csv", 5572, 2, "v2"),
        ("../files/spam.xlsx", 5572, 2, "Message"),
        ("../files/imdb_labelled.txt", 1000, 2, "1"),
        ("../files/ag_news_test.csv", 300, 4, "2 3"),
        ("../files/e-ticaret_urun_yorumlari.csv", 300, 3, "Metin"),
        ("../files/magaza_yorumlari_duygu_analizi.csv", 300, 3, "Görüş"),
        ("../files/sarcasm.json", 300, 2, "headline"),
        ("../files/News_Category_Dataset_v3.json", 1172, 24, "headline short_description"),
        (
            "news-category/News_Category_Dataset_v3.json.gz",
            209527,
            42,
            "headline short_description",
        ),
        ("sms-spam/SMSSpamCollection", 5574, 2, "2"),
        ("rt-polarity/rt_polarity.csv", 10662, 2, "text"),
        ("llm-detect-ai-generated-text/train_essays.csv", 1378, 2, "text"),
    ],
)
def test_published_files_need_no_options(name, rows, classes, text):
    data = read_labelled(DATA / name)
    assert (len(data.texts), len(data.labels), len(set(data.labels))) == (rows, rows, classes)
    assert data.text_columns == text.split()
