# `goreleaser release --snapshot --clean` writes the archives and their checksums to dist/.
version: 2
project_name: fraudd

builds:
  - main: ./cmd/fraudd
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/fraudd/fraudd/core/buildinfo.stamp=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files: [LICENSE, README.md, CHANGELOG.md, docs, deploy]

checksum:
  name_template: checksums.txt

# CHANGELOG.md has the notes.
changelog:
  disable: true

# Nothing is uploaded.
release:
  disable: true
