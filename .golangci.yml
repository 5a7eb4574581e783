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
    # Imports point one way: cmd → coordinator, worker → internal → proto → core.
    # Tests may cross, since they join real parts.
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
        shared:
          files: ["${config-path}/proto/**", "${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: the coordinator imports this package}
            - {pkg: github.com/phasescan/phasescan/worker, desc: the worker imports this package}
        coordinator:
          files: ["${config-path}/coordinator/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/worker, desc: what both need goes in internal}
        worker:
          files: ["${config-path}/worker/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/coordinator, desc: what both need goes in internal}
        no-physics:
          files: ["${config-path}/coordinator/**", "${config-path}/worker/**", "${config-path}/proto/**", "${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/phasescan/phasescan/core/hopfield, desc: the engine works from a kernel's description}
            - {pkg: github.com/phasescan/phasescan/core/parisi, desc: the engine works from a kernel's description}
            - {pkg: github.com/phasescan/phasescan/core/population, desc: the engine works from a kernel's description}
            - {pkg: github.com/phasescan/phasescan/core/sbm, desc: the engine works from a kernel's description}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
