import html
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from wordodds.core import plots

BAD_MATHS = r"$\nonsense{$"  # drawing this as maths raises an error


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn():
    figure = plt.gcf()
    figure.canvas.draw()
    return figure.axes


def bars(ax):
    return [(bar.get_width(), to_hex(bar.get_facecolor())) for bar in ax.patches]


def test_word_bars_keep_class_colours_and_dollars():
    words = {"human": pd.Series({BAD_MATHS: 3.0}), "LLM": pd.Series({"thus": 2.0})}
    plots.word_bars(words, BAD_MATHS, BAD_MATHS, "{:.0f}")
    left, right = drawn()
    assert bars(left) + bars(right) == [(3, plots.COLOURS["human"]), (2, plots.COLOURS["LLM"])]
    assert left.get_xlim() == right.get_xlim()


def test_paired_bars_keep_class_colours_and_dollars():
    table = pd.DataFrame({"LLM": [1], "human": [4]}, index=[BAD_MATHS])
    plots.paired_bars(table, "title", "x", BAD_MATHS, "{:.0f}")
    assert bars(drawn()[0]) == [(4, plots.COLOURS["human"]), (1, plots.COLOURS["LLM"])]


def test_confusion_has_the_truth_in_rows():
    plots.confusion(np.array([[1200, 2], [3, 4]]), "title")
    cells = {text.get_position(): text.get_text() for text in drawn()[0].texts}
    assert cells == {(0, 0): "1,200", (1, 0): "2", (0, 1): "3", (1, 1): "4"}


def test_the_sweep_draws_means_over_folds():
    columns = ["min_occurrence", "vocabulary", "accuracy", "auc"]
    rows = [(2, 90, 0.5, 1.0), (2, 110, 1.0, 0.75), (5, 10, 0.25, 0.5), (5, 30, 0.75, 1.0)]
    plots.sweep(pd.DataFrame(rows, columns=columns), "title")
    lines = [line.get_ydata().tolist() for ax in drawn() for line in ax.lines]
    assert lines == [[0.875, 0.75], [0.75, 0.5], [100, 20]]


def test_coloured_text_shows_markup_as_text():
    text = '<script>Lazy</script> & "holistic" isn\'t $5 or $6 or \\(x^2\\)'
    page = plots.coloured_text(text, {"script": 1.0, "amp": 1.0, "lazy": -9.0})
    assert set(re.findall(r"</?(\w+)", page)) == {"p", "span"}
    assert html.unescape(re.sub(r"<[^>]*>", "", page)) == text
    assert not re.search(r"\$[^<]*\$|\\\(", page)


def test_coloured_text_is_deeper_for_more_evidence():
    page = plots.coloured_text("Lazy but holistic", pd.Series({"lazy": -9.0, "holistic": 1.5}))
    assert re.findall(r'background:(#\w{6})(\w\w)">(\w+)', page) == [
        (plots.COLOURS["human"], "cc", "Lazy"),
        (plots.COLOURS["LLM"], "66", "holistic"),
    ]


def test_a_word_gets_the_mean_of_the_phrases_that_it_is_in():
    text = "My car-free <town>, $5"
    page = plots.coloured_phrases(text, {"My": -1.0, "My carfree": 3.0, "town , 5": -2.0})
    assert re.findall(r'title="(.*?)"', page) == ["+1.0", "+3.0", "-2.0", "-2.0", "-2.0"]
    assert html.unescape(re.sub(r"<[^>]*>", "", page)) == text


@pytest.mark.parametrize("values", [range(1, 21), range(100, 2100, 100), [2, 10_000], [7]])
def test_the_sweeps_axis_stays_readable(values):
    rows = [(value, 1000, 0.9, 0.9) for value in values]
    columns = ["min_occurrence", "vocabulary", "accuracy", "auc"]
    plots.sweep(pd.DataFrame(rows, columns=columns), "title")
    boxes = [label.get_window_extent() for label in drawn()[1].get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in zip(boxes, boxes[1:], strict=False))
