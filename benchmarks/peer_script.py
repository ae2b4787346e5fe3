"""What a user would write instead of bpnn, for the other benchmarks to time.

python peer_script.py train|predict TABLE TARGET FOLDER
"""

import sys
import warnings
from pathlib import Path

import joblib
import pandas as pd


def train(frame, target, folder):
    """Cross-validate one MLP, save one plot, and save the model."""
    from matplotlib import pyplot
    from sklearn import compose, metrics, model_selection, neural_network, pipeline, preprocessing

    x, y = pd.get_dummies(frame.drop(columns=target), drop_first=True), frame[target]
    classifies = y.dtype.kind != "f"
    network = neural_network.MLPClassifier if classifies else neural_network.MLPRegressor
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), network(random_state=0))
    if classifies:
        p = model_selection.cross_val_predict(model, x, y, method="predict_proba")[:, 1]
        pyplot.plot(*metrics.roc_curve(y == y.max(), p)[:2])
    else:
        model = compose.TransformedTargetRegressor(
            model, transformer=preprocessing.StandardScaler()
        )
        pyplot.scatter(y, model_selection.cross_val_predict(model, x, y))
    pyplot.savefig(folder / "plot.png")
    joblib.dump(model.fit(x, y), folder / "model.joblib")


def predict(frame, target, folder):
    model = joblib.load(folder / "model.joblib")
    x = pd.get_dummies(frame.drop(columns=target), drop_first=True)
    frame.assign(predicted=model.predict(x)).to_csv(folder / "predicted.csv", index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job, table, target, folder = sys.argv[1:]
    frame = (pd.read_excel if table.endswith(".xlsx") else pd.read_csv)(table)
    globals()[job](frame.drop(columns="id", errors="ignore"), target, Path(folder))
