import { Command, CommanderError, Option } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { MODES } from '../../shared/settings.ts'
import { EXIT } from './exit-status.ts'
import { checkArguments } from './input.ts'
import { listSessions, showSession } from './inspect.ts'
import { addModelCommands } from './models.ts'
import { note } from './note.ts'
import { printable } from './plain-text.ts'
import { repair } from './repair.ts'
import { run } from './run.ts'
import { serve } from './serve.ts'
import { addTrustCommands } from './trust.ts'
import { addWorktreeCommands } from './worktrees.ts'

const addName = (name: string, names: string[] = []): string[] => [...names, name]

const program = new Command('flotilla')
  .description(manifest.description)
  .version(manifest.version)
  .option('--data-dir <dir>', 'the data folder (or FLOTILLA_DATA_DIR)')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({
    outputError: (text, write) => write(`${oneLine(text.replace(/^error:/, 'flotilla:'))}\n`),
  })
  .hook('preAction', (...commands) => commands.forEach(checkArguments))
  .exitOverride()

program
  .command('run')
  .description('run one task')
  .argument('<prompt>', 'the task, or "-" to read it from standard input')
  .option(
    '--cwd <dir>',
    "the project (default: the current folder); with --session, a lost project's new place",
  )
  .option('--model <file|name>', "a GGUF file or a model in the library (default: the app's)")
  .option(
    '--endpoint <url>',
    'an OpenAI-style base URL; --model then names its model; key in FLOTILLA_API_KEY',
  )
  .option('--session <id>', 'continue a session')
  .option('--image <file>', 'attach an image; repeatable', (file, files: string[] = []) => [...files, file])
  .addOption(new Option('--mode <mode>', 'what may run without asking (default: auto)').choices(MODES))
  .option('--worktree', 'work in a git worktree of its own')
  .option('--kind <name>', 'work (default), explore, chat, or one of your own')
  .option('--preload-memory <name>', 'give the model this memory in full; repeatable', addName)
  .option('--mute-memory <name>', 'keep this memory from the session; repeatable', addName)
  .option('--context <n>', 'the window, in tokens')
  .option('--max-output <n>', 'the most tokens in one reply')
  .option('--temperature <x>', 'from 0 to 2')
  .option('--no-thinking', 'turn thoughts off')
  .option('--thinking-budget <n>', 'the most tokens in one thought')
  .option('--max-turns <n>', 'stop the task after this many turns')
  .option('--deadline <time>', 'stop the session after this long, such as 90s, 10m or 2h; none lifts it')
  .option('--max-tokens <n>', 'the most tokens that the session and its children may spend, or none')
  .option('--daily-tokens <n>', "stop the task when the machine's spend today reaches this")
  .option('--keep-working <n>', 'send the model back to work this many times after it answers')
  .option('--keep-working-message <text>', 'what it is told then')
  .option('--done-check <command>', 'the task is done when this exits with 0; none turns it off')
  .option('--done-check-limit <n>', 'how often a failing check reopens the task (default: 3)')
  .option('--done-check-timeout <time>', 'how long one run of the check may take (default: 10m)')
  .option('--json', 'print JSON Lines: events, then the result')
  .allowExcessArguments()
  .action(async (prompt: string, _options, command: Command) => {
    if (command.args.length > 1)
      throw new FlotillaError(
        'input',
        `run takes one prompt, and got ${command.args.length} arguments. Put the prompt in quotes.`,
      )
    process.exitCode = await run(prompt, command.optsWithGlobals())
  })

program
  .command('serve')
  .description('serve the local API with no window, until a signal')
  .option('--port <n>', 'the port on 127.0.0.1, or 0 for any that is free (default: 7717)')
  .option('--model <file|name>', "a GGUF file or a model in the library (default: the app's)")
  .option('--infer-sessions', 'group calls that have no session id by their prompts')
  .action((_options, command: Command) => serve(command.optsWithGlobals()))

program
  .command('sessions')
  .description('list the sessions')
  .option('--json', 'print a JSON array')
  .action((_options, command: Command) => listSessions(command.optsWithGlobals()))

program
  .command('show')
  .description("print a session's transcript")
  .argument('<id>', 'the session')
  .option('--json', 'print one JSON object')
  .action((id: string, _options, command: Command) => showSession(id, command.optsWithGlobals()))

program
  .command('note')
  .description('add background to a session, without starting a task')
  .argument('<session>', 'the session')
  .argument('<text>', 'the note, or "-" to read it from standard input')
  .option('--id <id>', 'a note whose id the session has had is not stored again')
  .action((session: string, text: string, _options, command: Command) =>
    note(session, text, command.optsWithGlobals()),
  )

program
  .command('repair')
  .description('rebuild a damaged database from what can be read of it, and keep the damaged file')
  .action((_options, command: Command) => repair(command.optsWithGlobals()))

addModelCommands(program)
addTrustCommands(program)
addWorktreeCommands(program)

function oneLine(text: string): string {
  return text.trim().replace(/\s*\n\s*/g, ' ')
}

// A reader such as `head` may leave early, and the task must still end in order.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)

try {
  await program.parseAsync(process.argv, { from: 'node' })
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.completed : EXIT.badInput
  } else {
    process.stderr.write(`flotilla: ${printable(oneLine(messageOf(error)))}\n`)
    process.exitCode = error instanceof FlotillaError ? EXIT.badInput : EXIT.failed
  }
}
