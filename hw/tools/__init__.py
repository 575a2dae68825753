"""Conversion to Verilog, synthesis, and the cache that keeps their results."""
