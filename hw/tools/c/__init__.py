"""C from the golden model: a translator for the subset of Python that it is written in, and what is built around it."""
