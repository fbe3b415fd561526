"""Fixtures for the whole suite. Tests on real data skip unless WORDODDS_DATA leads to it."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from wordodds._counting import shards
from wordodds.cli import main
from wordodds.core import paths

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["PYTHONPATH"] = str(paths.PACKAGE.parent)  # for the processes that tests start


@pytest.fixture(scope="session")
def real():
    """real("news-category") is that path in the data folder; the test skips if it is not there."""

    def find(relative):
        folder = os.environ.get("WORDODDS_DATA")
        if not folder or not (Path(folder) / relative).exists():
            pytest.skip(f"needs $WORDODDS_DATA/{relative}")
        return (Path(folder) / relative).resolve()

    return find


@pytest.fixture
def data(tmp_path):
    """A copy of the sample that a test may change."""
    return Path(shutil.copytree(paths.SAMPLE, tmp_path / "inputs"))


@pytest.fixture
def wordodds(tmp_path, monkeypatch, capsys):
    """Run the command in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="module", params=["in one shard", "in many shards"])
def every_way(request):
    """However the work is shared out, the counts must be the same."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "in many shards":
            patch.setattr(shards, "THREADS", 3)
            patch.setattr(shards, "BLOCK", 4)
            patch.setattr(shards, "SHARD", 16)
        yield
