"""The translator gives numba's results where C's own rules would not, and refuses what is outside its subset."""

import ctypes
import inspect
import itertools
import subprocess

import numba
import numpy as np
import pytest
from numpy import absolute, add, int8, int16, int32, invert, maximum, multiply, right_shift, subtract, uint8, uint64

from auricle.hw import ToolError
from auricle.hw.tools.c.arrays import Array, side
from auricle.hw.tools.c.package import support
from auricle.hw.tools.c.program import Program
from auricle.hw.tools.c.scalars import variable
from auricle.sim.tools import toolchain

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-O2"]
PAIRS = [("int32", "int32"), ("uint8", "uint8"), ("int16", "uint16"), ("uint32", "int8"), ("uint32", "uint32")]


def operators(a, b, out):
    out[0], out[1], out[2], out[3] = a + b, a - b, a * b, (a - b) >> 3
    out[4], out[5], out[6], out[7] = a << 20, a >> 31, a << (b & 15), a >> (b & 63)
    out[8], out[9], out[10], out[11] = a & b, a | b, a ^ b, ~a + 1
    out[12], out[13], out[14] = a // ((b & 7) + 1), (a & 255) % 7, -int32(a)
    out[15], out[16], out[17] = a < b, -5 <= np.int64(a) - b < 200, not a or (b > 3 and a != b)
    out[18], out[19], out[20], out[21] = (
        min(a, b),
        max(a, b),
        abs(np.int64(a) - b) + (int(a) - b >> 1 & 1 << 62),
        a if b & 1 else b,
    )
    out[22], out[23], out[24], out[25] = add(a, b), subtract(a, b), multiply(a, b), maximum(a, b)
    out[26], out[27], out[28] = invert(a), absolute(int16(b)), right_shift(int32(a), int32(b & 31))
    out[29], out[30], out[31] = int8(a), uint8(a + b), uint64(a) * uint64(0x0101010101010101) >> uint64(56)
    long = int8(1)
    for turn in range(3):
        long = long * 300 + a
        if turn == 1:
            long = int8(long)
    out[32] = long


def translated(function, arguments):
    program = Program()
    call = program.function(function, arguments).call(arguments)
    constants, functions = program.needed(call)
    return "\n".join([support(functions), *constants, *functions]), call


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_arithmetic_is_numbas_at_the_ends_of_each_type(first, second, tmp_path):
    arguments = [variable("a", first), variable("b", second), Array("out", "int64", (side("33"),))]
    code, call = translated(operators, arguments)
    (tmp_path / "a.c").write_text(f"{code}\nvoid run(int64_t a, int64_t b, int64_t *out) {{ {call}; }}\n")
    subprocess.run([toolchain.compiler(), *STRICT, "-shared", "-fPIC", "a.c", "-o", "a.so"], cwd=tmp_path, check=True)
    run, reference = ctypes.CDLL(str(tmp_path / "a.so")).run, numba.njit(operators)

    def samples(dtype):
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        return np.array([least, least + 1, 0, 1, 37, most - 1, most, *np.linspace(least, most, 12)], dtype)

    for a, b in itertools.product(samples(first), samples(second)):
        ours, theirs = np.zeros((2, 33), np.int64)
        run(ctypes.c_int64(a), ctypes.c_int64(b), ctypes.c_void_p(ours.ctypes.data))
        reference(a, b, theirs)
        assert ours.tolist() == theirs.tolist(), (a, b)


def a_float(out):
    out[0] = 1
    out[1] = 0.5 * out[0]  # refused


def a_true_division(out):
    out[0] = out[1] / 2  # refused


def a_recursion(out):
    if out[0]:
        a_recursion(out[1:])  # refused


def an_allocation(out):
    out[0] = np.empty(len(out), np.int32)[0]  # refused


def a_library(out):
    out[0] = np.sum(out)  # refused


def a_whole_array(out):
    out[:] = out + 1  # refused


def a_stride(out):
    out[::2] = 0  # refused


def a_swap(out):
    out[0], out[1] = out[1], out[0]  # refused


def a_counter_after_its_loop(out):
    for i in range(3):
        out[i] = 0
    out[0] = i  # refused


def a_changed_counter(out):
    for i in range(3):
        i += 1  # refused  # noqa: PLW2901


def a_falling_range(out):
    for i in range(3, 0, -1):  # refused
        out[i] = 0


def a_signed_remainder(out):
    out[0] = out[1] % 3  # refused


def clear(out):
    out[0] = 0
    return 1


def a_write_within_a_condition(out):
    while out[1] and clear(out):  # refused
        out[1] -= 1


def an_exception(out):
    raise ValueError  # refused


@pytest.mark.parametrize(
    "function",
    [each for each in list(globals().values()) if getattr(each, "__name__", "").startswith(("a_", "an_"))],
)
def test_what_is_outside_the_subset_is_refused_by_file_and_line(function):
    lines, first = inspect.getsourcelines(function)
    [line] = [number for number, text in enumerate(lines, first) if "# refused" in text]
    with pytest.raises(ToolError, match=rf"test_translation\.py:{line}: cannot translate"):
        translated(function, [Array("out", "int32", (side("length"),))])
