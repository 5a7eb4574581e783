.PHONY: prove-hopfield

prove-hopfield: ## Solve 100,000 hard Hopfield slices and 25,000 landscapes, and fail if one does
	go test ./core/models/hopfield -run 'TestNo(Slice|Landscape)Fails' -v -timeout 0 -points 100000

.PHONY: test-avx512
test-avx512: ## Test the AVX-512 routines and both solvers on an emulated CPU (as root, on Debian)
	scripts/emulate-avx512.sh core/vec:. core/pack:. core/solvers/parisi:. core/models/hopfield:FiniteDifferences core/models/sbm:Reference

.PHONY: record-results
record-results: ## Record the results of new kernel versions, points and columns; KERNEL=NAME for one kernel
	go test ./core/models -count=1 -run 'TestResultsMoveOnlyWithTheVersion/$(if $(KERNEL),^$(KERNEL)$$)' -update
