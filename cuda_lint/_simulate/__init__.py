"""What users see of the simulator.

`choosing` picks the kernel, the launch and the arguments, or `replaying` takes them from a finding. `running` runs
them, and `messages` turns the faults into findings. `text_output`, `json_output` and `report` show the result.
Commands and editors come in through `files`, and Python through `module`.
"""
