version: v2
inputs:
  - directory: web/client/flight/proto
plugins:
  - local: protoc-gen-es
    out: web/client/flight/proto
    opt: target=ts
