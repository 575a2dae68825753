"""Drivers for the simulators, and for Yosys's netlists and planted faults."""
