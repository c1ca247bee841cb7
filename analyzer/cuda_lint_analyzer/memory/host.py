"""What a memory rule is given for the host's own copies, frees and dereferences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from cuda_lint_ir.findings import Evidence, Finding, Related, Severity
from cuda_lint_ir.structs import Struct

from .. import wording
from ..launches.sites import Extent, HostAccess, relevant
from ..terms.assignment import Assignment, satisfying
from ..terms.term import Symbol, Value, symbols_of
from . import sizes


class HostUse(Struct, frozen=True):
    access: HostAccess

    @property
    def sides(self) -> list[Extent]:
        return [each for each in (self.access.target, self.access.source) if each]

    def values(self, used: Sequence[Value | None], chosen: Mapping[Symbol, int] = {}) -> Assignment | None:
        """Round sizes with which the host gets here, if there are any."""
        conditions = relevant(self.access.conditions, symbols_of(used))
        values = satisfying(Assignment(sizes.ROUND, chosen), conditions)
        return None if values.violated(conditions) or sizes.is_lost(used) else values

    def finding(
        self,
        rule: str,
        message: str,
        help: str,
        related: Sequence[Related],
        supposed: Sequence[str] = (),
        severity: Severity = Severity.ERROR,
    ) -> Finding:
        site, assumptions = self.access.site, tuple(dict.fromkeys((*supposed, *self.access.assumptions)))
        return Finding(
            rule,
            Severity.WARNING if assumptions else severity,
            wording.place(site),
            "",
            message,
            Evidence.COMPUTED,
            related=(*related, *wording.calls(site)),
            assumptions=assumptions,
            help=help,
        )
