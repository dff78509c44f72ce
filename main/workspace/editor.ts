/** Opens a file for editing. The system's own "open" is never used, since it runs a script or a program. */
import { once } from 'node:events'
import { access, constants } from 'node:fs/promises'
import { delimiter, dirname, isAbsolute, join, parse } from 'node:path'
import { execa } from 'execa'
import { FlotillaError } from '../../shared/errors.ts'
import { commandEnvironment, type Environment } from './commands/environment.ts'
import { trustedPath } from './commands/trusted-path.ts'
import { absolutePath } from './paths.ts'

const GOTO = ['--goto', '{file}:{line}']

/** In the order in which they are looked for, each with the arguments that go to a line. */
const EDITORS: Record<string, string[]> = {
  code: GOTO,
  cursor: GOTO,
  codium: GOTO,
  zed: ['{file}:{line}'],
  subl: ['{file}:{line}'],
  kate: ['--line', '{line}', '{file}'],
  'gnome-text-editor': ['{file}'],
  gedit: ['+{line}', '{file}'],
  mousepad: ['{file}'],
  notepad: ['{file}'],
}

/** The program and arguments of the `editor` setting. No shell reads it, so a file's name is only ever a name. */
export function editorCommand(setting: string, file: string, line: number): string[] {
  const words = [...setting.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, a, b]) => a ?? b ?? word)
  const [program = '', ...given] = words
  const known = given.length === 0 ? EDITORS[parse(program).name.toLowerCase()] : undefined
  const args = known ?? (given.some((word) => word.includes('{file}')) ? given : [...given, '{file}'])
  return [
    program,
    ...args.map((arg) => arg.replace(/\{file\}|\{line\}/g, (key) => (key === '{file}' ? file : `${line}`))),
  ]
}

/** `file` is absolute, so no editor takes it for an option. */
export async function openInEditor(
  setting: string,
  file: string,
  line: number,
  project: string,
): Promise<void> {
  const PATH = await trustedPath((await commandEnvironment()).PATH, [project])
  // An agent's commands run unattended, and an editor's own terminals must not.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, PATH }
  const [name = '', ...args] = editorCommand(setting === 'auto' ? await detect(env) : setting, file, line)
  const program = await locate(name, env)
  if (program === null)
    throw new FlotillaError('input', `The editor ${name} was not found. Name another in Settings.`)
  const options = { env, cwd: dirname(program), detached: true, stdio: 'ignore' } as const
  const child = execa(program, args, { ...options, extendEnv: false, reject: false, cleanup: false })
  await once(child, 'spawn')
  child.unref()
}

async function detect(env: Environment): Promise<string> {
  for (const name of Object.keys(EDITORS)) if (await locate(name, env)) return name
  if (process.platform === 'darwin') return 'open -t'
  throw new FlotillaError('input', 'No editor was found. Name yours in Settings, under Editor.')
}

async function locate(name: string, { PATH = '' }: Environment): Promise<string | null> {
  const direct = /[\\/]/.test(name)
  const folders = PATH.split(delimiter).filter(isAbsolute)
  const paths = direct ? [absolutePath('/', name)] : folders.map((folder) => join(folder, name))
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : ['']
  for (const path of paths.flatMap((each) => endings.map((ending) => each + ending))) {
    if ((await access(path, constants.X_OK).catch(() => null)) !== null) return path
  }
  return null
}
