"""Cuts a namespace or a class into declarations, looking no deeper than it must to learn their names."""

from __future__ import annotations

from .. import limits
from ..guesses.names import Spelling, is_macro
from ..preprocess.tokens import BROKEN, is_word, join
from . import keywords
from .declarations import (
    CONSTRUCTOR,
    CONVERSION,
    DESTRUCTOR,
    GUIDE,
    AliasDeclaration,
    ConceptDeclaration,
    EnumDeclaration,
    FunctionDeclaration,
    InlineNamespace,
    MemberDefinition,
    ObjectDeclaration,
    Outline,
    RecordDeclaration,
)
from .stream import Run, Stream
from .type_definitions import read_type_definition

_ACCESS = frozenset({"public", "private", "protected"})
_AFTER_PARAMETERS = frozenset({"const", "volatile", "override", "final", "&", "&&", "noexcept", "throw", "try"})
_BEFORE_RESULT = keywords.SPECIFIERS | keywords.BUILTIN_TYPES | {"template"}
_BARRIERS = frozenset({"__syncthreads", "__syncwarp"})  # portable code has stand-ins for a build without CUDA


def outline(run: Run, record: RecordDeclaration | None = None) -> Outline:
    """What a translation unit, or the body of a class, declares."""
    key = ("outline", run.start, run.end)
    if key not in run.stream.parsed:
        run.stream.parsed[key] = Outline()
        splitter = _Splitter(run, run.stream.parsed[key], record.name if record else None, 0)
        splitter.is_public = record is None or record.key != "class"
        splitter.split()
    found: Outline = run.stream.parsed[key]
    return found


