"""How much each token surprises a causal language model, and how much the model expected it to."""

import re
from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import torch
import transformers

from wordodds._support.report import progress, say
from wordodds.core import paths
from wordodds.core.errors import InputError

BATCH_SCORES = 60_000_000  # tokens x vocabulary in one pass, which bounds the memory
CPU_ROWS = 8  # tokens whose scores fit in a CPU's cache together
MARKS = re.compile(r"[\W_]")  # Kaggle respells those in a name


class LanguageModel:
    """A model and its tokenizer, on a GPU if there is one that works."""

    def __init__(self, name: str) -> None:
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()  # `_open` refuses what it would warn of
        place = name if Path(name).is_dir() or not paths.on_kaggle() else attached_model(name)
        device, dtype = _hardware()
        for local in True, False:  # offline, asking the hub first would take minutes
            try:
                self._open(place, device, dtype, local)
                return
            except Exception as error:  # the hub, the network and the files fail in many ways
                cause = shorten(str(error), width=200)
        raise InputError(f"Cannot load the language model {name}: {cause}")

    def _open(self, place: str, device: str, dtype: torch.dtype, local: bool) -> None:
        # Without `trust_remote_code=False`, transformers would offer to run a model's own code.
        options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": local}
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(place, **options)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids) + 1:
            raise InputError("its tokenizer's files are missing.")
        options |= {"dtype": dtype, "output_loading_info": True}
        loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(place, **options)
        self.network, loading = loaded
        self.network.to(device).eval()
        one, other = (self._logits([[1, 2, last]])[0, :2] for last in (3, 4))
        if not torch.allclose(one, other, atol=1e-5):
            raise InputError("it sees the tokens that it should predict. Give a causal model.")
        if loading["missing_keys"]:
            raise InputError("some of its weights are missing.")

    def encode(self, text: str, length: int) -> list[int]:
        """The numbers of a text's first tokens, after a start mark for the first one to follow."""
        marks = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        start = [mark for mark in marks if mark is not None][:1]
        beginning = text[: 20 * length]  # so that a huge essay is not even cut into tokens
        tokens = self.tokenizer.encode(beginning, add_special_tokens=False, verbose=False)
        window = getattr(self.network.config, "max_position_embeddings", length)
        return (start + tokens)[: min(length, window)]

    def read(self, texts: list[str], length: int) -> list[np.ndarray]:
        """For each text, (tokens, 2): -log P(token | those before it), and the entropy there."""
        encoded = [self.encode(text, length) for text in texts]
        results = [np.zeros((0, 2))] * len(texts)
        # Texts of about one length go together, so that little of a batch is padding.
        order = [i for i in np.argsort([-len(ids) for ids in encoded]) if len(encoded[i]) > 1]
        size = max(1, BATCH_SCORES // (length * len(self.tokenizer)))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        for batch in progress(batches, "The language model is reading"):
            for i, logits in zip(batch, self._logits([encoded[i] for i in batch]), strict=True):
                following = torch.tensor(encoded[i][1:], device=logits.device)
                results[i] = _surprise_and_entropy(logits[: len(following)], following)
        return results

    @torch.inference_mode()
    def _logits(self, rows: list[list[int]]) -> torch.Tensor:
        # The padding comes last, where no real token can see it, and so needs no mask.
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
        return self.network(padded.to(self.network.device), use_cache=False).logits


load = lru_cache(maxsize=1)(LanguageModel)  # every fold of a search asks for the same one


def _surprise_and_entropy(logits: torch.Tensor, following: torch.Tensor) -> np.ndarray:
    parts = []
    rows = len(logits) if logits.is_cuda else CPU_ROWS
    for scores, tokens in zip(logits.split(rows), following.split(rows), strict=True):
        log_p = scores.float().log_softmax(dim=1)
        surprise = -log_p.gather(1, tokens[:, None])[:, 0]
        entropy = -(log_p.exp() * log_p).nansum(dim=1)  # 0 x log 0 counts as 0
        parts.append(torch.stack([surprise, entropy], dim=1))
    return torch.cat(parts).cpu().numpy()


def _hardware() -> tuple[str, torch.dtype]:
    """bfloat16 doubles the speed where the hardware has it, and is many times slower where not."""
    device, has_bfloat16 = "cpu", getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    try:
        if torch.cuda.is_available() and torch.ones(1, device="cuda").exp().item():
            device, has_bfloat16 = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    except Exception:  # most often, the GPU is too old for this build of torch
        say("This torch cannot use the GPU, so the language model runs on the CPU.")
    return device, torch.bfloat16 if has_bfloat16 else torch.float32


def attached_model(name: str) -> str:
    """The input folder that has just this model's name. Kaggle's hidden run has no internet."""
    root, wanted = paths.data_folder(), Path(name).name.lower()
    for config in sorted(root.rglob("config.json")):
        path = config.parent.relative_to(root).as_posix().lower()
        names = path.split("/")
        if split := re.search(r"([^/]+)/(?:transformers|pytorch)/([^/]+)", path):
            names = [split[2], split[1] + split[2].removesuffix("default")]  # a Kaggle model
        if MARKS.sub("", wanted) in (MARKS.sub("", part) for part in names):
            say(f"Using the language model in {config.parent}.")
            return str(config.parent)
    raise InputError(
        f"No folder in {root} holds the language model {name}. Run the notebook wordodds-model "
        "and attach its output with Add Input, as docs/language-model.md describes."
    )
