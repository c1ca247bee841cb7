"""Turns preprocessed CUDA into plain C++, in terms of `toolkit/include/cuda_lint/stubs.h`.

A kernel becomes a stub that hands its arguments to the simulator, and a launch a call of that stub. Code that only the
device runs is taken out, since it may hold PTX or name what only the device has.
"""

from __future__ import annotations

import hashlib
import json
import mmap
import re
import sys
from collections import Counter

from cuda_lint_grammar.preprocess.tokens import is_word
from cuda_lint_grammar.syntax import declarations as syntax
from cuda_lint_grammar.syntax import keywords
from cuda_lint_grammar.syntax.stream import Run, Stream

from ..._errors import UsageError
from ..._project.paths import shown_path
from ..layout import STUB_FILE
from . import lambdas
from .declarations import Declarations, Function, parameter_name, parameters, spelled
from .description import UnitDescription
from .host_text import MARKERS, HostText

_ON_DEVICE = frozenset({"__device__", "__constant__", "__managed__"})
# The simulator hears of every unit before the constructor of any variable can use the device.
_PREAMBLE = (
    'static const char __cl_unit[] = %s; extern "C" void __clAddUnit(const char*, int, char**);'
    " __attribute__((constructor(102))) static void __cl_add_unit(int count, char** words)"
    " { __clAddUnit(__cl_unit, count, words); }"
)
_DEVICE_LIBRARY = re.compile(r".*/include/cuda_lint/device/(\w+\.cuh)")
_TRAP = "{ __builtin_trap(); }"
_UNNAMED = (syntax.CONSTRUCTOR, syntax.DESTRUCTOR)
# A managed variable has its pages to itself, so that they can be protected while a kernel may be using it.
_MANAGED_SECTION = "__DATA,__cl_managed" if sys.platform == "darwin" else "__cl_managed"
_MANAGED = f'__attribute__((section("{_MANAGED_SECTION}"), aligned({mmap.PAGESIZE})))'


def host_source(preprocessed: str, description: UnitDescription) -> str:
    """The C++ for the host's compiler. It completes the description, and holds it. Raises `UsageError`."""
    text = HostText(preprocessed)
    declarations = Declarations(text.stream)
    on_device = [each for each in declarations.functions if not declarations.runs_on_host(each)]
    kernels = [each.declaration for each in on_device if "__global__" in each.declaration.specifiers]
    _make_stubs(text, kernels)
    _take_out(text, kernels, [each for each in on_device if "__global__" not in each.declaration.specifiers])
    _register_variables(text, declarations)
    templates = (each.declaration for each in declarations.variables if each.declaration.template)
    description.has_variable_templates = any(each.specifiers & _ON_DEVICE for each in templates)
    description.lambdas = _make_closures(text, declarations, description)
    description.libraries = [found[1] for each in text.paths if (found := _DEVICE_LIBRARY.fullmatch(each))]
    for at in text.stream.occurrences("<<<"):
        _rewrite_launch(text, at)
    for at, word in enumerate(text.stream.texts):
        if word in MARKERS:
            text.replace_token(at, "")
    literal = json.dumps(description.encoded()).replace("?", "\\?")
    return text.edited(_PREAMBLE % literal)


def _whole_body(body: Run) -> Run:
    return Run(body.stream, body.start - 1, body.end + 1)


def _make_stubs(text: HostText, kernels: list[syntax.FunctionDeclaration]) -> None:
    counts: Counter[str] = Counter()
    for kernel in kernels:
        if kernel.body:
            name = f"{kernel.name} {counts[kernel.name]}"
            counts[kernel.name] += 1
            arguments = "".join(f", {_address_of(each)}" for each in parameters(kernel.parameters))
            stub = (
                f'{{ static const ::__cl::Kernel __cl_kernel = {{__cl_unit, "{name}", __PRETTY_FUNCTION__}};'
                f" ::__cl::stub(__cl_kernel{arguments}); }}"
            )
            text.replace(_whole_body(kernel.body), text.unattributed(stub, kernel.body.start - 1, STUB_FILE))


def _address_of(parameter: Run) -> str:
    """The expression for where a parameter's bytes are. Those of a reference are the address that it holds."""
    texts, at = parameter.stream.texts, parameter_name(parameter)
    if at is None:
        return "(::__cl::Unnamed*)0"
    address = f"__builtin_addressof({texts[at]})"
    is_reference = [each for each in texts[parameter.start : at] if each not in keywords.IGNORED | {"..."}][-1] == "&"
    return (f"::__cl::held({address})" if is_reference else address) + "..." * (texts[at - 1] == "...")


def _take_out(text: HostText, kernels: list[syntax.FunctionDeclaration], functions: list[Function]) -> None:
    """Drops the device's functions, but for the heads of those that the host's code may name."""
    words = list(text.stream.texts)
    for _, start, end in (*(each.body for each in kernels if each.body), *(f.declaration.extent for f in functions)):
        words[start:end] = [""] * (end - start)
    named, dropped = set(words), [each.declaration for each in functions]
    while kept := [each for each in dropped if _may_be_needed(each, named)]:
        dropped = [each for each in dropped if each not in kept]
        for each in kept:
            named.update(_head_of(each).texts)
            _empty(text, each)
    for each in dropped:
        text.replace(each.extent, "")


