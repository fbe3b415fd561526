"""What people would run instead of wordodds. Each is a script: python peers.py NAME FILE..."""

import os
import pickle
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd


def naive_bayes(train: pd.DataFrame, test: list[str]) -> list[float]:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    words = CountVectorizer(stop_words="english")
    model = MultinomialNB().fit(words.fit_transform(train["text"]), train["label"])
    scores = model.predict_joint_log_proba(words.transform(test))
    return scores[:, 1] - scores[:, 0]


def public_recipe(train: pd.DataFrame, test: list[str]) -> list[float]:
    """The competition's most forked notebook without its trees: BPE, TF-IDF, Naive Bayes + SGD."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.naive_bayes import MultinomialNB
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    bpe = Tokenizer(models.BPE(unk_token="?"))
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel()
    bpe.train_from_iterator(test, trainers.BpeTrainer(vocab_size=30_522, show_progress=False))
    train_tokens, test_tokens = (
        [encoding.tokens for encoding in bpe.encode_batch(list(texts))]
        for texts in (train["text"], test)
    )
    settings = {"ngram_range": (3, 5), "sublinear_tf": True, "token_pattern": None}
    settings |= {"lowercase": False}
    settings |= {"tokenizer": lambda tokens: tokens, "preprocessor": lambda tokens: tokens}
    vocabulary = TfidfVectorizer(min_df=2, **settings).fit(test_tokens).vocabulary_
    tfidf = TfidfVectorizer(vocabulary=vocabulary, **settings)
    known, unknown = tfidf.fit_transform(train_tokens), tfidf.transform(test_tokens)
    sgd = SGDClassifier(loss="modified_huber", max_iter=8000, tol=1e-4, random_state=0)
    return sum(
        weight * model.fit(known, train["label"]).predict_proba(unknown)[:, 1]
        for weight, model in [(0.3, MultinomialNB(alpha=0.02)), (0.7, sgd)]
    )


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+|\S", text.lower()))


def _fasttext(train: pd.DataFrame, test: list[str], k: int) -> tuple[list, list]:
    import fasttext

    codes, names = pd.factorize(train["label"], sort=True)
    lines = pd.Series(
        [f"__label__{c} {_spaced(t)}\n" for c, t in zip(codes, train["text"], strict=True)]
    )
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "train.txt").write_text(
            "".join(lines.sample(frac=1, random_state=0)), encoding="utf-8"
        )
        model = fasttext.train_supervised(
            str(file), wordNgrams=2, lr=0.5, thread=os.cpu_count(), verbose=0
        )
    labels, probabilities = model.predict(list(map(_spaced, test)), k=k)
    return [[names[int(label[9:])] for label in row] for row in labels], probabilities


def fasttext_essays(train: pd.DataFrame, test: list[str]) -> list[float]:
    labels, probabilities = _fasttext(train, test, k=2)
    return [p[row.index(1)] - p[row.index(0)] for row, p in zip(labels, probabilities, strict=True)]


def essays(name: str, out: str, test: str, *training: str) -> None:
    """Score test essays by one of the three models above."""
    train = pd.concat(pd.read_csv(f).rename(columns={"generated": "label"}) for f in training)
    batch = pd.read_csv(test, dtype=str, keep_default_na=False)
    scores = globals()[name](train.drop_duplicates("text"), batch["text"].tolist())
    pd.DataFrame({"id": batch["id"], "generated": scores}).to_csv(out, index=False)


def fasttext_labels(train: str, test: str, out: str) -> None:
    """Train and predict in one process, which spares fastText from saving its 800 MB model."""
    known, unknown = (pd.read_csv(file, keep_default_na=False) for file in (train, test))
    labels, _ = _fasttext(known, unknown["text"].tolist(), k=1)
    pd.DataFrame({"label": [row[0] for row in labels]}).to_csv(out, index=False)


def sklearn_train(train: str, saved: str) -> None:
    """Naive Bayes on the same word 1-2-grams, by presence, saved as `wordodds train` saves."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    known = pd.read_csv(train, keep_default_na=False)
    words = CountVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), binary=True)
    model = make_pipeline(words, MultinomialNB(alpha=0.03)).fit(known["text"], known["label"])
    with Path(saved).open("wb") as file:
        pickle.dump(model, file, protocol=5)


def sklearn_predict(saved: str, test: str, out: str) -> None:
    with Path(saved).open("rb") as file:
        model = pickle.load(file)
    unknown = pd.read_csv(test, keep_default_na=False)
    pd.DataFrame({"label": model.predict(unknown["text"])}).to_csv(out, index=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
