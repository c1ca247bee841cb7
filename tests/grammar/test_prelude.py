"""Each prelude header claims the names that it defines, and holds only code that the front end understands."""

import pytest

from cuda_lint_grammar import library
from cuda_lint_grammar.errors import Unparsed
from cuda_lint_grammar.semantics.entities import Namespace, Overloads
from cuda_lint_grammar.semantics.types import Class
from cuda_lint_grammar.syntax import declarations as syntax
from cuda_lint_grammar.syntax import extents, parser, splitter, tree
from cuda_lint_grammar.syntax.stream import Stream
from cuda_lint_ir.verifier import verify
from tests.grammar.harness import opaques, unknowns
from tests.support import lower

HEADERS = library.headers()


def names(outline, prefix=""):
    for name, declarations in outline.names.items():
        for each in declarations:
            if isinstance(each, syntax.Outline):
                yield from names(each, f"{prefix}{name}::")
            else:
                yield prefix, name, each


@pytest.mark.parametrize("header", HEADERS)
def test_every_name_is_claimed(header):
    found = names(library.outline(header))
    assert [prefix + name for prefix, name, each in found if each not in library.declarations(prefix, name)] == []


@pytest.mark.parametrize("path", sorted(library.FOLDER.glob("*/*")), ids=lambda path: path.name)
def test_lines_are_short(path):
    assert max(map(len, path.read_text("utf-8").splitlines())) <= 120


def concrete_functions(entity):
    """Those that need no template arguments: overloads, and the methods of plain classes."""
    if isinstance(entity, Overloads):
        yield from (each.instance({}) for each in entity.candidates if not each.template_parameters)
    elif isinstance(entity, Class) and not entity.record.template:
        scope = entity.record.scope
        methods = (scope.find_here(name) for name in list(scope.outline.names))
        yield from (each for method in methods if isinstance(method, Overloads) for each in concrete_functions(method))


def is_deliberate(node):
    return node.what in ("a thread block cluster", "a barrier that threads drop out of")


@pytest.mark.parametrize("header", HEADERS)
def test_plain_functions_lower_with_no_accidental_gap(header):
    prelude, problems = lower("").device_pass.unit.prelude, []
    for prefix, name in dict.fromkeys(each[:2] for each in names(library.outline(header))):
        scope = prelude
        for namespace in prefix.split("::")[:-1]:
            found = scope.find_here(namespace)
            assert isinstance(found, Namespace)
            scope = found.scope
        entity = scope.find_here(name)
        assert entity is not None
        for instance in (each for each in concrete_functions(entity) if each.declaration.body):
            verify(instance.function)
            gaps = [*opaques(instance.function), *(each for each in unknowns(instance.function) if not each.is_data)]
            problems += [(instance.name, each.what) for each in gaps if not is_deliberate(each)]
    assert problems == []


def bodies(outline):
    for _, _, each in names(outline):
        if isinstance(each, syntax.FunctionDeclaration) and each.body:
            yield each.body
        elif isinstance(each, syntax.RecordDeclaration) and each.body:
            yield from bodies(splitter.outline(each.body, each))


def syntax_errors(block, oracle):
    for run in extents.statements(block):
        try:
            node = parser.statement(run, oracle)
        except Unparsed as error:
            yield (error.span.spelling or error.span).line, error.what
        else:
            parts = [node, *(getattr(node, slot) for slot in node.__slots__)]
            for inner in (each for each in parts if isinstance(each, tree.Compound)):
                yield from syntax_errors(inner.tokens, oracle)


@pytest.mark.parametrize("header", HEADERS)
def test_templates_parse_too(header):
    """On a copy of the tokens, since trees that were made without the names in scope must not be shared."""
    stream = next(bodies(library.outline(header))).stream
    copy = splitter.outline(Stream(stream.tokens).whole)
    oracle = lower("").device_pass.unit.prelude.kind
    assert [error for body in bodies(copy) for error in syntax_errors(body, oracle)] == []


def test_semantics_reaches_lowering_through_one_module():
    sources = (library.FOLDER.parent / "semantics").glob("*.py")
    assert [path.name for path in sources if "\nfrom ..lowering" in path.read_text("utf-8")] == ["evaluation.py"]
