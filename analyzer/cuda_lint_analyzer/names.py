"""The checker's rules that go by the spelling of a name. The front end's are in its `guesses/names.py`.

Each concerns code whose definition is out of sight, and may only lower a finding's confidence or choose a guess.
"""

from __future__ import annotations

import re

CHECK_MACRO = re.compile(r"[A-Z_\d]*(CHECK|ASSERT|REQUIRE|ENFORCE|SKIP|FAIL|FATAL|RETURN|THROW|ERROR|ABORT)[A-Z_\d]*")
"""Such a macro may leave the function, so a launch past a limit after it is a warning and not an error."""

RUNTIME_CALL = re.compile(r"\b(cu|hip|nccl)[a-z]*[A-Z]\w*\s*\(")
"""A macro around such a call tests its status, and so is not taken to keep any size from a launch."""

CALLS_NOTHING_BACK = re.compile(r"cuda(?!\w*Synchronize)[A-Z]\w*|\w*printf|puts")
"""Such a function is taken to change only what it is given. After any other, what was handed out is in doubt."""

STARTS_CAPTURE = ("cudaStreamBeginCapture", "cuStreamBeginCapture")
