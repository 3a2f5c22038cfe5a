name: fraudd-linters
channels:
  - conda-forge
dependencies:
  - buf=1.66
  - golangci-lint=2.12
