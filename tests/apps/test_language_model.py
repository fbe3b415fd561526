"""The statistics on a tiny model made here. Only the test marked `pretrained` downloads one."""

import json
import shutil
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from wordodds import LanguageModelDetector
from wordodds.apps.language_model import SecondOpinion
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

    from wordodds.apps.language_model import network

    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False, raising=False)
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
    from transformers import GPT2LMHeadModel

    layers = GPT2LMHeadModel.from_pretrained(tiny).eval()

    def by_hand(text):  # one word at a time, with no batch and no padding
        ids, rows = [0, *map(WORDS.index, text.split()[:15])], []
        for n in range(1, len(ids)):
            weights = np.exp(layers(torch.tensor([ids[:n]])).logits[0, -1].detach().numpy())
            p = weights / weights.sum()
            rows.append([-np.log(p[ids[n]]), -np.log(p[ids[n]]) + (p * np.log(p)).sum()])
        return [*np.mean(rows, axis=0), np.std(rows, axis=0)[0]] if rows else [np.nan] * 3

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
    assert result.code == 0 and "ranked by SecondOpinion(" in result.err


def test_a_models_own_code_is_never_run(tiny, tmp_path):
    config = json.loads((tiny / "config.json").read_text())
    own = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tiny / "config.json").write_text(json.dumps(config | {"model_type": "own", "auto_map": own}))
    (tiny / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="Cannot load the language model") as error:
        LanguageModelDetector(tiny).statistics(["cars"])
    assert "\n" not in str(error.value) and not (tmp_path / "ran").exists()


def test_a_folder_without_a_tokenizer_is_refused(tiny):
    for file in tiny.glob("*token*"):
        file.unlink()
    with pytest.raises(InputError, match="Cannot load the language model"):
        LanguageModelDetector(tiny).statistics(["cars"])


def test_a_model_that_sees_both_ways_is_refused(tiny):
    from transformers import BertConfig, BertForMaskedLM

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertForMaskedLM(BertConfig(vocab_size=7, **sizes)).save_pretrained(tiny)
    with pytest.raises(InputError, match="Give a causal model"):
        LanguageModelDetector(tiny).statistics(["cars"])


def test_a_model_that_lacks_weights_is_refused(tiny):
    config = json.loads((tiny / "config.json").read_text())
    (tiny / "config.json").write_text(json.dumps(config | {"n_layer": 2}))
    with pytest.raises(InputError, match="weights are missing"):
        LanguageModelDetector(tiny).statistics(["cars"])


def test_a_gpu_that_torch_cannot_use_leaves_the_cpu(tiny, monkeypatch, capsys):
    import torch

    ones = torch.ones

    def no_kernels(*sizes, **options):
        if options.get("device") == "cuda":
            raise RuntimeError("no kernel image is available for execution on the device")
        return ones(*sizes, **options)

    monkeypatch.setattr(torch, "ones", no_kernels)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    from wordodds.apps.language_model.network import _hardware

    assert _hardware()[0] == "cpu" and "runs on the CPU" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "folder", "fits"),
    [
        ("org/SmolLM2-135M", "notebooks/ada/wordodds-model/SmolLM2-135M", True),
        ("Qwen/Qwen2.5-0.5B", "models/qwen-lm/qwen2.5/transformers/0.5b/1", True),
        ("google/gemma-2-2b", "gemma-2/transformers/gemma-2-2b/2", True),
        ("Qwen/Qwen2.5-0.5B", "models/qwen-lm/qwen2.5/transformers/0.5b-instruct/1", False),
        ("org/SmolLM2-135M", "smollm2-135m-instruct", False),
        ("gpt2", "distilgpt2", False),
        ("gpt2", "gpt2/transformers/medium/1", False),
    ],
)
def test_on_kaggle_just_that_model_must_be_attached(tiny, monkeypatch, capsys, name, folder, fits):
    root = tiny.parents[1] / "input"
    shutil.copytree(tiny, root / folder)
    monkeypatch.setenv("KAGGLE_KERNEL_RUN_TYPE", "Batch")
    monkeypatch.setenv("WORDODDS_DATA", str(root))
    if fits:
        assert len(LanguageModelDetector(name).statistics(["cars"])) == 1
        assert str(root / folder) in capsys.readouterr().err
    else:
        with pytest.raises(InputError, match="Add Input"):
            LanguageModelDetector(name).statistics(["cars"])


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.delitem(sys.modules, "wordodds.apps.language_model.network", raising=False)
    with pytest.raises(InputError, match=r"pip install .*\[lm\]"):
        LanguageModelDetector("no/matter").fit(["cars", "bus"], [0, 1])


class Oracle:
    """In place of the language model: each text is its own score. It notes what it reads."""

    def __init__(self):
        self.read = {}

    def unlikeness(self, texts, length):
        self.read[length] = list(texts)
        return np.array(texts, float)


def combined(counted, unlike):
    blend = SecondOpinion()
    blend.language_model_ = Oracle()
    return blend.combine(np.array(counted), map(str, unlike)), blend.language_model_.read


@pytest.mark.parametrize(("by_counts", "by_reading"), [(0, 4), (4, 0)])
def test_either_opinion_can_lift_an_essay(by_counts, by_reading):
    rng, generated = np.random.default_rng(0), np.arange(1000) % 2
    counted, unlike = (rng.normal(gap * generated) for gap in (by_counts, by_reading))
    assert roc_auc_score(generated, combined(counted + 7, unlike)[0]) > 0.96


def test_it_reads_only_as_far_as_an_essay_is_in_doubt():
    scores, read = combined([5, 5, 5, 12], [-9, 0, 2, 1])
    assert read == {128: ["-9", "0", "2"], 256: ["2"]}
    by_hand = np.log(np.exp(np.array([0, 0, 0, 7]) / 3) + np.exp(np.array([-1, 0, 2, 0]) / 2.4))
    assert scores == pytest.approx(by_hand)


@pytest.mark.pretrained
def test_a_downloaded_model_loads_without_the_network(monkeypatch):
    from wordodds.apps.language_model.network import LanguageModel

    name, asked = LanguageModelDetector().model, []
    LanguageModel(name)

    def refuse(host, *_, **__):
        asked.append(host)
        raise OSError("offline")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.send", refuse)
    monkeypatch.setattr("ssl.SSLSocket.send", refuse)
    assert len(LanguageModel(name).encode("Cars are loud.", 3)) == 3 and not asked


@pytest.mark.pretrained
def test_the_default_model_is_less_surprised_by_english_than_by_its_shuffle():
    essays = load_training_essays(paths.SAMPLE).groupby("generated").head(4)
    rng = np.random.default_rng(0)
    shuffled = [" ".join(rng.permutation(text.split())) for text in essays["text"]]
    model = LanguageModelDetector().fit(essays["text"], essays["generated"])
    plain, mixed = (model.statistics(texts) for texts in (essays["text"], shuffled))
    assert plain["surprise"].max() < 5 < mixed["surprise"].min()
    assert np.isfinite(model.decision_function(["", "word " * 200_000])).all()
