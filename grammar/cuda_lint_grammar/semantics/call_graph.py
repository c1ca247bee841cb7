"""Which functions mention which, by name alone. It is cheap, and errs towards yes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import pairwise

from ..syntax import declarations as syntax
from ..syntax import splitter
from ..syntax.stream import Run
from .namespaces import Namespaces

LAUNCH_WORDS = frozenset(
    {"<<<", "cudaLaunchKernel", "cudaLaunchKernelEx", "cudaLaunchKernelExC", "cudaLaunchCooperativeKernel"}
    | {"cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel", "cudaGraphAddKernelNode"}
    | {"cudaFuncSetAttribute", "cuFuncSetAttribute"}  # an opt-in to more shared memory is a part of a launch
)

Path = tuple[str, ...]


class CallGraph:
    def __init__(self, outline: syntax.Outline, has_launches: bool) -> None:
        self._outline = outline
        self._has_launches = has_launches
        self.launch_words = LAUNCH_WORDS

    def add_launch_words(self, names: Set[str]) -> None:
        """Counts functions of other units that launch as launches."""
        self.launch_words |= names
        self._has_launches |= bool(names)
        for cached in (
            "_initializers",
            "_hosts",
            "_host_users",
            "launching_names",
            "launching",
            "_bystanding",
            "roots",
        ):
            vars(self).pop(cached, None)

    @cached_property
    def functions(self) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        """Every definition, after the names of the namespaces and classes that it stands in."""
        qualified = [((), each) for named in self._outline.qualified.values() for each in named]
        found = [(path, each) for path, each in [*_walk(self._outline, ()), *qualified] if each.body]
        return sorted(found, key=lambda each: each[1].extent.start)

    @cached_property
    def _by_name(self) -> dict[str, list[syntax.FunctionDeclaration]]:
        found = defaultdict(list)
        for path, each in self.functions:
            found[called_as(path, each)].append(each)
        return dict(found)

    @cached_property
    def _initializers(self) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        """As functions, the initialisers that launch or pass a kernel on, such as an opt-in made at start-up."""
        wanted = {each.name for _, each in self.functions if "__global__" in each.specifiers} | LAUNCH_WORDS
        found = []
        for path, name, (stream, start, end) in _tables(self._outline) if self._has_launches else ():
            at = stream.find("=", start, end) + 1
            body = Run(stream, at, end + 1)
            if at < end and stream.texts[at] != "{" and "(" in body.texts and not wanted.isdisjoint(body.texts):
                nothing = Run(stream, at, at)
                function = syntax.FunctionDeclaration(
                    f"the initialiser of {name}", body.span, body, frozenset(), None, nothing, body=body
                )
                found.append((path, function))
        return found

    @cached_property
    def _hosts(self) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        """The host functions, but for those of bystanders.

        A bystander is a namespace, such as a JSON library's, that has no launch and names the home of no function
        that leads to one. Its `get` or `write` would otherwise count as launching because another one does.
        """
        hosts = [each for each in self.functions if _is_host(each[1])] + self._initializers
        namespaces = Namespaces(self._outline)
        homes = set(self.launch_words)
        bystanders = namespaces.without(homes) if self._has_launches else set()
        for _ in range(_NAMESPACE_LAYERS if bystanders else 0):
            involved = [(path, each) for path, each in hosts if namespaces.around(each) not in bystanders]
            names = _leading_to(self.launch_words, _users(involved))
            launching = ((path, each) for path, each in involved if not names.isdisjoint(each.words))
            homes |= {namespaces.around(each) or _global_name(path, each) for path, each in launching} - {"main"}
            left = namespaces.without(homes)
            if left == bystanders:
                return involved
            bystanders = left
        return hosts

    @cached_property
    def _host_users(self) -> dict[str, list[str]]:
        """For each word, the host functions that hold it, and the variables whose initialisers do."""
        users = _users(self._hosts)
        for _, name, tokens in _tables(self._outline):
            for word in self._by_name.keys() & tokens.texts:
                users[word].append(name)
        return users

    def leading_to(self, words: Iterable[str]) -> set[str]:
        """The words, and the names through which host code can get to one of them."""
        return _leading_to(words, self._host_users)

    @cached_property
    def launching_names(self) -> frozenset[str]:
        return frozenset(self.leading_to(self.launch_words) if self._has_launches else ())

    @cached_property
    def launching(self) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        return [(path, each) for path, each in self._hosts if self.may_launch(each)] if self._has_launches else []

    @cached_property
    def _bystanding(self) -> set[syntax.FunctionDeclaration]:
        return {each for _, each in self.functions} - {each for _, each in self._hosts}

    @cached_property
    def roots(self) -> list[tuple[Path, syntax.FunctionDeclaration]]:
        """Those that may launch and that no other calls. To take a function's address is not to call it."""
        called = set()
        for path, each in self.launching:
            assert each.body
            names, own = self.launching_names, called_as(path, each)
            called |= {
                name
                for name, after in pairwise(each.body.texts)
                if name in names and after not in (")", ",", ";", "}") and name != own
            }
        return [(path, each) for path, each in self.launching if called_as(path, each) not in called]

    def may_launch(self, declaration: syntax.FunctionDeclaration) -> bool:
        names_one = _is_host(declaration) and not self.launching_names.isdisjoint(declaration.words)
        return names_one and declaration not in self._bystanding

    def definitions(self, name: str) -> Sequence[syntax.FunctionDeclaration]:
        return self._by_name.get(name, ())


