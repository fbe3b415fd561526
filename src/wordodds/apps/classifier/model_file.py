"""A `TextClassifier` on disk: a NumPy .npz of plain arrays and one JSON header. No pickle."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.vocabulary import Vocabulary
from wordodds._support.checks import MAX_FILE_BYTES
from wordodds._support.files import replacing
from wordodds.apps.classifier.calibration import Calibration
from wordodds.apps.classifier.features import VIEWS, Features
from wordodds.apps.classifier.scoring import KINDS, Scorer, Tables
from wordodds.core.errors import InputError

KIND, FORMAT = "wordodds.TextClassifier", 2
# What the file calls the parts of each.
COUNTS = ("counts", "classes", "bounds")
CORRECTION = ("correction", "correction_classes", "correction_bounds")
CALIBRATION = ("blend", "offset", "bias", "tempering")

Saved = tuple[np.ndarray, list[str], Scorer]  # the labels, the text columns, and the rest


def label_array(labels: list) -> np.ndarray:
    """Labels as an array that gives them back unchanged."""
    return np.array(labels, object if isinstance(labels[0], str) else None)


def write_model(path: str | Path, labels: np.ndarray, columns: list[str], scorer: Scorer) -> None:
    """Save a fitted classifier, in the newest format."""
    if not all(isinstance(label, str | int | float) for label in labels.tolist()):
        raise InputError("Only a model whose labels are strings or numbers can be saved.")
    header = {
        "kind": KIND,
        "format": FORMAT,
        "labels": labels.tolist(),
        "text_columns": columns,
        "features": scorer.features.revision,
        "words": [vocabulary.words for vocabulary in scorer.features.vocabularies],
    }
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        **dict(zip(CALIBRATION, vars(scorer.calibration).values(), strict=True)),
    }
    for names, table in (COUNTS, scorer.tables.counts), (CORRECTION, scorer.tables.correction):
        arrays.update(zip(names, (table.data, table.indices, table.indptr), strict=True))
    for view, vocabulary in enumerate(scorer.features.vocabularies):
        arrays |= {f"level_{view}_{n}": level for n, level in enumerate(vocabulary.levels)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def read_model(path: str | Path) -> Saved:
    """What `write_model` saved, in this or an earlier format."""
    header, arrays = _open(Path(path))
    if header["format"] > FORMAT:
        raise InputError(f"{path} has the newer model format {header['format']}: upgrade wordodds.")
    try:
        if header["format"] == 1:
            _migrate_from_format_1(header, arrays)
        return _assemble(header, arrays)
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} is damaged: its parts do not fit together.") from error


def is_model_or_empty(path: Path) -> bool:
    """A model's first member is its header, and a zip names that member within a few bytes."""
    with path.open("rb") as file:
        beginning = file.read(100)
    return not beginning or b"header.npy" in beginning


def _open(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not path.is_file():
        raise InputError(f"There is no model file at {path}.")
    foreign = InputError(f"{path} is not a wordodds model, or it is damaged.")
    with path.open("rb") as file:
        try:
            if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{path} holds more than 4 GB unpacked.")
            file.seek(0)
            arrays = dict(np.load(file, allow_pickle=False))  # the zip's checksums catch damage
            header = dict(json.loads(arrays["header"].tobytes()))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # zip, NumPy and JSON each have many ways to object
            raise foreign from error
    if header.get("kind") != KIND or not isinstance(header.get("format"), int):
        raise foreign
    return header, arrays


def _migrate_from_format_1(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It had no correction. With an empty one, and its own features, it answers as it did."""
    header["features"] = 1
    arrays["correction"] = np.zeros(0, np.float32)
    arrays["correction_classes"] = np.zeros(0, np.int32)
    arrays["correction_bounds"] = np.zeros_like(arrays["bounds"])
    arrays["blend"] = np.append(arrays["blend"], np.float32(0))


def _assemble(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Saved:
    labels = label_array(header["labels"])
    vocabularies = [
        Vocabulary(words, [arrays[f"level_{view}_{n}"] for n in range(longest)], shortest=1)
        for view, (words, (_, longest)) in enumerate(zip(header["words"], VIEWS, strict=True))
    ]

    def matrix(values: str, classes: str, bounds: str) -> csr_array:
        shape = sum(map(len, vocabularies)), len(labels)
        found = csr_array((arrays[values], arrays[classes], arrays[bounds]), shape)
        found.check_format()
        return found

    calibration = Calibration(*(arrays[name] for name in CALIBRATION))
    if list(map(len, vars(calibration).values())) != [KINDS, len(labels), len(labels), 2]:
        raise ValueError("the calibration is for other classes")
    features = Features(vocabularies, header["features"])
    scorer = Scorer(features, Tables(matrix(*COUNTS), matrix(*CORRECTION)), calibration)
    return labels, list(header["text_columns"]), scorer
