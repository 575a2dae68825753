"""As much of PYNQ as the board's script uses, with the standard library alone. The test serves the core.

The "bitstream" is the path of a socket. Each message on it is a register access or a frame.
"""

from multiprocessing.connection import Client
from types import SimpleNamespace


def allocate(shape, _):
    return bytearray(*shape)


class Channel:
    def __init__(self, name, overlay):
        self.name, self.overlay, self.buffer = name, overlay, None

    @property
    def idle(self):
        return self.buffer is None

    def transfer(self, buffer, start=0, nbytes=0):
        if not self.idle:
            raise RuntimeError("DMA channel not idle")
        self.buffer = buffer
        if self.name == "pixels":
            for name, data in self.overlay.ask("frame", bytes(buffer[start : start + nbytes])).items():
                sink = getattr(self.overlay, f"dma_{name}").recvchannel
                memoryview(sink.buffer)[: len(data)] = data
                sink.buffer, sink.length = None, len(data)
            self.buffer, self.length = None, nbytes

    def wait(self):
        assert self.idle, "this would never return"
        self.transferred = self.length


class Overlay:
    def __init__(self, bitstream):
        print("loading", flush=True)
        self.core = Client(bitstream)
        longest = self.ask("load")
        self.auricle = SimpleNamespace(read=lambda at: self.ask("read", at), write=lambda *it: self.ask("write", *it))
        for name in "pixels", "chaincode", "orientation", "equalized", "packets":
            direction = {"sendchannel" if name == "pixels" else "recvchannel": Channel(name, self)}
            setattr(self, f"dma_{name}", SimpleNamespace(buffer_max_size=longest, **direction))

    def ask(self, *message):
        self.core.send(message)
        return self.core.recv()
