import type { KnipConfig } from 'knip'

/**
 * The lint runs knip twice. With `--production` it follows only what is marked `!`, and so finds product code
 * that nothing but a test uses.
 */
export default ({ production = false }: { production?: boolean }): KnipConfig => ({
  project: ['{main,preload,renderer,shared}/**/*.{ts,tsx}!', '{build,test}/**/*.{js,ts,tsx}'],
  entry: [
    'main/{index,cli/index,engine/local/worker,isolate/child}.ts!',
    'renderer/{main.tsx,app/jsx-runtime.ts}!',
    // Programs of their own, started by path.
    'build/{bundle/vite,icons/render}.ts',
    'test/*/main.ts',
    'test/bench/app/empty.ts',
    'test/fixtures/{make,observe,use}.ts',
    'test/integration/store/{filling-disk,migrate}.ts',
    'test/support/held-dialogs.ts',
    'test/integration/tools/owner.ts',
    'test/support/{counted-task,counting-worker,mcp-server,replay-in-app,replay-worker,stand-in-vision-server}.ts',
  ],
  // A file may export to its test what it uses itself.
  ignoreExportsUsedInFile: production,
  ignoreDependencies: [
    // Only their files are read: Tesseract's English, and bash's grammar.
    '@tesseract.js-data/eng',
    'tree-sitter-bash',
    // Run by path: by the lint, and by the tests of MCP.
    '@biomejs/biome',
    '@modelcontextprotocol/server-everything',
    '@modelcontextprotocol/server-filesystem',
  ],
  // The system's, for a network of a test's own, for drawing the icons and for clicking a real tray.
  ignoreBinaries: ['ip', 'unshare', 'rsvg-convert', 'xdotool'],
  treatConfigHintsAsErrors: !production,
})
