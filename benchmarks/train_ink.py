"""Learn to tell ink from an ear's own edges, on synthetic ears and stamps, and write `priors/ink.safetensors`."""

import warnings

import click
import cv2
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from auricle.host import batch
from auricle.host.recognition import ink
from auricle.host.synthetic.stamps import stamp
from benchmarks.training_scenes import moved, with_ear

STAMPS = 2  # on each ear, one at a time
LAYERS, EPOCHS = (96, 32), 20


def steepness(values: NDArray[np.generic]) -> NDArray[np.float32]:
    smooth = cv2.GaussianBlur(values.astype(np.float32), (0, 0), 0.8)
    return np.hypot(*(cv2.Sobel(smooth, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))


def examples(number: int) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Return edges and whether each is ink: all of a clean ear's, and those of a stamped one that the ink made."""
    (clean, pose), random = with_ear(number), np.random.default_rng([3, number])
    features = []
    for stamped in (False, *[True] * STAMPS):
        picture = stamp(clean, pose[:2, 2], np.hypot(*pose[:2, 1]), random) if stamped else clean
        inked = steepness(picture.astype(int) - clean) > 2 * steepness(clean) + 0.5
        if random.random() < 0.4:
            saved = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 95))])[1]
            picture = cv2.imdecode(saved, cv2.IMREAD_GRAYSCALE)
        found = ink.edges(picture, (pose @ moved([[0, 0, 0, *random.normal(0, (0.2, 0.15)), 0]]))[0, :2])
        x, y = np.minimum(found.places.astype(int), np.array(clean.shape[::-1]) - 1).T
        features.append(found.features[inked[y, x]] if stamped else found.features)
    return np.vstack(features), np.arange(sum(map(len, features))) >= len(features[0])


@click.command(help=__doc__)
@click.option("--pictures", default=3000, show_default=True)
def main(pictures: int) -> None:
    features, labels = map(np.concatenate, zip(*batch.in_parallel(examples, range(pictures)), strict=True))
    warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are counted, on purpose
    network = MLPClassifier(LAYERS, alpha=1e-3, max_iter=EPOCHS, batch_size=512, random_state=0).fit(features, labels)
    layers = {"weights": network.coefs_, "biases": network.intercepts_}
    arrays = {
        f"{name}.{at}": np.ascontiguousarray(each) for name, some in layers.items() for at, each in enumerate(some)
    }
    safetensors.numpy.save_file(arrays, ink.FILE)
    print(f"{len(labels):,} edges, {labels.mean():.0%} of them ink; {network.score(features, labels):.1%} told rightly")


if __name__ == "__main__":
    main()
