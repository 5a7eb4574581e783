# The engine's long tests and measurements.

# A Python with distributed and numpy. By default one is installed with micromamba.
DASK_PYTHON ?= .tools/dask/bin/python
KILLS ?= 200
SEED ?= $(shell date +%s)

.PHONY: soak bench-engine bench-scale

soak: ## Kill -9 workers and the coordinator KILLS times during one sweep
	go test -count=1 -v -timeout 30m ./cmd/phasescan -run TestCluster/kills -kills $(KILLS) -seed $(SEED)

bench-engine: build $(filter .tools/%,$(DASK_PYTHON)) ## Time the engine against Dask, and its share of the CPU
	go build -o bin/trivial ./examples/plugins/trivial
	$(DASK_PYTHON) scripts/bench_engine.py bin/phasescan bin/trivial

.tools/dask/bin/python:
	micromamba create -q -y -p $(CURDIR)/.tools/dask -c conda-forge distributed=2026.8.0 numpy

bench-scale: ## Drive a coordinator with 2,000 real streams, and the scheduler with 100,000 simulated cores
	go test -p 1 -run '^$$' -bench 'Streams|HundredThousandCores' -benchtime 1x ./coordinator ./coordinator/schedule
