# Every key of the first format. Later releases must keep reading this file as it is.
backend: opencl
device: H100
when: always
log: run-%p.jsonl
info: true
verify: true
device-memory: 4g
tornado-home: sdk/tornadovm

offload:
  - method: com.acme.Heat#solve
  - method: com.acme.Grid#<init>(int, int)
  - method: com.acme.filters.*#apply*
    math: spec
    reassociate: true
    private-state: true
    resident: [this.weights]
    create: [scratch, arg1]
    copyin: ["in[0:n]"]
    copyout: ["out[1:n-2:2]"]
    copy: ["m[top:rows][0:columns] + v[0:n]"]
    loops:
      - line: 42
        independent: true
        collapse: 2
        tile: [32, 8]
        vector-length: 128
      - index: 0
        seq: true

data:
  - arrays: [com.acme.Model#state]
    enter: com.acme.Model#<init>
    exit: com.acme.Model#close
    finalize: true
    update-host: [com.acme.Model#save]
    update-device: [com.acme.Model#load]