def _users(functions: Iterable[tuple[Path, syntax.FunctionDeclaration]]) -> defaultdict[str, list[str]]:
    users = defaultdict(list)
    for path, declaration in functions:
        name = called_as(path, declaration)
        for word in declaration.words:
            users[word].append(name)
    return users


def _leading_to(words: Iterable[str], users: dict[str, list[str]]) -> set[str]:
    found = set(words)
    pending = list(found)
    while pending:
        added = set(users.get(pending.pop(), ())) - found
        found |= added
        pending += added
    return found


def _global_name(path: Path, declaration: syntax.FunctionDeclaration) -> str:
    """That of its outermost class, or else its own."""
    qualifier = declaration.qualifier.texts if declaration.qualifier else []
    return next(word for word in (*path, *qualifier, declaration.name) if word != "::")


def _is_host(declaration: syntax.FunctionDeclaration) -> bool:
    """One that the device can run as well counts only if it has a launch of its own."""
    if not declaration.runs_on_device:
        return True
    return "__host__" in declaration.specifiers and not LAUNCH_WORDS.isdisjoint(declaration.words)


def called_as(path: Path, declaration: syntax.FunctionDeclaration) -> str:
    """The word by which code calls a function: its name, or its class's for a constructor."""
    if declaration.name != syntax.CONSTRUCTOR or not (declaration.qualifier or path):
        return declaration.name
    return splitter.last_name(declaration.qualifier) if declaration.qualifier else path[-1]


def _tables(outline: syntax.Outline, path: Path = ()) -> Iterator[tuple[Path, str, Run]]:
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.ObjectDeclaration) and "typedef" not in each.specifiers:
                yield path, name, each.tokens
            elif isinstance(each, syntax.Outline):
                yield from _tables(each, (*path, name))


def _walk(outline: syntax.Outline, path: Path) -> Iterator[tuple[Path, syntax.FunctionDeclaration]]:
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.FunctionDeclaration):
                yield path, each
            elif isinstance(each, syntax.Outline):
                yield from _walk(each, (*path, name))
            elif isinstance(each, syntax.RecordDeclaration) and each.body and len(path) < _CLASS_DEPTH:
                yield from _walk(splitter.outline(each.body, each), (*path, name))


_CLASS_DEPTH = 32
_NAMESPACE_LAYERS = 8  # with a longer chain of namespaces that call each other, none counts as a bystander
