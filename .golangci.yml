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
        contract:
          files: ["${config-path}/core/{kernel,grid,table,pack}/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/core/models, desc: the contract with the engine knows no physics}
            - {pkg: github.com/phasescan/phasescan/core/solvers, desc: the contract with the engine knows no physics}
        numerics:
          files: ["${config-path}/core/{vec,scalar,contour}/**", "!**/core/vec/gen/**", "!$test"]
          list-mode: lax
          allow: [github.com/phasescan/phasescan/core/vec, github.com/phasescan/phasescan/core/scalar]
          deny:
            - {pkg: github.com/phasescan/phasescan, desc: imports point down the list in docs/architecture.md}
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
        python:
          files: ["${config-path}/python/**", "!$test"]
          list-mode: lax
          allow: [github.com/phasescan/phasescan/proto]
          deny:
            - {pkg: github.com/phasescan/phasescan, desc: "its Go code only carries the SDK, for the worker and the command"}
        command:
          files: ["${config-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/core/solvers, desc: "the command is flags and printing, over package scan"}
            - {pkg: github.com/phasescan/phasescan/core/models/, desc: "the command is flags and printing, over package scan"}
            - {pkg: github.com/phasescan/phasescan/coordinator/boundary, desc: "the command is flags and printing, over package scan"}
            - {pkg: github.com/phasescan/phasescan/coordinator/owner, desc: "the command is flags and printing, over package scan"}
            - {pkg: github.com/phasescan/phasescan/coordinator/reuse, desc: "the command is flags and printing, over package scan"}
            - {pkg: github.com/phasescan/phasescan/coordinator/schedule, desc: "the command is flags and printing, over package scan"}
        scheduler:
          files: ["${config-path}/coordinator/schedule/**", "!$test"]
          list-mode: strict
          allow: [container/heap, errors, maps, slices, time, github.com/phasescan/phasescan/coordinator/span]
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
