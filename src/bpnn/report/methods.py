"""The methods paragraph. Each sentence is there only if it is true of this very run."""

from collections.abc import Iterator
from typing import Any

from bpnn import __version__
from bpnn.messages import Message, some
from bpnn.model import CategoryInput, Classes, NumberInput
from bpnn.report.grids import ranking_label
from bpnn.study.compare import Comparison
from bpnn.study.compress import Compression
from bpnn.study.data import Data
from bpnn.study.forecast import Forecast
from bpnn.study.optimize import Optimum
from bpnn.study.result import Study
from bpnn.study.scheme import Scheme
from bpnn.study.verdict import CONTENDERS


def study_methods(study: Study) -> Iterator[Message]:
    if isinstance(study, Forecast):
        yield from _series(study)
    else:
        yield _rows(study.data)
        yield from _encoding(study)
    yield from study.fit.method
    if study.classes:
        yield from _classing(study.classes, study.settings.class_weight)
    yield from _validation(study.data, study.scheme)
    if study.scheme.scores_saved_model:
        yield Message(
            "The saved model is the one that was tested, trained on {rows:,} rows.",
            rows=len(study.trained),
        )
    else:
        yield Message(
            "All fitting was done without the rows being tested; the saved model was then trained "
            "in the same way on all {rows:,} rows.",
            rows=len(study.trained),
        )
    yield from _intervals(study)
    yield Message(
        "The network was compared on the same rows with these baselines: {baselines}; differences "
        "were judged by {test}, two-sided at the 5% level.",
        baselines=[CONTENDERS[name] for name in study.contest.outputs if name != "network"],
        test=study.contest.test_name,
    )
    if study.contest.has_few_folds and "constant" in study.contest.outputs:
        yield Message("With so few folds, the constant guess was compared by a t-test on the rows.")
    yield _software(study.settings.seed)


def _rows(data: Data) -> Message:
    return Message(
        "{rows:,} rows were used to predict {targets} from {count:# input|# inputs} ({inputs}).",
        rows=len(data.examples),
        targets=some(data.roles.targets),
        count=len(data.roles.inputs),
        inputs=some(data.roles.inputs, 12),
    )


def _series(forecast: Forecast) -> Iterator[Message]:
    history = forecast.series.history
    yield Message(
        "{targets} was forecast {horizon:# period|# periods} ahead from a series of {periods:,} "
        "periods.",
        targets=some(forecast.data.roles.targets),
        horizon=forecast.series.horizon,
        periods=len(history.measured),
    )
    if others := history.names[history.targets :]:
        yield Message("The past values of {names} were inputs too.", names=some(others))
    if known := list(history.known):
        yield Message("These inputs were known in advance: {names}.", names=some(known))
    if gaps := int((~history.observed).sum()):
        yield Message(
            "{count:# missing period was|# missing periods were} filled in, and not scored.",
            count=gaps,
        )


def _encoding(study: Study) -> Iterator[Message]:
    columns, gaps = study.model.encoding.inputs, study.data.examples.inputs.isna().any()
    numbers = [column for column in columns if isinstance(column, NumberInput)]
    categories = [column for column in columns if isinstance(column, CategoryInput)]
    if study.settings.missing == "drop":
        yield Message("Only rows with no empty input were used.")
    if names := [column.name for column in numbers if gaps[column.name]]:
        yield Message(
            "Gaps in {names} were filled with the median of the training rows.", names=some(names)
        )
    if names := [column.name for column in numbers if column.flags_gaps]:
        yield Message("An extra 0/1 input marks the gaps in {names}.", names=some(names))
    if names := [column.name for column in numbers if column.is_date]:
        yield Message("Dates ({names}) were counted in days.", names=some(names))
    if names := [column.name for column in categories]:
        yield Message("Categories ({names}) were one-hot encoded.", names=some(names))
    if names := [column.name for column in categories if "" in column.levels]:
        yield Message("A blank in {names} counted as a category of its own.", names=some(names))
    if names := [c.name for c in categories if gaps[c.name] and "" not in c.levels]:
        yield Message("A blank in {names} was given each category's share.", names=some(names))


