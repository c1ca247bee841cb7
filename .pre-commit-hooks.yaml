- id: cuda-lint
  name: cuda-lint
  description: Finds missing and misplaced barriers, races and bad launches in CUDA code, with no GPU.
  entry: cuda-lint check
  language: python
  # A plain header can set a kernel's tile size, a .cpp file can launch one, and Python can hold one.
  # Files with no CUDA cost little.
  files: '(?i)\.(cu|cuh|hip|py|ipynb|h|hpp|hh|hxx|inl|inc|tpp|ipp|tcc|cpp|cc|cxx|c)$'
  # One process, so that no finding is reported twice. cuda-lint uses all processors itself.
  require_serial: true
  # The summary of a passing run says how many kernels were not fully checked.
  verbose: true
