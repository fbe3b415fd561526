"""A `TextClassifier` on disk: a NumPy .npz of plain arrays and one JSON header. No pickle."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.vocabulary import Vocabulary
from wordodds._support.files import replacing
from wordodds._support.limits import MAX_FILE_BYTES
from wordodds.apps.classifier.calibration import Calibration
from wordodds.apps.classifier.features import VIEWS
from wordodds.core.errors import InputError

KIND, FORMAT = "wordodds.TextClassifier", 1


def label_array(labels: list) -> np.ndarray:
    """Labels as an array that gives them back unchanged."""
    return np.array(labels, object if isinstance(labels[0], str) else None)


def write_model(path: str | Path, model: dict[str, Any]) -> None:
    """Save a fitted classifier's attributes."""
    counts, vocabularies = model["counts_"], model["vocabularies_"]
    header = {
        "kind": KIND,
        "format": FORMAT,
        "labels": model["classes_"].tolist(),
        "text_columns": model["text_columns_"],
        "words": [vocabulary.words for vocabulary in vocabularies],
    }
    if not all(isinstance(label, str | int | float) for label in header["labels"]):
        raise InputError("Only a model whose labels are strings or numbers can be saved.")
    arrays = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "counts": counts.data,
        "classes": counts.indices,
        "bounds": counts.indptr,
        **vars(model["calibration_"]),
    }
    for view, vocabulary in enumerate(vocabularies):
        arrays |= {f"level_{view}_{n}": level for n, level in enumerate(vocabulary.levels)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def read_model(path: str | Path) -> dict[str, Any]:
    """The attributes that `write_model` saved. The zip's checksums catch damage."""
    if not Path(path).is_file():
        raise InputError(f"There is no model file at {path}.")
    with Path(path).open("rb") as file:
        try:
            if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{path} holds more than 4 GB unpacked.")
            file.seek(0)
            arrays = np.load(file, allow_pickle=False)
            header = json.loads(arrays["header"].tobytes())
            if header["kind"] == KIND and header["format"] > FORMAT:
                raise InputError(
                    f"{path} is in the newer model format {header['format']}: upgrade wordodds."
                )
            return _attributes(header, arrays)
        except InputError:
            raise
        except Exception as error:  # zip, NumPy and JSON each have many ways to object
            raise InputError(f"{path} is not a wordodds model, or it is damaged.") from error


def _attributes(header: dict[str, Any], arrays: Any) -> dict[str, Any]:
    labels = label_array(header["labels"])
    vocabularies = [
        Vocabulary(words, [arrays[f"level_{view}_{n}"] for n in range(VIEWS[view][1])], shortest=1)
        for view, words in enumerate(header["words"])
    ]
    shape = (sum(map(len, vocabularies)), len(labels))
    counts = csr_array((arrays["counts"], arrays["classes"], arrays["bounds"]), shape)
    counts.check_format()
    calibration = Calibration(*(arrays[name] for name in ("blend", "offset", "bias", "tempering")))
    sizes = [len(vocabularies), *map(len, vars(calibration).values())]
    if (header["kind"], header["format"], sizes) != (KIND, 1, [3, 2, len(labels), len(labels), 2]):
        raise ValueError("the parts do not fit together")
    return {
        "classes_": labels,
        "text_columns_": list(header["text_columns"]),
        "vocabularies_": vocabularies,
        "counts_": counts,
        "calibration_": calibration,
    }
