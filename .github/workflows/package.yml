name: Package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      # The oldest Node that a fresh clone must work from.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Prepare Linux for a window
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends xvfb openbox trayer xdotool fonts-dejavu-core \
            libgtk-3-0t64 libnss3 libasound2t64 libgbm1 libxss1 libxtst6 libnotify4
          # Chromium's sandbox needs user namespaces, which Ubuntu keeps from apps that are not installed.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The vision server is compiled for Vulkan on Linux and Windows, and for Metal on macOS.
      - name: Install Vulkan's compiler on Linux
        if: runner.os == 'Linux'
        run: sudo apt-get install -y --no-install-recommends libvulkan-dev glslc spirv-headers
      - name: Install Vulkan's compiler on Windows
        if: runner.os == 'Windows'
        run: |
          choco install vulkan-sdk --yes --no-progress
          $sdk = (Get-ChildItem C:\VulkanSDK | Select-Object -Last 1).FullName
          Add-Content $env:GITHUB_ENV "VULKAN_SDK=$sdk"
          Add-Content $env:GITHUB_PATH "$sdk\Bin"
      - run: npm run package
      - run: npm run smoke
      - name: Install the deb and run its command line
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          flotilla sessions --json --data-dir "$RUNNER_TEMP/data"
      - uses: actions/upload-artifact@v4
        with:
          name: flotilla-${{ runner.os }}
          if-no-files-found: error
          compression-level: 0
          retention-days: 7
          path: |
            dist/*.deb
            dist/*.AppImage
            dist/*.tar.gz
            dist/*.dmg
            dist/*.zip
            dist/*.exe
