name: fraudd-tools
channels:
  - conda-forge
dependencies:
  - buf=1.66
  - golangci-lint=2.12
  - goreleaser=2.11
  - valkey-server=9.1
