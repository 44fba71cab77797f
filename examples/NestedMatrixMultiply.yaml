offload:
  - method: examples.NestedMatrixMultiply#multiply
