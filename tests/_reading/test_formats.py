"""Formats, encodings, archives and limits."""

import gzip
import io
import json
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordodds._reading import unpacking as module
from wordodds.core.errors import InputError
from wordodds.core.table import read_table

ROWS = [["00940276", "NA", "1"], ["1261e212", "null", "0"], ["7", "", "1"], ["8", "café £5", "0"]]
FRAME = pd.DataFrame(ROWS, columns=["id", "text", "label"]).astype({"label": int})
CSV = FRAME.to_csv(index=False).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return buffer.getvalue()


FILES = {
    "d[1].csv": CSV,
    "d.json": FRAME.to_json(orient="records", indent=2).encode(),
    "columns.json": FRAME.to_json().encode(),
    "index.json": FRAME.to_json(orient="index").encode(),
    "table.json": FRAME.to_json(orient="table", index=False).encode(),
    "lines.json": FRAME.to_json(orient="records", lines=True).encode(),
    "utf16.jsonl": FRAME.to_json(orient="records", lines=True).encode("utf-16"),
    "d.xlsx": workbook(data=FRAME),
    "d.parquet": FRAME.astype({"text": "category"}).to_parquet(),
    "d.csv.gz": gzip.compress(CSV[:30]) + gzip.compress(CSV[30:]),
    "d.zip": zipped({"a/": "", "a/d.csv": CSV, "README.md": "Hi", "__MACOSX/a/._d.csv": "x"}),
    "license.zip": zipped({"license_reviews.csv": CSV, "LICENSE-MIT": "", "readme_en.txt": ""}),
    "xlsx.zip": zipped({"d.xlsx": workbook(data=FRAME)}),
}


@pytest.fixture
def read(tmp_path):
    def read(data, name="d.csv", **options):
        (tmp_path / name).write_bytes(data)
        return read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_cells_as_written(read, name):
    table = read(FILES[name], name)
    assert list(table.columns) == ["id", "text", "label"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("name", [name for name in FILES if "csv" not in name[-3:]])
def test_a_file_cut_short_is_refused_in_one_line(read, name):
    with pytest.raises(InputError, match=name) as error:
        read(FILES[name][:-9], name)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "Un très bon café à 5 €"),
        ("utf-8-sig", "Un très bon café à 5 €"),
        ("utf-16", "Un très bon café à 5 €"),
        ("utf-16-le", "A good coffee"),
        ("cp1252", "You have won £100 in our draw"),
        ("latin-1", "Sehr schön und günstig"),
        ("cp1251", "Отличный товар и быстрая доставка"),
    ],
)
def test_the_encoding_is_found_and_said_unless_utf8(read, capsys, encoding, text):
    assert read(f"id,text\n1,{text}\n".encode(encoding))["text"].tolist() == [text]
    assert ("reading it as" in capsys.readouterr().err) == ("utf-8" not in encoding)


@pytest.mark.parametrize("text", ["£££ WIN €€€!!!", "¯\\_(ツ)_/¯", "\x1b[31mé", "charset=latin1 é"])
def test_untidy_utf8_is_still_utf8(read, text):
    assert read(f"id,text\n1,{text}\n".encode())["text"].tolist() == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_far_down_a_file_are_read(read, monkeypatch, encoding):
    monkeypatch.setattr(module, "SAMPLE", 400)
    texts = ["plain"] * 40 + [f"Un très bon café à {n} euros" for n in range(70)]
    assert read("\n".join(["text", *texts]).encode(encoding))["text"].tolist() == texts


def test_a_given_encoding_is_used_or_refused(read):
    data = "id,text\n1,привет\n".encode("cp1251")
    assert read(data, encoding="cp1251")["text"].tolist() == ["привет"]
    with pytest.raises(InputError, match="in another encoding"):
        read(data, encoding="utf-8")
    with pytest.raises(InputError, match="d.csv: unknown encoding: klingon"):
        read(data, encoding="klingon")


