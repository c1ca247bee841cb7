"""Takes one file through the pipeline: the front end, the checker, and the simulator's replay."""
