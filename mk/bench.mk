.PHONY: bench

bench: build ## Time every kernel and command, with vector instructions on and off (PYTHON needs grpcio and protobuf)
	go build -o bin/curie-weiss ./examples/plugins/curie-weiss
	$(PYTHON) scripts/bench.py bin/phasescan bin/curie-weiss
