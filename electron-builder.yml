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
  - "!out/renderer/bundled.json"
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

extraResources:
  - { from: LICENSE, to: LICENSE.txt }

# wasmTrapHandlers, for which there is no key here, stays on: it is how WebAssembly checks bounds quickly.
electronFuses:
  # The `flotilla` launcher and the isolates run the executable as Node.
  runAsNode: true
  # There are no cookies, and the key would cost a keychain prompt at start-up.
  enableCookieEncryption: false
  # Off, it would also take away NODE_EXTRA_CA_CERTS. It allows nothing that runAsNode does not.
  enableNodeOptionsEnvironmentVariable: true
  # On, any process of the user's could open a debugger in the running app with a signal.
  enableNodeCliInspectArguments: false
  # The page and the preload script are in the archive. macOS and Windows check it.
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  # There is no snapshot of the app's own.
  loadBrowserProcessSpecificV8Snapshot: false
  # The page has a scheme of its own.
  grantFileProtocolExtraPrivileges: false
  # Apple's processors run nothing unsigned, and setting fuses breaks Electron's own signature.
  resetAdHocDarwinSignature: true

# Every program and library in the bundle is signed with it.
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  hardenedRuntime: true
  entitlements: build/entitlements.mac.plist
  entitlementsInherit: build/entitlements.mac.plist
  extraResources:
    - { from: build/package/bin/flotilla, to: bin/flotilla }
    - { from: node_modules/node/bin, to: node, filter: [node] }

win:
  target: [nsis, zip]
  requestedExecutionLevel: asInvoker
  signExts: [.exe, .dll, .node]
  extraResources:
    - { from: build/package/bin/flotilla.cmd, to: bin/flotilla.cmd }
    # electron-builder signs what it copies from a folder, but not a file that is named by itself.
    - { from: node_modules/node/bin, to: node, filter: [node.exe] }

# Into the user's own folder, with no administrator.
nsis:
  oneClick: true
  perMachine: false
  allowElevation: false
  packElevateHelper: false
  differentialPackage: false
  deleteAppDataOnUninstall: false

linux:
  target: [deb, AppImage, tar.gz]
  # `flotilla` is the command line's name.
  executableName: flotilla-desktop
  syncDesktopName: true
  category: Development
  maintainer: Flotilla contributors
  extraResources:
    - { from: build/package/bin/flotilla, to: bin/flotilla }
    - { from: node_modules/node/bin, to: node, filter: [node] }

deb:
  fpm:
    # The `depends` key would replace electron-builder's own list.
    - --depends=bubblewrap
    # A file of the package rather than a link made by a script, which would replace electron-builder's
    # own script and so lose its AppArmor profile.
    - build/package/usr-bin-flotilla=/usr/bin/flotilla
