"""Ear recognition on the host. Start from `Gallery`."""

from typing import TYPE_CHECKING, Any

from auricle.host.errors import AuricleError, PictureError

if TYPE_CHECKING:
    from auricle.host.gallery.comparison import compare
    from auricle.host.gallery.gallery import Gallery

__all__ = ["AuricleError", "Gallery", "PictureError", "compare"]


def __getattr__(name: str) -> Any:
    # The command line lives in this package, and its help must not wait for numpy.
    if name == "Gallery":
        from auricle.host.gallery.gallery import Gallery

        return Gallery
    if name == "compare":
        from auricle.host.gallery.comparison import compare

        return compare
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
