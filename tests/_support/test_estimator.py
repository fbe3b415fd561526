"""scikit-learn's conventions, in the classes that take texts."""

import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import wordodds
from wordodds import EssayDetector, NaiveBayes, TextClassifier, Vectorizer

TEXTS = pd.Series(["good day", "good night", "bad day", "bad night"], index=[5, 6, 7, 8])
LABELS = [0, 0, 1, 1]


def test_dir_lists_the_public_names():
    assert {"EssayDetector", "NaiveBayes", "TextClassifier", "Vectorizer"} <= set(dir(wordodds))


@pytest.mark.filterwarnings("ignore:pandas.DataFrame with sparse")
def test_set_output_gives_a_table_and_survives_cloning():
    model = clone(make_pipeline(Vectorizer(), NaiveBayes()).set_output(transform="pandas"))
    assert model.fit(TEXTS, LABELS).predict(TEXTS).tolist() == LABELS
    table = model[0].transform(TEXTS)
    assert table.loc[7].to_dict() == {"bad": 1, "day": 1, "good": 0, "night": 0}


@pytest.mark.parametrize("routing", [True, False])
@pytest.mark.parametrize("kind", [TextClassifier, EssayDetector])
def test_a_pipeline_scores_with_and_without_weights(kind, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        model = clone(make_pipeline(kind()))
        model.fit(TEXTS, LABELS)
        wrong_last = [0, 0, 1, 0]
        assert model.score(TEXTS, wrong_last) < 1
        assert model.score(TEXTS, wrong_last, sample_weight=[1, 1, 1, 0]) == 1


@pytest.mark.parametrize("kind", [TextClassifier, EssayDetector])
def test_labels_may_be_a_table_of_one_column(kind):
    table = pd.DataFrame({"label": LABELS})
    assert kind().fit(TEXTS, table).score(TEXTS, table) == 1


def test_weights_are_not_taken_for_column_names():
    with pytest.raises(TypeError):
        TextClassifier().fit(TEXTS, LABELS, [1, 1, 2, 2])
