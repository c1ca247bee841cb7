"""Models of the calls that compile and launch kernels: CuPy, PyCUDA, PyTorch, cuda.core and the driver's bindings."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cuda_lint_ir.structs import replace

from ..text import Text
from . import arrays, formatting, members, methods, operators, terms
from .machine import Machine
from .terms import Term, Unknown, Value
from .values import ABSENT, Array, Buffer, Class, Contents, External, Instance, Kernel, Launch, Program, contained

if TYPE_CHECKING:
    from .calls import Arguments

_SUCCESS = External("cuda.CUDA_SUCCESS")  # the bindings give a status with every result
_CONFIGURATION = Class("LaunchConfig", [], {}, [])
_LIMITS = {
    "maxthreadsperblock": "cudaDevAttrMaxThreadsPerBlock",
    "multiprocessorcount": "cudaDevAttrMultiProcessorCount",
    "maxthreadspermultiprocessor": "cudaDevAttrMaxThreadsPerMultiProcessor",
    "maxsharedmemoryperblock": "cudaDevAttrMaxSharedMemoryPerBlock",
    "sharedmemperblock": "cudaDevAttrMaxSharedMemoryPerBlock",
    "maxsharedmemoryperblockoptin": "cudaDevAttrMaxSharedMemoryPerBlockOptin",
    "sharedmemoryperblockoptin": "cudaDevAttrMaxSharedMemoryPerBlockOptin",
    "warpsize": "cudaDevAttrWarpSize",
    **{
        f"max{what}dim{axis}": f"cudaDevAttrMax{what.title()}Dim{axis.upper()}"
        for what in ("block", "grid")
        for axis in "xyz"
    },
}
OPT_IN = re.compile(r"max_?dynamic_?shared", re.IGNORECASE)
_COMPILERS = {
    "RawModule": ("code", None, "options"),
    "RawKernel": ("code", 2, "options"),
    "compile_with_cache": ("source", 1, "options"),
    "compile_using_nvrtc": ("source", 1, "options"),
    "SourceModule": ("source", 2, "options"),
    "_compile_kernel": ("kernel_source", None, "nvcc_options"),
}
"""For each call that takes a source first: that parameter's name, and the place and the name of the flags."""


def device_limit(name: str) -> Value:
    """The limit of the device that an attribute or a key asks for, in any library's spelling."""
    key = name.lower().replace("_", "").removeprefix("cudeviceattribute").removeprefix("cudadevattr")
    return terms.term("device", _LIMITS[key]) if key in _LIMITS else None


def call(callee: External, call: Arguments) -> Value:
    """`ABSENT` where there is no model. Names that only these libraries use count whatever they are imported from."""
    name, m = callee.last, call.m
    if name in _COMPILERS or (name in ("compile", "DynamicSourceModule") and callee.package == "pycuda"):
        source, at, flags = _COMPILERS.get(name, _COMPILERS["SourceModule"])
        given = call.get(0, source)
        if (path := call.get(None, "path")) is not ABSENT and given is ABSENT:
            given = methods.contents(path, call)
        program = _compiled(call, given, call.get(at, flags), call.get(None, "name_expressions"))
        program.takes_plain_arguments = callee.package == "pycuda" or name == "SourceModule"
        is_kernel = name in ("RawKernel", "_compile_kernel")
        return Kernel(program, call.get(1, "name", "kernel_name")) if is_kernel else program
    match name:
        case "load_inline":
            sources = m.for_each(call.get(2, "cuda_sources"), lambda each: _one_source(each, call))
            _compiled(call, sources, call.get(5, "extra_cuda_cflags"))
            return call.unknown()
        case "Program" if callee.package in ("cuda", "pynvrtc", "Program"):
            return _compiled(call, call.get(0, "code", "src"), call.get(2, "options"))
        case "ProgramOptions":
            return _flags_of_options(call)
        case "LaunchConfig":
            names = [("grid",), ("cluster",), ("block",), ("shmem_size",), ("cooperative_launch", "is_cooperative")]
            given = {
                each[0]: call.get(at if len(call.positional) != 2 else {0: 0, 2: 1}.get(at), *each)
                for at, each in enumerate(names)
            }
            if call.keywords.keys() - {"stream", *(name for each in names for name in each)}:
                given["shmem_size"] = Unknown("the dynamic shared size")  # another version may spell it so
            return Instance(_CONFIGURATION, {key: each for key, each in given.items() if each is not ABSENT}, m.path)
        case "launch" if callee.package == "cuda":
            return _launch_configured(call)
        case "get_function" | "get_kernel":
            return _kernel_named(call.get(0, "name"), call)
        case "get_attribute" | "getDeviceAttribute" | "deviceGetAttribute" if _is_limit(call.get(0)):
            return call.get(0)
    return _binding(re.sub(r"^hip(?=rtc)", "nv", name), call)


