version: "2"

run:
  build-tags: [faults]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports never point up: base < rules < edges < flows. docs/architecture.md has the layers.
      rules:
        base:
          files: ["**/pkg/{model,config,state,proc,clock,fault,lazy}/**", "!$test"]
          list-mode: lax
          allow: [cycler/pkg/model, cycler/pkg/state, cycler/pkg/proc, cycler/pkg/clock, cycler/pkg/fault, cycler/pkg/lazy]
          deny: &everything-else
            - {pkg: cycler/, desc: imports never point up}
        rules:
          files: ["**/pkg/{queue,route,sweep,contract,audit,secret,gate,project,shell,receipt,text,patch}/**", "!$test"]
          list-mode: lax
          allow:
            - cycler/pkg/model
            - cycler/harness
            - cycler/pkg/config
            - cycler/pkg/proc
            - cycler/pkg/lazy
            - cycler/pkg/contract
            - cycler/pkg/project
            - cycler/pkg/route
            - cycler/pkg/secret
            - cycler/pkg/shell
            - cycler/pkg/text
            - cycler/pkg/patch
          deny: *everything-else
        edges: # and any new package, until it is named a flow
          files: ["**/pkg/**", "!**/pkg/{poller,steer,workflow,review,guard,inspect,setup,doctor,report,remote}/**", "!$test"]
          deny:
            - {pkg: cycler/pkg/poller, desc: imports never point up}
            - {pkg: cycler/pkg/steer, desc: imports never point up}
            - {pkg: cycler/pkg/workflow, desc: imports never point up}
            - {pkg: cycler/pkg/review, desc: imports never point up}
            - {pkg: cycler/pkg/guard, desc: imports never point up}
            - {pkg: cycler/pkg/inspect, desc: imports never point up}
            - {pkg: cycler/pkg/setup, desc: imports never point up}
            - {pkg: cycler/pkg/doctor, desc: imports never point up}
            - {pkg: cycler/pkg/report, desc: imports never point up}
            - {pkg: cycler/pkg/remote, desc: imports never point up}
        review:
          files: ["**/pkg/review/**"]
          deny:
            - {pkg: cycler/pkg/linear, desc: review knows nothing of the tracker}
        product:
          files: ["**/pkg/**", "**/cmd/**", "!$test"]
          deny:
            - {pkg: cycler/test, desc: stand-ins never ship}
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit, noctx]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [cycler]
