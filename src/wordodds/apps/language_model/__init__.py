"""A second opinion from a pretrained language model. It needs the optional extra `lm`."""

from wordodds.apps.language_model.detector import LanguageModelDetector
from wordodds.apps.language_model.second_opinion import SecondOpinion

__all__ = ["LanguageModelDetector", "SecondOpinion"]