def _is_limit(value: Value) -> bool:
    return isinstance(value, Term) and value.op == "device"


def _binding(name: str, call: Arguments) -> Value:
    """A call of NVRTC or of the driver."""
    first = call.get(0)
    match name:
        case "nvrtcCreateProgram":
            return _SUCCESS, _compiled(call, first, ())
        case "nvrtcCompileProgram" if isinstance(first, Program):
            first.flags = call.get(2)
        case "nvrtcAddNameExpression" if isinstance(first, Program):
            first.instances = (*members.some_items(first.instances)[0], call.get(1))
        case "nvrtcGetLoweredName":
            return _SUCCESS, call.get(1)
        case "cuModuleGetFunction" | "cuLibraryGetKernel" | "hipModuleGetFunction":
            kernel = _kernel_named(call.get(1), call)
            return _SUCCESS, call.unknown() if kernel is ABSENT else kernel
        case "cuKernelGetFunction":
            return _SUCCESS, first
        case "cuMemAlloc" | "cudaMalloc" | "cuMemAllocAsync" if terms.is_number(first):
            return _SUCCESS, Array((first,), arrays.BYTE, Contents.UNWRITTEN, call.m.epoch)
        case "cuDeviceGetAttribute" | "cudaDeviceGetAttribute" if _is_limit(first):
            return _SUCCESS, first
        case "cuFuncSetAttribute" if isinstance(first, Kernel):
            set_kernel_attribute(call.m, first, getattr(call.get(1), "name", ""), call.get(2))
        case "cuLaunchKernel" | "cuLaunchCooperativeKernel" if len(call.positional) > 9:
            sizes, given = call.positional[1:8], call.positional[9]
            pair = members.items(given) if isinstance(given, tuple) and len(given) == 2 else None
            values = pair[0] if pair and all(isinstance(each, tuple) for each in pair) else Unknown("the arguments")
            _launch(call, first, tuple(sizes[:3]), tuple(sizes[3:6]), sizes[6], values, "Cooperative" in name)
        case _ if name.startswith("nvrtc"):
            return (_SUCCESS, call.unknown()) if name.endswith("Size") else call.unknown()
        case _:
            return ABSENT
    return (_SUCCESS,)


def without_status(call: Arguments) -> Value:
    """The result of a helper out of sight that is handed a binding's status and result, as such helpers unwrap them."""
    match call.positional:
        case [(status, *results)] if status is _SUCCESS:
            return results[0] if results else None
    return ABSENT


def _one_source(sources: Value, call: Arguments) -> Value:
    if members.items(sources) is None or isinstance(sources, Text):
        return sources
    return methods.call(Text.made("\n"), "join", replace(call, positional=[sources]))


def _compiled(call: Arguments, source: Value, flags: Value, instances: Value = ()) -> Program:
    program = Program(source, flags, call.span, call.m.path, instances=instances)
    call.m.records.programs.append(program)
    return program


def _flags_of_options(call: Arguments) -> Value:
    """The compiler's flags for cuda.core's `ProgramOptions`."""
    flags: list[Value] = []
    for keyword, flag in ("define_macro", "-D"), ("include_path", "-I"), ("arch", "-arch="):
        given = call.get(None, keyword)
        is_one = isinstance(given, Text) or (
            flag == "-D" and isinstance(given, tuple) and isinstance(given[:1] and given[0], Text)
        )
        for each in [given] if is_one else members.some_items(given)[0]:
            parts = [each[0], Text.made("="), each[-1]] if isinstance(each, tuple) and each else [each]
            flags.append(Text.joined(map(formatting.formatted, [Text.made(flag), *parts])))
    return tuple(flags)


def _kernel_named(name: Value, call: Arguments) -> Value:
    """The kernel of the latest program that has one of this name, for a module whose making was not followed."""
    plain = re.match(r"\w+", name.string) if isinstance(name, Text) else None
    for program in reversed(call.m.records.programs) if plain else ():
        texts = (each.string for each in contained(program.source) if isinstance(each, Text))
        if plain and any(re.search(rf"\b{plain[0]}\s*\(", each) for each in texts):
            return Kernel(program, name)
    return ABSENT


