offload:
  - method: examples.spark.Nearest#assign
