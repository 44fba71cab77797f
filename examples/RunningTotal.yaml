offload:
  - method: examples.RunningTotal#accumulate
