"""Seeded pictures of ears, and of scenes without one."""

from auricle.host.synthetic.ears import EAR_HEIGHT, ear

__all__ = ["EAR_HEIGHT", "ear"]
