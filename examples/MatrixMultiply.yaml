offload:
  - method: examples.MatrixMultiply#multiply
