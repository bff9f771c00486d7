# "make" and "make test" need only Go.

SHARED ?= ../shared
ROUNDS ?= 5

.PHONY: build test lint bench clean

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

test:
	go test ./...
	cd examples/driver && go test ./...

lint:
	golangci-lint run ./...
	cd examples/driver && golangci-lint run ./...

# Needs the workloads and the ns-3 program in $(SHARED)/bench: see docs/performance.md.
bench: build
	go run ./internal/bench -weir bin/weir -dir $(SHARED)/bench -rounds $(ROUNDS)

clean:
	rm -rf bin
