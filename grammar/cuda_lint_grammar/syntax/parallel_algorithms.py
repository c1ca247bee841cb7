"""Turns a device lambda that is given to Thrust or Kokkos into an ordinary kernel and its launch.

`thrust::for_each(ARGUMENTS)` on line 12 becomes `line_12::launch(thrust::__cl_jobs::for_each(ARGUMENTS))`, and the
namespace `line_12` is put in front of the translation unit. The job, from the prelude, holds the lambda and says how
many items there are. All the new tokens stand where the algorithm's name does, so findings point at the call.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..preprocess.tokens import Token
from .stream import Run, Stream

ALGORITHMS = {
    "thrust": frozenset({"for_each", "for_each_n", "transform", "tabulate"}),
    "Kokkos": frozenset({"parallel_for", "parallel_reduce"}),
}
_KERNEL = """namespace SITE {
  template < class Job > __global__ void NAME ( Job job ) { job . run ( ) ; }
  template < class Job > auto launch ( Job job ) {
    if ( job . count > 0 ) NAME <<< ( job . count + 255 ) / 256 , 256 > > > ( job ) ;
    return job . finish ( ) ;
  }
}"""
_NOT_MODELLED = frozenset({"seq", "host", "Serial", "OpenMP", "TeamPolicy", "MDRangePolicy"})
_DEVICE_POLICIES = frozenset({"device", "par", "par_nosync"})
_FARTHEST_DECLARATION = 2000  # tokens between a lambda that is held in a variable and its use


def expand(stream: Stream) -> Stream:
    """The same tokens, with each such call rewritten."""
    calls = sorted(_calls(stream))
    if not calls:
        return stream
    front: list[Token] = []
    rest = stream.tokens[:]
    for number, at in reversed(list(enumerate(calls))):
        library, name = stream.texts[at], stream.tokens[at + 2]
        repeats = sum(stream.tokens[each + 2].span.line == name.span.line for each in calls[:number])
        site = f"line_{name.span.line}" + f"_{repeats + 1}" * bool(repeats)
        front += _tokens(_KERNEL.replace("SITE", site).replace("NAME", name.text), name)
        rest[at] = rest[at].respelled(f"{site} :: launch ( {library} :: __cl_jobs")
        rest[stream.partner[at + 3]] = rest[stream.partner[at + 3]].respelled(") )")
    changed = {each for at in calls for each in (at, stream.partner[at + 3])}
    for at in sorted(changed, reverse=True):
        rest[at : at + 1] = _tokens(rest[at].text, rest[at])
    return Stream(front + rest)


def _tokens(text: str, place: Token) -> list[Token]:
    return [place.respelled(word) for word in text.split()]


def _calls(stream: Stream) -> Iterator[int]:
    """Where each call of an algorithm with a device lambda starts."""
    texts = stream.texts
    for library, names in ALGORITHMS.items():
        for at in stream.occurrences(library):
            if texts[at + 1] == "::" and texts[at + 2] in names and texts[at + 3] == "(" and texts[at - 1] != "::":
                arguments = stream.inside(at + 3)
                if (start := _lambda(arguments)) is not None and _runs_on_device(library, arguments, start):
                    yield at


def _lambda(arguments: Run) -> int | None:
    """The index of the `[` of the lambda among the arguments, or of one that they name."""
    stream, texts = arguments.stream, arguments.stream.texts
    for item in reversed(list(arguments.items())):
        if texts[item.start] == "[":
            return item.start
        earlier = range(arguments.start, max(arguments.start - _FARTHEST_DECLARATION, 0), -1)
        for at in earlier if item.end == item.start + 1 and stream.is_name(item.start) else ():
            if texts[at] == texts[item.start] and texts[at + 1 : at + 3] == ["=", "["]:
                return at + 2
    return None


def _runs_on_device(library: str, arguments: Run, start: int) -> bool:
    """Thrust runs a lambda that is also for the host there, unless it is told otherwise."""
    stream = arguments.stream
    head = stream.texts[start : stream.find("{", start, len(stream.tokens))]
    others = set(stream.texts[arguments.start : start if start >= arguments.start else arguments.end])
    if "__device__" not in head or not others.isdisjoint(_NOT_MODELLED):
        return False
    return library != "thrust" or "__host__" not in head or not others.isdisjoint(_DEVICE_POLICIES)
