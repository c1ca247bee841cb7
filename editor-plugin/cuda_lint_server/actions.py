"""Code actions: apply a verified fix, simulate, suppress a finding, and state a launch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from lsprotocol import types

from cuda_lint._ide import CheckedKernel, Fix, ReportedFinding, Status, comment_marker, harmless, launch_to_state

from . import diagnostics, simulate
from .documents import Document
from .positions import overlaps
from .view import View

KIND = types.CodeActionKind.QuickFix
_PLACEHOLDER = re.compile(r"\$\{\d:([^}]*)\}| \$0")

_Edits = Mapping[str, Sequence[types.TextEdit | types.SnippetTextEdit]]


class Actions:
    """The actions that are offered for some lines of one document."""

    def __init__(
        self, view: View, wanted: types.Range, documents: Mapping[str, Document], client: types.ClientCapabilities
    ) -> None:
        self._view = view
        self._lines = wanted.start.line + 1, wanted.end.line + 1
        self._documents = documents
        self._has_lenses = bool(client.text_document and client.text_document.code_lens)
        editing = client.workspace and client.workspace.workspace_edit
        self._has_versions = bool(editing and editing.document_changes)
        self._has_snippets = bool(editing and editing.document_changes and editing.snippet_edit_support)
        self.findings = [each for each in view.findings if overlaps(each.location, *self._lines)]

    def all(self, fixes: Sequence[Fix | None]) -> Iterator[types.CodeAction]:
        """Every action. `fixes` has an item for each of `findings`."""
        for shown, fix in zip(self.findings, fixes, strict=True):
            yield from self._for_finding(shown, fix)
        for kernel in self._view.results.kernels:
            yield from self._for_kernel(kernel)

    def _for_finding(self, shown: ReportedFinding, fix: Fix | None) -> Iterator[types.CodeAction]:
        finding = shown.finding
        about = [diagnostics.of_finding(shown, self._view.positions)]
        if fix:
            yield types.CodeAction(harmless(fix.title), KIND, about, is_preferred=True, edit=self._fixing(fix))
        if finding.witness and self._view.results.can_simulate:
            command = simulate.command_for_finding(self._view, shown)
            yield types.CodeAction(f"Simulate this {finding.rule}", KIND, about, command=command)
        if finding.kernel and (edit := self._comment(shown.location.line, f"ignore[{finding.rule}] $0")):
            yield types.CodeAction(f"Suppress this {finding.rule}, with a reason", KIND, about, edit=edit)

    def _for_kernel(self, kernel: CheckedKernel) -> Iterator[types.CodeAction]:
        report = kernel.report
        if report.status is Status.INACTIVE:
            return
        is_at_head = overlaps(report.extent._replace(end_line=report.location.line), *self._lines)
        if is_at_head and not self._has_lenses and self._view.results.can_simulate:
            command = simulate.command_for_kernel(self._view, kernel)
            yield types.CodeAction(f"Simulate {report.name}", KIND, command=command)
        own = [each.finding for each in self._view.findings_of(kernel)] if self.findings else []
        assuming = [each.finding for each in self.findings if each.finding in own and each.finding.assumptions]
        source = self._view.snapshot.sources[self._view.path]
        parts = launch_to_state(kernel, source, assuming) if is_at_head or assuming else {}
        snippet = " ".join(f"{name}=${{{at}:{value}}}" for at, (name, value) in enumerate(parts.items(), 1))
        if (
            parts
            and comment_marker(source, report.extent.line) == "//"
            and (edit := self._comment(report.extent.line, snippet))
        ):
            yield types.CodeAction(f"State the launch of {report.name}", KIND, edit=edit)

    def _fixing(self, fix: Fix) -> types.WorkspaceEdit:
        edits = defaultdict(list)
        for at, text in fix.edits:
            edits[at.path].append(types.TextEdit(self._view.positions.range(at), self._in_style(at.path, text)))
        return self._workspace_edit(edits)

    def _comment(self, line: int, snippet: str) -> types.WorkspaceEdit | None:
        """An edit that puts a comment above a line. None inside a continued line, which it would cut short."""
        path, positions = self._view.path, self._view.positions
        if line > 1 and positions.line_text(path, line - 1).rstrip().endswith("\\"):
            return None
        code = positions.line_text(path, line)
        indent = code[: len(code) - len(code.lstrip(" \t"))]
        marker = comment_marker(self._view.snapshot.sources[path], line)
        text = self._in_style(path, f"{indent}{marker} cuda-lint: {snippet}\n")
        at = types.Range(types.Position(line - 1, 0), types.Position(line - 1, 0))
        if self._has_snippets:
            return self._workspace_edit({path: [types.SnippetTextEdit(at, types.StringValue(text))]})
        return self._workspace_edit({path: [types.TextEdit(at, _PLACEHOLDER.sub(r"\1", text))]})

    def _in_style(self, path: str, text: str) -> str:
        return text.replace("\n", self._documents[path].newline) if path in self._documents else text

    def _workspace_edit(self, edits: _Edits) -> types.WorkspaceEdit:
        uri = self._view.positions.uri
        if not self._has_versions:
            plain = {
                uri(path): [each for each in own if isinstance(each, types.TextEdit)] for path, own in edits.items()
            }
            return types.WorkspaceEdit(changes=plain)
        versions = {path: document.version for path, document in self._documents.items()}
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    types.OptionalVersionedTextDocumentIdentifier(uri(path), versions.get(path)), own
                )
                for path, own in edits.items()
            ]
        )