def test_irregular_json_lines_keep_their_values(read):
    lines = b'{"id": 1, "text": "2020-01-01"}\n\n{"id": "b", "text": null, "x": 1.50}\n{"id": true}'
    rows = [["1", "2020-01-01", ""], ["b", "", "1.50"], ["true", "", ""]]
    assert read(lines, "d.jsonl").to_numpy().tolist() == rows


def test_a_long_json_line_is_read(read):
    texts = ["short", "long " * 1_000_000, "short"]
    lines = "\n".join(json.dumps({"text": text}) for text in texts)
    assert read(lines.encode(), "d.jsonl")["text"].tolist() == texts


def test_a_zip_of_several_tables_needs_a_member(read):
    data = zipped({"all/train.csv": CSV, "all/test.csv": "id,text\n9,Hello\n"})
    assert read(data, member="test.csv").to_numpy().tolist() == [["9", "Hello"]]
    for member in None, "other.csv":
        with pytest.raises(InputError, match="holds all/train.csv, all/test.csv"):
            read(data, member=member)


def test_other_sheets_are_mentioned(read, capsys):
    data = workbook(notes=pd.DataFrame({"About": ["Made up"]}), data=FRAME)
    assert read(data, "d.xlsx").to_numpy().tolist() == ROWS
    assert "and not notes" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "document"),
        (b"% Weka\n@RELATION reviews\n@attribute text string\n", "ARFF"),
        (b"__label__good a fine day\n", "fastText"),
        (b"Kind\tText\nd\tstring\nclass\t\ngood\ta fine day\n", "delete lines 2 and 3"),
        ("text\nхорошо\n".encode() + b"caf\xe9\n", "line 3 is not UTF-8"),
        ("text\ncafé\n".encode() + b"caf\xc3\n", "line 3 is not UTF-8"),
        (b'{"text": ["a"], "label": ["b"]}', "orient="),
        (b'{"text": "a"}\n{"text": }\n', "line 2 is not valid JSON"),
        (b'{"text": "a"}\n[1]\n', "should be an object"),
    ],
    ids=range(13),
)
def test_junk_is_refused(read, data, cause):
    with pytest.raises(InputError, match=f"d.csv: .*{cause}"):
        read(data)


def test_an_empty_json_file_is_called_empty(read):
    with pytest.raises(InputError, match="it is empty"):
        read(b"", "d.jsonl")


def test_only_local_files_are_read(tmp_path):
    (tmp_path / "d1.csv").write_bytes(CSV)
    for path in tmp_path, tmp_path / "d[1].csv", (tmp_path / "d1.csv").as_uri():
        with pytest.raises(InputError, match="Cannot read"):
            read_table(path)


BIG = pd.DataFrame({"text": ["word " * 40] * 1000})
BIG_CSV = BIG.to_csv(index=False).encode()


@pytest.mark.parametrize(
    "data",
    [BIG_CSV, gzip.compress(BIG_CSV), zipped({"d": BIG_CSV}), BIG.to_parquet(), workbook(a=BIG)],
    ids=["plain", "gzip", "zip", "parquet", "xlsx"],
)
def test_the_size_limit_is_on_the_unpacked_file(read, monkeypatch, data):
    assert len(read(data)) == 1000
    monkeypatch.setattr(module, "MAX_FILE_BYTES", 50_000)
    with pytest.raises(InputError, match="4 GB"):
        read(data)


@pytest.mark.parametrize("form", [b"id,text\n1,%s\n", b'[{"text": "%s"}]'])
def test_a_text_may_have_10_mb_and_no_more(read, form):
    assert len(read(form % (b"a" * 10_000_000))["text"][0]) == 10_000_000
    with pytest.raises(InputError, match="over 10 MB"):
        read(form % (b"a" * 10_000_001))