def _may_be_needed(function: syntax.FunctionDeclaration, named: set[str]) -> bool:
    is_implicit = not function.name.isidentifier() or function.name.startswith("operator")
    return is_implicit or function.name in named or "virtual" in function.specifiers or _overrides(function)


def _overrides(function: syntax.FunctionDeclaration) -> bool:
    return not {"override", "final"}.isdisjoint(_head_of(function).texts)


def _head_of(function: syntax.FunctionDeclaration) -> Run:
    """What stays of a function. One that is `constexpr` stays whole, since the host may need its value."""
    if function.body is None or "constexpr" in function.specifiers:
        return function.extent
    return function.extent._replace(end=function.body.start)


def _empty(text: HostText, function: syntax.FunctionDeclaration) -> None:
    if function.body is None or "constexpr" in function.specifiers:
        return
    body = _whole_body(function.body)
    if not function.initializers:
        text.replace(body, "{}" if function.name in _UNNAMED else _TRAP)
    elif function.qualifier:
        text.replace(function.extent, "")
    else:
        text.replace(body._replace(start=function.initializers.start - 1), ";")


def _register_variables(text: HostText, declarations: Declarations) -> None:
    for number, (name, declaration, namespaces) in enumerate(declarations.variables):
        specifiers, tokens = declaration.specifiers, declaration.tokens
        is_defined = "extern" not in specifiers or "=" in tokens.texts
        if specifiers.isdisjoint(_ON_DEVICE) or "__shared__" in specifiers or declaration.template or not is_defined:
            continue
        is_managed = "__managed__" in specifiers
        if is_managed:
            text.insert_before(tokens.start + tokens.texts.index("__managed__"), f"{_MANAGED} ")
        arguments = f'"{"::".join([*namespaces, name])}", __builtin_addressof({name}), sizeof {name}, {is_managed:d}'
        text.insert_after(tokens.end, f" static ::__cl::Variable __cl_variable_{number}(__cl_unit, {arguments});")


def _make_closures(text: HostText, declarations: Declarations, description: UnitDescription) -> list[lambdas.Lambda]:
    found = []
    first_number = int(hashlib.sha256(description.encoded().encode()).hexdigest()[:12], 16)
    for number, written in enumerate(lambdas.find(declarations, text.path_of), first_number):
        whole = Run(text.stream, written.captures.start - 1, written.body.end + 1)
        if any(each.texts[:1] == ["&"] for each in written.captures.items()):
            raise _error(text, whole.start, "a __device__ lambda cannot capture by reference")
        described, before, after = lambdas.for_host(written, number, declarations)
        found.append(described)
        if "__host__" in written.head.texts:
            text.insert_before(whole.start, before)
            text.insert_after(whole.end - 1, after)
        elif "->" in written.head.texts:  # the host may ask for the type of its result
            text.replace(whole, f"{before}[] {spelled(written.head).replace('__device__', '')} {_TRAP}{after}")
        else:
            text.replace(whole, f"{before}::__cl::DeviceOnly(){after}")
    return found


def _rewrite_launch(text: HostText, opener: int) -> None:
    """Turns `kernel<<<sizes>>>(arguments)` into `(Configuration(sizes), kernel(arguments))`."""
    stream = text.stream
    texts, at = stream.texts, opener + 1
    if texts[opener - 1] == "operator":  # `operator<<<T>`
        return
    while texts[at : at + 4] != [">", ">", ">", "("]:
        if texts[at] in (";", ")", "}", ""):
            raise _error(text, opener, "this launch has no '>>>' with arguments after it")
        at = stream.skip_angles(at + 1, len(texts)) if texts[at] in keywords.CASTS else stream.skip(at)
    callee = Run(stream, _callee_start(stream, opener), opener)
    text.replace(callee._replace(end=opener + 1), "(::__cl::Configuration(")
    text.replace(Run(stream, at, at + 3), f"), {spelled(callee)}")
    text.insert_after(stream.partner[at + 3], ")")


def _callee_start(stream: Stream, end: int) -> int:
    """Where the postfix expression starts that ends before `end`, such as `ns::sum<float>` or `table[i].kernel`."""
    texts, at = stream.texts, end - 1
    while True:
        if texts[at] in (")", "]", ">"):
            at = _opener_of(texts, at)
            is_suffix = texts[at] != "(" or stream.is_name(at - 1) or texts[at - 1] in (">", "]")
            if is_suffix:
                at -= 1
                continue
        at -= texts[at - 1] == "template"
        if texts[at - 1] == "::" and not (stream.is_name(at - 2) or texts[at - 2] == ">"):
            return at - 1
        if texts[at - 1] not in ("::", ".", "->"):
            return at
        at -= 2


def _opener_of(texts: list[str], at: int) -> int:
    closer, depth = texts[at], 0
    opener = {")": "(", "]": "[", ">": "<"}[closer]
    while at > 0:
        if closer == ">" and texts[at] in (")", "]"):
            at = _opener_of(texts, at)
        depth += (texts[at] == closer) - (texts[at] == opener and (closer != ">" or is_word(texts[at - 1])))
        if not depth:
            break
        at -= 1
    return at


def _error(text: HostText, at: int, problem: str) -> UsageError:
    token = text.stream.tokens[at]
    return UsageError(f"{shown_path(text.path_of(token))}:{text.line_of(token)}: {problem}")
