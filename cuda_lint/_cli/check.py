"""Finds missing and misplaced barriers, races and bad launches in CUDA code, with no GPU.

The exit status is 0 with no error or warning, 1 with some, and 2 for a wrong
call or a file that could not be checked.
"""

from __future__ import annotations

import argparse
import os
import sys

from cuda_lint_ir.findings import Severity
from cuda_lint_ir.structs import replace

from .._analysis.results import INTERNAL_ERROR
from .._batch.check import Check, Outcome
from .._batch.runner import RunnerOptions
from .._config import stated_launches, values
from .._config.configuration import Overrides
from .._errors import UsageError, closest, suggestion
from .._output.progress import CheckProgress
from .._output.terminal import complain, counted
from .._process import processors
from .._project.paths import shown_path
from .._review import baseline
from .._review.review import baseline_entry
from . import arguments, printing
from .commands import COMMANDS, WRONG_CALL
from .parser import one_of, read_by

_MOST_DEFAULT_JOBS = 16  # each takes a few hundred MB


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "cuda-lint [check] [OPTION...] [PATH...]\n       cuda-lint COMMAND [OPTION...]"
    parser.add_argument("paths", metavar="PATH", nargs="*", help="files or folders (default: the working directory)")

    group = parser.add_argument_group("output")
    formats = ", ".join(printing.FORMATS)
    group.add_argument("--format", type=one_of(printing.FORMATS), default="full", help=f"{formats} (default: full)")
    group.add_argument("-v", "--verbose", action="store_true", help="also list hints and kernels not fully checked")
    arguments.add_colour(group)

    group = parser.add_argument_group("which findings count")
    rules = read_by(values.rules)
    group.add_argument("--select", metavar="RULES", type=rules, action="extend", help="only these, with commas between")
    group.add_argument("--ignore", metavar="RULES", type=rules, action="extend", default=[], help="not these")
    group.add_argument(
        "--fail-on", metavar="LEVEL", type=one_of(values.FAIL_ON), help="error, warning (the default) or never"
    )
    group.add_argument("--baseline", metavar="FILE", type=os.path.abspath, help="leave out the findings listed here")
    group.add_argument("--write-baseline", metavar="FILE", type=os.path.abspath, help="list today's findings here")

    group = parser.add_argument_group("fixes")
    group.add_argument("--fix", action="store_true", help="make the changes that are shown to be safe")
    group.add_argument("--diff", action="store_true", help="print those changes, and write nothing")

    arguments.add_build(parser)
    arguments.add_launch(parser)

    group = parser.add_argument_group("effort")
    group.add_argument("--no-confirm", action="store_true", help="skip the simulator, so that races are only warnings")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache of results")
    group.add_argument("-j", "--jobs", metavar="N", type=read_by(stated_launches.parse_count), help="processes to use")


def run(args: argparse.Namespace) -> int:
    paths = [path for each in args.paths or ["."] for path in _expanded(each)]
    _refuse_misspelt_command(paths[0])
    if args.write_baseline:
        baseline.read_to_replace(args.write_baseline)  # to refuse before a long check, and before any fix
    overrides = _overrides(args)
    progress = CheckProgress(sys.stderr)
    runner_options = RunnerOptions(
        args.jobs or min(processors(), _MOST_DEFAULT_JOBS), not args.no_cache, progress.of_files
    )
    fixed = None
    try:
        check = Check(paths, overrides, runner_options)
        outcome = check.run()
        if args.fix or args.diff:
            from . import fixing

            fixed = fixing.fix(check, outcome, not args.diff, progress.of_fixes)
            outcome = fixed.outcome
    finally:
        progress.clear()
    for problem in outcome.problems:
        complain(f"{shown_path(problem.path)}: {problem.message}")
    for remark in outcome.remarks:
        complain(remark)
    if args.kernel and not outcome.kernels and not outcome.problems:
        raise _no_such_kernel(args.kernel, outcome)
    if args.write_baseline:
        _write_baseline(args.write_baseline, outcome)
    elif fixed and args.diff:
        fixing.print_diffs(fixed.rewrites, args.color)
    else:
        printing.show(outcome, args.format, args.verbose, args.color, arguments.as_flags(overrides))
    if fixed:
        sys.stdout.flush()
        print(fixed.tally("Would fix" if args.diff else "Fixed"), file=sys.stderr)
    if any(not each.message.startswith(INTERNAL_ERROR) for each in outcome.problems):
        return WRONG_CALL
    return int(outcome.has_failed and not args.write_baseline)


def _overrides(args: argparse.Namespace) -> Overrides:
    return replace(
        arguments.overrides(args),
        confirm=not args.no_confirm,
        select=None if args.select is None else tuple(args.select),
        ignore=tuple(args.ignore),
        baseline=False if args.write_baseline else args.baseline or True,
        fail_on=args.fail_on,
    )


def _expanded(path: str) -> list[str]:
    """The paths that a wildcard matches, on Windows, whose shells leave that to the program."""
    if os.name != "nt" or os.path.lexists(path):
        return [path]
    from glob import glob

    return sorted(glob(path, recursive=True)) or [path]


def _refuse_misspelt_command(word: str) -> None:
    if word.isalpha() and not os.path.lexists(word) and (command := closest(word, COMMANDS)):
        advice = "put the command first" if command == word else f"did you mean the command '{command}'?"
        raise UsageError(f"there is no file '{word}'; {advice}")


def _no_such_kernel(name: str, outcome: Outcome) -> UsageError:
    from cuda_lint_grammar.written import written_kernels

    files = (each.project.file(path) for each in outcome.parts for path in each.reports)
    hint = suggestion(name.partition("<")[0], {kernel.name for file in files for kernel in written_kernels(file)})
    return UsageError(f"no kernel is named '{name}'{hint}")


def _write_baseline(path: str, outcome: Outcome) -> None:
    alarms = [each for each in outcome.entries if each.finding.severity is not Severity.INFO]
    checked = [report.path for each in outcome.parts for report in each.reports.values() if not report.problem]
    baseline.write(path, (baseline_entry(each.project, each.finding) for each in alarms), checked)
    complain(f"wrote {counted(len(alarms), 'finding')} to {shown_path(path)}")
