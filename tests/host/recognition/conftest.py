"""Ears from `ear`, whose light, anatomy and surroundings the prior never saw, and ways to spoil them."""

import cv2
import numpy as np
import pytest

from auricle.host import Gallery
from auricle.host.synthetic import ear


@pytest.fixture(scope="session")
def enrolled():
    def enrolled(people, **options):
        gallery = Gallery(**options)
        gallery.enroll_many({str(name): pictures for name, pictures in people.items()})
        return gallery

    return enrolled


@pytest.fixture(scope="session")
def eight(enrolled):
    return enrolled({person: [ear(person, 0), ear(person, 1)] for person in range(8)})


@pytest.fixture(scope="session")
def pasted():
    def pasted(scene, picture, height, centre, degrees=0):
        """Lay a picture on a copy of a scene, so many pixels high."""
        middle = np.array(picture.shape[::-1]) / 2
        place = cv2.getRotationMatrix2D(middle.tolist(), degrees, height / len(picture))
        place[:, 2] += centre - middle
        return cv2.warpAffine(picture, place, scene.shape[::-1], scene.copy(), borderMode=cv2.BORDER_TRANSPARENT)

    return pasted
