appId: app.flotilla.desktop
productName: Flotilla
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
icon: build/icons/icon.png
publish: null

# Every native module is Node-API with prebuilt binaries, so one build serves both Node and Electron.
npmRebuild: false
electronLanguages: [en, en-US]

# Each package is built on its own system: npm installs the native binaries of that system only.
files:
  - out/**
  - "!out/*/.sources"
  - "!node_modules/better-sqlite3/{deps,src,prebuilds}/**"
  - node_modules/better-sqlite3/prebuilds/${platform}-${arch}.node
  # The pattern that brings this system's binaries back takes in its CUDA, Vulkan or Metal builds.
  - "!node_modules/@node-llama-cpp/*/bins/**"
  - node_modules/@node-llama-cpp/${os}-${arch}*/bins/**
  - "!node_modules/node-llama-cpp/llama/{gitRelease.bundle,llama.cpp,localBuilds}{,/**}"
  - "!node_modules/node-llama-cpp/templates{,/**}"
  # Commands are parsed by the WebAssembly build of the grammar.
  - "!node_modules/tree-sitter-bash/{bindings,prebuilds,queries,src}{,/**}"
  - "!node_modules/web-tree-sitter/debug{,/**}"
  # On Node, tesseract.js loads one of the two SIMD builds that have both engines, and OCR one set of data.
  - "!node_modules/tesseract.js-core/{*.wasm.js,*-lstm.*,tesseract-core.*}"
  - "!node_modules/tesseract.js/{dist,docs,examples,scripts}{,/**}"
  - "!node_modules/@tesseract.js-data/eng/4.0.0{,/**}"
  # unpdf has its own PDF.js. Of this one it needs only the character maps and the standard fonts.
  - "!node_modules/pdfjs-dist/{build,iccs,image_decoders,legacy,types,wasm,web}{,/**}"
  - "!node_modules/@napi-rs/canvas*{,/**}"
  - "!node_modules/{fflate/{umd,lib},csv-parse/dist}{,/**}"
  # HEIC is decoded by the one build that has its WebAssembly inside it.
  - "!node_modules/libheif-js/libheif{,/**}"
  - "!node_modules/libheif-js/libheif-wasm/{libheif.js,libheif.wasm,libheif-bundle.mjs}"
  # Only the MCP client is used, as a module, and without signing in.
  - "!node_modules/@modelcontextprotocol/sdk/{dist/cjs,dist/esm/examples,node_modules/hono}{,/**}"
  - "!node_modules/{express,express-rate-limit,cors,jose}{,/**}"
  - "!node_modules/**/*.{map,d.mts,d.cts}"

# The engine's worker runs on a plain Node, which cannot read the archive. The system, too, can load
# or run only real files.
asarUnpack:
  - package.json
  - out/main/**
  - node_modules/**

electronFuses:
  # The `flotilla` launcher runs the executable as Node.
  runAsNode: true
  onlyLoadAppFromAsar: true
  resetAdHocDarwinSignature: true

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  hardenedRuntime: true
  entitlements: build/entitlements.mac.plist
  entitlementsInherit: build/entitlements.mac.plist
  extraResources:
    - { from: build/package/bin/flotilla, to: bin/flotilla }
    - { from: node_modules/node/bin/node, to: node/node }

win:
  target: [nsis]
  extraResources:
    - { from: build/package/bin/flotilla.cmd, to: bin/flotilla.cmd }
    - { from: node_modules/node/bin/node.exe, to: node/node.exe }

linux:
  target: [deb, AppImage, tar.gz]
  # `flotilla` is the command line's name.
  executableName: flotilla-desktop
  syncDesktopName: true
  category: Development
  maintainer: Flotilla contributors
  extraResources:
    - { from: build/package/bin/flotilla, to: bin/flotilla }
    - { from: node_modules/node/bin/node, to: node/node }

deb:
  fpm:
    # The `depends` key would replace electron-builder's own list.
    - --depends=bubblewrap
    # A file of the package rather than a link made by a script, which would replace electron-builder's
    # own script and so lose its AppArmor profile.
    - build/package/usr-bin-flotilla=/usr/bin/flotilla
