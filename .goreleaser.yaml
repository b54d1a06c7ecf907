# yaml-language-server: $schema=https://goreleaser.com/static/schema.json
# Builds the archives and packages into dist/. `paddock release` publishes them; see docs/install.md.
version: 2
project_name: paddock

before:
  hooks:
    - bash .ci/package-files v{{ .Version }}

builds:
  - main: ./cmd/paddock
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/paddock-run/paddock/internal/core/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs/*
      - {src: build/ppd, strip_parent: true}
      - {src: build/share, dst: share}

nfpms:
  - formats: [deb, rpm]
    description: Declarative runner for local development
    homepage: https://github.com/paddock-run/paddock
    maintainer: The paddock authors
    license: MIT
    section: devel
    contents:
      - {src: paddock, dst: /usr/bin/ppd, type: symlink}
      - {src: build/share/man/man1/*, dst: /usr/share/man/man1/}
      - {src: build/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
      - {src: build/share/fish/vendor_completions.d/*, dst: /usr/share/fish/vendor_completions.d/}
      - {src: build/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
      - {src: build/share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/paddock/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/paddock/LICENSE, type: license, packager: rpm}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
