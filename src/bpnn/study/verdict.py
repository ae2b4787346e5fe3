"""One sentence on whether the network is worth having, and the tests behind it."""

import numpy as np

from bpnn.evaluation.differences import Difference, delong, resampled_t
from bpnn.evaluation.scores import row_losses
from bpnn.messages import Message
from bpnn.study.scheme import Scheme

CONTENDERS = {
    "network": Message("BP network"),
    "linear": Message("linear model"),
    "constant": Message("constant guess"),
    "last": Message("last value"),
    "seasonal": Message("same period last season"),
}


class Contest:
    """Held-out outputs of the network and its baselines, on the same rows."""

    def __init__(self, scheme: Scheme, outputs: dict[str, np.ndarray]) -> None:
        self.scheme, self.tested, self.outputs = scheme, scheme.tested(), outputs
        tested, classifies = self.tested, scheme.testing.labels is not None
        self.classifies, self.has_folds = classifies, bool(tested.fold.any())
        self.spread = None if classifies else spread_of(tested.truth)
        counts = np.bincount(tested.truth[:, 0].astype(int), minlength=2) if classifies else [0]
        two_classes = classifies and next(iter(outputs.values())).shape[1] == 2
        self.uses_auc = two_classes and not self.has_folds and min(counts) >= 2

    def compare(self, first: str, second: str, target: int | None = None) -> Difference:
        """Is `first` better than `second`? On all targets together, or on one."""
        tested, pair = self.tested, (self.outputs[first], self.outputs[second])
        if self.uses_auc:
            return delong(pair[0][:, 1], pair[1][:, 1], tested.truth[:, 0] == 1)
        part = slice(None) if target is None else slice(target, target + 1)
        spread = None if self.spread is None else self.spread[part]
        ours, theirs = (row_losses(tested.truth[:, part], one[:, part], spread) for one in pair)
        unit, ratio = tested.fold, self.scheme.test_over_train
        if not self.has_folds or (second == "constant" and self.has_few_folds):
            unit = tested.clusters
            ratio = (tested.widen**2 - 1) / (unit.max() + 1)
        gains = np.bincount(unit, theirs - ours)
        absolute = resampled_t(gains / np.bincount(unit) / (theirs.mean() or 1), ratio)
        if self.classifies or ours.sum() / 2 <= theirs.sum() <= 2 * ours.sum():
            return absolute
        # With a skewed or trending target, a few folds' errors dwarf the rest and would hide even
        # a large difference. So one of over twofold is also tested on each fold's relative gain.
        relative = resampled_t(gains / np.maximum(np.bincount(unit, theirs + ours), 1e-300), ratio)
        agrees = relative.statistic * gains.sum() > 0
        return relative if agrees and relative.p < absolute.p else absolute

    @property
    def has_few_folds(self) -> bool:
        """Too few for a t-test on folds to find even a plain gain over the constant guess."""
        return 1 < len(self.scheme.splits) < 5

    @property
    def test_name(self) -> Message:
        if self.uses_auc:
            return Message("DeLong's test on the AUC")
        measure = Message("the Brier score") if self.classifies else Message("the squared error")
        if self.has_folds:
            return Message("the corrected resampled t-test on {measure}", measure=measure)
        return Message("a paired t-test on {measure}", measure=measure)

    def verdict(self) -> Message:
        linear = self.compare("network", "linear")
        p = "p < 0.001" if linear.p < 0.001 else f"p = {linear.p:.2g}"
        clause = {
            1: Message("the network is better than the linear model ({p})", p=p),
            0: Message(
                "there is no clear difference between the network and the linear model ({p})", p=p
            ),
            -1: Message("the network is worse than the linear model ({p})", p=p),
        }[linear.sign]
        beats = {name: self.compare("network", name).sign > 0 for name in self.outputs}
        beats_constant = beats.get("constant", True)
        if not beats_constant and self.compare("linear", "constant").sign <= 0:
            if beats.get("last", True):
                return Message(
                    "Nothing clearly beats a constant guess, so these inputs have not been shown "
                    "to predict the target."
                )
            return Message(
                "Nothing clearly beats a constant guess, and the last-value forecast is not beaten "
                "either."
            )
        if not beats.get("last", True):
            return Message(
                "The network does not clearly beat the last-value forecast; {clause}.",
                clause=clause,
            )
        if not beats_constant:
            return Message(
                "The network does not clearly beat a constant guess, though the linear model "
                "does; {clause}.",
                clause=clause,
            )
        if not beats.get("seasonal", True):
            return Message(
                "The network beats the last value, but not clearly the same period last season; "
                "{clause}.",
                clause=clause,
            )
        if "last" in beats:
            return Message("It beats the last-value forecast, and {clause}.", clause=clause)
        return Message("On rows it has not seen, {clause}.", clause=clause)


def spread_of(truth: np.ndarray) -> np.ndarray:
    """Each target's standard deviation, or 1 for a constant one."""
    spread = np.hypot.reduce(truth - truth.mean(axis=0), axis=0) / np.sqrt(len(truth))
    return np.where(spread > 0, spread, 1)
