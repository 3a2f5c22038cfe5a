# The Python peers, and the tools that check them.
name: fraudd-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - fastapi
  - grpcio
  - httptools
  - mypy
  - numpy
  - onnx
  - onnxruntime=*=*cpu
  - orjson
  - polars
  - protobuf
  - pyarrow
  - pytorch-cpu
  - ruff
  - safetensors
  - scikit-learn
  - uvicorn
  - uvloop
  - xgboost=*=cpu*
