# `buf generate` writes each proto file's Go code to the package that its
# go_package option names.
version: v2
plugins:
  - local: [go, -C, tools, tool, protoc-gen-go]
    out: .
    opt: module=github.com/fraudd/fraudd
  - local: [go, -C, tools, tool, protoc-gen-go-grpc]
    out: .
    opt: module=github.com/fraudd/fraudd
