offload:
  - method: examples.VectorAddition#add
