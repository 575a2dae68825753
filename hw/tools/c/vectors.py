"""What `make check` expects: a checksum of each array that each stage writes, call by call.

The block diagrams run as plain Python here, around the same compiled stages, so that each call can be watched. The
final outputs come from `golden.extract` and `golden.read` themselves.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden import Config, Output, pipeline, reader
from auricle.golden.config import READINGS
from auricle.golden.contract.streams import FIELDS
from auricle.golden.filters import weights_of
from auricle.hw.tools.c.source import is_sequencer, python_function, source_of

Picture = NDArray[np.uint8]


def _line(label: str, array: NDArray[Any]) -> str:
    return f"{label} {zlib.crc32(array.tobytes()):08x}"


class Recorder:
    def __init__(self, written: Mapping[FunctionType, list[bool]], config: Config) -> None:
        self._written, self._config = written, config
        self._lines: list[str] = []

    def extract(self, file: str, frame: Picture) -> Iterator[str]:
        features = golden.extract(frame[None], self._config)
        room = np.zeros((pipeline.PLANES, *np.add(frame.shape, 2)), np.int16)
        outputs = (np.zeros_like(features[each]) for each in (Output.EQUALIZED, Output.CHAINCODE, Output.ORIENTATION))
        yield self._heading("extract", file, frame)
        yield from self._stages(pipeline.run_core, frame[None].copy(), self._config, room, *outputs)
        yield from (_line(f"result.{FIELDS[output]}", features[output]) for output in Output.ALL)

    def read(self, file: str, picture: Picture) -> Iterator[str]:
        ears = golden.read(picture, self._config, Output.ALL).ears
        buffers = weights_of(), reader.make_memory(), reader.make_ears()
        yield self._heading("read", file, picture)
        yield from self._stages(reader.run_reader, picture.copy(), self._config, Output.ALL, *buffers)
        yield _line("result.count", np.array(len(ears), np.int32))
        for ear in ears:
            yield _line("result.detection", np.array([*ear.pose, ear.evidence], np.int32))
            yield from (_line(f"result.{FIELDS[output]}", ear.outputs[output]) for output in Output.ALL)

    def _heading(self, job: str, file: str, picture: Picture) -> str:
        height, width = picture.shape
        return " ".join(map(str, (job, file, width, height, *settings(self._config).values())))

    def _stages(self, diagram: Any, *arguments: Any) -> list[str]:
        self._lines = []
        self._interpreted(diagram)(*arguments)
        return self._lines

    def _interpreted(self, function: FunctionType) -> Callable[..., Any]:
        """Return a function as plain Python, with the stages that it calls watched."""
        names = dict(function.__globals__)
        for name in function.__code__.co_names:
            if callee := python_function(names.get(name)):
                compiled = source_of(callee).is_kernel and not is_sequencer(callee)
                names[name] = names[name] if compiled else self._interpreted(callee)
                if is_sequencer(function) and not is_sequencer(callee) and callee in self._written:
                    names[name] = self._watched(callee, names[name])
        return FunctionType(function.__code__, names)

    def _watched(self, stage: FunctionType, run: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any) -> Any:
            result = run(*arguments)
            for name, array, written in zip(source_of(stage).parameters, arguments, self._written[stage], strict=True):
                if written:
                    self._lines.append(_line(f"{stage.__name__}.{name}", array))
            return result

        return watched


def settings(config: Config) -> dict[str, int]:
    """Return the members of the C's struct, in order."""
    return {
        name: READINGS[name].index(value) if name in READINGS else int(value) for name, value in vars(config).items()
    }
