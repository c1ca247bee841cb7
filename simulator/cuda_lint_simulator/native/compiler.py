"""Compiles the engine with Numba, to object code that needs nothing but the C library.

Each function is typed by its annotations and lowered once, and all are then optimised together. Compiling them as
separate dispatchers would optimise each again inside every caller.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, compiler, registry, typing
from numba.core.compiler_lock import global_compiler_lock

from ..engine import matrix_primitives, primitives, scheduler
from . import matrix_twins, twins
from .heap import layout
from .library import ADVANCE, RELEASE, target_machine
from .numba_types import LANES, WORD, Address, define, numba_type, teach_numba
from .vectors import Routine, vector_module

Function = Callable[..., Any]

_PACKAGE = __name__.partition(".")[0]
_BUILT_IN: tuple[Function, ...] = (
    primitives.lanes_in,
    primitives.new,
    primitives.new_table,
    twins.address_of,
    twins.list_at,
    twins.run_out_of_memory,
)
_TWINS = {primitives.__name__: twins, matrix_primitives.__name__: matrix_twins}
_ENTRIES: dict[str, Function] = {ADVANCE: scheduler.advance, RELEASE: twins.release}


class _Collector(codegen.CodeLibrary):  # type: ignore[misc]
    """Takes the IR that Numba makes, and leaves it unoptimised."""

    def __init__(self, generator: Any) -> None:
        super().__init__(generator, "engine")
        self.texts: dict[str, None] = {}
        self.names: dict[str, str] = {}  # for each function's mangled name, the one that its callers use

    def add_ir_module(self, module: Any) -> None:
        self.texts[cgutils.normalize_ir_text(str(module))] = None

    def add_linking_library(self, library: Any) -> None:
        library._ensure_finalized()
        self.texts[library.get_llvm_str()] = None

    def finalize(self) -> None:
        raise TypeError("the engine is linked by `compile_engine`")

    get_function = get_llvm_str = get_asm_str = finalize


def compile_engine() -> bytes:
    with global_compiler_lock:
        context = registry.cpu_target.target_context
        functions = _declared()
        context.refresh()
        collector = _Collector(context.codegen())
        for function in functions:
            _lower(function, collector)
        collector.add_ir_module(_entry_module(context))
        collector.add_ir_module(vector_module())
        return _object_code(list(collector.texts), collector.names)


def _twin(function: Function) -> Function:
    module = _TWINS.get(function.__module__)
    twin: Function = getattr(module, function.__name__) if module else function
    return twin


def _callees(function: Function) -> Iterator[Function]:
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if inspect.isfunction(value) and value.__module__.startswith(_PACKAGE) and value not in _BUILT_IN:
            yield value


def _signature(function: Function) -> Any:
    *parameters, result = map(numba_type, function.__annotations__.values())
    return typing.signature(result, *parameters)


def _symbol(function: Function) -> str:
    return f"{function.__module__}.{function.__name__}"


def _call(context: Any, builder: Any, function: Function, arguments: Any) -> tuple[Any, Any]:
    signature, module = _signature(function), builder.module
    kind = context.call_conv.get_function_type(signature.return_type, signature.args)
    callee = cgutils.get_or_insert_function(module, kind, _symbol(function))
    status, result = context.call_conv.call_function(builder, callee, signature.return_type, signature.args, arguments)
    return status, result


def _call_and_unwind(context: Any, builder: Any, function: Function, arguments: Any) -> Any:
    status, result = _call(context, builder, function, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


@cache
def _declared() -> list[Function]:
    """Tells Numba of every function that the entries reach, and gives those that it is to compile."""
    teach_numba()
    _declare_built_ins()
    reached = [*_ENTRIES.values(), twins.allocate]
    for function in reached:
        reached += [callee for callee in dict.fromkeys(_callees(_twin(function))) if callee not in reached]
        _declare(function)
    for routine in Routine.defined:
        _declare_routine(routine)
    return list(dict.fromkeys(map(_twin, reached)))


def _declare(function: Function) -> None:
    twin = _twin(function)
    define(
        function,
        lambda *_: _signature(twin),
        (types.VarArg(types.Any),),
        lambda context, builder, _, arguments: _call_and_unwind(context, builder, twin, arguments),
    )


def _declare_routine(routine: Routine) -> None:
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.call(cgutils.get_or_insert_function(builder.module, routine.type, routine.symbol), arguments)

    signature = typing.signature(types.int64, *[types.int64] * len(routine.type.args))
    define(routine, lambda *_: signature, (types.VarArg(types.Any),), call)


def _declare_built_ins() -> None:
    def same(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    def new(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = WORD(8 * len(layout(signature.args[1].record)))
        return _call_and_unwind(context, builder, twins.allocate, [arguments[0], size])

    def new_table(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call_and_unwind(context, builder, twins.allocate, [arguments[0], builder.mul(arguments[2], WORD(8))])

    def unwind(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.call_conv.return_exc(builder)
        builder.position_at_end(builder.append_basic_block())
        return context.get_dummy_value()

    def type_new(vm: Any, kind: Any) -> Any:
        return typing.signature(Address(kind.record), vm, kind)

    def type_new_table(vm: Any, kind: Any, length: Any) -> Any:
        return typing.signature(Address(f"list[{kind.record}]"), vm, kind, types.int64)

    anything = (types.VarArg(types.Any),)
    define(primitives.lanes_in, lambda _: typing.signature(LANES, types.int64), anything, same)
    define(twins.address_of, lambda _: _signature(twins.address_of), anything, same)
    define(twins.list_at, lambda _: _signature(twins.list_at), anything, same)
    define(twins.run_out_of_memory, lambda: typing.signature(types.none), anything, unwind)
    define(primitives.new, type_new, anything, new)
    define(primitives.new_table, type_new_table, anything, new_table)


def _lower(function: Function, collector: _Collector) -> None:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model = "numpy"
    signature, target = _signature(function), registry.cpu_target
    result = compiler.compile_extra(
        target.typing_context,
        target.target_context,
        function,
        signature.args,
        signature.return_type,
        flags,
        {},
        collector,
    )
    collector.names[result.fndesc.mangled_name] = _symbol(function)


def _entry_module(context: Any) -> Any:
    """C functions that take the machine's address, and give 0 unless memory ran out."""
    module = ir.Module("entries")
    for name, function in _ENTRIES.items():
        entry = ir.Function(module, ir.FunctionType(ir.IntType(32), [WORD]), name)
        builder = ir.IRBuilder(entry.append_basic_block())
        status, _ = _call(context, builder, function, entry.args)
        builder.ret(builder.zext(status.is_error, ir.IntType(32)))
    return module


def _object_code(texts: list[str], names: dict[str, str]) -> bytes:
    machine = target_machine()
    module = llvm.parse_assembly("")
    for text in texts:
        part = llvm.parse_assembly(text)
        part.triple = module.triple = machine.triple
        part.data_layout = module.data_layout = str(machine.target_data)
        for function in part.functions:
            if function.name in names:
                function.name = names[function.name]
        module.link_in(part)
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name not in _ENTRIES:
            each.linkage = "internal"
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    return code
