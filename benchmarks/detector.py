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
from wordodds.core import paths, validation
from wordodds.core.essays import load_test_essays, load_training_essays

PEERS = {
    "scikit-learn": "naive_bayes",
    "fastText": "fasttext_essays",
    "Public recipe": "public_recipe",
}
HOME = "new-prompts"  # the track of the speed benchmarks, and of the students that set a threshold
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


def print_aucs(table: dict[str, dict[str, float]], first: str, summary: bool = True) -> None:
    aucs = pd.DataFrame(table).T
    if summary:
        aucs = pd.concat([aucs, aucs.agg(["mean", "min"]).set_axis(["**Mean**", "**Worst**"])])
    header(first, *aucs.columns)
    for name, values in aucs.iterrows():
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
    print_aucs(table, "Track")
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
    """What each part earns, on the tracks and on the course's own folds."""
    found = tracks_in(folder)
    print_aucs(
        {t.name: by_part(detector(data, own_essays(t)), read_track(t)) for t in found}, "Track"
    )

    essays = training(data)
    y = essays["generated"]
    table = {f"{HOME}, `--no-extra`": by_part(detector(data, (), False), read_track(folder / HOME))}
    tests = {
        "Random folds": validation.random_folds(y),
        "Prompt folds": validation.prompt_folds(y, essays["prompt"]),
        "Generator folds": validation.generator_folds(y, essays["source"]),
    }
    for test, folds in tests.items():
        results = pd.DataFrame(
            by_part(EssayDetector().fit(essays["text"][known], y[known]), essays.iloc[held])
            for known, held in folds.split(essays)
        ).set_axis(list(folds))
        worst = results["Default"].idxmin()
        table[f"{test}, mean"] = results.mean().to_dict()
        table[f"{test}, worst ({worst})"] = results.loc[worst].to_dict()
        least = (results["Default"] - results["`adapt=False`"]).min()
        print(f"{test}: adapting adds {least:+.4f} at least.")
    print_aucs(table, "Test", summary=False)


def uneven(pool: pd.DataFrame, share: float) -> list[pd.DataFrame]:
    """Ten batches of 500 with the given share of generated essays, or smaller if the pool is."""
    human, generated = (pool[pool["generated"] == label] for label in (0, 1))
    size = int(min(500, len(human) / (1 - share), len(generated) / share))
    wanted = [(human, size - round(size * share)), (generated, round(size * share))]
    return [pd.concat(of.sample(n, random_state=seed) for of, n in wanted) for seed in range(10)]


def mixes(data: Path, folder: Path, scratch: Path) -> None:
    """What adapting adds to the AUC on uneven batches, as a mean over ten draws."""
    shares = 0.02, 0.1, 0.5, 0.9
    header("Track", *(f"{share:.0%} generated" for share in shares))
    for track in tracks_in(folder):
        model, pool = detector(data, own_essays(track)), read_track(track)

        def gain(batch: pd.DataFrame, model: EssayDetector = model) -> float:
            return auc(batch, scored(model, batch)) - auc(batch, scored(model, batch, adapt=False))

        row(track.name, *(f"{np.mean(list(map(gain, uneven(pool, s)))):+.3f}" for s in shares))
