"""What the hardware and the host must agree on: frames, streams, registers and packets."""
