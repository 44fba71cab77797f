offload:
  - method: Transformer#forward
    resident: [this.weights]
