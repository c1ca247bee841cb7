"""Holds the README and the pages under docs/ to the product."""

import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from cuda_lint._config import rule_pages
from cuda_lint._config.settings import Settings
from cuda_lint_ir.devices import DEVICES
from tests.cuda_lint.run.programs import HAS_COMPILER
from tests.cuda_lint.simulate.kernels import RACE
from tests.cuda_lint.user import CHECKOUT, COMMAND, RACY

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
PLACEHOLDERS = {"FILE": "sum.cu", "PATH": "sum.cu", "RULE": "shared-race", "N": "256"}


def page(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


def commands(path):
    """Each command in a page's code, as its arguments and the output that the page shows for it, if any."""
    text, found = path.read_text(encoding="utf-8"), []
    for language, code in FENCED.findall(text):
        if language == "console":
            found += re.findall(r"^\$ cuda-lint (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE)
        else:
            found += [(each, None) for each in re.findall(r"^(?: *- run: )?cuda-lint (.*)", code, re.MULTILINE)]
    found += [(each, None) for each in re.findall(r"`cuda-lint\s([^`]*)`", FENCED.sub("", text))]
    return [(arguments(line), output) for line, output in found]


def arguments(line):
    """Leaves out a redirection and the optional parts of a synopsis, and fills in the rest."""
    words = shlex.split(re.sub(r"\[[^]]*]| > \S+", "", line), comments=True)
    if words in (["simulate"], ["run"], ["nvcc"]):  # the page only names the command
        return [*words, "--help"]
    return [PLACEHOLDERS.get(word, word) for word in words]


def server_answers(words):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    with subprocess.Popen([*COMMAND, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(f"Content-Length: {len(request)}\r\n\r\n{request}".encode())
        server.stdin.flush()
        header = server.stdout.readline()
        server.kill()
    return header.startswith(b"Content-Length: ")


def prose(path):
    return FENCED.sub("", path.read_text(encoding="utf-8"))


def links(path):
    targets = re.findall(r"]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(path)))
    return [each for each in targets if "://" not in each]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("path", [each for each in PAGES if commands(each)], ids=lambda path: path.name)
def test_every_command_runs_and_prints_what_is_shown(user, path):
    shutil.copytree(CHECKOUT / "examples", user.folder / "examples")
    user.write({"sum.cu": "\n" * 3 + RACE.replace("128", "256")})
    np.save("x.npy", np.ones(1000, np.float32))
    for words, output in commands(path):
        if words[:1] == ["server"]:
            assert server_answers(words)
            continue
        if words[:1] == ["run"] and not HAS_COMPILER:
            continue
        result = user.run(*words)
        assert result.status in (0, 1), (words, result)
        assert output is None or result.out.replace("\\", "/") == output


@pytest.mark.parametrize(
    "path", [*PAGES, CHECKOUT / "CHANGELOG.md", CHECKOUT / "CONTRIBUTING.md"], ids=lambda path: path.name
)
def test_every_relative_link_resolves(path):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [each for each in links(path) if not resolves(each)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{each.name}" for each in PAGES[1:]} <= set(links(PAGES[0]))


def test_the_rules_page_is_up_to_date(user):
    written = user.run("explain", "--format", "markdown").out
    assert page("rules.md") == written, "run: cuda-lint explain --format markdown > docs/rules.md"


def test_each_rule_is_named_after_its_module_and_explained(user):
    assert [line.split()[0] for line in user.run("explain").out.splitlines()] == rule_pages.names()
    explanation = user.run("explain", "warp-race").out
    assert explanation.startswith("warp-race: ") and "\nMended:\n\n    __global__" in explanation


@pytest.mark.parametrize(
    "rule", [rule_pages.INVALID_COMMENT, rule_pages.UNUSED_SUPPRESSION], ids=lambda each: each.name
)
def test_the_examples_of_the_rules_about_comments(user, rule):
    user.write({"bad.cu": rule.bad, "good.cu": rule.good})
    assert [re.sub(r":\d+", "", each) for each in user.alarms()] == [f"bad.cu {rule.name}"]


def test_every_flag_and_setting_is_described(user):
    flags = set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", user.run("--help").out))
    assert {flag for flag in flags if f"`{flag}" not in page("command-line.md")} == set()
    keys = {each.replace("_", "-") for each in Settings.__struct_fields__}
    assert {key for key in keys if f"`{key}`" not in page("settings.md")} == set()


def test_the_settings_and_comments_work_as_shown(user):
    user.write({"cuda-lint.toml": blocks("settings.md", "toml")[0], "a.cu": "".join(blocks("settings.md", "cuda"))})
    assert user.run("a.cu") == (0, "Checked 2 of 2 kernels: no errors or warnings, 1 suppressed, 1 proved.\n", "")


@pytest.mark.parametrize("name", ["proofs.md", "memory.md"])
def test_the_first_example_prints_what_is_shown(user, name):
    shown = blocks(name, "text")[0]
    user.write({shown.partition(":")[0]: blocks(name, "cuda")[0]})
    assert user.run("--format", "concise", "--verbose").out == shown


def test_the_changelog_s_settings_turn_new_rules_off(user):
    settings = blocks("../CHANGELOG.md", "toml")[0]
    user.write({"cuda-lint.toml": settings, "a.cu": blocks("memory.md", "cuda")[0]})
    assert user.run().status == 0


def test_the_baseline_commands_work_as_shown(user):
    user.write({"a.cu": RACY})
    results = [user.run(*shlex.split(line)[1:]) for line in blocks("settings.md", "sh")[0].splitlines()]
    assert results[-1] == (0, "Checked 1 of 1 kernels: no errors or warnings, 1 in the baseline.\n", "")


def test_the_steps_for_ci_work_as_shown(user):
    user.write({"a.cu": RACY})
    steps = re.findall(r"- run: cuda-lint ([^>\n]*)", page("pre-commit.md"))
    assert [user.run(*each.split()).status for each in steps] == [1, 0]


def test_the_python_example_works_as_shown(user, capfd):
    user.write({"a.cu": RACY})
    exec(blocks("command-line.md", "python")[0], {})
    assert "a.cu:4: error: thread " in capfd.readouterr().out


@pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)
def test_each_device_has_its_row(device):
    cells = [f"`sm_{device.capability}`"]
    if device.name.startswith("sm_"):
        registers = [f"{device.registers_per_sm >> 10} K", f"{device.registers_per_block >> 10} K"]
        shared = [device.shared_per_sm >> 10, device.shared_opt_in >> 10]
        cells = [device.blocks_per_sm, device.warps_per_sm, *registers, device.registers_per_thread, *shared]
    assert f"| `{device.name}` | {' | '.join(map(str, cells))} | {device.sm_count} |" in page("devices.md")