def test_a_workbook_gives_what_its_user_sees(read, tmp_path):
    book = openpyxl.Workbook()
    for row in ["text"], ["one_x000D_\ntwo"], ["three"]:
        book.active.append(row)
    book.active["XFD5000"] = " "
    hidden = book.create_sheet("old")
    hidden.sheet_state = "hidden"
    for _ in range(9):
        hidden.append(["stale"])
    book.save(tmp_path / "d.xlsx")
    assert read_table(tmp_path / "d.xlsx").to_numpy().tolist() == [["one\r\ntwo"], ["three"]]


def test_a_workbook_says_what_it_lacks(read, tmp_path, capsys):
    book = openpyxl.Workbook()
    for row in ["text", "label"], ["=1+1", "a"], [], ["two", "b"]:
        book.active.append(row)
    book.active.merge_cells("C1:D1")
    book.save(tmp_path / "d.xlsx")
    assert read_table(tmp_path / "d.xlsx")["text"].tolist() == ["=1+1", "two"]
    said = capsys.readouterr().err
    assert "no stored value" in said and "1 empty row(s)" in said
    book.active.merge_cells("B2:B4")
    book.save(tmp_path / "d.xlsx")
    with pytest.raises(InputError, match="B2:B4 are merged"):
        read_table(tmp_path / "d.xlsx")


def test_unused_odd_columns_do_not_spoil_a_parquet_file(tmp_path):
    key = uuid.UUID(int=7)
    table = pa.Table.from_pandas(pd.DataFrame({"text": ["a"], "span": [pd.Interval(0, 1)]}))
    tensor = pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((1, 2, 2)))
    keys = pa.array([key.bytes], pa.uuid())
    for name, column in {"tensor": tensor, "key": keys, "id": keys}.items():
        table = table.append_column(name, column)
    pq.write_table(table, tmp_path / "d.parquet")
    assert read_table(tmp_path / "d.parquet").to_dict("list") == {"text": ["a"], "id": [str(key)]}


def test_json_columns_may_differ_in_length(read):
    data = b'{"note": {"1": "x"}, "text": {"0": "a", "1": "b", "2": "c"}}'
    assert read(data, "d.json").to_numpy().tolist() == [["", "a"], ["x", "b"], ["", "c"]]


WRITERS = {
    "d.csv": lambda frame, path: frame.to_csv(path, index=False),
    "semicolons.csv": lambda frame, path: frame.to_csv(path, sep=";", index=False),
    "d.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "d.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "columns.json": lambda frame, path: frame.to_json(path),
    "index.json": lambda frame, path: frame.to_json(path, orient="index"),
    "records.json": lambda frame, path: frame.to_json(path, orient="records"),
    "d.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "d.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "d.parquet": lambda frame, path: frame.to_parquet(path),
}
PIECES = ["good day", "description", "message", "NA", "1,200", "007", "=1", "é", "ช้า"]
PIECES += [*" ,;|\t\n\"'\\", "\x85"]
cell = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).filter(str.strip)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60)
@given(
    st.sampled_from([["text"], ["id", "text"], ["text", "label"], ["label", "review", "note"]]),
    st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=6),
)
def test_what_pandas_writes_comes_back_the_same_or_is_refused(tmp_path_factory, name, names, rows):
    frame = pd.DataFrame([row[: len(names)] for row in rows], columns=names)
    WRITERS[name](frame, path := tmp_path_factory.getbasetemp() / name)
    try:
        assert read_table(path).to_dict("list") == frame.to_dict("list")
    except InputError as error:
        assert name == "d.tsv" and "stray" in str(error)  # the one case that cannot be told


def test_bytes_in_parquet_are_read_only_when_asked_for(read, capsys):
    data = pd.DataFrame({"text": [b"hello"], "image": [b"\xff\xd8"]}).to_parquet()
    assert read(data).to_dict("list") == {"text": ["hello"]}
    assert "image" in capsys.readouterr().err


def test_a_fault_of_ours_is_not_blamed_on_the_file(read):
    with pytest.raises(AttributeError):
        read(CSV, expect=[None])
