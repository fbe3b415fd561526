"""Run wordodds and its peers side by side, and print Markdown tables. See docs/benchmarks.md."""

import argparse
import os
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import classifier, detector, language_model, speed
from wordodds.core import paths

PARTS = {
    "tracks": detector.tracks,
    "ablation": detector.ablation,
    "mixes": detector.mixes,
    "classifier": classifier.classifier,
    "vectorizer": speed.vectorizer,
    "sweep": speed.sweep,
    "commands": speed.commands,
    "scale": speed.scale,
    "blend": language_model.blend,
    "reading": language_model.reading,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--data", help="the data folder")
parser.add_argument("--tracks", type=Path, help="a folder of tracks; by default beside the data")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)}")

data = paths.data_folder(options.data).resolve()
tracks = (options.tracks or data.parent / "tracks").resolve()
if not any(tracks.glob("*/solution.csv")):
    parser.error(f"{tracks} holds no track: a folder with test_essays.csv and solution.csv")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for part in options.parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    with TemporaryDirectory() as scratch:
        PARTS[part](data, tracks, Path(scratch))
