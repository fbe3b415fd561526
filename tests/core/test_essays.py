import shutil
import zipfile

import pandas as pd
import pytest

from wordodds.apps.submission import make_submission
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_test_essays, load_training_essays

NAME = paths.COMPETITION.name


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def at_home(tmp_path, monkeypatch):
    monkeypatch.delenv("WORDODDS_DATA", raising=False)
    monkeypatch.delenv("KAGGLE_KERNEL_RUN_TYPE", raising=False)
    monkeypatch.setattr(paths, "own_folder", lambda: tmp_path / "data")
    monkeypatch.setattr(paths, "KAGGLE_INPUT", tmp_path / "kaggle")


def test_the_order_of_data_folders(at_home, tmp_path, monkeypatch, capsys):
    assert paths.data_folder() == paths.SAMPLE
    assert "wordodds download" in capsys.readouterr().err
    mounted = write(tmp_path / "kaggle" / "train_essays.csv", "").parent  # as on Colab
    assert paths.data_folder() == mounted
    own = write(tmp_path / "data" / "train_essays.csv", "").parent
    assert paths.data_folder() == own
    monkeypatch.setenv("KAGGLE_KERNEL_RUN_TYPE", "Batch")
    assert paths.data_folder() == paths.data_folder(holding=paths.NEWS) == mounted
    monkeypatch.setenv("WORDODDS_DATA", str(own))
    assert paths.data_folder() == own
    assert paths.data_folder(tmp_path) == tmp_path
    assert capsys.readouterr().err == ""


def test_the_sample_stands_in_set_by_set(at_home, tmp_path, capsys):
    own = write(tmp_path / "data" / "spam.csv", "").parent
    assert paths.data_folder(holding=paths.SMS) == own
    assert paths.data_folder(holding=paths.NEWS) == paths.SAMPLE
    assert paths.NEWS.name in capsys.readouterr().err
    assert len(make_submission(out=tmp_path / "s.csv")) == 12


def test_the_sample_never_meets_real_essays(at_home, tmp_path):
    mine = write(tmp_path / "mine.csv", "id,text,label\n1,My essay,1\n")
    for options in {"extra": [mine]}, {"test": mine}:
        with pytest.raises(InputError, match="the sample|The sample"):
            make_submission(out=tmp_path / "s.csv", **options)
    write(tmp_path / "data" / "extra-essays" / "mine.csv", mine.read_text())
    assert len(load_training_essays(paths.data_folder())) == 96
    with pytest.raises(InputError, match="The sample cannot stand in"):
        make_submission(out=tmp_path / "s.csv")


def test_a_zip_of_overlapping_tables_is_read_whole(data):
    (folder := data / "llm-7-prompt-training-dataset").mkdir()
    with zipfile.ZipFile(folder / "archive.zip", "w") as archive:
        archive.writestr("v1.csv", "text,label\nOne,1\n")
        archive.writestr("v2.csv", "text,label\nOne,1\nTwo,0\n")
    assert load_training_essays(data)["text"][96:].tolist() == ["One", "Two"]


def test_an_unknown_set_is_named_and_can_be_asked_for(data, capsys):
    write(data / "datasets" / "ada" / "more-essays" / "a.csv", "text,label\nOne,1\n")
    make_submission(data=data, out=data / "s.csv")
    assert "Not reading more-essays" in capsys.readouterr().err
    for name in "ada/more-essays", "ada/more-essays/a.csv":
        make_submission(data=data, extra=[name], out=data / "s.csv")
        said = capsys.readouterr().err
        assert "1 generated essays from a.csv" in said and "Not reading" not in said
    with pytest.raises(InputError, match="neither a file nor a data set"):
        load_training_essays(data, ["ada/other"])


@pytest.mark.parametrize("layout", ["zip", f"competitions/{NAME}", "."])
def test_the_competition_is_found_in_each_layout(tmp_path, layout):
    if layout == "zip":
        shutil.make_archive(str(tmp_path / NAME), "zip", paths.SAMPLE / NAME)
    else:
        shutil.copytree(paths.SAMPLE / NAME, tmp_path / layout, dirs_exist_ok=True)
    assert load_training_essays(tmp_path).equals(load_training_essays(paths.SAMPLE))
    assert load_test_essays(tmp_path).equals(load_test_essays(paths.SAMPLE))


