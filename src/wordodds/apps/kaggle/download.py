"""Fill the data folder from Kaggle, through kagglehub."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Any

from wordodds._support.files import replacing
from wordodds._support.report import say
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.paths import COMPETITION, DAIGT, NEWS, SMS, Dataset

SETS = {"competition": COMPETITION, "daigt": DAIGT, "news": NEWS, "sms": SMS}
GET_A_TOKEN = (
    "Generate a token at https://www.kaggle.com/settings/api "
    "and save it as ~/.kaggle/access_token, or set KAGGLE_API_TOKEN."
)


def download(names: Sequence[str] = (), data: str | Path | None = None) -> None:
    """Get the sets named, as in SETS or as OWNER/SET, or all of SETS. A failure stops no other."""
    names = list(dict.fromkeys(name.lower() for name in names or SETS))
    for name in names:
        if name not in SETS and not re.fullmatch(paths.SLUG, name):
            raise InputError(f"There is no data set {name!r}. Give {', '.join(SETS)} or OWNER/SET.")
    folder = paths.named_folder(data) or paths.own_folder()
    if paths.is_sample(folder) or folder.is_file():
        raise InputError(f"Cannot download into {folder}. Choose another folder with --data.")
    failed = []
    for name in names:
        dataset = SETS.get(name, Dataset(name))
        if _is_complete(dataset, folder):
            say(f"{name}: keeping {dataset.find(folder) or folder / dataset.name}.")
            continue
        kagglehub = _kagglehub()
        say(f"{name}: downloading {dataset.slug}.")
        try:
            _fetch(kagglehub, dataset, folder)
            say(f"{name}: saved in {folder / dataset.name}.")
        except Exception as error:  # kagglehub's errors have no common base
            say(f"{name}: {_advice(kagglehub, error, dataset)}")
            failed.append(name)
    if failed:
        raise InputError(f"Could not get {', '.join(failed)}. A browser can save it in {folder}.")


def _kagglehub() -> Any:
    try:
        import kagglehub
    except ImportError:
        raise InputError("Downloading needs kagglehub: pip install kagglehub") from None
    logging.getLogger("kagglehub").setLevel(logging.WARNING)  # its progress bar says enough
    return kagglehub


def _is_complete(dataset: Dataset, folder: Path) -> bool:
    if dataset is COMPETITION:
        return all(dataset.find(folder, name) for name in paths.COMPETITION_FILES)
    return bool(dataset.find(folder) if dataset.files else dataset.tables(folder))


def _fetch(kagglehub: Any, dataset: Dataset, folder: Path) -> None:
    """Unpack in a scratch folder, so that only whole files reach the data folder."""
    get = kagglehub.competition_download if dataset is COMPETITION else kagglehub.dataset_download
    with TemporaryDirectory() as scratch:
        unpacked = Path(get(dataset.slug, output_dir=scratch))
        if not (_is_complete(dataset, unpacked) if dataset.files else paths.tables_in(unpacked)):
            raise InputError("what Kaggle sent lacks the expected files")
        for file in paths.tables_in(unpacked):
            if not (dataset.files and dataset.find(folder, file.name)):
                with replacing(folder / dataset.name / file.name) as draft:
                    copyfile(file, draft)


def _advice(kagglehub: Any, error: Exception, dataset: Dataset) -> str:
    """What to do about a failure, in one line."""
    from requests import exceptions

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, kagglehub.exceptions.UnauthenticatedError):
        return f"found no Kaggle credentials. {GET_A_TOKEN}"
    if status == 403 and dataset is COMPETITION:
        return f"accept the rules first, at https://www.kaggle.com/c/{dataset.slug}/rules"
    if status in (401, 403):
        return f"Kaggle wants valid credentials. {GET_A_TOKEN}"
    if isinstance(error, exceptions.ConnectionError | exceptions.ChunkedEncodingError):
        return "the connection to Kaggle failed. Check your network and any proxy."
    return f"failed: {' '.join(str(error).split()) or type(error).__name__}"
