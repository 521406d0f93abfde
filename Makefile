# Each target installs what it needs beyond Rust and Node, and only when it is missing: see scripts/need.

ACTIONLINT := 1.7.12
BERNSTEIN := 3.23.0
NTFY := 2.21.0
ODIFF := 4.5.0
PAPERCLIP := 2026.916.1
SHARP := 0.35.6
TAURI_DRIVER := 2.1.0
# One selection for every cargo command of `make test`, so that features unify alike and nothing compiles twice.
EVERYTHING := --locked --workspace --features test-rig
NODE_MODULES := $(addsuffix node_modules/.package-lock.json,./ ui/ tests/ crates/sandbox/runtime/)

.PHONY: help demo install app deb dmg fresh ios testflight ipa android apk check-platforms generate lint test test-tools soak fixture screens test-paperclip bench bench-dictation
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1|/p' Makefile | awk -F'|' '{ printf "%-22s%s\n", $$1, $$2 }'

demo: ## Run the sample project with a scripted agent
	@scripts/need compiler git browser
	@scripts/need sandbox || true
	cargo run --locked --package crossing -- demo

install: ## Install the crossing command
	@scripts/need compiler git sandbox browser
	cargo install --locked --path crates/cli

app: ## Build the window, with the command beside it, in target/release
	@scripts/need compiler git sandbox browser window
	cargo build --locked --release --package crossing
	cargo build --locked --release --package crossing-app

deb: app node_modules/.package-lock.json ## Pack both as a .deb, in target/release/bundle
	@scripts/need deb
	scripts/package deb

dmg: app node_modules/.package-lock.json ## Pack both as a Mac's app, in target/release/bundle
	scripts/package dmg

STEPS ?= demo test install deb
fresh: ## Try the demo, the tests and both installs as a new user in a fresh Debian; STEPS picks some, ROOT keeps it
	scripts/fresh-debian $(STEPS)

ios: node_modules/.package-lock.json ## Build the app and install it on an iPhone
	@mobile/ios/build install

testflight: node_modules/.package-lock.json ## Build the iOS app and upload it to your TestFlight
	@mobile/ios/build testflight

ipa: node_modules/.package-lock.json ## Build the iOS app, unsigned
	@mobile/ios/build unsigned

android: node_modules/.package-lock.json ## Build the app and install it on an Android phone
	@scripts/need compiler
	@mobile/android/build install

apk: node_modules/.package-lock.json ## Build the Android app, with no phone at hand
	@scripts/need compiler
	@mobile/android/build apk

check-platforms: ## Run clippy for iOS, Android and macOS, with no SDK
	@scripts/need compiler lints
	scripts/check-platforms

generate: ## Write the UI's TypeScript types from the Rust ones
	@scripts/need compiler
	CROSSING_GENERATE=1 cargo test --locked --package crossing-protocol

lint: $(NODE_MODULES) ## Run the lints alone
	@scripts/need compiler lints window
	cargo fmt --all --check
	shellcheck .ci/run scripts/* tests/bench/speed/*.sh src-tauri/deb/post* mobile/common.sh mobile/*/build
	scripts/actionlint $(ACTIONLINT)
	npm run lint
	npm --prefix ui run check
	cargo clippy $(EVERYTHING) --all-targets -- -D warnings

# One more than the cores, since a test spends a fifth of its time waiting.
test: export RUST_TEST_THREADS ?= $(shell expr "$$(getconf _NPROCESSORS_ONLN)" + 1)
test: lint test-tools ## Run every lint and test
	cargo test $(EVERYTHING) --no-fail-fast

soak: test-tools ## Run the soak at full size: kills, a bad link, and faults of the disk, the clock and the repository
	CROSSING_SOAK=1 cargo test $(EVERYTHING) --test crossing-tests soak:: -- --nocapture

fixture: test-tools ## Save a home made by this version in tests/fixtures, for later versions to open
	cargo test $(EVERYTHING) --test crossing-tests upgrades::make -- --ignored

screens: test-tools ## Save pictures of every screen in target/screens
	rm -rf target/screens
	CROSSING_SCREENS=$(CURDIR)/target/screens cargo test $(EVERYTHING) --test crossing-tests browser::

test-tools: $(NODE_MODULES)
	@scripts/need compiler window git lfs sandbox sandbox-tests browser window-tests
	@scripts/tauri-driver $(TAURI_DRIVER)
	@scripts/ntfy $(NTFY)
	@scripts/whisper-tiny
	@scripts/need tailnet-tests
	@scripts/tailnet-rig
	cargo build $(EVERYTHING) --bins --tests

test-paperclip: $(NODE_MODULES) ## Run the Paperclip tests against its real server
	@scripts/need compiler git sandbox
	@scripts/paperclip $(PAPERCLIP)
	cargo build $(EVERYTHING) --bins --tests
	CROSSING_TEST_PAPERCLIP=$(CURDIR)/target/tools/paperclip cargo test $(EVERYTHING) --test crossing-tests paperclip::

bench: tests/node_modules/.package-lock.json ## Measure speed and memory beside the peers, on Linux; GROUPS="loop idle" picks some
	@scripts/need compiler git sandbox browser python peers
	@scripts/bench-peers $(BERNSTEIN) $(ODIFF) $(SHARP)
	cargo build --locked --release --package crossing --package crossing-evidence
	CROSSING_TEST_BINARIES=$(CURDIR)/target/release cargo test $(EVERYTHING) --bench bench -- $(GROUPS)

MODEL ?= base
BENCH_PYTHON := target/tools/bench-python
bench-dictation: ## Measure dictation's errors and its wait, beside faster-whisper
	@scripts/need compiler git sandbox python
	cargo build --locked --release --package crossing
	python3 -m venv $(BENCH_PYTHON)
	$(BENCH_PYTHON)/bin/pip install --quiet --requirement tests/bench/requirements.txt
	$(BENCH_PYTHON)/bin/python -B tests/bench/dictation.py target/release/crossing --model $(MODEL)

# npm writes this file at the end of an install.
node_modules/.package-lock.json: package-lock.json
ui/node_modules/.package-lock.json: ui/package-lock.json
tests/node_modules/.package-lock.json: tests/package-lock.json
crates/sandbox/runtime/node_modules/.package-lock.json: crates/sandbox/runtime/package-lock.json
$(NODE_MODULES):
	cd $(@D:node_modules=). && npm ci --include=dev --no-audit --no-fund
