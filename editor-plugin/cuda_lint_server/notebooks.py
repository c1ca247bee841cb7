"""Follows the cells of the open notebooks, which the editor sends as changes to a list of documents."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from lsprotocol import types

from cuda_lint._ide import Source

from .positions import Positions

SYNC = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("jupyter-notebook")])


@dataclass
class Cell:
    uri: str
    is_code: bool
    text: str = ""
    version: int = 0


class Notebook:
    def __init__(self, params: types.DidOpenNotebookDocumentParams, encoding: str) -> None:
        self._encoding = encoding
        self.cells = [_cell(each) for each in params.notebook_document.cells]
        self._open(params.cell_text_documents)

    def change(self, changes: types.NotebookDocumentCellChanges) -> None:
        known = {each.uri: each for each in self.cells}
        if structure := changes.structure:
            splice = structure.array
            added = [known.get(each.document) or _cell(each) for each in splice.cells or ()]
            self.cells[splice.start : splice.start + splice.delete_count] = added
            self._open(structure.did_open or ())
        known = {each.uri: each for each in self.cells}
        for data in (each for each in changes.data or () if each.document in known):
            known[data.document].is_code = data.kind == types.NotebookCellKind.Code
        for content in (each for each in changes.text_content or () if each.document.uri in known):
            cell = known[content.document.uri]
            cell.version = content.document.version
            for each in content.changes:
                cell.text = self._edited(cell.text, each)

    def _open(self, documents: Iterable[types.TextDocumentItem]) -> None:
        given = {each.uri: each for each in documents}
        for cell in (each for each in self.cells if each.uri in given):
            cell.text, cell.version = given[cell.uri].text, given[cell.uri].version

    def _edited(self, text: str, change: types.TextDocumentContentChangeEvent) -> str:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        source = Source("", text)
        positions = Positions(self._encoding, {"": source}, {})
        places = (positions.place("", each) for each in (change.range.start, change.range.end))
        starts = [*source.line_starts, len(text)]
        start, end = (starts[min(line, len(starts)) - 1] + column - 1 for line, column in places)
        return text[:start] + change.text + text[end:]


def _cell(cell: types.NotebookCell) -> Cell:
    return Cell(cell.document, cell.kind == types.NotebookCellKind.Code)
