"""Where the data is. No other module knows a path."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from wordodds._support.report import say
from wordodds.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
SAMPLE = PACKAGE / "sample"
KAGGLE_INPUT = Path("/kaggle/input")
SLUG = r"[\w-]+/[\w-]+"  # OWNER/SET
SET_NAME = re.compile(rf"({SLUG})(?:/(.+))?", re.ASCII)  # that, or OWNER/SET/FILE
TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".parquet", ".gz", ".zip"}


@dataclass(frozen=True)
class Dataset:
    """A data set on Kaggle, and the names that its folder and its main file go by."""

    slug: str  # owner/name, or a competition's bare name
    files: tuple[str, ...] = ()
    alias: str = ""  # another name for its folder

    @property
    def name(self) -> str:
        return self.slug.split("/")[-1]

    def folders(self, root: Path) -> list[Path]:
        """Where it may be: Kaggle mounts its inputs in two layouts."""
        nested = root / ("datasets" if "/" in self.slug else "competitions") / self.slug
        return [root / self.name, nested, *([root / self.alias] if self.alias else [])]

    def find(self, root: Path, *files: str) -> Path | None:
        """Its main file, or one of `files`, or else the zip that Kaggle packs them in."""
        wanted = [name + end for name in files or self.files for end in ("", ".gz", ".zip")]
        for folder in [*self.folders(root), root]:
            zips = [f"{self.name}.zip"] + ["archive.zip"] * (folder != root)
            present = {path.name.lower(): path for path in _files_in(folder)}
            for name in wanted + zips:
                if name.lower() in present:
                    return present[name.lower()]
        return None

    def tables(self, root: Path) -> list[Path]:
        """Every table in its folder."""
        return [path for folder in self.folders(root) for path in tables_in(folder)]

    def require(self, root: Path, *files: str) -> Path:
        """Like `find`, but say where it looked if there is none."""
        if found := self.find(root, *files):
            return found
        places = ", ".join(map(str, [*self.folders(root), root]))
        wanted = (files or self.files)[0]
        raise InputError(f"No {wanted} of {self.slug} in {places}. {self.advice()}")

    def advice(self) -> str:
        command = "wordodds download" if self.files else f"wordodds download {self.slug}"
        return "Attach it with Add Input." if on_kaggle() else f"Get it with `{command}`."


COMPETITION = Dataset("llm-detect-ai-generated-text", ("train_essays.csv",))
COMPETITION_FILES = ("train_essays.csv", "test_essays.csv", "train_prompts.csv")
DAIGT = Dataset("thedrcat/daigt-v2-train-dataset", ("train_v2_drcat_02.csv",))
ESSAY_SETS = (
    DAIGT,
    Dataset("carlmcbrideellis/llm-7-prompt-training-dataset"),
    Dataset("sunilthite/llm-detect-ai-generated-text-dataset", ("Training_Essay_Data.csv",)),
)
NEWS = Dataset("rmisra/news-category-dataset", ("News_Category_Dataset_v3.json",), "news-category")
SMS = Dataset("uciml/sms-spam-collection-dataset", ("SMSSpamCollection", "spam.csv"), "sms-spam")


def on_kaggle() -> bool:
    return "KAGGLE_KERNEL_RUN_TYPE" in os.environ


def named_folder(given: str | Path | None = None) -> Path | None:
    """The data folder that the user has named, here or in WORDODDS_DATA."""
    named = given or os.environ.get("WORDODDS_DATA")
    return Path(named).expanduser() if named else None


def own_folder() -> Path:
    """data/ in the checkout that this package lies in, or else in the working folder."""
    checkout = PACKAGE.parents[1]
    return (checkout if (checkout / "src" / "wordodds").is_dir() else Path.cwd()) / "data"


def data_folder(given: str | Path | None = None, holding: Dataset = COMPETITION) -> Path:
    """The folder given, else WORDODDS_DATA, else Kaggle's inputs, else data/, else the sample.

    The sample stands in set by set: for the one that the folder should be `holding`, if it is not.
    It never does so on Kaggle, nor for the essays of a folder that was named.
    """
    named = named_folder(given)
    if named and not named.is_dir():
        raise InputError(f"There is no data folder at {named}.")
    if on_kaggle() or (named and holding is COMPETITION):
        folder = named or KAGGLE_INPUT
    else:
        places = [named] if named else [own_folder(), KAGGLE_INPUT]  # Colab has both
        folder = next(filter(holding.find, places), SAMPLE)
    if is_sample(folder):
        say(
            f"Using the small, model-written sample for {holding.name}, and no other file: "
            "its results mean nothing. `wordodds download` gets the real data."
        )
    return folder


def is_sample(folder: Path) -> bool:
    return folder.resolve() == SAMPLE


def extra_essay_files(root: Path) -> list[Path]:
    """The tables in extra-essays/ and in the known essay sets. No other file is read unasked."""
    files = tables_in(root / "extra-essays")
    for dataset in ESSAY_SETS:
        if found := dataset.find(root):
            files.append(found)
        elif not dataset.files:  # a set of several tables
            files += dataset.tables(root)
    return files


def named_essay_files(root: Path, name: str | Path) -> list[Path]:
    """The file of that name, or else the tables of the data set OWNER/SET, or one of them."""
    parts = SET_NAME.fullmatch(Path(name).as_posix())
    if not parts or Path(name).exists():
        return [Path(name)]
    dataset, file = Dataset(parts[1]), parts[2]
    files = [place / file for place in dataset.folders(root)] if file else dataset.tables(root)
    if found := list(filter(Path.is_file, files)):
        return found
    raise InputError(f"{name} is neither a file nor a data set in {root}. {dataset.advice()}")


def unread_sets(root: Path, read: list[Path]) -> list[str]:
    """The folders of tables that are none of our data sets, and from which nothing is read."""
    ours = [folder for known in (COMPETITION, NEWS, SMS) for folder in known.folders(root)]
    folders = {*root.glob("*"), *root.glob("datasets/*/*")} - {*ours, *(f.parent for f in read)}
    return sorted(folder.name for folder in folders if folder.is_dir() and tables_in(folder))


def essay_files(root: Path) -> list[Path]:
    """Every file of the competition and of the extra essays."""
    COMPETITION.require(root)
    found = (COMPETITION.find(root, name) for name in COMPETITION_FILES)
    return [*filter(None, found), *extra_essay_files(root)]


def tables_in(folder: Path) -> list[Path]:
    """The files in a folder whose names say that they are tables."""
    return [path for path in _files_in(folder) if path.suffix.lower() in TABLE_SUFFIXES]


def _files_in(folder: Path) -> list[Path]:
    # Names that start with . or ~ are left behind by macOS and by Excel.
    return sorted(path for path in folder.glob("[!.~]*") if path.is_file())
