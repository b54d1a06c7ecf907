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
    ldflags:
      - -s -w -X github.com/paddock-run/paddock/internal/core/version.release=v{{ .Version }}
      # A snapshot gets no key: its version sorts below the tag that it follows, so an update would take it back.
      - -X github.com/paddock-run/paddock/internal/core/version.UpdateKey={{ if not .IsSnapshot }}{{ .Env.UPDATE_KEY }}{{ end }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    # Every released `paddock update` looks for this name, and for FOLDER/paddock inside.
    name_template: paddock_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    wrap_in_directory: true
    files:
      - LICENSE
      - {src: build/THIRD-PARTY-LICENSES, strip_parent: true}
      - README.md
      - docs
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
      - {src: build/THIRD-PARTY-LICENSES, dst: /usr/share/doc/paddock/THIRD-PARTY-LICENSES, packager: deb}
      - {src: build/THIRD-PARTY-LICENSES, dst: /usr/share/licenses/paddock/THIRD-PARTY-LICENSES, type: license, packager: rpm}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
