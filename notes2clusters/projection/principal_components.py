"""The plane of the first two principal components."""

import numpy as np
from sklearn.decomposition import PCA


def pca(vectors: np.ndarray) -> np.ndarray:
    """Coordinates of shape (n, 2). An axis that the data does not span is zero."""
    plane = np.zeros((len(vectors), 2))
    if len(vectors) > 1 and np.ptp(vectors, axis=0).any():
        axes = min(2, *vectors.shape)
        plane[:, :axes] = PCA(axes, svd_solver="full").fit_transform(vectors)
    return plane
