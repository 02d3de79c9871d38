EXE := $(shell go env GOEXE)
LINT_VERSION := v2.15.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint$(EXE)
NODE_TOOLS := extension/node_modules/.package-lock.json
# Without this, Windows opens a console window beside the tray.
TRAY_LDFLAGS := $(if $(EXE),-H windowsgui) $(if $(TRAY_OBJECT),-extldflags "$(TRAY_OBJECT)")
BIN := bin
DIST := dist
PACKAGES := $(if $(filter Darwin,$(shell uname)),app,tarball deb windows) extensions
# .ci/install puts Node.js here when the system's is too old.
export PATH := $(CURDIR)/.cache/node/bin:$(PATH)

.PHONY: bench faults soak fuzz build run install uninstall dist test test-quick test-apps test-real test-packages safari lint clean build-needs test-needs
.NOTPARALLEL:

build: build-needs
	@echo "Building Bridge into $(BIN)/. The first build takes a few minutes."
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o "$(BIN)/bridge$(EXE)" ./app/bridge
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o "$(BIN)/bridge-browser-host$(EXE)" ./nativehost
	CGO_ENABLED=1 go build -trimpath -ldflags '-s -w $(TRAY_LDFLAGS)' -o "$(BIN)/bridge-tray$(EXE)" ./app/bridge-tray

run: build
	bin/bridge-tray$(EXE)

# The script reads PREFIX, by default ~/.local, and DESTDIR.
install: build
	@assets/packaging/pack .generated/kit kit
	@.generated/kit/install

uninstall:
	@assets/packaging/install --remove

dist: build
	@.ci/install dist $(PACKAGES)
	@assets/packaging/pack "$(DIST)" $(PACKAGES) checksums
	@cat "$(DIST)/SHA256SUMS"

test: lint
	.ci/test

# Only the unit tests, without the race detector, and with Go's test cache.
test-quick: test-needs $(NODE_TOOLS)
	cd extension && npm test
	RAPID_SEED=$${RAPID_SEED:-1} RAPID_NOFAILFILE=true go test $$(go list ./... | grep -Ev '/internal/(e2e|bench)')

# Installs the pinned coding agents from npm into .cache/, about 2 GB, and runs them against a scripted model.
test-real:
	@.ci/install outside
	go test -tags real -count=1 -timeout 30m ./internal/e2e/real
	@.ci/install browsers
	go test -tags real -count=1 -run 'Firefox|EveryDriver/Firefox' ./internal/e2e/routes
	go test -tags real -count=1 -run WebKit ./internal/e2e/secrets

# Installs the packages apart from this system, and uses them; the Windows programs run under Wine.
test-packages: dist
	@.ci/install packages
	BRIDGE_TEST_DIST="$(abspath $(DIST))" go test -tags packages -count=1 -timeout 30m -p 1 ./internal/e2e/packages ./internal/e2e/wine

KILLS ?= 500
SEED ?= 1
faults: build test-needs
	BRIDGE_TEST_BIN="$(CURDIR)/bin" go test -count=1 -timeout 0 -v ./internal/e2e/faults -args -kills=$(KILLS) -seed=$(SEED)

# Installs real web apps into .cache/apps, or BRIDGE_TEST_APPS, and walks through them. ACTIONS is for each app and owner.
test-apps:
	@.ci/install apps
	go test -tags apps -count=1 -timeout 0 -v ./internal/e2e/apps -args -seed=$(SEED) $(if $(ACTIONS),-actions=$(ACTIONS)) $(if $(APP),-app=$(APP)) $(if $(STRICT),-strict)

soak: build test-needs
	BRIDGE_TEST_BIN="$(CURDIR)/bin" BRIDGE_SOAK_DURATION="$(DURATION)" go test -tags soak -count=1 -timeout 0 -v ./internal/e2e/soak

TIME ?= 20s
fuzz:
	.ci/fuzz $(TIME) $(ONLY)

# PAGES is a folder of saved .html pages to read; ONLY picks benchmarks by name.
bench: build
	@.ci/install outside
	BRIDGE_TEST_BIN="$(CURDIR)/bin" BRIDGE_BENCH_PAGES="$(abspath $(PAGES))" \
		go test -tags bench -count=1 -timeout 60m -v -run '$(ONLY)' ./internal/bench

# The converter names the extension's bundle app.bridge.Bridge.Extension, which is identity.SafariID.
safari:
	@[ "$$(uname)" = Darwin ] || { echo "make safari needs macOS with Xcode: Apple's converter runs nowhere else." >&2; exit 1; }
	rm -rf .generated/safari
	go run ./extension/pack safari .generated/safari/extension
	xcrun safari-web-extension-converter .generated/safari/extension --project-location .generated/safari \
		--app-name Bridge --bundle-identifier app.bridge.Bridge --swift --macos-only --no-open --no-prompt
	cp safari/SafariWebExtensionHandler.swift ".generated/safari/Bridge/Bridge Extension/"
	@echo 'Next, open .generated/safari/Bridge/Bridge.xcodeproj and run it. docs/other-browsers.md has the rest.'

lint: test-needs $(LINT) $(NODE_TOOLS)
	cd extension && npx --no -- biome ci --error-on-warnings . ../internal ../safari
	cd extension && npx --no -- tsc --strict && npx --no -- tsc --strict -p test
	$(LINT) run --allow-serial-runners ./...
	.ci/vet-other-systems

clean:
	rm -rf bin dist .cache .generated extension/node_modules

build-needs:
	@.ci/install build

test-needs:
	@.ci/install test

$(LINT):
	@echo "Installing golangci-lint $(LINT_VERSION) into .cache/. This takes a few minutes, once."
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(NODE_TOOLS): extension/package-lock.json
	@echo "Installing TypeScript and Biome into extension/node_modules/."
	cd extension && npm ci --no-audit --no-fund
