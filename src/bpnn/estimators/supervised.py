"""BPClassifier and BPRegressor."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from bpnn.errors import SettingError, TableError
from bpnn.estimators.base import TableEstimator, as_table_error
from bpnn.model import Classes, Encoding, Model, Numbers
from bpnn.settings import Classing, Design, Fitting, Recipe
from bpnn.tables.labels import cell_text
from bpnn.training import Examples, fit_model


@dataclass(kw_only=True, eq=False, repr=False)
class _Supervised(TableEstimator, Design, Recipe):
    random_state: Any = None
    n_jobs: int | None = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Train on X and y. A plain network stops on `X_val` and `y_val` if they are given."""
        settings, inputs = self._settings(Fitting), self._frame(X)
        with as_table_error():
            if y is None:
                raise ValueError("fit requires y to be passed, but the target y is None")
            target = self._target(y)
            examples = _examples(inputs, self._truth(y), target, sample_weight)
            validation = None
            if X_val is not None:
                if not settings.is_plain():
                    raise SettingError(
                        "X_val is for a plain network. Give a setting such as hidden."
                    )
                kinds = Encoding.fit(inputs).kinds
                validation = _examples(self._frame(X_val, kinds), self._truth(y_val), target, None)
        jobs = joblib.effective_n_jobs(self.n_jobs)
        fit = fit_model(examples, settings, self._seed(), jobs, validation=validation)
        self.model_, self.runs_, run = fit.model, fit.runs, fit.runs[0]
        self.coefs_, self.intercepts_ = map(list, zip(*fit.model.networks[0].layers, strict=True))
        half = 1 if run.entropy else 0.5  # scikit-learn's squared loss is half the mean square
        self.loss_curve_ = (half * run.train).tolist()
        self.validation_loss_curve_ = (half * run.validation[1:]).tolist()
        self.n_iter_, self.stopped_by_ = len(run.train), run.stopped_by
        self.effective_parameters_ = run.effective_parameters
        for note in fit.notes if settings.is_plain() else ():  # settings that had no effect
            warnings.warn(str(note), stacklevel=2)
        return self

    def _outputs(self, X: Any) -> np.ndarray:
        model: Model = self._fitted("model_")
        return model.outputs(self._values(X, model.encoding))

    def _target(self, y: Any) -> Numbers | Classes:
        raise NotImplementedError

    def _truth(self, y: Any) -> np.ndarray:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class BPClassifier(ClassifierMixin, _Supervised, Classing):
    """A back-propagation classifier that does its own scaling, encoding and gap filling.

    With no settings it uses the default recipe. Any network setting, such as `hidden=(8, 8)`,
    selects one plain network. The parameters are the flags of `bpnn train`; see docs/settings.md.

    After `fit`: `classes_`, `model_`, `runs_` and, of the plain network or the recipe's first,
    `coefs_`, `intercepts_`, `loss_curve_`, `validation_loss_curve_`, `n_iter_`, `stopped_by_` and
    `effective_parameters_`.
    """

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self._outputs(X)
        assert isinstance(self.model_.target, Classes)
        return self.classes_[self.model_.target.choose(probabilities)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (n_rows, n_classes), in the order of `classes_`."""
        return self._outputs(X)

    def _target(self, y: Any) -> Classes:
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("Input y contains NaN. Leave out the rows whose class is unknown.")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, so there is nothing to learn.")
        return Classes(_names(y, 1)[0], tuple(map(cell_text, self.classes_.tolist())))

    def _truth(self, y: Any) -> np.ndarray:
        positions = pd.Index(self.classes_).get_indexer(pd.Index(column_or_1d(y)))
        if (positions < 0).any():
            raise ValueError("y_val has a class that y does not have.")
        return positions[:, None].astype(float)


@dataclass(kw_only=True, eq=False, repr=False)
class BPRegressor(RegressorMixin, _Supervised):
    """A back-propagation regressor for one or more targets, which it predicts in their own units.

    Settings and fitted attributes are as for BPClassifier.
    """

    def predict(self, X: Any) -> np.ndarray:
        """Shape (n_rows,) or (n_rows, n_targets), as y was."""
        outputs = self._outputs(X)
        return outputs[:, 0] if self._flat else outputs

    def _target(self, y: Any) -> Numbers:
        shape = np.asarray(y).shape
        self._flat = len(shape) < 2
        return Numbers(_names(y, 1 if self._flat else shape[1]))

    def _truth(self, y: Any) -> np.ndarray:
        numbers = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        return numbers.reshape(len(numbers), -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _names(y: Any, count: int) -> tuple[str, ...]:
    """The targets' names, for the model file and its exports."""
    names = list(y.columns) if hasattr(y, "columns") else [getattr(y, "name", None)]
    if all(isinstance(name, str) and name for name in names) and len(set(names)) == count:
        return tuple(map(str, names))
    return ("y",) if count == 1 else tuple(f"y{number + 1}" for number in range(count))


def _examples(
    inputs: pd.DataFrame, truth: np.ndarray, target: Numbers | Classes, sample_weight: Any
) -> Examples:
    check_consistent_length(inputs, truth)
    if sample_weight is None:
        return Examples(inputs, truth, target)
    weights = check_array(sample_weight, dtype=float, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (len(truth),) or weights.min() < 0 or np.count_nonzero(weights) < 2:
        raise TableError(
            "sample_weight needs one weight per sample, none negative, and at least two above zero."
        )
    # A row of weight 0 must not even affect the scaling.
    return Examples(inputs, truth, target, weights).take(np.flatnonzero(weights))
