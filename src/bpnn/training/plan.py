"""From the settings that a user gave to every choice for one plain network."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from bpnn.errors import SettingError
from bpnn.kernels import Shape
from bpnn.messages import Message
from bpnn.model import Classes, Numbers
from bpnn.settings import Design, flag

MAX_WEIGHTS = 10_000_000
# The side of the square matrix that lm, br and bfg keep, and lm's multiply-adds in an epoch.
MAX_SQUARE, MAX_WORK = 4000, 3e11

# The settings that only some trainers use.
_BY_BATCH = ("adam", "sgd")
_USED_BY = {
    "batch_size": _BY_BATCH,
    "shuffle": _BY_BATCH,
    "dropout": _BY_BATCH,
    "learning_rate": (*_BY_BATCH, "gd", "gdm", "gda", "gdx"),
    "momentum": ("sgd", "gdm", "gdx"),
    "weight_decay": (*_BY_BATCH, "gd", "gdm", "gda", "gdx", "rp", "scg", "bfg"),
}
_TEXTBOOK = {
    "hidden": (5,),
    "activation": "sigmoid",
    "output_activation": "sigmoid",
    "loss": "squared",
    "scaling": "minmax",
    "init": "normal",
    "trainer": "sgd",
    "batch_size": 1,
    "shuffle": False,
    "learning_rate": 0.5,
    "epochs": 10,
    "validation_fraction": 0.0,
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Design's settings, with none left open."""

    hidden: tuple[int, ...] = (10,)
    activation: str = "tanh"
    output_activation: str
    steepness: float = 1.0
    loss: str
    scaling: str = "standard"
    init: Any
    population: int = 30
    generations: int = 50
    restarts: int = 1
    trainer: str
    batch_size: int = 0
    shuffle: bool = True
    learning_rate: float = 0.01
    momentum: float = 0.0
    weight_decay: float = 0.0
    dropout: float = 0.0
    epochs: int = 1000
    goal: float | None = None
    row_goal: float | None = None
    settled: float | None = None
    validation_fraction: float = 0.15
    patience: int = 6

    @property
    def by_batch(self) -> bool:
        return self.trainer in _BY_BATCH

    @property
    def dtype(self) -> str:
        """Line searches and second-order steps need more digits than float32 has."""
        return "float32" if self.by_batch else "float64"

    @property
    def searches(self) -> bool:
        return isinstance(self.init, str) and self.init in ("ga", "pso")

    def uses(self, setting: str) -> bool:
        if setting in ("population", "generations"):
            return self.searches
        if setting == "steepness":
            return "sigmoid" in (self.activation, self.output_activation)
        if setting == "patience":
            return self.validation_fraction > 0
        if setting == "validation_fraction":
            return self.trainer != "br"
        return self.trainer in _USED_BY.get(setting, (self.trainer,))

    def shape(self, inputs: int, target: Numbers | Classes, rows: int) -> Shape:
        """The network for these columns, if the trainer can cope with it."""
        outputs = len(target.labels) if isinstance(target, Classes) else len(target.names)
        if isinstance(target, Classes) and outputs == 2 and self.output_activation != "softmax":
            outputs = 1
        activations = (*[self.activation] * len(self.hidden), self.output_activation)
        shape = Shape((inputs, *self.hidden, outputs), activations, self.steepness)
        weights, errors = shape.n_weights, rows * outputs
        if weights > MAX_WEIGHTS:
            raise SettingError(
                "This network has {weights:,} weights, and the limit is {limit:,}. Choose a "
                "smaller --hidden.",
                weights=weights,
                limit=MAX_WEIGHTS,
            )
        side = min(weights, errors)
        too_large = {"bfg": weights > MAX_SQUARE}
        too_large["lm"] = too_large["br"] = (
            side > MAX_SQUARE or side * weights * errors > MAX_WORK or side * weights > 5e7
        )
        if too_large.get(self.trainer):
            raise SettingError(
                "{weights:,} weights on {rows:,} rows are too many for {trainer}. Use --trainer "
                "scg or --trainer adam, or a smaller --hidden.",
                weights=weights,
                rows=rows,
                trainer=self.trainer,
            )
        return shape


