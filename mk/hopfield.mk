.PHONY: prove-hopfield

prove-hopfield: ## Solve 100,000 hard Hopfield slices and 25,000 landscapes, and fail if one does
	go test ./core/hopfield -run 'TestNo(Slice|Landscape)Fails' -v -timeout 0 -points 100000
