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

const [name = '', ...args] = process.argv.slice(2)
try {
  const load = COMMANDS[name]
  if (!load) throw new Error(`Unknown command "${name}". There are: ${Object.keys(COMMANDS).join(', ')}.`)
  process.exitCode = await (await load()).run(args)
} catch (error) {
  say(error instanceof Error ? error.message : String(error))
  process.exitCode = 1
}
