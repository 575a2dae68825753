"""The core as a drop-in IP: its registers, its AXI4-Lite wrapper, and the files that go with them."""
