"""The blend: its accuracy on a sample of each track, and its speed beside a plain loop."""

import os
import time
from functools import cache
from pathlib import Path

from benchmarks.detector import auc, own_essays, print_aucs, read_track, tracks_in, training
from benchmarks.measure import header, row
from wordodds.apps.language_model import SecondOpinion
from wordodds.apps.language_model.detector import DEFAULT_MODEL, FULL

MODEL = os.environ.get("LANGUAGE_MODEL", DEFAULT_MODEL)
SAMPLE = 600  # essays of a track that the language model may read; the detector ranks them all
TIMED = 300


@cache
def fitted(data: Path, extra: tuple[Path, ...]) -> SecondOpinion:
    essays = training(data, extra)
    return SecondOpinion(MODEL).fit(essays["text"], essays["generated"])


def blend(data: Path, folder: Path, scratch: Path) -> None:
    table = {}
    for track in tracks_in(folder):
        model, batch = fitted(data, own_essays(track)), read_track(track)
        batch["counted"] = model.detector_.decision_function(batch["text"], batch["prompt"])
        batch = batch.sample(min(SAMPLE, len(batch)), random_state=0)
        table[track.name] = {
            "Detector": auc(batch, batch["counted"]),
            "Blend": auc(batch, model.combine(batch["counted"].to_numpy(), batch["text"])),
        }
    print_aucs(table)


def reading(data: Path, folder: Path, scratch: Path) -> None:
    """The peer reads one essay at a time in full precision, as most examples do it."""
    import torch
    from transformers import AutoModelForCausalLM

    from wordodds.apps.language_model.network import load

    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

    def plain(text: str) -> tuple[float, float]:
        ids = torch.tensor(load(MODEL).encode(text, FULL))
        with torch.no_grad():
            log_p = network(ids[None]).logits[0, :-1].log_softmax(dim=1)
        surprise = -log_p.gather(1, ids[1:, None]).mean().item()
        return surprise, -(log_p.exp() * log_p).sum(dim=1).mean().item()

    header("Track", "The blend, seconds an essay", "The plain loop", "Ratio")
    for track in (folder / name for name in ("seen-prompts", "new-prompts", "mixed-genres")):
        model = fitted(data, own_essays(track))
        batch = read_track(track).sample(TIMED, random_state=0)
        start = time.perf_counter()
        model.decision_function(batch["text"], batch["prompt"])
        middle = time.perf_counter()
        for text in batch["text"]:
            plain(text)
        ours, theirs = (middle - start) / TIMED, (time.perf_counter() - middle) / TIMED
        row(track.name, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}x")