def test_only_known_places_give_extra_essays(data):
    places = [
        "extra-essays/mine.csv",
        "daigt-v2-train-dataset/train_v2_drcat_02.csv",
        "datasets/carlmcbrideellis/llm-7-prompt-training-dataset/any.csv",
        "llm-detect-ai-generated-text-dataset/Training_Essay_Data.csv",
    ]
    for number, place in enumerate([*places, "reviews.csv", "reviews/train.csv"]):
        write(data / place, f"text,label\nEssay {number},1\n")
    assert load_training_essays(data)["text"][96:].tolist() == [f"Essay {n}" for n in range(4)]
    named = load_training_essays(data, [data / "reviews.csv"], find_extra=False)
    assert named["text"][96:].tolist() == ["Essay 4"]


def test_repeats_are_dropped_once_all_are_in_one_alphabet(data, capsys):
    first = write(data / "a.csv", 'Text;Generated\n"A car-free\n\ntown";1.0\nNA;0\n')
    second = write(data / "b.csv", "label,text\n1,A carfree  town\n0,null\n0,\n")
    essays = load_training_essays(data, [first, second])[96:]
    assert essays["text"].tolist() == ["A carfree town", "NA", "null"]
    assert essays["generated"].tolist() == [1, 0, 0]
    said = capsys.readouterr().err
    assert "Dropped 1 repeats, which leaves 50 human and 49 generated" in said
    assert "1 row(s) without a text" in said and "opposite" not in said


def test_ids_stay_strings_and_prompts_are_optional(data):
    essays = load_test_essays(data, write(data / "t.csv", "ID,Text\n00940276,\n1261e212,NA\n"))
    assert essays.to_numpy().tolist() == [["00940276", "", ""], ["1261e212", "NA", ""]]


def test_a_missing_competition_lists_where_it_looked(tmp_path):
    with pytest.raises(InputError, match=f"train_essays.csv .*competitions.{NAME}"):
        load_training_essays(tmp_path)


@pytest.mark.parametrize("names", [("False", "True"), ("human", "LLM"), ("0E+00", "AI-generated")])
def test_extra_essays_take_the_labels_that_compare_takes(data, names):
    mine = write(data / "a.csv", "text,label\nOne,{}\nTwo,{}\n".format(*names))
    assert load_training_essays(data, [mine])["generated"][96:].tolist() == [0, 1]


def test_the_folder_may_be_a_string(data):
    assert load_training_essays(str(data)).equals(load_training_essays(data))
    assert load_test_essays(str(data)).equals(load_test_essays(data))


def test_repeats_with_opposite_labels_are_called_that(data, capsys):
    mine = write(data / "a.csv", "text,label\nOne,1\nOne,0\nTwo,0\nTwo,0\n")
    assert load_training_essays(data, [mine])["generated"][96:].tolist() == [1, 0]
    assert "1 essay(s) come again with the opposite label" in capsys.readouterr().err


AI_MIX = pd.DataFrame(
    {
        "id": list("abcdefg"),
        "prompt_id": [0, -1, 1, 2, 2, 2, -3],
        "text": ["One", "Two", "Three", "Four", "Five", None, "Seven"],
        "generated": [0, 0.05, 0.5, 0.7, 0.95, None, 1],
    }
).astype({"generated": "float32"})


@pytest.mark.parametrize("place", ["ai-mix-v16", "datasets/conjuring92/ai-mix-v16"])
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_winners_mix_is_read_only_on_request(data, capsys, place, kind):
    (data / place).mkdir(parents=True)
    getattr(AI_MIX, f"to_{kind}")(data / place / f"train_essays.{kind}", index=False)
    assert len(load_training_essays(data)) == 96
    mix = load_training_essays(data, ["conjuring92/ai-mix-v16"])[96:]
    assert mix["text"].tolist() == ["One", "Two", "Four", "Five", "Seven"]
    assert mix["generated"].tolist() == [0, 0, 1, 1, 1]
    assert set(mix["prompt"]) == {""} and set(mix["source"]) == {"ai-mix-v16"}
    said = capsys.readouterr().err
    assert "4 labels are soft" in said and "the 1 in between" in said
    assert f"from ai-mix-v16/train_essays.{kind}" in said


def test_the_winners_mix_is_never_taken_for_the_competition(tmp_path):
    AI_MIX.to_csv(tmp_path / "train_essays.csv", index=False)
    with pytest.raises(InputError, match="not the competition's file"):
        load_training_essays(tmp_path)
