import { say } from './setup/process.ts'

interface Command {
  run(args: string[]): Promise<number>
}

// Loaded on demand: every run of the command line passes through here.
const COMMANDS: Record<string, () => Promise<Command>> = {
  bench: () => import('./commands/bench.ts'),
  build: () => import('./commands/build.ts'),
  'build:server': () => import('./commands/build-server.ts'),
  cli: () => import('./commands/cli.ts'),
  dev: () => import('./commands/dev.ts'),
  eval: () => import('./commands/eval.ts'),
  package: () => import('./commands/package.ts'),
  setup: () => import('./commands/setup.ts'),
  smoke: () => import('./commands/smoke.ts'),
  soak: () => import('./commands/soak.ts'),
  start: () => import('./commands/start.ts'),
  test: () => import('./commands/test.ts'),
}

async function run([name = '', ...args]: string[]): Promise<number> {
  try {
    const load = COMMANDS[name]
    if (!load) throw new Error(`Unknown command "${name}". There are: ${Object.keys(COMMANDS).join(', ')}.`)
    return await (await load()).run(args)
  } catch (error) {
    say(error instanceof Error ? error.message : String(error))
    return 1
  }
}

const status = await run(process.argv.slice(2))
// Set last of all: once electron-builder has run, its clean-up hook ends the process with `process.exit(0)`.
process.once('exit', () => {
  if (status !== 0) process.exitCode = status
})
