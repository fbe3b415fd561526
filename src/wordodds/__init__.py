"""A Naive Bayes course that ends in a fast detector of LLM-written essays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordodds.apps.classifier.model import TextClassifier
    from wordodds.apps.detector.model import EssayDetector
    from wordodds.core.bayes import NaiveBayes
    from wordodds.core.vectorizer import Vectorizer

__version__ = "0.1.0"
__all__ = ["EssayDetector", "NaiveBayes", "TextClassifier", "Vectorizer"]

_MODULES = {
    "EssayDetector": "apps.detector.model",
    "NaiveBayes": "core.bayes",
    "TextClassifier": "apps.classifier.model",
    "Vectorizer": "core.vectorizer",
}


def __getattr__(name: str) -> Any:
    """Import a public class on first use, so that `wordodds --help` answers at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'wordodds' has no attribute {name!r}")
    return getattr(import_module(f"wordodds.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
