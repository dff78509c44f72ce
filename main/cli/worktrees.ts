/** `flotilla worktree …`. The data folder's owner does the work: the app if it runs, else this process. */

import type { Command } from 'commander'
import { FlotillaError } from '../../shared/errors.ts'
import { excessOf } from '../../shared/input-limits.ts'
import {
  describeHoldings,
  type WorktreeCommand,
  type WorktreeEntry,
  type WorktreeResults,
  worktreeCommandSchema,
} from '../../shared/worktree.ts'
import { formatBytes } from '../base/format-bytes.ts'
import { resolveDataDir } from '../settings/data-dir.ts'
import { EXIT } from './exit-status.ts'
import { linkToOwner } from './owner-link.ts'
import { printableJson } from './plain-text.ts'
import { print, say } from './terminal.ts'

type Ask = <C extends WorktreeCommand>(command: C) => Promise<WorktreeResults[C['type']]>

interface Options {
  dataDir?: string
  json?: boolean
  message?: string
  force?: boolean
}

export function addWorktreeCommands(program: Command): void {
  const group = program.command('worktree').description("finish or remove sessions' worktrees")
  const add = (
    usage: string,
    description: string,
    act: (ask: Ask, session: string, options: Options) => Promise<void>,
  ): Command =>
    group
      .command(usage)
      .description(description)
      .action(async function (this: Command) {
        const options = this.optsWithGlobals<Options>()
        const owner = await linkToOwner(resolveDataDir(options.dataDir))
        const ask = (command: WorktreeCommand): Promise<unknown> => owner.worktree(checked(command))
        await act(ask as Ask, this.args[0] ?? '', options).finally(owner.close)
      })

  add('list', 'list the worktrees, with their size and what they hold', list).option(
    '--json',
    'print a JSON array',
  )
  add('apply <id>', "apply a session's work to the project's files", apply)
  add('merge <id>', 'merge the project into the worktree, and print a prompt for any conflicts', merge)
  add('commit <id>', "commit a session's work on its branch", async (ask, session, { message = '' }) => {
    const { commit, branch } = await ask({ type: 'worktree.commit', session, message })
    print(`Committed ${commit.slice(0, 7)} on ${branch}.`)
  }).requiredOption('-m, --message <text>', "the commit's message")
  add('discard <id>', 'remove a worktree and its work', discard).option(
    '--force',
    'also where work would be lost',
  )
  add('clean', 'remove the worktrees that hold no unmerged work', clean)
}

function checked(command: WorktreeCommand): WorktreeCommand {
  const { data, error } = worktreeCommandSchema.safeParse(command)
  if (data) return data
  const [issue] = error.issues
  throw new FlotillaError(
    'input',
    `The ${issue?.path[0] === 'session' ? 'argument' : 'message'} ${excessOf(issue) ?? issue?.message}.`,
  )
}

async function entries(ask: Ask): Promise<WorktreeEntry[]> {
  const found: (WorktreeEntry | null)[] = []
  for (const session of await ask({ type: 'worktree.list' }))
    found.push(await ask({ type: 'worktree.entry', session }))
  return found.filter((entry) => entry !== null)
}

async function list(ask: Ask, _session: string, { json }: Options): Promise<void> {
  const all = await entries(ask)
  if (json) return void process.stdout.write(`${printableJson(all, 2)}\n`)
  if (all.length === 0) say('There are no worktrees.')
  for (const entry of all) {
    const { id, bytes, branch, folder } = entry
    print(`${id}  ${formatBytes(bytes).padStart(9)}  ${branch ?? folder}  (${describeHoldings(entry)})`)
  }
}

async function apply(ask: Ask, session: string): Promise<void> {
  const { type, files } = await ask({ type: 'worktree.apply', session })
  for (const file of files) print(file)
  if (type === 'applied')
    return say(files.length > 0 ? 'Applied to the project.' : 'The project has all of it already.')
  say('These files conflict with the project, so nothing was applied. To hand them back to the agent:')
  say(`  flotilla worktree merge ${session} | flotilla run --session ${session} -`)
  process.exitCode = EXIT.stopped
}

async function merge(ask: Ask, session: string): Promise<void> {
  const prompt = await ask({ type: 'worktree.merge', session, send: false })
  if (prompt === null) say('The project was merged into the worktree, with no conflicts.')
  else print(prompt)
}

async function discard(ask: Ask, session: string, { force = false }: Options): Promise<void> {
  if (!force && (await ask({ type: 'worktree.status', session })).atRisk)
    throw new FlotillaError(
      'input',
      'The worktree holds work that is neither applied nor committed. Pass --force to lose it.',
    )
  const kept = await ask({ type: 'worktree.discard', session, force })
  print(`Discarded the worktree.${kept ? ` The branch ${kept} is kept.` : ''}`)
}

async function clean(ask: Ask): Promise<void> {
  const spare = (await entries(ask)).filter(({ busy, status }) => !busy && status?.unmerged === false)
  if (spare.length === 0) say('No worktree can be removed without a look at it.')
  for (const { id: session, bytes } of spare) {
    const kept = await ask({ type: 'worktree.remove', session })
    print(`Removed ${session}, ${formatBytes(bytes)}.${kept ? ` The branch ${kept} is kept.` : ''}`)
  }
}
