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

const bundled = new Set<string>()

/** Lists the folders of the packages in the bundle, for a package's notices. Vite's own list leaves out a worker's. */
const listBundled = (part: 'worker' | 'page'): Plugin => ({
  name: 'list-bundled',
  generateBundle(_options, bundle) {
    for (const id of Object.values(bundle).flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []))) {
      const folder = /node_modules\/(.*\/node_modules\/)?(@[^/]+\/)?[^/]+/.exec(normalizePath(id))?.[0]
      if (folder) bundled.add(folder)
    }
    if (part === 'page')
      this.emitFile({ type: 'asset', fileName: 'bundled.json', source: JSON.stringify([...bundled]) })
  },
})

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
    plugins: [react(), ownJsxRuntime, listBundled('page')],
    // The worker that colours code loads each grammar as it is needed.
    worker: { format: 'es', plugins: () => [listBundled('worker')] },
    build: {
      target: CHROME,
      minify: true,
      // The content security policy allows no data: URL for fonts or styles.
      assetsInlineLimit: 0,
      // The window loads from disk, where size costs little.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: resolve('renderer/index.html') },
    },
  },
})
