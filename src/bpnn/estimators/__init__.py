"""The scikit-learn face."""

from bpnn.estimators.autoencoder import Autoencoder
from bpnn.estimators.supervised import BPClassifier, BPRegressor

__all__ = ["Autoencoder", "BPClassifier", "BPRegressor"]
