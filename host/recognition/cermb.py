"""`cermb`: chainlets from the engine's multi-band edges, scored by a pairwise SVM (Zarachoff et al., 2022)."""

import numpy as np
from numpy.typing import NDArray

from auricle.golden import CELL, Output
from auricle.host.recognition.block_method import EVEN_WEIGHTS, BlockMethod
from auricle.host.recognition.chainlets import chainlets
from auricle.host.recognition.impostors import Tail
from auricle.host.recognition.pairwise import fit_pairwise_svm
from auricle.host.recognition.sliding import Blocks
from auricle.host.recognition.views import Size

_DOUBT = 32  # even weights count as much as this many genuine pairs


class Cermb(BlockMethod):
    pixels = 9000
    turns = (-18, -10, -4, 0, 4, 10, 18)
    familiar = 0.3
    worst_tail = Tail(0.45, 0.063)

    def blocks(self, frames: NDArray[np.uint8]) -> Blocks:
        codes = self.engine(frames, Output.CHAINCODE)[Output.CHAINCODE]
        # A walk round a contour takes each direction about as often as its opposite.
        return chainlets(codes[..., :4] + codes[..., 4:])

    def cell(self, size: Size) -> tuple[float, float]:
        return CELL, CELL

    def weigh(self, similarities: Blocks, same: NDArray[np.bool_]) -> NDArray[np.float32]:
        if same.all() or not same.any():
            return EVEN_WEIGHTS
        # Being more alike must never lower a score.
        weights = np.maximum(fit_pairwise_svm(similarities, same)[0], 1e-6)
        trust = int(same.sum()) / (int(same.sum()) + _DOUBT)
        return trust * weights / weights.sum() + (1 - trust) * EVEN_WEIGHTS
