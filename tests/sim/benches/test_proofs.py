import pytest

from auricle.hw import ToolError
from auricle.hw.config import CoreConfig
from auricle.sim.benches.proofs import PROPERTIES, Design, plant, prove, refute

FIFO, SKID, CREDIT = Design("fifo", 4), Design("skid", 2), Design("credit", 4, burst=2)
CORE = CoreConfig()

SOUND = [
    Design("fifo", 2),
    FIFO,
    Design("fifo", CORE.cell_fifo_depth(), width=2),
    SKID,
    CREDIT,
    Design("credit", CORE.cell_fifo_depth(), burst=CORE.max_width // 8),
]

# What goes wrong, in which design, the property that must notice, and the assignment that is changed.
BROKEN = {
    "fifo overwrites a word": (FIFO, "in_order", "inlet_ready", "1"),
    "fifo repeats a word": (FIFO, "in_order", "read_at", "read_at"),
    "fifo reorders words": (FIFO, "in_order", "write_at", "write_at - 1"),
    "fifo repeats its last word": (FIFO, "nothing_extra", "fetched_valid", "fetch || fetched_valid"),
    "fifo strands a word": (FIFO, "delivers", "any_stored", "push"),
    "fifo never takes a second word": (FIFO, "accepts", "inlet_ready", "stored == 0"),
    "fifo moves under a stall": (FIFO, "holds_still", "advance", "1"),
    "fifo reads as it writes": (FIFO, "no_collision", "any_stored", "1"),
    "skid loses its spare": (SKID, "in_order", "outlet_data", "inlet_data"),
    "skid repeats a word": (SKID, "nothing_extra", "outlet_valid", "spare_valid || inlet_valid"),
    "skid strands its spare": (SKID, "delivers", "outlet_valid", "inlet_valid && inlet_ready"),
    "skid is not ready when empty": (SKID, "accepts", "inlet_ready", "outlet_ready"),
    "skid moves under a stall": (SKID, "holds_still", "spare", "inlet_data; outlet_data <= inlet_data"),
    "credit forgets that room is late": (CREDIT, "never_overflows", "room", "promised <= DEPTH - BURST"),
    "credit leaks": (CREDIT, "room_returns", "promised", "promised + take"),
}


@pytest.mark.parametrize("design", SOUND, ids=str)
def test_proof_holds(design):
    assert prove(design, design.verilog())


@pytest.mark.parametrize("fault", BROKEN)
def test_proof_fails_on_a_broken_variant(fault):
    design, name, signal, value = BROKEN[fault]
    broken = plant(design.verilog(), signal, value)
    assert refute(design, broken, name)
    assert not prove(design, broken)


def test_every_property_has_a_broken_variant():
    tried = {(design.block, name) for design, name, _, _ in BROKEN.values()}
    assert tried == {(block, name) for block, names in PROPERTIES.items() for name in names}


def test_a_sound_design_is_not_refuted():
    assert not refute(SKID, SKID.verilog(), "in_order")


def test_a_fault_that_cannot_be_planted_is_an_error():
    with pytest.raises(ToolError, match="assigns nothing to absent"):
        plant(SKID.verilog(), "absent", "0")
