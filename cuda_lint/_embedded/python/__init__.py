"""A partial evaluator for Python, which finds the sources that a script compiles and the launches that it makes.

It walks the syntax tree. What it cannot know is an `Unknown`, arithmetic on one is a `Term`, and a branch on one runs
both arms and leaves a `Choice`. Only the libraries in `arrays`, `cuda_libraries` and `standard_library` are modelled.
"""
