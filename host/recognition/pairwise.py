"""The pairwise SVM: is this pair of pictures one person? It is linear in the pair's similarities."""

import numpy as np
from numpy.typing import NDArray


def fit_pairwise_svm(
    similarities: NDArray[np.floating], same: NDArray[np.bool_], penalty: float = 1.0
) -> tuple[NDArray[np.float32], float]:
    """Fit `similarities[pairs, k] @ weights + bias`, positive where `same[pairs]`; return the weights and the bias.

    Genuine and impostor pairs weigh the same in total, and `penalty` (the SVM's C) applies to the mean loss over
    similarities scaled to unit spread, so it depends on neither their number nor their units.
    """
    from sklearn.svm import LinearSVC

    centre = similarities.mean(axis=0)
    spread = np.maximum(similarities.std(axis=0), 1e-6)
    svm = LinearSVC(C=penalty / len(same), class_weight="balanced", dual=False, intercept_scaling=10)
    svm.fit((similarities - centre) / spread, same)
    weights = svm.coef_[0] / spread
    return weights.astype(np.float32), float(svm.intercept_[0] - weights @ centre)
