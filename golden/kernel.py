"""How the stages are compiled.

numba's operators widen every integer to 64 bits, and LLVM narrows only simple expressions again. NumPy's functions
(`add`, `subtract`, `minimum`) keep their operands' width, so the kernels use those wherever a vector should hold 32
or 64 pixels.
"""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.types import unliteral

logger = logging.getLogger(__name__)


class _Restrict(Compiler):
    """Puts C's `restrict` on every argument."""

    def define_pipelines(self) -> list[Any]:
        self.state.flags.noalias = True
        return super().define_pipelines()


@cache
def _warn_unkept() -> None:
    logger.warning("compiled code cannot be saved, so every run compiles: set NUMBA_CACHE_DIR to a writable folder")


class _NoCache(NullCache):
    def save_overload(self, sig: Any, data: Any) -> None:
        _warn_unkept()


class _QuickCache(FunctionCache):
    """Loads compiled code without first importing the whole compiler, and SciPy with it, as numba's own cache does.

    A damaged file or a full disk costs a compilation, and nothing more.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:  # saving reads the index again, which is still damaged if it could not be flushed
            _warn_unkept()


def _outermost_package(file: str) -> Path:
    folder = Path(file).parent
    while (folder / "__init__.py").exists() and (folder.parent / "__init__.py").exists():
        folder = folder.parent
    return folder


@cache
def _checksum(folder: Path) -> int:
    """Sum all that a kernel in `folder` may call or take a constant from: its own package, and the golden model."""
    pattern = "**/*.py" if (folder / "__init__.py").exists() else "*.py"  # anything may lie below a lone script
    sources = {*folder.glob(pattern), *Path(__file__).parent.rglob("*.py")}
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(sources)))


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Callable[..., Any]:
    """Compile a function on its first call, to run without the GIL, and keep the code on disk.

    An array that a kernel writes must overlap none of its other arguments, and a kernel must not call BLAS.
    `options` go to `numba.njit`.
    """
    if function is None:
        return partial(kernel, **options)
    # numba notices edits to a function's own file only. It names cache files after the function, so a name that
    # carries the other files' checksum makes calls between files safe.
    function.__qualname__ += f"_{_checksum(_outermost_package(function.__code__.co_filename)):08x}"
    options.setdefault("_nrt", True)  # or it would follow the first caller
    compiled = numba.njit(nogil=True, error_model="numpy", pipeline_class=_Restrict, **options)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:  # numba found no folder that it can write
        compiled._cache = _NoCache()
    return compiled


def stage(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that cannot allocate, and so counts no references: it works only on its caller's arrays."""
    compiled: Any = kernel(function, _nrt=False)
    # Left alone, numba compiles a callee again for each constant that a caller passes.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda arguments, keywords: resolve(tuple(map(unliteral, arguments)), keywords)
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function as part of the kernels that call it."""
    without_wrappers: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, error_model="numpy", **without_wrappers)(function)


def spliced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Paste a function into its callers before they are typed. Only so can a stage get a view of an array back."""
    return numba.njit(inline="always")(function)
