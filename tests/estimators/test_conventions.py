import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bpnn import Autoencoder, BPClassifier, BpnnError, BPRegressor

# Shuffled batches and inner folds treat a repeated row differently from a weighted one.
UNEQUAL = {"check_sample_weight_equivalence_on_dense_data": "training is stochastic"}


@parametrize_with_checks(
    [
        BPClassifier(effort="quick"),
        BPRegressor(effort="quick"),
        BPClassifier(hidden=8),
        BPRegressor(trainer="lm"),
        Autoencoder(dims=1, epochs=20),
    ],
    expected_failed_checks=lambda estimator: UNEQUAL,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture
def raw():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"id": range(150), "size": rng.normal(size=150), "kind": rng.choice(list("abc"), 150)}
    )
    y = 2 * frame["size"] + (frame["kind"] == "b") + frame["id"] / 50
    frame.loc[3, "size"] = np.nan
    return frame, y


def test_pandas_polars_and_arrays_give_the_same_model(raw):
    frame, y = raw
    forms = [frame, pl.DataFrame(frame.to_dict("list")), frame.to_numpy(object)]
    first, *others = [BPRegressor(hidden=6, random_state=0).fit(X, y).predict(X) for X in forms]
    assert np.sqrt(np.mean((first - y) ** 2)) < 0.3  # which needs the column called id
    for other in others:
        assert_array_equal(other, first)


def test_columns_in_another_order_are_refused_as_scikit_learn_does(raw):
    model = BPRegressor(hidden=3, epochs=2).fit(*raw)
    with pytest.raises(BpnnError, match="same order"):
        model.predict(raw[0].iloc[:, ::-1])


def test_infinity_is_an_error_and_nan_is_a_gap():
    model = BPRegressor(hidden=3, epochs=2).fit(np.arange(20.0)[:, None], np.arange(20.0))
    assert model.predict(np.array([[np.nan]])) == model.predict(np.array([[9.5]]))
    with pytest.raises(ValueError, match="infinite"):
        model.predict(np.array([[np.inf]]))


def test_works_in_a_pipeline_a_grid_search_and_a_pickle():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = np.where(X[:, 0] * X[:, 1] > 0, "same", "opposite")
    pipeline = make_pipeline(StandardScaler(), BPClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"bpclassifier__hidden": [(), (12,)]}, cv=3).fit(X, y)
    assert search.best_params_ == {"bpclassifier__hidden": (12,)}
    assert search.best_score_ > 0.9
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))


def test_coefs_reproduce_the_predictions():
    X = np.random.default_rng(0).normal(size=(60, 3))
    model = BPRegressor(hidden=4, scaling="none", epochs=7, validation_fraction=0).fit(X, X[:, 0])
    (w1, w2), (b1, b2) = model.coefs_, model.intercepts_
    assert_allclose(model.predict(X), (np.tanh(X @ w1 + b1) @ w2 + b2)[:, 0], atol=1e-5)
    assert len(model.loss_curve_) == model.n_iter_ == 7


@pytest.mark.parametrize("settings", [{"hidden": 4}, {"trainer": "lm"}, {"effort": "quick"}])
def test_sample_weights_pull_the_fit(settings):
    X, y = np.tile([[0.0], [1.0]], (100, 1)), np.repeat([0.0, 10.0], 100)
    model = BPRegressor(random_state=0, **settings).fit(X, y, sample_weight=1 + 0.8 * y)
    assert_allclose(model.predict(X[:2]), 9, atol=0.7)


def test_a_linear_autoencoder_reaches_the_error_of_pca():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8)) @ rng.normal(size=(8, 8)) + 5
    coder = Autoencoder(dims=3, activation="linear", scaling="none", random_state=0).fit(X)
    pca = PCA(3).fit(X)
    ours, best = (np.mean((m.inverse_transform(m.transform(X)) - X) ** 2) for m in (coder, pca))
    assert ours == pytest.approx(best, rel=1e-4)


def test_an_autoencoder_follows_a_curve_that_pca_cannot():
    t = np.linspace(-1, 1, 200)
    X = np.column_stack([t, t**2, np.sin(3 * t)])
    coder = Autoencoder(dims=1, random_state=0).fit(X)
    pca = PCA(1).fit(X)
    ours, linear = (np.mean((m.inverse_transform(m.transform(X)) - X) ** 2) for m in (coder, pca))
    assert ours < linear / 10
