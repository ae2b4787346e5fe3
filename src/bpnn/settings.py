"""Every setting, declared once. Flags, form fields, estimator parameters and the command that
repeats a run all follow from these records. None always means "let bpnn choose".
"""

import math
import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from bpnn.errors import SettingError
from bpnn.messages import LANGUAGES, Message

TRAINERS = ("adam", "sgd", "gd", "gdm", "gda", "gdx", "rp", "scg", "bfg", "lm", "br")
UNITS = ("sigmoid", "tanh", "relu", "silu", "linear", "piecewise")
STARTS = ("glorot", "he", "normal", "uniform", "small", "nguyen-widrow", "ga", "pso")
# What MATLAB and scikit-learn call the same things.
ALIASES = {f"train{name}": name for name in TRAINERS} | {
    "adamw": "adam",
    "logsig": "sigmoid",
    "logistic": "sigmoid",
    "tansig": "tanh",
    "poslin": "relu",
    "purelin": "linear",
    "identity": "linear",
    "satlin": "piecewise",
    "mse": "squared",
    "crossentropy": "cross-entropy",
    "min-max": "minmax",
    "mapstd": "standard",
    "initnw": "nguyen-widrow",
    "xavier": "glorot",
    "fitnet": "matlab",
    "patternnet": "matlab",
    "leave-one-out": "loo",
}


@dataclass(frozen=True)
class Kind:
    """What a setting accepts. `parse` takes typed text or a Python value, or raises ValueError."""

    parse: Callable[[Any], Any]
    expects: Message
    metavar: str
    choices: tuple[str, ...] = ()
    repeats: bool = False  # the flag may be given several times


def _word(value: Any) -> str:
    word = str(value).strip().lower().replace("_", "-")
    return ALIASES.get(word, word)


def _checked(value: Any, valid: bool) -> Any:
    if not valid:
        raise ValueError(value)
    return value


def choice(*choices: str) -> Kind:
    expects = Message("one of {choices}", choices=choices)
    return Kind(
        lambda v: _checked(_word(v), _word(v) in choices), expects, "|".join(choices), choices
    )


def whole(low: int, high: int) -> Kind:
    def parse(value: Any) -> int:
        number = float(value)
        return _checked(int(number), number.is_integer() and low <= number <= high)

    return Kind(parse, Message("a whole number from {low:,} to {high:,}", low=low, high=high), "N")


def _number(valid: Callable[[float], bool], expects: Message) -> Kind:
    return Kind(
        lambda v: _checked(float(v), math.isfinite(float(v)) and valid(float(v))), expects, "X"
    )


def _either(kind: Kind, word: str) -> Kind:
    expects = Message("{kind}, or {word}", kind=kind.expects, word=word)
    return Kind(
        lambda v: word if _word(v) == word else kind.parse(v), expects, f"{kind.metavar}|{word}"
    )


def _layers(value: Any) -> tuple[int, ...]:
    parts = re.findall(r"[^\s,，x×()\[\]]+", value) if isinstance(value, str) else value
    _checked(value, bool(parts) if isinstance(value, str) else True)
    sizes = tuple(map(whole(0, 100_000).parse, parts if isinstance(parts, Iterable) else [parts]))
    return () if sizes == (0,) else _checked(sizes, 0 not in sizes and len(sizes) <= 100)


def _candidates(kind: Kind) -> Kind:
    """Several values of a kind: a list, or text such as "lm,scg" or "3-6,8x8"."""

    def parse(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, str):
            items = value if isinstance(value, Iterable) else [value]
            each = (parse(item) if isinstance(item, str) else [kind.parse(item)] for item in items)
        elif ends := re.fullmatch(r"\s*(\d+)[-:](\d+)\s*", value):
            each = ([kind.parse(size)] for size in range(int(ends[1]), int(ends[2]) + 1))
        else:
            parts = re.split("[,，]", value)
            each = (parse(part) if len(parts) > 1 else [kind.parse(part)] for part in parts)
        values = tuple(dict.fromkeys(item for items in each for item in items))
        return _checked(values, len(values) > 0)

    return replace(kind, parse=parse, metavar="LIST", choices=(), repeats=True)


