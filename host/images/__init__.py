"""Photos: finding them, decoding them, and telling whose they are."""

from auricle.host.images.decoding import LONGEST, Crop, Source, detach, load, title
from auricle.host.images.folders import find
from auricle.host.images.resampling import frame, resize

__all__ = ["LONGEST", "Crop", "Source", "detach", "find", "frame", "load", "resize", "title"]
