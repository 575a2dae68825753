"""Photos: finding them, decoding them, and telling whose they are."""

from auricle.host.images.decoding import LONGEST, Crop, Photo, Picture, detach, load, read, whole
from auricle.host.images.folders import find, is_folder
from auricle.host.images.resampling import frame, resize
from auricle.host.images.sources import Source, is_single, title

__all__ = [
    "LONGEST",
    "Crop",
    "Photo",
    "Picture",
    "Source",
    "detach",
    "find",
    "frame",
    "is_folder",
    "is_single",
    "load",
    "read",
    "resize",
    "title",
    "whole",
]
