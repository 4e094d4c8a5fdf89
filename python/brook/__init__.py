"""Run Brook kernels on NumPy arrays, on any OpenCL device.

>>> m = brook.compile("kernel void twice(float x<>, out float r<>) { r = 2 * x; }")
>>> m.twice(np.arange(3, dtype=np.float32)).numpy()
array([0., 2., 4.], dtype=float32)
"""

from . import _magic, _native
from ._devices import Device, device, devices, finish, use_device
from ._errors import CompileError, CompileWarning, Error, ShapeError
from ._kernel import Kernel
from ._library import (
    argmax,
    compact,
    exclusive_scan,
    inclusive_scan,
    inclusive_scan_by_key,
    lower_bound,
    maximum,
    minimum,
    reduce_by_key,
    sort,
    sort_by_key,
    sum,
)
from ._magic import load_ipython_extension
from ._module import Module, compile, load
from ._ranks import distribute, rank_count, this_rank
from ._stream import Stream, asstream

__version__: str = _native.lib.brook_version().decode().partition("-")[0]

__all__ = [
    "CompileError",
    "CompileWarning",
    "Device",
    "Error",
    "Kernel",
    "Module",
    "ShapeError",
    "Stream",
    "argmax",
    "asstream",
    "compact",
    "compile",
    "device",
    "devices",
    "distribute",
    "exclusive_scan",
    "finish",
    "inclusive_scan",
    "inclusive_scan_by_key",
    "load",
    "load_ipython_extension",
    "lower_bound",
    "maximum",
    "minimum",
    "rank_count",
    "reduce_by_key",
    "sort",
    "sort_by_key",
    "sum",
    "this_rank",
    "use_device",
]

# Tracebacks, help() and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__

_magic.register_if_interactive()
