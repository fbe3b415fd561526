"""How much each token surprises a causal language model, and how much the model expected it to."""

from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np

from wordodds._support.report import progress
from wordodds.core import paths
from wordodds.core.errors import InputError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"
MAX_TOKENS = 256  # of each essay; more would cost time and change little
MAX_CHARACTERS = 20 * MAX_TOKENS  # so that a huge essay is not even cut into tokens
BATCH_SCORES = 60_000_000  # tokens x vocabulary in one pass, which bounds the memory
CPU_ROWS = 8  # tokens whose scores fit in a CPU's cache together


class LanguageModel:
    """A model and its tokenizer, on a GPU if there is one."""

    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise InputError(
                'The language model needs the extra lm: pip install -e ".[lm]" in the project.'
            ) from None
        transformers.logging.disable_progress_bar()
        place = name if Path(name).is_dir() or not paths.on_kaggle() else attached_model(name)
        try:
            # Without `trust_remote_code=False`, transformers would offer to run a model's own code.
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                place, trust_remote_code=False
            )
            self.network: Any = transformers.AutoModelForCausalLM.from_pretrained(
                place, trust_remote_code=False, dtype=_number_format(torch)
            )
        except Exception as error:  # the hub, the network and the files each fail in their own ways
            cause = shorten(str(error), width=200)
            raise InputError(
                f"Cannot load the language model {name} ({cause}). "
                "Check the name and the network, or give the folder of a causal model."
            ) from error
        self.network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def encode(self, text: str) -> list[int]:
        """The numbers of a text's first tokens, after a start mark for the first one to follow."""
        marks = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        start = [mark for mark in marks if mark is not None][:1]
        tokens = self.tokenizer.encode(
            text[:MAX_CHARACTERS], add_special_tokens=False, verbose=False
        )
        window = getattr(self.network.config, "max_position_embeddings", MAX_TOKENS)
        return (start + tokens)[: min(MAX_TOKENS, window)]

    def read(self, texts: list[str]) -> list[np.ndarray]:
        """For each text, (tokens, 2): -log P(token | those before it), and the entropy there."""
        import torch

        encoded = list(map(self.encode, texts))
        results = [np.zeros((0, 2))] * len(texts)
        # Texts of about one length go together, so that little of a batch is padding.
        order = [i for i in np.argsort([-len(ids) for ids in encoded]) if len(encoded[i]) > 1]
        size = max(1, BATCH_SCORES // (MAX_TOKENS * len(self.tokenizer)))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        for batch in progress(batches, "The language model is reading"):
            rows = [torch.tensor(encoded[i], device=self.network.device) for i in batch]
            # The padding comes last, where no real token can see it, and so needs no mask.
            padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            with torch.inference_mode():
                logits = self.network(padded, use_cache=False).logits
                for i, ids, scores in zip(batch, rows, logits, strict=True):
                    results[i] = _surprise_and_entropy(scores[: len(ids) - 1], ids[1:])
        return results


@lru_cache(maxsize=1)
def load(name: str) -> LanguageModel:
    """The same model again, if it was the last one asked for: every fold of a search needs it."""
    return LanguageModel(name)


def _surprise_and_entropy(logits: Any, next_tokens: Any) -> np.ndarray:
    import torch

    parts = []
    rows = len(logits) if logits.is_cuda else CPU_ROWS
    for scores, tokens in zip(logits.split(rows), next_tokens.split(rows), strict=True):
        log_p = scores.float().log_softmax(dim=1)
        surprise = -log_p.gather(1, tokens[:, None])[:, 0]
        entropy = -(log_p.exp() * log_p).nansum(dim=1)  # 0 x log 0 counts as 0
        parts.append(torch.stack([surprise, entropy], dim=1))
    return torch.cat(parts).cpu().numpy()


def _number_format(torch: Any) -> Any:
    """bfloat16 doubles the speed where the hardware has it, and is many times slower where not."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if native else torch.float32


def attached_model(name: str) -> str:
    """The input folder with the model's name in its path. Kaggle's hidden run has no internet."""
    root, wanted = paths.data_folder(), name.rstrip("/").split("/")[-1].lower()
    for config in sorted(root.rglob("config.json")):
        if wanted in config.relative_to(root).as_posix().lower():
            return str(config.parent)
    raise InputError(
        f"No folder in {root} holds the language model {name}. Run the notebook wordodds-model "
        "and attach its output with Add Input, as docs/kaggle.md describes."
    )
