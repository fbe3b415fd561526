"""The statistics on a tiny model made here. Only the test marked `pretrained` downloads one."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wordodds import LanguageModelDetector
from wordodds.apps.language_model import SecondOpinion, network
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_training_essays

WORDS = ["<s>", "?", "cars", "are", "loud", "the", "bus"]
TEXTS = ["cars are loud", "the bus", "", "loud " * 200_000, "the cars are the bus"]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A folder with a model of seven words and random weights, in full precision."""
    torch = pytest.importorskip("torch", reason="the extra lm is not installed")
    transformers = pytest.importorskip("transformers", reason="the extra lm is not installed")
    from tokenizers import Tokenizer, models, pre_tokenizers

    monkeypatch.setattr(network, "_number_format", lambda torch: torch.float32)
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    folder = tmp_path / "models" / "Tiny-LM"
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, bos_token="<s>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"vocab_size": 7, "n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 16}
    config = transformers.GPT2Config(**sizes, initializer_range=0.5, bos_token_id=0, eos_token_id=0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    network.load.cache_clear()
    return folder


def test_the_statistics_by_hand(tiny):
    import torch

    layers = network.load(str(tiny)).network

    def by_hand(text):  # one word at a time, with no batch and no padding
        ids, rows = [0, *map(WORDS.index, text.split()[:15])], []
        for n in range(1, len(ids)):
            weights = np.exp(layers(torch.tensor([ids[:n]])).logits[0, -1].detach().numpy())
            p = weights / weights.sum()
            rows.append([-np.log(p[ids[n]]), -np.log(p[ids[n]]) + (p * np.log(p)).sum()])
        return np.mean(rows, axis=0) if rows else [np.nan, np.nan]

    ours = LanguageModelDetector(tiny).statistics(TEXTS)
    np.testing.assert_allclose(ours, list(map(by_hand, TEXTS)), atol=1e-4)


@pytest.mark.parametrize("kind", [LanguageModelDetector, SecondOpinion])
def test_every_essay_gets_a_finite_score(tiny, kind):
    model = kind(tiny).fit(TEXTS, [0, 0, 0, 1, 1])
    for texts in TEXTS, [""], ["", "loud"], []:
        scores = model.decision_function(texts)
        assert scores.shape == (len(texts),) and np.isfinite(scores).all()


def test_the_command_blends(tiny, wordodds):
    options = "--data", paths.SAMPLE, "--method", "blend", "--language-model", tiny
    result = wordodds("submission", *options)
    assert result.code == 0 and "give the language model a weight of" in result.err


def test_a_models_own_code_is_never_run(tiny, tmp_path):
    config = json.loads((tiny / "config.json").read_text())
    own = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tiny / "config.json").write_text(json.dumps(config | {"model_type": "own", "auto_map": own}))
    (tiny / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="Cannot load the language model") as error:
        LanguageModelDetector(tiny).statistics(["cars"])
    assert "\n" not in str(error.value) and not (tmp_path / "ran").exists()


def test_on_kaggle_the_model_must_be_attached(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("KAGGLE_KERNEL_RUN_TYPE", "Batch")
    monkeypatch.setenv("WORDODDS_DATA", str(tmp_path))
    assert len(LanguageModelDetector("someone/tiny-lm").statistics(["cars"])) == 1
    with pytest.raises(InputError, match="Add Input"):
        LanguageModelDetector("someone/another").fit(["cars", "bus"], [0, 1])


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"pip install -e .*\[lm\]"):
        LanguageModelDetector("no/matter").fit(["cars", "bus"], [0, 1])


@pytest.mark.parametrize(("gap", "helps"), [(3, True), (0, False)])
def test_the_batch_sets_the_weight(gap, helps):
    rng, generated = np.random.default_rng(0), np.arange(1000) % 2
    counted = rng.normal(3 * generated)
    # Half of the generated essays are too predictable, and half too erratic.
    excess = rng.normal(gap * generated * rng.choice([-2, 2], 1000))
    blend = SecondOpinion()
    blend.language_model_ = LanguageModelDetector()
    blend.language_model_.spread_ = 1
    scores = blend.combine(
        counted, pd.DataFrame({"surprise": rng.normal(9, 1, 1000), "excess": excess})
    )
    gain = roc_auc_score(generated, scores) - roc_auc_score(generated, counted)
    assert gain > 0.01 if helps else abs(gain) < 0.001


@pytest.mark.pretrained
def test_the_default_model_is_less_surprised_by_english_than_by_its_shuffle():
    essays = load_training_essays(paths.SAMPLE).groupby("generated").head(4)
    rng = np.random.default_rng(0)
    shuffled = [" ".join(rng.permutation(text.split())) for text in essays["text"]]
    model = LanguageModelDetector().fit(essays["text"], essays["generated"])
    plain, mixed = (model.statistics(texts) for texts in (essays["text"], shuffled))
    assert plain["surprise"].max() < 5 < mixed["surprise"].min()
    assert np.isfinite(model.decision_function(["", "word " * 200_000])).all()
