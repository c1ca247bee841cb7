"""Mends findings. Edits are proposed from the text, which proves nothing, and then judged on the IR.

`barriers`, `splitting` and `lifting` propose. `safety` shows that a patch keeps what each thread does, and that all
threads reach its barriers. `verification` then has the checker and the simulator try the patched kernel.
"""