def method(receiver: Kernel | Program, name: str, call: Arguments) -> Value:
    if isinstance(receiver, Program):
        if name in ("get_function", "get_kernel"):
            return Kernel(receiver, call.get(0, "name"))
        if name == "compile":
            receiver.instances = call.get(1, "name_expressions", default=receiver.instances)
            return receiver
        return call.unknown()
    rest = replace(call, positional=call.positional[1:])
    match name:
        case "set_attribute" | "set_shared_memory_config":
            which = "max_dynamic_shared" if name != "set_attribute" else getattr(call.get(0), "name", "")
            set_kernel_attribute(call.m, receiver, which, call.values[-1] if call.values else ABSENT)
        case "prepare":
            receiver.prepared_block = call.get(None, "block")
            receiver.prepared_shared = call.get(None, "shared", default=0)
            return receiver
        case "prepared_call" | "prepared_timed_call" | "prepared_async_call":
            block = receiver.prepared_block
            if block is ABSENT:
                block, rest = rest.get(0), replace(rest, positional=rest.positional[1:])
            given = rest.positional[name == "prepared_async_call" :]
            shared = call.get(None, "shared_size", default=receiver.prepared_shared)
            _launch(call, receiver, call.get(0), block, shared, None if call.has_more_positional else tuple(given))
        case "__call__":
            return call_kernel(receiver, call)
    return call.unknown()


def set_kernel_attribute(m: Machine, kernel: Kernel, name: str, value: Value) -> None:
    if OPT_IN.search(name) and terms.is_number(value):
        kernel.shared_limit = value


def call_kernel(kernel: Kernel, call: Arguments) -> Value:
    if kernel.program.takes_plain_arguments:
        grid, block = call.get(None, "grid", default=1), call.get(None, "block")
        given = None if call.has_more_positional else tuple(call.positional)
        _launch(call, kernel, grid, block, call.get(None, "shared", default=0), given)
    else:
        grid, block = call.get(0, "grid", default=1), call.get(1, "block", default=1)
        _launch(call, kernel, grid, block, call.get(3, "shared_mem", default=0), call.get(2, "args", default=()))
    return call.unknown()


def _launch_configured(call: Arguments) -> Value:
    """cuda.core's `launch`, which has taken its kernel first or after a stream."""
    at = next((at for at, each in enumerate(call.positional[:3]) if isinstance(each, Instance)), None)
    configuration = call.positional[at] if at is not None else None
    if at is None or not isinstance(configuration, Instance) or configuration.of is not _CONFIGURATION:
        return ABSENT
    is_first = any(isinstance(each, Kernel) for each in terms.alternatives(call.positional[0]))
    kernel, given = call.get(0 if is_first else at + 1), call.positional[at + 1 + (not is_first) :]
    parts = configuration.attributes
    grid, block = parts.get("grid", 1), parts.get("block", 1)
    if parts.get("cluster") is not None:  # the grid then counts clusters
        grid = Unknown("grid")
    is_cooperative = operators.truth(parts.get("cooperative_launch", False)) is not False
    arguments = None if call.has_more_positional else tuple(given)
    _launch(call, kernel, grid, block, parts.get("shmem_size") or 0, arguments, is_cooperative)
    return None


def _launch(
    call: Arguments, kernel: Value, grid: Value, block: Value, shared: Value, given: Value, is_cooperative: bool = False
) -> None:
    m = call.m

    def record(kernel: Value, name: Value, grid: Value, block: Value, given: Value) -> None:
        assert isinstance(kernel, Kernel)
        items = members.items(given)
        arguments = None if items is None else tuple(_argument(m, each) for each in items)
        grid, block = (tuple(members.items(each) or ()) or each for each in (grid, block))
        limit = kernel.shared_limit
        launch = Launch(name, grid, block, shared, arguments, limit, is_cooperative, m.path, call.span, m.is_probing)
        kernel.program.launches.append(launch)

    def with_kernel(kernel: Value) -> None:
        if isinstance(kernel, Kernel) and not m.expects_failure:
            m.for_each_of((kernel.name, grid, block, given), lambda *parts: record(kernel, *parts))

    m.for_each(kernel, with_kernel)
    m.launch_count += 1
    m.touch((given, *call.values))


def _argument(m: Machine, value: Value) -> Value:
    value = terms.narrowed(value, m.path)
    if isinstance(value, Array):
        return Buffer(value, value.contents if value.epoch == m.epoch else Contents.UNKNOWN)
    return value if terms.is_number(value) or value is None else Unknown("an argument")
