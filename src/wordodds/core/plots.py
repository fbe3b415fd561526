"""The notebooks' charts. Human is always blue and LLM always orange; nothing else is either."""

import html
import re
from collections.abc import Mapping
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.ticker import LogLocator

from wordodds._support.report import printable
from wordodds.core.text import to_competition_alphabet

CLASSES = ["human", "LLM"]  # the names of labels 0 and 1
COLOURS = {"human": "#2b7bba", "LLM": "#e8801a"}
DARK, GREY, PURPLE = "#333333", "#999999", "#8e4fa8"
NOT_MATHS = 'class="tex2jax_ignore mathjax_ignore"'  # for older and newer Jupyters


def plain(text: object) -> str:
    """A label that shows as it is: matplotlib would read "$5 or $6" as maths."""
    return printable(text).replace("$", r"\$")


def tables_as_typed() -> None:
    """Stop this notebook from showing "$5 or $6" in a table as maths."""
    pages = get_ipython().display_formatter.formatters["text/html"]  # type: ignore
    pages.for_type(pd.DataFrame, lambda table: f"<div {NOT_MATHS}>{table._repr_html_()}</div>")


def panels(title: str, rows: int = 1, columns: int = 1, height: float = 3.6) -> list[Axes]:
    """A figure whose title states its finding."""
    figure = plt.figure(figsize=(8, height), layout="constrained")
    figure.suptitle(plain(title), fontweight="bold", fontsize=11.5)
    for ax in figure.subplots(rows, columns, squeeze=False).flat:
        ax.spines[["top", "right"]].set_visible(False)
    return figure.axes


def axes(title: str, xlabel: str, ylabel: str, height: float = 3.6) -> Axes:
    """A figure of one panel."""
    (ax,) = panels(title, height=height)
    ax.set(xlabel=plain(xlabel), ylabel=plain(ylabel))
    return ax


def legend(ax: Axes, where: str = "best") -> None:
    """Name the lines. It returns nothing, so a cell that ends with it shows only the figure."""
    ax.legend(frameon=False, loc=where)  # type: ignore


def paired_bars(table: pd.DataFrame, title: str, xlabel: str, ylabel: str, form: str) -> None:
    """A human bar and an LLM bar for each row. `form` formats their numbers, as in "{:.1f}"."""
    ax, rows = axes(title, xlabel, ylabel, 1.3 + 0.36 * len(table)), np.arange(len(table))
    for name, shift in zip(CLASSES, (-0.2, 0.2), strict=True):
        bars = ax.barh(rows + shift, table[name], 0.4, color=COLOURS[name], label=name)
        ax.bar_label(bars, fmt=form, padding=3, fontsize=8)
    ax.set_yticks(rows, list(map(plain, table.index)))
    ax.margins(x=0.08, y=0.02)
    ax.invert_yaxis()
    ax.figure.legend(loc="outside right center", frameon=False)


def word_bars(
    words: Mapping[str, pd.Series], title: str, xlabel: str, form: str, log: bool = False
) -> None:
    """One panel of words for each class, on one scale. A log scale suits ratios: it starts at 1."""
    longest = max((values.max() for values in words.values() if len(values)), default=1)
    for ax, (name, values) in zip(panels(title, 1, len(words), 4), words.items(), strict=True):
        bars = ax.barh(range(len(values)), values, color=COLOURS.get(name, GREY))
        ax.bar_label(bars, fmt=form, padding=3, fontsize=9)
        ax.set_yticks(range(len(values)), list(map(plain, values.index)))
        ax.set(title=plain(name), xlabel=plain(xlabel), ylabel="word")
        ax.set(xscale="log" if log else "linear")
        ax.set_xlim((1, longest**1.25) if log else (0, longest * 1.2))
        ax.xaxis.set_major_formatter(lambda value, _: form.format(value))
        ax.xaxis.set_minor_formatter("")
        ax.invert_yaxis()


