"""The core's stages, under the golden model's names, and the parts of its input, equaliser and outputs."""
