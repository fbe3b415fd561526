"""The `wordodds` command. Each subcommand imports what it needs, so that --help answers at once."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from wordodds._support.report import narrating, say
from wordodds.core.errors import InputError

app = typer.Typer(
    help="Naive Bayes for essays, news, spam and your own labelled text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
kaggle = typer.Typer(help="Prepare notebooks for Kaggle.", no_args_is_help=True)
app.add_typer(kaggle, name="kaggle")

LabelledFile = Annotated[Path, Argument(help="CSV, TSV, JSON, xlsx or Parquet; also gzip or zip.")]
SavedModel = Annotated[Path, Argument(help="A model saved by `train`.")]
Text = Annotated[list[str] | None, Option(metavar="COL", help="A name or number. Repeatable.")]
Label = Annotated[list[str] | None, Option(metavar="COL", help="A column's name or number.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's encoding, if misread.")]
Header = Annotated[bool | None, Option(help="Whether the first row names the columns.")]
ModelName = Annotated[str | None, Option(help="For blend: a Hugging Face name, or a folder.")]
Method = Literal["detector", "textbook", "blend"]


@app.command()
def submission(
    data: Annotated[Path | None, Option(metavar="DIR", help="The data folder.")] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Other essays to score.")] = None,
    extra: Annotated[list[Path] | None, Option(metavar="FILE", help="More essays.")] = None,
    no_extra: Annotated[bool, Option("--no-extra", help="Skip the folder's extra essays.")] = False,
    method: Annotated[Method, Option(help="The model to train.")] = "detector",
    language_model: ModelName = None,
    adapt: Annotated[bool, Option(help="Learn from the test essays' texts too.")] = True,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write.")] = Path("submission.csv"),
) -> None:
    """Train on the essays and write submission.csv."""
    from wordodds.apps.submission import make_submission, named_model

    model = named_model(method, language_model, adapt)
    find = not no_extra
    make_submission(model, data=data, test=test, extra=extra or (), find_extra=find, out=out)


@app.command()
def train(
    file: LabelledFile,
    out: Annotated[Path, Option(metavar="MODEL", help="Where to save the model.")],
    text: Text = None,
    label: Label = None,
    encoding: Encoding = None,
    header: Header = None,
) -> None:
    """Learn from a file of labelled texts and save the model."""
    from wordodds.apps.classifier.commands.train import train

    train(file, out, text=text or [], label=label or [], encoding=encoding, header=header)


@app.command()
def predict(
    model: SavedModel,
    file: Annotated[Path, Argument(help="The texts to label.")],
    out: Annotated[Path, Option(metavar="CSV", help="Where to write the answers.")],
    like: Annotated[Path | None, Option(help="A sample submission, whose layout to write.")] = None,
    answer: Annotated[Literal["label", "probability"] | None, Option(help="For --like.")] = None,
    text: Text = None,
    encoding: Encoding = None,
    header: Header = None,
) -> None:
    """Label every row of a file, in order."""
    from wordodds.apps.classifier.commands.predict import predict, predict_like

    reading = {"text": text or [], "encoding": encoding, "header": header}
    if like:
        predict_like(model, file, out, like, answer, **reading)
    elif answer:
        raise InputError("--answer goes with --like.")
    else:
        predict(model, file, out, **reading)


@app.command()
def evaluate(
    file: LabelledFile,
    text: Text = None,
    label: Label = None,
    model: Annotated[Path | None, Option(help="Score this saved model instead.")] = None,
    folds: Annotated[int, Option(metavar="K", help="The number of folds.")] = 5,
    group: Annotated[str | None, Option(metavar="COL", help="Hold out whole groups.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    mistakes: Annotated[Path | None, Option(help="Write the wrong rows to this CSV.")] = None,
    encoding: Encoding = None,
    header: Header = None,
) -> None:
    """Cross-validate on a file of labelled texts, or score a saved model on it."""
    from wordodds.apps.classifier.commands.evaluate import evaluate

    if model and group:
        raise InputError("--group is for cross-validation, and does not go with --model.")
    columns = {"text": text or [], "label": label or [], "group": group}
    evaluate(file, model, folds, as_json, mistakes, **columns, encoding=encoding, header=header)


@app.command()
def explain(
    model: SavedModel,
    text: Annotated[str | None, Argument(help="A text, a file, or - for standard input.")] = None,
) -> None:
    """Show why a text gets its label. With no text, show each label's typical words."""
    from wordodds.apps.classifier.commands.explain import explain

    explain(model, text)


@app.command()
def download(
    names: Annotated[list[str] | None, Argument(help="Only these; OWNER/SET for another.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="The data folder.")] = None,
) -> None:
    """Fill the data folder from Kaggle: competition, daigt, news and sms."""
    from wordodds.apps.kaggle.download import download

    download(names or (), data)


@kaggle.command()
def build(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("kaggle"),
    user: Annotated[str | None, Option(metavar="NAME", help="Your Kaggle user name.")] = None,
    method: Annotated[Method | None, Option(help="The model to submit.")] = None,
    language_model: ModelName = None,
    extra: Annotated[list[str] | None, Option(metavar="OWNER/SET", help="More essays.")] = None,
    no_extra: Annotated[bool, Option("--no-extra", help="Drop the last build's --extra.")] = False,
) -> None:
    """Write the self-contained submission notebook and walkthrough, ready to upload."""
    from wordodds.apps.kaggle.build import build

    build(out, user, method, language_model, extra or ([] if no_extra else None))


def main(arguments: list[str] | None = None) -> None:
    """Run a command. What the user can mend becomes one line and a non-zero exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show every word
    try:
        with narrating():
            app(arguments, prog_name="wordodds")
    except (InputError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        say("Error: there is not enough memory. Try a part of the file, or a larger machine.")
        sys.exit(1)
