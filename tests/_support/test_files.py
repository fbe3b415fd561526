import pytest

from wordodds._support.files import check_output, replacing
from wordodds._support.report import progress, say
from wordodds.core.errors import InputError


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_an_output_may_be_neither_a_folder_nor_an_input(tmp_path):
    (path := tmp_path / "in.csv").touch()
    with pytest.raises(InputError, match="not a plain file"):
        check_output(tmp_path)
    with pytest.raises(InputError, match="input files"):
        check_output(path, tmp_path / "missing", tmp_path / "." / "in.csv")


def test_messages_are_one_line_that_cannot_steer_a_terminal(capsys):
    say("a\x1b[2J\nb é")
    assert capsys.readouterr() == ("", "a\\x1b[2J\\nb é\n")


def test_progress_shows_only_at_a_terminal(monkeypatch):
    steps = [1, 2]
    assert progress(steps, "Working").disable
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert progress(steps, "Working").desc == "Working"


def test_an_output_that_cannot_be_written_is_named_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"Cannot write .*file.sub.out\.csv: "):
        check_output(tmp_path / "file" / "sub" / "out.csv")
    check_output(tmp_path / "new" / "out.csv")
    assert not (tmp_path / "new").exists()


def test_a_folder_that_refuses_is_tried_once(tmp_path, monkeypatch):
    attempts = []

    def refuse(*arguments):
        attempts.append(arguments)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr("os.mkdir", refuse)
    with pytest.raises(InputError, match="Access is denied"), replacing(tmp_path / "out.csv"):
        pass
    assert len(attempts) == 1
