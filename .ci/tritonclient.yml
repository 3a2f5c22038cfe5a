# NVIDIA's client for the Open Inference Protocol. Its package leaves out what its HTTP and gRPC parts need.
name: fraudd-tritonclient
channels:
  - conda-forge
dependencies:
  - python=3.12
  - geventhttpclient
  - grpcio
  - packaging
  - protobuf
  - tritonclient=2.46
