# Builds every package. The iOS app is never signed, and the Mac's only for a release that passes the secrets.
name: Apps

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:
    secrets:
      APPLE_CERTIFICATE:
      APPLE_CERTIFICATE_PASSWORD:
      APPLE_ID:
      APPLE_PASSWORD:
      APPLE_TEAM_ID:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: android
            runner: ubuntu-24.04
            # The runner's default NDK may be older than 28.
            run: NDK_HOME=$ANDROID_NDK_LATEST_HOME make apk
            output: target/mobile/crossing.apk
          - name: ios
            runner: macos-26
            run: make ipa
            output: target/mobile/Crossing.ipa
          - name: macos
            runner: macos-26
            run: make app node_modules/.package-lock.json
            output: target/release/bundle/dmg/*.dmg
          - name: debian
            runner: ubuntu-24.04
            # A package runs on no libc older than the one that it was built with.
            container: rust:1-bookworm
            run: make deb
            output: target/release/bundle/deb/*.deb
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable
      - run: ${{ matrix.run }}
      # Apart from the build, so that no build script sees the secrets.
      - if: matrix.name == 'macos'
        run: scripts/package dmg
        env:
          APPLE_CERTIFICATE: ${{ github.ref_type == 'tag' && secrets.APPLE_CERTIFICATE || '' }}
          APPLE_CERTIFICATE_PASSWORD: ${{ github.ref_type == 'tag' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ github.ref_type == 'tag' && secrets.APPLE_ID || '' }}
          APPLE_PASSWORD: ${{ github.ref_type == 'tag' && secrets.APPLE_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ github.ref_type == 'tag' && secrets.APPLE_TEAM_ID || '' }}
      - uses: actions/upload-artifact@v5
        with:
          name: crossing-${{ matrix.name }}
          path: ${{ matrix.output }}
          if-no-files-found: error