class _Splitter:
    def __init__(self, run: Run, target: Outline, class_name: str | None, depth: int) -> None:
        self.stream, self.start, self.end = run
        self.texts = run.stream.texts
        self.outline = target
        self.class_name = class_name
        self.depth = depth
        self.is_public = True
        self.constraints: list[Run] = []  # of the declaration that is being read

    def split(self) -> None:
        at = self.start
        while at < self.end:
            at = max(self.declaration(at), at + 1)

    def run(self, start: int, end: int) -> Run:
        return Run(self.stream, start, end)

    def declaration(self, start: int) -> int:
        """Reads one declaration, and gives the index after it."""
        stream, texts = self.stream, self.texts
        at, templates = start, []
        self.constraints = []
        while texts[at] == "template" and texts[at + 1] == "<":
            after = stream.skip_angles(at + 1, self.end)
            templates.append(self.run(at + 2, after - 1))
            at = self.requires_clause(after)
        word = texts[at]
        if word == ";" or word.startswith(BROKEN) or word in _ACCESS or word == ":":
            self.is_public = word == "public" if word in _ACCESS else self.is_public
            return at + 1
        if word == "namespace" or (word == "inline" and texts[at + 1] == "namespace"):
            return self.namespace(at + 1 + (word == "inline"), is_inline=word == "inline")
        if word == "extern" and texts[at + 1].startswith('"'):
            if texts[at + 2] == "{":
                self.descend(at + 2, self.outline)
                return stream.skip(at + 2)
            at += 2
        if word == "template" and texts[at + 1] in keywords.CLASS_KEYS:
            end = stream.find(";", at, self.end)
            self.outline.instantiated_classes.append(self.run(at + 2, end))
            return end + 1
        if word in ("using", "static_assert", "concept"):
            end = stream.find(";", at, self.end)
            if word == "using":
                self.using(at + 1, end, templates[-1] if templates else None)
            elif word == "concept" and templates:
                concept = ConceptDeclaration(templates[-1], self.run(at + 3, end))
                self.outline.names[texts[at + 1]].append(concept)
            return end + 1
        return self.entity(start, at, tuple(templates))

    def requires_clause(self, start: int) -> int:
        """Notes the clause, if one starts here, and gives the index after it."""
        stream, texts, at = self.stream, self.texts, start
        if texts[at] != "requires":
            return at
        while texts[at] in ("requires", "&&", "||", "and", "or", "::") and at < self.end:
            at += 1 + (texts[at + 1] == "!")
            if texts[at] == "requires":
                at = stream.skip(at + 1) if texts[at + 1] == "(" else at + 1
            at = stream.skip(at)
            if texts[at] == "<":
                at = stream.skip_angles(at, self.end)
        self.constraints.append(self.run(start + 1, min(at, self.end)))
        return at

    def descend(self, opener: int, target: Outline) -> None:
        if self.depth < limits.NESTING:
            _Splitter(self.stream.inside(opener), target, None, self.depth + 1).split()

    def namespace(self, at: int, is_inline: bool) -> int:
        texts, target = self.texts, self.outline
        if texts[at + 1] == "=":
            end = self.stream.find(";", at, self.end)
            target.names[texts[at]].append(AliasDeclaration(self.run(at + 2, end), is_type=False))
            return end + 1
        opened = []
        while at < self.end and texts[at] not in ("{", ";"):
            is_attribute = texts[at + 1] == "(" or self.stream.is_name(at - 1)
            if self.stream.is_name(at) and is_inline:
                target.names[texts[at]].append(InlineNamespace())
            elif self.stream.is_name(at) and not is_attribute:
                inner = next((each for each in target.names[texts[at]] if isinstance(each, Outline)), None)
                if inner is None:
                    target.names[texts[at]].append(inner := Outline(qualified=target.qualified, members=target.members))
                target = inner
                opened.append(inner)
            at = self.stream.skip(at)
        if texts[at] == "{":
            for each in opened:
                each.bodies.append(self.stream.inside(at))
            self.descend(at, target)
        return self.stream.skip(at)

    def using(self, at: int, end: int, template: Run | None) -> None:
        stream, texts = self.stream, self.texts
        operator = stream.find("operator", at, end)
        equals = stream.find("=", at, operator)
        if texts[at] == "namespace":
            self.outline.used_namespaces.append(self.run(at + 1, end))
        elif equals < operator:
            self.outline.names[texts[at]].append(AliasDeclaration(self.run(equals + 1, end), True, template))
        elif operator < end:
            self.outline.names["".join(texts[operator:end])].append(AliasDeclaration(self.run(at, end), is_type=False))
        elif self.class_name is not None and texts[end - 1] == last_name(self.run(at, end - 2)):
            self.outline.names[CONSTRUCTOR].append(AliasDeclaration(self.run(at, end - 2), is_type=True))
        else:
            for item in self.run(at, end).items():
                self.outline.names[texts[item.end - 1]].append(AliasDeclaration(item, is_type=False))

    def entity(self, start: int, head: int, templates: tuple[Run, ...]) -> int:
        """Reads a declaration that starts with no keyword of its own.

        A function, or else variables, typedefs and types.
        """
        stream, texts = self.stream, self.texts
        specifiers: set[str] = set()
        launch_attributes: dict[str, Run] = {}
        name_start = name = None  # where the latest name starts, and its last identifier
        has_type = False
        at = head
        while at < self.end and (word := texts[at]) not in (";", "=", "{", ",", ":") and not word.startswith(BROKEN):
            if (after := stream.skip_attributes(at)) > at:
                for each in range(at, after):
                    if texts[each] in keywords.LAUNCH_ATTRIBUTES and texts[each + 1] == "(":
                        launch_attributes[texts[each]] = stream.inside(each + 1)
                at = after
            elif word in keywords.SPECIFIERS:
                specifiers.add(word)
                at += 1
            elif word == "template" and texts[at + 1] == "<":
                return at  # what came before was a macro from a missing header
            elif word in ("namespace", "using"):
                return at
            elif definition := read_type_definition(stream, at, self.end, templates[-1] if templates else None):
                self.add_type(definition[0], specifiers)
                at, has_type = definition[1], True
                if texts[at] == ";":
                    if isinstance(definition[0], RecordDeclaration) and not definition[0].name:
                        self.outline.fields.append(ObjectDeclaration(self.run(head, at), frozenset(specifiers)))
                    return at + 1
            elif word in keywords.DECLTYPES:
                at, has_type = stream.skip(at + 1), True
            elif word == "operator" or stream.is_name(at):
                if texts[at - 1] not in ("::", "~") or name_start is None:
                    has_type |= name is not None
                    specifiers.update(_meant_by(texts[name]) if name is not None else ())
                    name_start = at - (texts[at - 1] == "~")
                name = at
                at = _operator_end(stream, at, self.end) if word == "operator" else at + 1
                if texts[at] == "<":
                    at = stream.skip_angles(at, self.end)
            elif word == "(" and name is not None and name_start is not None and self.follows_name(name, at):
                function = FunctionDeclaration(
                    texts[name],
                    stream.tokens[name].span,
                    self.run(start, at),
                    frozenset(specifiers),
                    self.run(head, name_start),
                    stream.inside(at),
                    templates,
                    launch_attributes=launch_attributes,
                )
                if "typedef" in specifiers or (has_type and self.holds_arguments(at)):
                    break
                if end := self.function(function, name_start, name, has_type):
                    return end
                at, name, name_start = stream.skip(at), None, None  # a macro from a missing header
                head = head if has_type or specifiers else at
            elif word in ("(", "["):
                break
            else:
                if word in keywords.BUILTIN_TYPES and name is not None:
                    specifiers.update(_meant_by(texts[name]))
                has_type |= word in keywords.BUILTIN_TYPES
                at += 1
        if texts[at] == ":" and not has_type:
            name = None  # it was the type, as in `uint32_t : 4`
        return self.objects(head, at, name_start, name, frozenset(specifiers), templates)

    def follows_name(self, name: int, opener: int) -> bool:
        """The parenthesis is a function's, and not the one in `T (*pointer)(int)`."""
        texts = self.texts
        if (
            texts[opener + 1] in ("*", "&")
            or texts[opener + 2 : opener + 4] == ["::", "*"]
            or texts[opener - 1] in keywords.BUILTIN_TYPES
        ):
            return texts[name] == "operator"
        return opener == name + 1 or texts[opener - 1] == ">" or texts[name] == "operator"

    def holds_arguments(self, opener: int) -> bool:
        """Tells `dim3 grid(N / 16);` from a prototype."""
        texts = self.texts
        if texts[self.stream.skip(opener)] not in (";", ",") or self.class_name is not None:
            return False
        first, second = texts[opener + 1], texts[opener + 2]
        if not is_word(first):
            return first not in (")", "::", "...", "[")
        is_variable = any(
            isinstance(each, ObjectDeclaration) and "typedef" not in each.specifiers
            for each in self.outline.names.get(first, ())
        )
        return is_variable or second in ("/", "+", "-", ".", "%")

    def add_type(self, definition: RecordDeclaration | EnumDeclaration, specifiers: set[str]) -> None:
        if isinstance(definition, RecordDeclaration):
            definition.constraints = tuple(self.constraints)
        if definition.name and "friend" not in specifiers:
            self.outline.names[definition.name].append(definition)
        if isinstance(definition, EnumDeclaration) and not definition.is_scoped:
            for enumerator in definition.enumerators:
                self.outline.names[enumerator].append(definition)

    def function(self, function: FunctionDeclaration, name_start: int, name: int, has_type: bool) -> int | None:
        """Reads what follows the parameters. None if this is no function after all."""
        stream, texts = self.stream, self.texts
        self.name_function(function, name_start, name, has_type)
        is_behind_macro = texts[name - 1] == "void" and name - 2 >= function.extent.start and is_macro(texts[name - 2])
        if is_behind_macro and texts[name] in stream.launched_names:
            function.specifiers = function.specifiers - {"__host__", "__device__"} | {"__global__"}
        if "__global__" in function.specifiers and {"void", "auto", "__global__"}.isdisjoint(
            texts[function.extent.start : name]
        ):
            function.specifiers -= {"__global__"}
        at = function.parameters.end + 1
        while at < self.end:
            word = texts[at := stream.skip_attributes(at)]
            if word in _AFTER_PARAMETERS:
                function.is_const |= word == "const"
                function.reference = word if word in ("&", "&&") else function.reference
                function.may_throw &= word not in ("noexcept", "throw") or texts[at + 1 : at + 3] == ["(", "false"]
                at = stream.skip(at + 1) if texts[at + 1] == "(" else at + 1
            elif word == "requires":
                at = self.requires_clause(at)
            elif word == "->":
                first = at + 1
                while at < self.end and texts[at] not in ("{", ";", "=", "override", "requires"):
                    at = stream.skip_angles(at, self.end) if texts[at] == "<" else stream.skip(at)
                function.result = self.run(first, at)
            elif is_macro(word) and texts[at + 1] in ("{", ";", ":") and (has_type or function.name == CONSTRUCTOR):
                at += 1
            else:
                break
        if texts[at] == ":" and function.name == CONSTRUCTOR:
            first = at + 1
            while at < self.end and texts[at] != ";" and not (texts[at] == "{" and texts[at - 1] in (")", "}", "...")):
                at = stream.skip(at)
            function.initializers = self.run(first, at)
        if texts[at] == "{":
            function.body = stream.inside(at)
        elif texts[at] == "=":
            function.is_defaulted, function.is_deleted = texts[at + 1] == "default", texts[at + 1] == "delete"
            at = stream.find(";", at, self.end)
        elif texts[at] not in (";", ","):
            return None
        function.extent = self.run(function.extent.start, stream.skip(at))
        function.constraints = tuple(self.constraints)
        if not has_type and not function.body and function.result and function.result.start > function.parameters.end:
            self.outline.names[GUIDE + function.name].append(function)
        elif has_type or function.body or function.name in (CONSTRUCTOR, DESTRUCTOR, CONVERSION):
            self.add_function(function)
        return stream.skip(at)

    def name_function(self, function: FunctionDeclaration, name_start: int, name: int, has_type: bool) -> None:
        texts, opener = self.texts, function.parameters.start - 1
        after_qualifier = name - (texts[name - 1] == "~")
        if name_start < after_qualifier:
            function.qualifier = self.run(name_start, after_qualifier - 1)
        if function.name == "operator":
            function.span = join(self.stream.tokens[name], self.stream.tokens[opener - 1])
            if is_word(texts[name + 1]) and texts[name + 1] not in ("new", "delete"):
                function.name, function.result = CONVERSION, self.run(name + 1, opener)
            else:
                function.name += "".join(texts[name + 1 : opener])
        elif texts[name - 1] == "~":
            function.name, function.result = DESTRUCTOR, None
        elif function.name == (last_name(function.qualifier) if function.qualifier else self.class_name):
            function.name, function.result = CONSTRUCTOR, None
        elif opener > name + 1:
            function.arguments = self.run(name + 2, opener - 1)
        if not has_type and function.name != CONVERSION and function.result:
            function.result = None if not set(function.result.texts) - _BEFORE_RESULT else function.result

    def add_function(self, function: FunctionDeclaration) -> None:
        opening = self.texts[function.extent.start : function.extent.start + 2]
        if not function.templates and "template" in opening:
            self.outline.instantiations.setdefault(function.name, []).append(function)
        elif function.qualifier:
            function.home = self.outline
            self.outline.qualified[last_name(function.qualifier), function.name].append(function)
        elif function.name not in _BARRIERS or function.span.source.is_library:
            self.outline.names[function.name].append(function)

    def objects(
        self,
        head: int,
        at: int,
        name_start: int | None,
        name: int | None,
        specifiers: frozenset[str],
        templates: tuple[Run, ...],
    ) -> int:
        stream, texts = self.stream, self.texts
        end = at
        while end < self.end and texts[end] != ";":
            if texts[end] == "__global__" and end > at:
                return end
            if texts[end] == "{" and texts[stream.skip(end)] not in (";", ",") and end == at:
                return stream.skip(end)  # a body after a head that makes no sense to us
            end = stream.skip(end)
        declaration = ObjectDeclaration(self.run(head, end), specifiers, templates[-1] if templates else None)
        if texts[at] == "(" and texts[at + 1] in ("*", "&"):
            name = at
        elif texts[at] == "(" and texts[at + 2 : at + 4] == ["::", "*"]:
            name = at + 4
        if name is None and texts[at] == ":" and self.class_name is not None:
            name = at  # a bit field with no name
        if name is None or "friend" in specifiers or texts[head] == "template":
            return end + 1
        if texts[name - 1] == "::":
            equals = stream.find("=", at, end)
            if equals < end and name_start is not None:
                qualifier = self.run(name_start, name - 1)
                definition = MemberDefinition(qualifier, templates, self.outline, self.run(equals + 1, end))
                self.outline.members[last_name(qualifier), texts[name]].append(definition)
            return end + 1
        if templates and texts[name + 1] == "<":
            declaration.arguments = self.run(name + 2, stream.skip_angles(name + 1, end) - 1)
            declaration.constraints = tuple(self.constraints)
        for item in self.run(name, end).items():
            declared = next((at for at in range(item.start, item.end) if stream.is_name(at)), None)
            if declared and texts[item.start] != ":":
                self.outline.names[texts[declared]].append(declaration)
        self.outline.fields.append(declaration)
        self.outline.has_hidden_fields |= not self.is_public and specifiers.isdisjoint({"static", "typedef"})
        return end + 1


def last_name(qualified: Run) -> str:
    """The last identifier of a qualified name: `B` in `A::B<int>`."""
    stream, at, name = qualified.stream, qualified.start, ""
    while at < qualified.end:
        name = stream.texts[at] if stream.is_name(at) else name
        at = stream.skip_angles(at, qualified.end) if stream.texts[at] == "<" else at + 1
    return name


def _meant_by(macro: str) -> tuple[str, ...]:
    """The specifiers that a macro from a missing header stands for, by its name, in front of a declaration."""
    if not is_macro(macro):
        return ()
    if Spelling.KERNEL_MACRO.matches(macro):
        return ("__global__",)
    return ("__host__", "__device__") if Spelling.DEVICE_MACRO.matches(macro) else ()


def _operator_end(stream: Stream, at: int, end: int) -> int:
    """The index of the parameters that follow the word `operator`."""
    at += 3 if stream.texts[at + 1] == "(" else 1
    while at < end and stream.texts[at] not in ("(", ";"):
        at += 1
    return at
