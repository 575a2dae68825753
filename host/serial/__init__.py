"""A board at the other end of a serial port."""

from auricle.host.serial.engine import SerialEngine

__all__ = ["SerialEngine"]
