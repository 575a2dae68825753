"""The manual's tables of the reader's formats and constants are the model's. Run this file to rewrite them."""

import re
from pathlib import Path

import numpy as np
import pytest

from auricle.golden import filters, reader, views
from auricle.golden.contract import detections
from auricle.golden.contract.formats import FORMATS
from auricle.golden.stages import choose, normalize, refine, slide

PAGE = Path(__file__).parents[3] / "docs" / "arithmetic.md"
CONSTANTS = [
    (filters, "SLIDER REFINERS"),
    (views, "SEARCH_SHIFT FINE_SHIFT BROAD_SHIFT"),
    (views, "ACROSS DOWN"),
    (normalize, "NOISE TYPICAL"),
    (slide, "SCALES LARGE_SCALES CELL_SIZE"),
    (slide, "TIGHT STRIP"),
    (slide, "UPRIGHT PER_SCALE"),
    (reader, "SHORTEST_EAR LARGE_EAR"),
    (reader, "PLAN"),
    (refine, "GAIN_SHIFTS"),
    (choose, "SLOTS FAINTEST CLOSE_SECOND"),
    (detections, "CONVINCING PLAUSIBLE"),
]


def formats():
    for name, each in FORMATS.items():
        signed, saturates = ("yes" if flag else "no" for flag in (each.signed, each.saturates))
        yield (
            f"`{name}`",
            each.bits,
            each.fraction,
            signed,
            "to nearest" if each.rounds else "down",
            saturates,
            each.meaning,
        )


def constants():
    for module, names in CONSTANTS:
        values = (np.asarray(getattr(module, name)).tolist() for name in names.split())
        yield "; ".join(f"`{name}`" for name in names.split()), "; ".join(map(str, values))


TABLES = {"format": formats, "constant": constants}


def rewritten(text, heading):
    rows = "".join(f"| {' | '.join(map(str, row))} |\n" for row in TABLES[heading]())
    text, count = re.subn(rf"(?m)(^\| {heading} \|.*\n.*\n)(\|.*\n)*", lambda found: found[1] + rows, text)
    assert count == 1
    return text


@pytest.mark.parametrize("heading", TABLES)
def test_the_manuals_table_is_current(heading):
    text = PAGE.read_text("utf-8")
    assert text == rewritten(text, heading), f"to rewrite it, run: python {__file__}"


if __name__ == "__main__":
    for each in TABLES:
        PAGE.write_text(rewritten(PAGE.read_text("utf-8"), each), "utf-8")
