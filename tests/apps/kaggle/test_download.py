"""The real kagglehub talks to a stand-in for Kaggle on this machine, and can reach nothing else."""

import io
import json
import os
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import pytest

from wordodds.apps.kaggle.download import SETS, download
from wordodds.cli import main
from wordodds.core import paths
from wordodds.core.errors import InputError

ESSAYS = ["train_essays.csv", "test_essays.csv", "train_prompts.csv", "sample_submission.csv"]
FILES = {
    "llm-detect-ai-generated-text": ESSAYS,
    "daigt-v2-train-dataset": ["train_v2_drcat_02.csv"],
    "news-category-dataset": ["News_Category_Dataset_v3.json"],
    "sms-spam-collection-dataset": ["spam.csv"],
}
EVERYTHING = {f"{name}/{file}": f"all of {file}" for name in FILES for file in FILES[name]}
FILES["ai-mix-v16"] = ["train_essays.csv"]  # only on request
PUBLIC = {file: text for file, text in EVERYTHING.items() if not file.startswith("llm-")}


class StandIn(BaseHTTPRequestHandler):
    """Serves each set as a zip, unless `server.faults` names a status or a way to spoil it."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = request.get("competitionName") or request["datasetSlug"]
        self.server.asked.add(name)
        fault = self.server.faults.get(name)
        if isinstance(fault, int):
            return self.answer(json.dumps({"code": fault, "message": "No.\nNo."}).encode(), fault)
        if self.path.endswith("/GetDataset"):
            return self.answer(b'{"currentVersionNumber": 1}')
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            for file in ["other.csv"] if fault == "renamed" else FILES[name]:
                archive.writestr(file, f"all of {file}")
        body = b"<html>Log in to this wifi</html>" if fault == "not a zip" else packed.getvalue()
        self.answer(body, kind="application/zip", missing=100 if fault == "cut off" else 0)

    def answer(self, body, status=200, kind="application/json", missing=0):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) - missing])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.upper().startswith(("KAGGLE", "TBE_", "WORDODDS")) or "PROXY" in name.upper():
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "KAGGLE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "*")


@pytest.fixture
def no_kagglehub(monkeypatch):
    monkeypatch.setitem(sys.modules, "kagglehub", None)


@pytest.fixture
def kaggle(no_real_settings, monkeypatch):
    pytest.importorskip("kagglehub", reason="kagglehub (the download extra) is not installed")
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.asked, server.faults, server.reachable = set(), {}, True
    look_up, strays = socket.getaddrinfo, []

    def only_the_stand_in(host, port, *rest, **options):
        if (host, port) != server.server_address:
            strays.append(host)
        if strays or not server.reachable:
            raise socket.gaierror("no network")
        return look_up(host, port, *rest, **options)

    # KAGGLE_API_ENVIRONMENT=TEST means port 7777, which parallel tests could not share.
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr("kagglesdk.kaggle_http_client.get_endpoint", lambda _: address)
    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    monkeypatch.setenv("KAGGLE_API_TOKEN", "made-up")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    assert not strays


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_everything_lands_where_the_package_looks(kaggle, tmp_path, capsys):
    download((), tmp_path)
    assert contents(tmp_path) == EVERYTHING
    assert all(dataset.find(tmp_path) for dataset in SETS.values())
    assert f"sms: saved in {tmp_path / paths.SMS.name}." in capsys.readouterr().err


def test_only_the_named_sets_are_fetched(kaggle, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["download", "SMS", "--data", str(tmp_path)])
    assert kaggle.asked == {paths.SMS.name}


def test_any_set_can_be_named_and_never_replaces_the_competitions_file(kaggle, tmp_path, capsys):
    (tmp_path / "train_essays.csv").write_text("ours")
    for _ in range(2):
        download(["conjuring92/ai-mix-v16"], tmp_path)
    mix = {"ai-mix-v16/train_essays.csv": "all of train_essays.csv"}
    assert contents(tmp_path) == {"train_essays.csv": "ours", **mix}
    assert capsys.readouterr().err.count("downloading") == 1


def test_the_folder_is_the_option_then_the_variable_then_data(kaggle, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "own_folder", lambda: tmp_path / "data")
    download(["sms"])
    monkeypatch.setenv("WORDODDS_DATA", str(tmp_path / "variable"))
    download(["sms"])
    download(["sms"], tmp_path / "option")
    expected = {f"{name}/{paths.SMS.name}/spam.csv" for name in ("data", "variable", "option")}
    assert set(contents(tmp_path)) == expected


def test_files_already_there_are_kept_and_the_rest_added(kaggle, tmp_path):
    mine = {"train_essays.csv": "mine", "spam.csv": "mine", f"{paths.NEWS.name}.zip": "mine"}
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    download((), tmp_path)
    assert kaggle.asked == {paths.COMPETITION.name, paths.DAIGT.name}
    added = [f"{paths.COMPETITION.name}/{file}" for file in ESSAYS[1:]]
    added.append(f"{paths.DAIGT.name}/train_v2_drcat_02.csv")
    assert contents(tmp_path) == mine | {file: EVERYTHING[file] for file in added}


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("no token", "found no Kaggle credentials. Generate a token at"),
        (401, "Kaggle wants valid credentials. Generate a token at"),
        (403, "accept the rules first, at https://www.kaggle.com/c/llm-detect-ai-generated-text/"),
        (500, "failed: No. No."),
        ("cut off", "the connection to Kaggle failed"),
        ("not a zip", "failed: Unsupported archive"),
        ("renamed", "failed: what Kaggle sent lacks the expected files"),
    ],
)
def test_a_failed_competition_leaves_no_file_and_the_public_sets_arrive(
    kaggle, tmp_path, monkeypatch, capsys, fault, advice
):
    kaggle.faults[paths.COMPETITION.name] = fault
    if fault == "no token":
        monkeypatch.delenv("KAGGLE_API_TOKEN")
    with pytest.raises(InputError, match=r"Could not get competition\. "):
        download((), tmp_path)
    assert f"competition: {advice}" in "".join(capsys.readouterr())
    assert contents(tmp_path) == PUBLIC


def test_without_a_network_the_command_fails_and_makes_no_folder(kaggle, tmp_path, capsys):
    kaggle.reachable = False
    with pytest.raises(SystemExit, match="1"):
        main(["download", "--data", str(tmp_path / "data")])
    assert "".join(capsys.readouterr()).count("Check your network") == 4
    assert not (tmp_path / "data").exists()


def test_an_interruption_leaves_no_half_file(kaggle, tmp_path, monkeypatch):
    def interrupted(_, draft):
        draft.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr("wordodds.apps.kaggle.download.copyfile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        download(["sms"], tmp_path)
    assert contents(tmp_path) == {}


def test_kagglehub_is_needed_only_for_what_is_missing(no_kagglehub, tmp_path):
    (tmp_path / "spam.csv").write_text("mine")
    download(["sms"], tmp_path)
    with pytest.raises(InputError, match="pip install kagglehub"):
        download(["news"], tmp_path)


def test_bad_names_and_folders_are_refused(no_kagglehub, tmp_path):
    with pytest.raises(InputError, match="'nws'. Give competition, daigt, news, sms"):
        download(["sms", "nws"], tmp_path)
    for folder in (paths.SAMPLE, __file__):
        with pytest.raises(InputError, match="Cannot download into"):
            download((), folder)
