/** `flotilla trust` and `flotilla bundle …`. Both only write files that every task reads anew, so they work beside the app. */
import { createInterface } from 'node:readline/promises'
import type { Command } from 'commander'
import { EXAMPLE_BUNDLE } from '../../shared/bundles.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { revealHidden } from '../../shared/hidden-characters.ts'
import { NOT_COVERED, type Runnable } from '../../shared/trust.ts'
import { bundleEntries } from '../extensions/bundles/entries.ts'
import {
  installBundle,
  previewBundle,
  recordOf,
  removeBundle,
  switchBundle,
} from '../extensions/bundles/install.ts'
import { revokeTrust, trustedProjects } from '../extensions/trust.ts'
import { grantTrust, viewTrust } from '../extensions/trust-view.ts'
import { checkProject } from '../fleet/project.ts'
import { callerDir, resolveDataDir } from '../settings/data-dir.ts'
import { resolveUserPath } from '../settings/user-path.ts'
import { printable, printableJson } from './plain-text.ts'

interface Options {
  dataDir?: string
  yes?: boolean
  json?: boolean
  revoke?: boolean
  list?: boolean
  worktree?: string
  example?: boolean
}

type Act = (dataDir: string, argument: string | undefined, options: Options) => void | Promise<void>

export function addTrustCommands(program: Command): void {
  const add = (parent: Command, usage: string, description: string, act: Act): Command =>
    parent
      .command(usage)
      .description(description)
      .action(function (this: Command) {
        const options = this.optsWithGlobals<Options>()
        return act(resolveDataDir(options.dataDir), this.args[0], options)
      })
  const yes = ['-y, --yes', 'do not ask'] as const

  add(program, 'trust [dir]', "show a project's own hooks, bundles and MCP servers, and let them run", trust)
    .option(...yes)
    .option('--worktree <dir>', "the project's files as one of its worktrees has them")
    .option('--revoke', 'withdraw the trust')
    .option('--list', 'list the trusted projects')

  const group = program.command('bundle').description('install and manage bundles')
  add(group, 'list', 'list the installed bundles', list).option('--json', 'print a JSON array')
  add(group, 'install [dir]', 'show what a bundle holds, and install it', (dataDir, folder, options) => {
    if ((folder === undefined) !== Boolean(options.example))
      throw new FlotillaError('input', "Give either a bundle's folder or --example.")
    return install(
      dataDir,
      folder === undefined ? EXAMPLE_BUNDLE : resolveUserPath(folder, callerDir()),
      options,
    )
  })
    .option('--example', 'the bundle that ships with Flotilla')
    .option(...yes)
  add(group, 'update <name>', 'install a bundle again from its folder', (dataDir, name = '', options) => {
    const { source } = recordOf(dataDir, name)
    if (source === null)
      throw new FlotillaError('input', `No bundle named ${name} was installed from a folder.`)
    return install(dataDir, source, options)
  }).option(...yes)
  add(group, 'on <name>', 'turn a bundle on', (dataDir, name = '') => switchBundle(dataDir, name, true))
  add(group, 'off <name>', 'turn a bundle off', (dataDir, name = '') => switchBundle(dataDir, name, false))
  add(group, 'remove <name>', 'remove a bundle', (dataDir, name = '') => removeBundle(dataDir, name))
}

async function trust(dataDir: string, folder: string | undefined, options: Options): Promise<void> {
  if (options.list) return trustedProjects(dataDir).forEach(print)
  const project = resolveUserPath(folder ?? '.', callerDir())
  if (options.revoke) return revokeTrust(dataDir, project).then(() => print(`${project} is not trusted.`))
  checkProject(project)
  const copy = options.worktree === undefined ? project : resolveUserPath(options.worktree, callerDir())
  checkProject(copy)
  const view = viewTrust(dataDir, { project, folder: copy })
  if (view.state === 'none') return print(`${project} has no hooks, bundles or MCP servers of its own.`)
  view.runs.forEach(printRunnable)
  print('\nThe trust covers these files, and ends when any of them changes:')
  for (const { path, change } of view.files) print(`  ${path}${change ? ` (${change})` : ''}`)
  print(`${NOT_COVERED}\n`)
  if (view.problems[0]) throw new FlotillaError('input', view.problems[0])
  if (view.state !== 'trusted') {
    await confirm('These run with your rights, outside the sandbox. Trust the project?', options)
    await grantTrust(dataDir, view, view.hash)
  }
  print(`${project} is trusted.`)
}

function list(dataDir: string, _argument: string | undefined, { json }: Options): void {
  const entries = bundleEntries(dataDir, null)
  if (json) process.stdout.write(`${printableJson(entries, 2)}\n`)
  else if (entries.length === 0) process.stderr.write('No bundle is installed.\n')
  else
    for (const { name, state, note, description } of entries)
      print(`${name}  ${state}  ${note ?? description}`)
}

async function install(dataDir: string, source: string, options: Options): Promise<void> {
  const { name, version, description, holds, hash, replaces } = previewBundle(dataDir, source)
  print([name, version, description && `(${description})`].filter(Boolean).join(' '))
  holds.forEach(printRunnable)
  const warning = holds.some(({ kind }) => kind === 'hook')
    ? 'Its hooks run with your rights, outside the sandbox. '
    : ''
  await confirm(`${warning}${replaces ? `Replace the installed ${name}` : 'Install it'}?`, options)
  installBundle(dataDir, source, hash)
  print(`${replaces ? 'Updated' : 'Installed'} ${name}.`)
}

async function confirm(question: string, { yes }: Options): Promise<void> {
  if (yes) return
  if (!process.stdin.isTTY)
    throw new FlotillaError(
      'input',
      'Nothing was changed, since there is no terminal to ask at. Pass --yes to agree.',
    )
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '')
  terminal.close()
  if (!/^y(es)?$/i.test(answer.trim())) throw new FlotillaError('input', 'Nothing was changed.')
}

function printRunnable({ kind, name, about, command }: Runnable): void {
  print(`${kind} ${name}${about && ` (${about})`}`)
  if (command) print(command.replace(/^/gm, '    '))
}

/** What is shown is what is agreed to, so nothing invisible may reorder or hide it. */
function print(text: string): void {
  process.stdout.write(`${revealHidden(printable(text))}\n`)
}
