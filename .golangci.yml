version: "2"
run:
  allow-serial-runners: true
  build-tags: [system]
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    misspell:
      ignore-rules:
        - ect # ECN-capable transport
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - {path: _test\.go, text: "^stringsbuilder:"} # a fixture is clearer with +=
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/weir-nos/weir
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
