"""Stimulus, and the benches that hold the Verilog against the golden model."""
