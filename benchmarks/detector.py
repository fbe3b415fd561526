"""How well the detector ranks the tracks: beside its peers, part by part, and on uneven batches."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.measure import PEER, header, row, run
from wordodds import EssayDetector
from wordodds.apps.ranking import scores_of
from wordodds.apps.submission import textbook_model
from wordodds.core import paths
from wordodds.core.essays import load_test_essays, load_training_essays

PEERS = {
    "scikit-learn": "naive_bayes",
    "fastText": "fasttext_essays",
    "Public recipe": "public_recipe",
}
HOME = "new-prompts"  # the track of the speed benchmarks, and of the students that set a threshold
HARD = ["tuned-imitators", "two-schools", "course-answers", "mixed-genres", "humanized"]
HARD += ["recent-models"]
DISGUISE = str.maketrans("aceopxyABEKMHOPCT", "асеοрхуАВΕКМНОРСТ")


def tracks_in(folder: Path) -> list[Path]:
    return [path.parent for path in sorted(folder.glob("*/solution.csv"))]


def own_essays(track: Path) -> tuple[Path, ...]:
    """A track may bring training essays of its own."""
    return tuple(track.glob("extra_essays.csv"))


def read_track(track: Path) -> pd.DataFrame:
    essays = load_test_essays(track, track / "test_essays.csv").astype({"id": str})
    return essays.merge(pd.read_csv(track / "solution.csv", dtype={"id": str}))


@cache
def training(data: Path, extra: tuple[Path, ...] = (), find_extra: bool = True) -> pd.DataFrame:
    return load_training_essays(data, extra, find_extra)


@cache
def detector(data: Path, extra: tuple[Path, ...] = (), find_extra: bool = True) -> EssayDetector:
    essays = training(data, extra, find_extra)
    return EssayDetector().fit(essays["text"], essays["generated"])


def scored(model: EssayDetector, batch: pd.DataFrame, **settings: bool) -> np.ndarray:
    model.set_params(**{"adapt": True, "imitators": True} | settings)
    return model.decision_function(batch["text"], batch["prompt"])


def auc(batch: pd.DataFrame, scores: np.ndarray) -> float:
    return roc_auc_score(batch["generated"], scores)


def print_aucs(table: dict[str, dict[str, float]], each_track: bool = True) -> None:
    """The usual tracks and then the hard ones, each with their mean and their worst."""
    aucs = pd.DataFrame(table).T
    header("Track", *aucs.columns)
    for is_hard, group in aucs.groupby(aucs.index.isin(HARD)):
        kind = "hard" if is_hard else "usual"
        summary = group.agg(["mean", "min"]).set_axis([f"**Mean, {kind}**", f"**Worst, {kind}**"])
        for name, values in pd.concat([group, summary] if each_track else [summary]).iterrows():
            row(name, *(f"{value:.3f}" for value in values))
    print()


def tracks(data: Path, folder: Path, scratch: Path) -> None:
    """The detector and its peers on every track, and what one threshold would do to each."""
    out, table, details = scratch / "submission.csv", {}, []
    home = read_track(folder / HOME)
    line = np.quantile(scored(detector(data), home, adapt=False)[home["generated"] == 0], 0.99)
    for track in tracks_in(folder):
        batch, essays = read_track(track), training(data, own_essays(track))
        model, human = detector(data, own_essays(track)), batch["generated"].to_numpy() == 0
        scores = scored(model, batch)
        textbook = textbook_model().fit(essays["text"], essays["generated"])
        aucs = {"EssayDetector": auc(batch, scores)}
        aucs["Textbook"] = auc(batch, scores_of(textbook, batch["text"]))
        files = [
            paths.COMPETITION.require(data),
            *paths.extra_essay_files(data),
            *own_essays(track),
        ]
        for name, peer in PEERS.items():
            run([*PEER, "essays", peer, out, track / "test_essays.csv", *files])
            aucs[name] = auc(batch, pd.read_csv(out)["generated"])
        table[track.name] = aucs

        draws = np.random.default_rng(0).integers(len(batch), size=(300, len(batch)))
        low, high = np.quantile([auc(batch.iloc[d], scores[d]) for d in draws], [0.025, 0.975])
        caught = np.mean(scores[~human] > np.quantile(scores[human], 0.99))
        accused = np.mean(scored(model, batch, adapt=False)[human] > line)
        details.append([track.name, f"{low:.3f} to {high:.3f}", f"{caught:.0%}", f"{accused:.0%}"])
    print_aucs(table)
    header("Track", "95% interval of the AUC", "Caught at 1%", "Humans over the fixed line")
    for cells in details:
        row(*cells)


def by_part(model: EssayDetector, batch: pd.DataFrame) -> dict[str, float]:
    third = np.arange(len(batch)) % 3 == 0
    disguised = batch["text"].mask(third, batch["text"].str.translate(DISGUISE))
    return {
        "Phrases alone": auc(batch, model.clues(batch["text"])["phrases"]),
        "`adapt=False`": auc(batch, scored(model, batch, adapt=False)),
        "`imitators=False`": auc(batch, scored(model, batch, imitators=False)),
        "Default": auc(batch, scored(model, batch)),
        "No prompts": auc(batch, scored(model, batch.assign(prompt=""))),
        "A third disguised": auc(batch, scored(model, batch.assign(text=disguised))),
    }


def ablation(data: Path, folder: Path, scratch: Path) -> None:
    """What each part earns."""
    found = tracks_in(folder)
    parts = {t.name: by_part(detector(data, own_essays(t)), read_track(t)) for t in found}
    print_aucs(parts, each_track=False)
    starved = by_part(detector(data, (), False), read_track(folder / HOME))
    row(f"{HOME}, `--no-extra`", *(f"{value:.3f}" for value in starved.values()))


def uneven(pool: pd.DataFrame, share: float) -> list[pd.DataFrame]:
    """Ten batches of 500 with the given share of generated essays, or smaller if the pool is."""
    human, generated = (pool[pool["generated"] == label] for label in (0, 1))
    size = int(min(500, len(human) / (1 - share), len(generated) / share))
    wanted = [(human, size - round(size * share)), (generated, round(size * share))]
    return [pd.concat(of.sample(n, random_state=seed) for of, n in wanted) for seed in range(10)]


def gain(model: EssayDetector, batches: list[pd.DataFrame]) -> float:
    """What adapting adds to the AUC, as a mean over the batches."""
    gains = [auc(b, scored(model, b)) - auc(b, scored(model, b, adapt=False)) for b in batches]
    return float(np.mean(gains))


def mixes(data: Path, folder: Path, scratch: Path) -> None:
    """What adapting adds on uneven batches, and on those that hold a second, abler school."""
    pools = {track: read_track(track) for track in tracks_in(folder)}
    header("Batch", "Mean gain over the tracks", "Least")
    for share in 0.02, 0.1, 0.5, 0.9:
        gains = [gain(detector(data, own_essays(t)), uneven(pools[t], share)) for t in pools]
        row(f"{share:.0%} generated", f"{np.mean(gains):+.3f}", f"{min(gains):+.3f}")
    home, abler = pools[folder / HOME], pools[folder / "small-models"]
    wanted = [(home, 0, 400), (abler, 0, 300), (home, 1, 30)]
    batches = [
        pd.concat(of[of["generated"] == c].sample(n, random_state=seed) for of, c, n in wanted)
        for seed in range(10)
    ]
    row("400 + 300 students and 30 generated", f"{gain(detector(data), batches):+.3f}", "")
