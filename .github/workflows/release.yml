# Packages every change. On a tag it also signs, with whichever secrets are set, and drafts a release.
name: Release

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
        with:
          persist-credentials: false
      # The oldest Node that a fresh clone must work from.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Check that the tag names the version
        if: github.ref_type == 'tag'
        shell: bash
        run: |
          version=$(node -p "require('./package.json').version")
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has version $version." >&2
            exit 1
          fi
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
      # A step of its own, so that no install script sees a secret.
      - run: npm run build
      - name: Package
        if: github.ref_type != 'tag' || runner.os == 'Linux'
        run: npm run package
      - name: Package, sign and notarise for macOS
        if: github.ref_type == 'tag' && runner.os == 'macOS'
        run: npm run package
        env:
          CSC_LINK: ${{ secrets.CSC_LINK }}
          CSC_KEY_PASSWORD: ${{ secrets.CSC_KEY_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - name: Package and sign for Windows
        if: github.ref_type == 'tag' && runner.os == 'Windows'
        run: npm run package
        env:
          WIN_CSC_LINK: ${{ secrets.WIN_CSC_LINK }}
          WIN_CSC_KEY_PASSWORD: ${{ secrets.WIN_CSC_KEY_PASSWORD }}
          AZURE_TENANT_ID: ${{ secrets.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ secrets.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ secrets.AZURE_CLIENT_SECRET }}
          AZURE_SIGNING_ENDPOINT: ${{ secrets.AZURE_SIGNING_ENDPOINT }}
          AZURE_SIGNING_ACCOUNT: ${{ secrets.AZURE_SIGNING_ACCOUNT }}
          AZURE_SIGNING_PROFILE: ${{ secrets.AZURE_SIGNING_PROFILE }}
          AZURE_SIGNING_PUBLISHER: ${{ secrets.AZURE_SIGNING_PUBLISHER }}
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

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: flotilla-*
          merge-multiple: true
      - name: Write the checksums
        run: sha256sum Flotilla-* > SHA256SUMS
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" Flotilla-* SHA256SUMS --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
