import { resolve } from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { normalizePath, type Plugin } from 'vite'

// The oldest Electron that the app runs on is 41, the stand-in of build/setup/electron.ts.
const NODE = 'node24.14'
const CHROME = 'chrome146'

const JSX_RUNTIME = resolve('renderer/app/jsx-runtime.ts')

/** Puts that runtime before React's own, for the libraries too. The development server uses neither. */
const ownJsxRuntime: Plugin = {
  name: 'own-jsx-runtime',
  apply: 'build',
  enforce: 'pre',
  resolveId: (id, importer = '') =>
    id === 'react/jsx-runtime' && resolve(importer) !== JSX_RUNTIME ? normalizePath(JSX_RUNTIME) : null,
}

export default defineConfig({
  main: {
    build: {
      target: NODE,
      rolldownOptions: {
        input: {
          index: resolve('main/index.ts'),
          cli: resolve('main/cli/index.ts'),
          worker: resolve('main/engine/local/worker.ts'),
          isolate: resolve('main/isolate/child.ts'),
        },
        // Shared chunks stay beside the entries, so any module finds worker.js from its import.meta.url.
        output: { entryFileNames: '[name].js', chunkFileNames: 'chunk-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      target: NODE,
      // A sandboxed preload script is one CommonJS file that can require nothing but Electron.
      externalizeDeps: false,
      rolldownOptions: {
        input: { index: resolve('preload/index.ts') },
        output: { format: 'cjs', entryFileNames: '[name].cjs' },
      },
    },
  },
  renderer: {
    root: resolve('renderer'),
    plugins: [react(), ownJsxRuntime],
    // The worker that colours code loads each grammar as it is needed.
    worker: { format: 'es' },
    build: {
      target: CHROME,
      minify: true,
      // For the notices that a package carries.
      license: { fileName: 'licences.json' },
      // The content security policy allows no data: URL for fonts or styles.
      assetsInlineLimit: 0,
      // The window loads from disk, where size costs little.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: resolve('renderer/index.html') },
    },
  },
})
