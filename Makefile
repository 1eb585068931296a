# KARMADA is the release that e2e and nightly test: a version, a branch or a source folder.
KARMADA ?= v1.18.2
# LABELS is a Ginkgo label filter, such as 'mcs' or 'mcs-bidirectional'.
LABELS ?= !slow && !engine
OUT ?= out
SHARD ?= 0/1
REPEAT ?= 3

# Tools are kept beside the built programs, so that a fresh clone finds them.
CACHE := $(or $(FEDRIG_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fedrig)
GOLANGCI_LINT := $(CACHE)/tools/golangci-lint-v2.12.2/golangci-lint
ACTIONLINT := $(CACHE)/tools/actionlint-v1.7.12/actionlint

.PHONY: build test lint e2e e2e-slow e2e-kind nightly nightly-report bench fuzz dist schema locks clean

build:
	go build -o bin/fedrig ./cmd/fedrig

test:
	go test ./...

lint: $(GOLANGCI_LINT) $(ACTIONLINT)
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run
	$(ACTIONLINT) .github/workflows/*.yaml

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

$(ACTIONLINT):
	GOBIN=$(@D) go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

# The specs run in e2e/, so a source folder must be named from the root.
release = $(if $(wildcard $(KARMADA)/go.mod),$(abspath $(KARMADA)),$(KARMADA))
PROCS ?= $(shell go run ./hack/procs)

e2e: build
	bin/fedrig prepare --karmada '$(release)'
	KARMADA='$(release)' FEDRIG_E2E_OUT='$(abspath $(OUT))/e2e' \
		go tool ginkgo run --procs=$(PROCS) --timeout=3h --silence-skips --fail-on-empty --label-filter='$(LABELS)' ./e2e

e2e-slow:
	$(MAKE) e2e LABELS='slow && !engine'

e2e-kind:
	$(MAKE) e2e LABELS=engine PROCS=1

# One shard of the suite, repeated, on one release.
nightly: build
	bin/fedrig run --karmada '$(KARMADA)' --shard $(SHARD) --repeat $(REPEAT) $(SCENARIOS) \
		--out '$(OUT)/nightly/$(notdir $(KARMADA))-$(subst /,-of-,$(SHARD))'

# Merges what nightly left. BASELINE may name an earlier merged folder.
nightly-report: build
	bin/fedrig report $(OUT)/nightly/*/ --out $(OUT)/nightly-report $(if $(wildcard $(BASELINE)/result.json),--baseline $(BASELINE))

# BENCH narrows it, as go test's -bench does.
BENCH ?= .
bench:
	go test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 2h ./...

FUZZTIME ?= 30s
fuzz:
	hack/fuzz.sh $(FUZZTIME)

dist:
	hack/dist.sh

schema:
	go run ./hack/schema

locks:
	hack/locks.sh

clean:
	rm -rf bin dist out fedrig-out
