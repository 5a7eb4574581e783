.PHONY: bench bench-baseline

bench: build ## Time every kernel and command, with vector instructions on and off (PYTHON needs grpcio and protobuf)
	go build -o bin/curie-weiss ./examples/plugins/curie-weiss
	$(PYTHON) scripts/bench.py bin/phasescan bin/curie-weiss

bench-baseline: build ## Time both models against the NumPy baseline in BASELINE=DIR
	$(PYTHON) scripts/bench_baseline.py bin/phasescan $(BASELINE)
