"""Where a declaration was written."""

import os
import sys
from dataclasses import dataclass
from functools import cache
from types import FrameType

_DSL_FOLDER = os.path.dirname(__file__) + os.sep


@dataclass(frozen=True)
class Origin:
    file: str
    line: int

    def __str__(self) -> str:
        path = os.path.realpath(self.file)
        return f"{path.removeprefix(os.getcwd() + os.sep)}:{self.line}"


def here() -> Origin:
    """The nearest caller outside the DSL and the code that dataclasses generates."""
    frame: FrameType = sys._getframe(1)
    while _is_plumbing(frame.f_code.co_filename) and (caller := frame.f_back):
        frame = caller
    return _origin(frame.f_code.co_filename, frame.f_lineno)


_origin = cache(Origin)


@cache
def _is_plumbing(file: str) -> bool:
    return file.startswith(_DSL_FOLDER) or file == "<string>" or file.endswith(os.sep + "dataclasses.py")