def _pairs(value: Any) -> dict[Any, Any]:
    """A dict, or text such as "a=1,b=2", or a list of such texts."""
    if isinstance(value, Mapping):
        return dict(value)
    pairs = (pair for text in _names(value) for pair in re.split("[,，](?=[^,，=]*=)", text))
    return dict(pair.rsplit("=", 1) for pair in pairs)


def _text(value: Any) -> str:
    # Under an ASCII locale, the bytes of a Chinese argument arrive undecoded.
    return str(value).encode(errors="surrogateescape").decode(errors="replace")


def _names(value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(_text, value if several else [value]))


def _switch(value: Any) -> bool:
    return _checked(_word(value) in ("true", "1"), _word(value) in ("true", "1", "false", "0"))


def _start(value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        return value  # the weights themselves, checked against the network later
    if _word(value) in STARTS:
        return _word(value)
    return _checked(os.fspath(value), os.fspath(value).lower().endswith(".json"))


def _class_weights(value: Any) -> Any:
    if _word(value) == "balanced":
        return "balanced"
    return {label: POSITIVE.parse(weight) for label, weight in _pairs(value).items()}


def _sheet(value: Any) -> str | int:
    return int(value) if isinstance(value, numbers.Integral) else _text(value)


POSITIVE = _number(lambda x: x > 0, Message("a number above 0"))
AMOUNT = _number(lambda x: x >= 0, Message("a number from 0 up"))
SHARE = _number(lambda x: 0 <= x < 1, Message("a number from 0 to below 1"))
SWITCH = Kind(_switch, Message("true or false"), "")
TEXT = Kind(_text, Message("text"), "TEXT")
COLUMN = replace(TEXT, metavar="COL")
COLUMNS = Kind(_names, Message("column names"), "COLS", repeats=True)
SHEET = Kind(_sheet, Message("text"), "NAME")
LAYERS = Kind(_layers, Message("layer sizes such as 10 or 8,8 (0 for no hidden layer)"), "SIZES")
START = Kind(_start, Message("one of {choices}, or a .json file", choices=STARTS), "NAME", STARTS)
WEIGHTS = Kind(_class_weights, Message("balanced, or weights such as yes=5,no=1"), "WEIGHTS")


def option(kind: Kind, help: Message, default: Any = None) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(kw_only=True, eq=False, repr=False)
class Record:
    """A group of settings. Making one checks nothing, as scikit-learn requires."""

    UNUSED: ClassVar[tuple[str, ...]] = ()  # inherited settings that would have no effect

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Check values typed by a user, as text or in Python, and give them their proper types."""
        known = {setting.name: setting for setting in fields(cls) if setting.name not in cls.UNUSED}
        values = {name: value for name, value in values.items() if value is not None}
        for name in values.keys() - known.keys():
            raise SettingError(
                "There is no setting called {name}. The settings are: {names}.",
                name=name,
                names=list(known),
            )
        return cls(**{n: _parse(known[n], v) for n, v in values.items()})

    def given(self, group: "type[Record] | None" = None) -> dict[str, Any]:
        """The settings, of one group or of all, that differ from their defaults."""
        values = ((setting, getattr(self, setting.name)) for setting in fields(group or self))
        return {
            setting.name: value
            for setting, value in values
            if value is not None and (setting.default is None or value != setting.default)
        }


def _parse(setting: Field[Any], value: Any) -> Any:
    kind = setting.metadata["kind"]
    try:
        return kind.parse(value)
    except (ValueError, TypeError, OverflowError):
        raise SettingError(
            "{flag} must be {expected}, but it is {value}.",
            flag=flag(setting.name),
            expected=kind.expects,
            value=repr(value),
        ) from None


@dataclass(kw_only=True, eq=False, repr=False)
class Reading(Record):
    """How to read the file, where bpnn's own guess is wrong."""

    sheet: str | int | None = option(SHEET, Message("The sheet to read, by name or number."))
    encoding: str | None = option(TEXT, Message("The text encoding, such as gbk or big5."))
    header_row: int | None = option(
        whole(0, 1_048_576), Message("The row that holds the column names; 0 if there is none.")
    )
    delimiter: str | None = option(TEXT, Message("The character between cells in a text file."))
    decimal: str | None = option(TEXT, Message("The decimal mark: a point or a comma."))
    transpose: bool | None = option(SWITCH, Message("Each variable is a row, not a column."))


@dataclass(kw_only=True, eq=False, repr=False)
class Columns(Record):
    """What each column is for."""

    target: tuple[str, ...] | None = option(
        COLUMNS, Message("What to predict: names, positions, letters or ranges (1-5, B:F).")
    )
    inputs: tuple[str, ...] | None = option(COLUMNS, Message("Use only these inputs."))
    ignore: tuple[str, ...] | None = option(COLUMNS, Message("Leave these columns out."))
    task: str | None = option(
        choice("classification", "regression"), Message("Predict classes, or numbers.")
    )
    positive: str | None = option(TEXT, Message("The class that counts as positive."))
    time: str | None = option(
        COLUMN, Message("The column that orders the rows in time, or row, or none.")
    )
    group: str | None = option(COLUMN, Message("Keep rows that share this value in one fold."))
    missing: str | None = option(
        choice("fill", "drop"), Message("Fill empty inputs (the default), or leave those rows out.")
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Testing(Record):
    """Which rows give the score."""

    folds: int | str | None = option(
        _either(whole(2, 10_000), "loo"),
        Message("Cross-validate on this many folds, or leave one out."),
    )
    repeats: int | None = option(whole(1, 100), Message("Repeat the cross-validation."))
    holdout: int | None = option(whole(1, 10**9), Message("Test on the last N rows."))
    test: Any = option(
        Kind(lambda source: source, TEXT.expects, "FILE"), Message("Test on the rows of this file.")
    )
    test_sheet: str | int | None = option(SHEET, Message("Test on the rows of this sheet."))


@dataclass(kw_only=True, eq=False, repr=False)
class Running(Record):
    seed: int = option(whole(0, 2**32 - 1), Message("The same seed gives the same result."), 0)
    jobs: int | None = option(whole(-1, 4096), Message("Threads to use; by default, every core."))
    lang: str | None = option(
        choice(*LANGUAGES), Message("The language; by default, the system's.")
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Recipe(Record):
    """Choices that keep the default recipe."""

    effort: str | None = option(
        choice("quick", "normal", "thorough"), Message("Trade time for accuracy.")
    )
    single: bool | None = option(
        SWITCH, Message("The best network with one hidden layer, for printing as a formula.")
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Classing(Record):
    """Choices for a rare or costly class."""

    threshold: float | str | None = option(
        _either(SHARE, "balanced"), Message("The probability from which a row counts as positive.")
    )
    class_weight: Any = option(WEIGHTS, Message("Weigh the classes: balanced, or yes=5,no=1."))


@dataclass(kw_only=True, eq=False, repr=False)
class Design(Record):
    """One plain network. Giving any of these replaces the default recipe."""

    preset: str | None = option(
        choice("textbook", "matlab"), Message("The course's network, or fitnet and patternnet.")
    )
    hidden: Any = option(LAYERS, Message("Units in each hidden layer, such as 10 or 8,8."))
    activation: str | None = option(choice(*UNITS), Message("The hidden units' function."))
    output_activation: str | None = option(
        choice(*UNITS, "softmax"), Message("The output units' function.")
    )
    steepness: float | None = option(POSITIVE, Message("The a in the sigmoid 1/(1+exp(-a*net))."))
    loss: str | None = option(choice("squared", "cross-entropy"), Message("What training lowers."))
    scaling: str | None = option(
        choice("standard", "minmax", "mapminmax", "robust", "none"),
        Message("How to scale columns: minmax is 0 to 1, mapminmax is -1 to 1."),
    )
    init: Any = option(
        START, Message("Starting weights: {choices}, or a .json file.", choices=STARTS)
    )
    population: int | None = option(whole(4, 1000), Message("Candidates in a ga or pso search."))
    generations: int | None = option(whole(1, 10_000), Message("Rounds of a ga or pso search."))
    restarts: int | None = option(
        whole(1, 1000), Message("Train from this many starts, and keep the best.")
    )
    trainer: str | None = option(
        choice(*TRAINERS), Message("The update rule. MATLAB's names, such as trainlm, also work.")
    )
    batch_size: int | str | None = option(
        _either(whole(1, 10**9), "all"), Message("Rows per update, for adam and sgd.")
    )
    shuffle: bool | None = option(SWITCH, Message("Visit the rows in a new order in each epoch."))
    learning_rate: float | None = option(POSITIVE, Message("The size of each step."))
    momentum: float | None = option(SHARE, Message("The share of the last step that is kept."))
    weight_decay: float | None = option(AMOUNT, Message("How hard weights are pulled to zero."))
    dropout: float | None = option(SHARE, Message("The share of hidden units dropped per step."))
    epochs: int | None = option(whole(1, 10**7), Message("The most passes over the rows."))
    goal: float | None = option(AMOUNT, Message("Stop when the mean training error is this low."))
    row_goal: float | None = option(AMOUNT, Message("Stop when every row's error is this low."))
    settled: float | None = option(
        AMOUNT, Message("Stop when no weight changes by more than this in an epoch.")
    )
    validation_fraction: float | None = option(
        SHARE, Message("The share of rows set aside to stop early; 0 for none.")
    )
    patience: int | None = option(
        whole(1, 10**7), Message("Stop after this many epochs with no better validation error.")
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Fitting(Design, Classing, Recipe):
    """All that decides how a Model is fitted to given rows."""

    def is_plain(self) -> bool:
        design = self.given(Design)
        if design and (self.effort or self.single):
            raise SettingError(
                "{recipe} is for the default recipe, but {design} asks for one plain network. "
                "Leave one of them out.",
                recipe=flag("effort" if self.effort else "single"),
                design=flag(next(iter(design))),
            )
        return bool(design)


@dataclass(kw_only=True, eq=False, repr=False)
class Settings(Running, Fitting, Testing, Columns, Reading):
    """The settings of `train`."""


@dataclass(kw_only=True, eq=False, repr=False)
class Comparing(Settings):
    """The settings of `compare`: those of `train`, where three take several values."""

    UNUSED = ("effort", "single", "threshold")

    hidden: Any = option(
        _candidates(LAYERS), Message("Hidden sizes to compare, such as 3-12 or 4,8,8x8.")
    )
    trainer: Any = option(_candidates(choice(*TRAINERS)), Message("Trainers, such as lm,scg,adam."))
    init: Any = option(
        _candidates(choice(*STARTS)),
        Message("Starting weights. ga or pso is set beside plain BP and random restarts."),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Forecasting(Running, Design, Recipe, Columns, Reading):
    UNUSED = ("task", "positive", "group", "missing")

    horizon: int | None = option(whole(1, 1000), Message("How many periods ahead to forecast."))
    lags: int | None = option(whole(1, 1000), Message("How many past periods the network sees."))
    season: int | None = option(whole(0, 1000), Message("Periods in a season; 0 for none."))
    known: tuple[str, ...] | None = option(COLUMNS, Message("Columns that are known in advance."))


@dataclass(kw_only=True, eq=False, repr=False)
class Compressing(Running, Design, Columns, Reading):
    UNUSED = (
        "target",
        "task",
        "positive",
        "group",
        "missing",
        "preset",
        "loss",
        "output_activation",
    )

    dims: int = option(whole(1, 10_000), Message("How many numbers to keep for each row."), 2)


@dataclass(kw_only=True, eq=False, repr=False)
class Tracing(Running, Design, Columns, Reading):
    UNUSED = (
        "group", "jobs", "population", "generations", "restarts", "trainer", "batch_size",
        "shuffle", "momentum", "weight_decay", "dropout", "epochs", "goal", "row_goal", "settled",
        "validation_fraction", "patience", "preset",
    )  # fmt: skip

    row: int = option(whole(1, 10**9), Message("Which row of data to trace, from 1."), 1)


@dataclass(kw_only=True, eq=False, repr=False)
class Optimizing(Running):
    max: str | None = option(COLUMN, Message("The target to make as high as possible."))
    min: str | None = option(COLUMN, Message("The target to make as low as possible."))
    fix: Any = option(
        Kind(_pairs, Message("COL=VALUE"), "COL=VALUE", repeats=True),
        Message("Hold an input at a value."),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Saving(Record):
    figures: tuple[str, ...] | None = option(
        _candidates(choice("png", "svg", "pdf")),
        Message("Also save each figure, as png, svg or pdf, and the numbers behind it."),
    )


# The headings under which the help and the page list the settings.
GROUPS: dict[type[Record], Message] = {
    Columns: Message("Columns"),
    Recipe: Message("The default recipe"),
    Classing: Message("Classes"),
    Testing: Message("Testing"),
    Design: Message("One plain network, instead of the default recipe"),
    Reading: Message("Reading the file"),
}