def make_plan(
    design: Design, target: Numbers | Classes, rows: int, inputs: int
) -> tuple[Plan, list[Message]]:
    """The user's settings win over the preset's, and those over the trainer's defaults.

    Also returns a note for each setting that was given but has no effect.
    """
    given, classifies = design.given(Design), isinstance(target, Classes)
    preset: dict[str, Any] = {}
    if (name := given.pop("preset", None)) == "textbook":
        preset = _TEXTBOOK.copy()
    elif name == "matlab":
        preset = {"scaling": "mapminmax", "init": "nguyen-widrow"}
        preset["trainer"] = "scg" if classifies else "lm"
    if given.get("trainer", preset.get("trainer")) != preset.get("trainer"):
        preset.pop("learning_rate", None)  # a rate suits only the trainer that it came with
    chosen: dict[str, Any] = {"trainer": "adam", **preset, **given}
    two_classes = isinstance(target, Classes) and len(target.labels) == 2
    likelihood = "sigmoid" if two_classes and name != "matlab" else "softmax"
    chosen |= _output_layer(chosen, given, classifies, likelihood)
    chosen.setdefault("init", _usual_start(chosen.get("activation"), inputs))
    if chosen.get("batch_size") == "all":
        chosen["batch_size"] = rows
    if chosen["trainer"] == "br":
        chosen["validation_fraction"] = 0.0
    plan = Plan(**_trainer_defaults(chosen, rows, inputs) | chosen)
    unused = [setting.name for setting in fields(plan) if not plan.uses(setting.name)]
    notes = [_no_effect(plan, setting) for setting in unused if given.get(setting)]
    return (replace(plan, momentum=0.0) if "momentum" in unused else plan), notes


def _no_effect(plan: Plan, setting: str) -> Message:
    if setting in _USED_BY or setting == "validation_fraction":
        return Message(
            "The trainer {trainer} does not use {flag}, so that setting has no effect.",
            trainer=plan.trainer,
            flag=flag(setting),
        )
    return Message("{flag} has no effect with the other settings.", flag=flag(setting))


def _output_layer(
    chosen: dict[str, Any], given: dict[str, Any], classifies: bool, likelihood: str
) -> dict[str, str]:
    """A loss and an output function that suit each other; cross-entropy's is `likelihood`."""
    least_squares = chosen["trainer"] in ("lm", "br")
    output, loss = chosen.get("output_activation"), chosen.get("loss")
    if output == "softmax" and "loss" not in given:
        loss = "cross-entropy"
    fits_entropy = classifies and output in (None, "sigmoid", "softmax")
    loss = loss or ("cross-entropy" if fits_entropy and not least_squares else "squared")
    if loss == "cross-entropy" and least_squares:
        raise SettingError(
            "{trainer} needs squared error. Use --trainer scg for cross-entropy or softmax.",
            trainer=chosen["trainer"],
        )
    if (loss == "cross-entropy" and not fits_entropy) or (loss, output) == ("squared", "softmax"):
        raise SettingError(
            "Cross-entropy needs a class target and sigmoid or softmax outputs, and softmax needs "
            "cross-entropy. Change --loss or --output-activation."
        )
    if output is None and loss == "squared":
        output = "sigmoid" if classifies else "linear"
    return {"loss": loss, "output_activation": output or likelihood}


def _usual_start(activation: str | None, inputs: int) -> str:
    # Nguyen-Widrow tiles the inputs' range with units, which a few units can do only for one or
    # two inputs. With more, its large weights overfit.
    return (
        "nguyen-widrow"
        if inputs <= 2 and activation not in ("relu", "silu", "linear")
        else "glorot"
    )


def _trainer_defaults(chosen: dict[str, Any], rows: int, inputs: int) -> dict[str, Any]:
    trainer = chosen["trainer"]
    if trainer not in _BY_BATCH:
        return {"momentum": 0.9}
    batch = chosen.get("batch_size", 32 if rows <= 10_000 else 256)
    steps = math.ceil(rows / batch)
    wide = max(chosen.get("hidden") or [0]) > 64
    return {
        "batch_size": batch,
        # Every weight into a unit moves at once, so many inputs need smaller steps.
        "learning_rate": min(0.003 if wide and trainer == "adam" else 0.01, 0.5 / inputs),
        "epochs": min(max(5_000_000 // rows, 20), 1000),
        "patience": min(max(600 // steps, 10), 200),
    }
