"""The channels' weights, from the pairwise SVM."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused.channels import Channel
from auricle.host.recognition.pairwise import fit_pairwise_svm

FEWEST_PAIRS = 8
_PRIOR_PAIRS = 64  # a person's enrolled pictures are often near twins, so the SVM overrules the constants slowly


def usual_weights(channels: Sequence[Channel]) -> NDArray[np.float32]:
    weights = np.array([channel.weight for channel in channels], np.float32)
    return weights / weights.sum()


def learn_weights(
    channels: Sequence[Channel], similarities: NDArray[np.float32], same: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Weigh the channels by `similarities[pairs, channels]`. The weights sum to 1."""
    weights = np.maximum(fit_pairwise_svm(similarities, same)[0], 1e-6)
    share = same.sum() / (same.sum() + _PRIOR_PAIRS)
    return (share * weights / weights.sum() + (1 - share) * usual_weights(channels)).astype(np.float32)
