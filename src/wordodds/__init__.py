"""A Naive Bayes course that ends in a fast detector of LLM-written essays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers, which do not follow __getattr__
    from wordodds.apps.blending import Blend
    from wordodds.apps.classifier.model import TextClassifier
    from wordodds.apps.comparing import compare, held_out_scores
    from wordodds.apps.detector.model import EssayDetector
    from wordodds.apps.language_model.detector import LanguageModelDetector
    from wordodds.apps.submission import make_submission
    from wordodds.core.bayes import NaiveBayes
    from wordodds.core.essays import load_training_essays
    from wordodds.core.vectorizer import Vectorizer

__version__ = "0.3.0"

_MODULES = {
    "Blend": "apps.blending",
    "EssayDetector": "apps.detector.model",
    "LanguageModelDetector": "apps.language_model.detector",
    "NaiveBayes": "core.bayes",
    "TextClassifier": "apps.classifier.model",
    "Vectorizer": "core.vectorizer",
    "compare": "apps.comparing",
    "held_out_scores": "apps.comparing",
    "load_training_essays": "core.essays",
    "make_submission": "apps.submission",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `wordodds --help` answers at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'wordodds' has no attribute {name!r}")
    return getattr(import_module(f"wordodds.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
