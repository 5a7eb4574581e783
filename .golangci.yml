version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - intrange
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # Imports point down the list of packages in docs/architecture.md. Tests may cross, since they join real parts.
    depguard:
      rules:
        core:
          files: ["${config-path}/core/**", "!**/core/vec/gen/**", "!$test"]
          list-mode: lax
          allow: [github.com/phasescan/phasescan/core]
          deny:
            - {pkg: github.com/phasescan/phasescan, desc: core imports only core}
            - {pkg: google.golang.org, desc: core knows no gRPC or protobuf}
            - {pkg: os, desc: core does no I/O}
            - {pkg: net, desc: core does no I/O}
            - {pkg: log, desc: core does no I/O}
        solvers:
          files: ["${config-path}/core/solvers/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/core/models, desc: an algorithm knows no model}
            - {pkg: github.com/phasescan/phasescan/core/kernel, desc: an algorithm knows no kernel}
            - {pkg: github.com/phasescan/phasescan/core/grid, desc: an algorithm knows no sweep}
        shared:
          files: ["${config-path}/proto/**", "${config-path}/internal/**", "!**/internal/resulttest/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/scan, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/python, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/worker, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/results, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/launch, desc: imports point down the list in docs/architecture.md}
        launch:
          files: ["${config-path}/launch/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/scan, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/worker, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/results, desc: imports point down the list in docs/architecture.md}
        results:
          files: ["${config-path}/results/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/scan, desc: results know only tables}
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: results know only tables}
            - {pkg: github.com/phasescan/phasescan/worker, desc: results know only tables}
            - {pkg: github.com/phasescan/phasescan/launch, desc: results know only tables}
        worker:
          files: ["${config-path}/worker/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/scan, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: imports point down the list in docs/architecture.md}
        coordinator:
          files: ["${config-path}/coordinator/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/scan, desc: imports point down the list in docs/architecture.md}
            - {pkg: github.com/phasescan/phasescan/worker, desc: what both need goes in internal}
        no-physics:
          files: ["${config-path}/coordinator/**", "${config-path}/worker/**", "${config-path}/results/**", "${config-path}/launch/**", "${config-path}/proto/**", "${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/core/models, desc: the engine works from a kernel's description}
            - {pkg: github.com/phasescan/phasescan/core/solvers, desc: the engine works from a kernel's description}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
