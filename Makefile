# `make` and `make test` need only Go and make. `make help` lists the rest.
BUF_VERSION      := 1.66.0
GOLANGCI_VERSION := 2.16.0

# A tool on PATH is used as it is. Otherwise Go builds the pinned version.
BUF      ?= $(or $(shell command -v buf),go run github.com/bufbuild/buf/cmd/buf@v$(BUF_VERSION))
GOLANGCI ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION))

export CGO_ENABLED := 0

.PHONY: build install test race proto generate help

build: ## Build bin/phasescan
	go build -o bin/phasescan ./cmd/phasescan

install: ## Install phasescan in Go's bin directory
	go install ./cmd/phasescan

test: ## Run the tests that need only Go
	go test ./...

# The packages and tests that are left out start no goroutine, or repeat the runs of others, and would double the time.
race: ## Run the engine's tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -short -skip 'TestScripts|TestUsersFiles' \
		$$(go list ./... | grep -vE '/(core/models|core/solvers|coordinator/boundary|results/figure)')

proto: ## Regenerate the Go code of the protos
	$(BUF) generate

generate: proto ## Regenerate the protos' Go code and the assembly
	go generate ./core/vec

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 20

include $(wildcard mk/*.mk)