def confusion(matrix: np.ndarray, title: str) -> None:
    """Rows are the truth, in the colour of their class; columns are the model's answers."""
    ax = axes(title, "the model's answer", "the true author", 3)
    shares = 0.05 + 0.7 * matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    shades = [[to_rgba(COLOURS[c], s) for s in row] for c, row in zip(CLASSES, shares, strict=True)]
    ax.imshow(shades, aspect=0.5)
    for (row, column), count in np.ndenumerate(matrix):
        ax.text(column, row, f"{count:,}", ha="center", va="center", fontsize=14)
    ax.set(xticks=[0, 1], yticks=[0, 1], xticklabels=CLASSES, yticklabels=CLASSES)


def sweep(scores: pd.DataFrame, title: str) -> None:
    """The table of `validation.cross_validate`: means over the folds, and their range as a band."""
    above, below = panels(title, rows=2, height=5.6)
    lines = [(above, "auc", "ROC AUC", PURPLE), (above, "accuracy", "accuracy", DARK)]
    for ax, column, label, colour in [*lines, (below, "vocabulary", "", GREY)]:
        folds = scores.groupby("min_occurrence")[column]
        ax.plot(folds.mean(), "o-", color=colour, markersize=4, label=label)
        ax.fill_between(folds.min().index, folds.min(), folds.max(), color=colour, alpha=0.2, lw=0)
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=12))
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.xaxis.set_minor_formatter("")
        ax.grid(alpha=0.3)
    above.set(ylabel="score on held-out essays")
    above.legend(title="band: worst to best fold", frameon=False)
    below.set(xlabel="min_occurrence (log scale)", ylabel="words kept (log scale)", yscale="log")
    below.yaxis.set_major_formatter("{x:,g}")
    is_narrow = scores["vocabulary"].max() < 10 * scores["vocabulary"].min()
    below.yaxis.set_minor_formatter("{x:,g}" if is_narrow else "")


def coloured_text(text: str, evidence: Mapping[str, float], strongest: float = 3.0) -> str:
    """HTML in which each word has the colour of the class it favours, deeper for more evidence."""
    pieces = re.split(r"([^\W\d_]+)", text)
    return coloured(pieces, [evidence.get(piece.lower(), 0) for piece in pieces], strongest)


def coloured_phrases(text: str, evidence: Mapping[str, float]) -> str:
    """The same for the detector's phrases. A word gets the mean of those that it is a part of."""
    pieces = re.split(r"([\s!,.:?])", text)
    by_piece = [re.findall(r"\w+|\S", to_competition_alphabet(piece)) for piece in pieces]
    tokens = [token for own in by_piece for token in own]
    owners = [number for number, own in enumerate(by_piece) for _ in own]
    found: list[list[float]] = [[] for _ in pieces]
    for start, length in product(range(len(tokens)), (1, 2, 3)):
        phrase = " ".join(tokens[start : start + length])
        if start + length <= len(tokens) and phrase in evidence:
            for owner in set(owners[start : start + length]):
                found[owner].append(evidence[phrase])
    return coloured(pieces, [sum(own) / max(len(own), 1) for own in found])


def coloured(pieces: list[str], weights: list[float], strongest: float = 3, hue: str = "") -> str:
    """HTML of a text's pieces, just as they were typed: blue below 0 and orange above, or `hue`."""
    spans = []
    for piece, weight in zip(pieces, weights, strict=True):
        shown = re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(piece))  # or $x$ becomes maths
        if weight:
            depth = 0.8 * min(abs(weight) / strongest, 1)
            colour = to_hex((hue or COLOURS[CLASSES[int(weight > 0)]], depth), keep_alpha=True)
            shown = f'<span title="{weight:+.1f}" style="background:{colour}">{shown}</span>'
        spans.append(shown)
    return f'<p {NOT_MATHS} style="font-size:1.2em;line-height:1.8">{"".join(spans)}</p>'