def _classing(classes: Classes, weights: str | dict[Any, float] | None) -> Iterator[Message]:
    if isinstance(weights, dict):
        pairs = [f"{label}={weight:g}" for label, weight in weights.items()]
        yield Message("In training, classes were weighted: {weights}.", weights=some(pairs))
    elif weights:
        yield Message("In training, rows were weighted so that each class counted equally.")
    if len(classes.labels) == 2:
        yield Message(
            "A row is classed as {label}, the positive class, when its probability reaches "
            "{threshold:.3g}.",
            label=classes.labels[1],
            threshold=classes.threshold,
        )


def _validation(data: Data, scheme: Scheme) -> Iterator[Message]:
    yield Message("Performance was measured by {validation}.", validation=scheme.description)
    if scheme.kind not in ("folds", "sample"):
        return
    if data.examples.labels is not None:
        yield Message("The rows were split at random, stratified by class.")
    if data.roles.group:
        yield Message("Rows with the same {name} were kept together.", name=data.roles.group)
    if data.copies:
        yield Message("Repeated rows were kept together.")


def _intervals(study: Study) -> Iterator[Message]:
    tested = study.contest.tested
    if study.classes:
        yield Message(
            "The 95% intervals of the scores are Wilson intervals, with standard errors from each "
            "row's influence on the score."
        )
    else:
        yield Message(
            "The 95% intervals of the scores are t intervals on a logarithmic scale, with standard "
            "errors from each row's influence on the score."
        )
    if tested.widen != 1:
        yield Message(
            "As folds share training rows, the standard errors were multiplied by {factor:g}.",
            factor=tested.widen,
        )
    if study.classes and len(study.classes.labels) > 2:
        yield Message("SE, SP and AUC are means over the classes, each against the rest.")
    if study.contest.has_folds and study.scores["network"][study.model.target.names[0]].get("auc"):
        yield Message("The AUC is the mean of the folds' AUCs.")
    if isinstance(study, Forecast):
        yield Message("The 90% forecast intervals come from the tested errors at each step ahead.")
    elif not study.classes:
        yield Message("The 90% prediction intervals come from the errors on held-out rows.")


def comparison_methods(comparison: Comparison) -> Iterator[Message]:
    yield _rows(comparison.data)
    yield Message(
        "{count:# BP network was|# BP networks were} trained on the same rows and ranked by the "
        "held-out {measure}; differences were judged by {test}, two-sided at the 5% level.",
        count=len(comparison.candidates),
        measure=ranking_label(comparison),
        test=comparison.contest.test_name,
    )
    yield from _validation(comparison.data, comparison.scheme)
    if comparison.corrected:
        yield Message(
            "The winner's score was corrected for having been chosen, by bootstrapping the "
            "held-out predictions (BBC-CV)."
        )
    yield _software(comparison.given["seed"])


def compression_methods(compression: Compression) -> Iterator[Message]:
    yield Message(
        "An autoencoder compressed {count:# column|# columns} of {rows:,} rows to {dims:# code|# "
        "codes} per row, and its reconstruction error was compared with that of PCA with as many "
        "components.",
        count=len(compression.inputs),
        rows=len(compression.codes),
        dims=compression.codes.shape[1],
    )
    if "held_out" in compression.errors:
        yield Message("About a fifth of the rows were held out from both, to test them.")
    yield from compression.method
    yield _software(compression.seed)


def optimum_methods(optimum: Optimum) -> Iterator[Message]:
    yield Message(
        "The inputs were searched within their training ranges by differential evolution, for the "
        "{end} {target} that the model predicts.",
        end=Message("highest") if optimum.highest else Message("lowest"),
        target=optimum.target,
    )
    if optimum.model.margins is not None:
        yield Message("The 90% prediction intervals come from the errors on held-out rows.")
    yield _software(optimum.seed)


def _software(seed: int) -> Message:
    return Message(
        "The software was bpnn {version}, with random seed {seed}.", version=__version__, seed=seed
    )
