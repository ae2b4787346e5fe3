"""Data compression: 40-point simulated spectra, each one moving peak, kept as 2 numbers."""

import numpy as np
from sklearn.decomposition import PCA

from bpnn import Autoencoder

rng = np.random.default_rng(0)
centres, heights = rng.uniform(8, 32, (600, 1)), rng.uniform(1, 2, (600, 1))
spectra = heights * np.exp(-(((np.arange(40) - centres) / 5) ** 2))
known, new = spectra[:400], spectra[400:]

for coder in (Autoencoder(dims=2, scaling="none", random_state=0), PCA(2)):
    restored = coder.fit(known).inverse_transform(coder.transform(new))
    print(f"{type(coder).__name__} error on new spectra: {np.mean((restored - new) ** 2):.4f}")
