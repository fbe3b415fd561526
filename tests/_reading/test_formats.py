"""Formats, encodings, archives and limits."""

import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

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
    monkeypatch.setattr(module, "BLOCK", 64)
    texts = ["plain"] * 40 + [f"Un très bon café à {n} euros" for n in range(70)]
    assert read("\n".join(["text", *texts]).encode(encoding))["text"].tolist() == texts


def test_a_given_encoding_is_used_or_refused(read):
    data = "id,text\n1,привет\n".encode("cp1251")
    assert read(data, encoding="cp1251")["text"].tolist() == ["привет"]
    with pytest.raises(InputError, match="not all of it is utf-8"):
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
        (b'{"text": ["a"], "label": ["b"]}', "orient="),
        (b'{"text": "a"}\n{"text": }\n', "line 2 is not valid JSON"),
        (b'{"text": "a"}\n[1]\n', "should be an object"),
    ],
    ids=range(12),
)
def test_junk_is_refused(read, data, cause):
    with pytest.raises(InputError, match=f"d.csv: .*{cause}"):
        read(data)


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


def test_bytes_in_parquet_are_read_only_when_asked_for(read, capsys):
    data = pd.DataFrame({"text": [b"hello"], "image": [b"\xff\xd8"]}).to_parquet()
    assert read(data).to_dict("list") == {"text": ["hello"]}
    assert "image" in capsys.readouterr().err


def test_a_fault_of_ours_is_not_blamed_on_the_file(read):
    with pytest.raises(AttributeError):
        read(CSV, expect=[None])
