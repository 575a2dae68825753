"""The blocks that stages are built from: signals, streams, memories, queues and windows."""
