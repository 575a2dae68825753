"""The frames that a core takes, unless it is built for others. The host cuts its views to fit."""

CELL = 8
"""A cell's side, in pixels. A frame is a whole number of cells wide and high."""

DEFAULT_MAX_WIDTH = 256
DEFAULT_MAX_PIXELS = 24_576
