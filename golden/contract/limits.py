"""The frames that a core takes, unless it is built for others, and the pictures that the reader takes."""

CELL = 8
"""A cell's side, in pixels. A frame is a whole number of cells wide and high."""

DEFAULT_MAX_WIDTH = 256
DEFAULT_MAX_PIXELS = 24_576

CAMERA_SIDE = 1920
"""The longest side of a picture that the reader takes."""

PICTURE_SIDE = 384
"""The longest side of a picture once it is reduced."""
