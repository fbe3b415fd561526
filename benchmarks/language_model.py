"""The language model: alone and blended on a sample of each track, and beside a plain loop."""

import os
import time
from pathlib import Path

import numpy as np

from benchmarks.detector import HOME, auc, own_essays, print_aucs, read_track, tracks_in, training
from benchmarks.measure import header, row
from wordodds.apps.language_model import LanguageModelDetector, SecondOpinion, network

MODEL = os.environ.get("LANGUAGE_MODEL", network.DEFAULT_MODEL)
SAMPLE = 600  # essays of a track that the language model reads; the detector ranks them all


def blend(data: Path, folder: Path, scratch: Path) -> None:
    table, fitted = {}, {}
    for track in tracks_in(folder):
        if (extra := own_essays(track)) not in fitted:
            essays = training(data, extra)
            fitted[extra] = SecondOpinion(MODEL).fit(essays["text"], essays["generated"])
        model, batch = fitted[extra], read_track(track)
        batch["counted"] = model.detector_.decision_function(batch["text"], batch["prompt"])
        batch = batch.sample(min(SAMPLE, len(batch)), random_state=0)
        reader = model.language_model_
        statistics = reader.statistics(batch["text"])
        table[track.name] = {
            "Detector": auc(batch, batch["counted"]),
            "Language model": auc(batch, reader.unlikeness(statistics, reader.mean_)),
            "Blend": auc(batch, model.combine(batch["counted"].to_numpy(), statistics)),
        }
    print_aucs(table, "Track")


def reading(data: Path, folder: Path, scratch: Path) -> None:
    """The same tokens, one essay at a time in full precision, as most examples do it."""
    import torch
    from transformers import AutoModelForCausalLM

    batch = read_track(folder / HOME).sample(200, random_state=0)
    encode = network.load(MODEL).encode
    layers = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

    def plain(text: str) -> list[float]:
        ids = torch.tensor(encode(text))
        with torch.no_grad():
            log_p = layers(ids[None]).logits[0, :-1].log_softmax(dim=1)
        mean_surprise = -log_p.gather(1, ids[1:, None]).mean().item()
        return [mean_surprise, mean_surprise + (log_p.exp() * log_p).sum(dim=1).mean().item()]

    header("Loop", "Seconds an essay", "AUC of the excess's size")
    loops = {
        "Ours": lambda texts: LanguageModelDetector(MODEL).statistics(texts).to_numpy(),
        "Plain": lambda texts: np.array(list(map(plain, texts))),
    }
    for name, loop in loops.items():
        start = time.perf_counter()
        excess = loop(batch["text"])[:, 1]
        seconds = (time.perf_counter() - start) / len(batch)
        row(name, f"{seconds:.3f}", f"{auc(batch, np.abs(excess)):.3f}")
