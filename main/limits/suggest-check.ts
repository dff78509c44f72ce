import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'

const MAX_FILE_BYTES = 1_000_000
const packageSchema = z.object({ scripts: z.object({ test: z.string().trim().min(1) }) })
/** What `npm init` writes. */
const PLACEHOLDER = /no test specified/
const LOCK_FILES = [
  ['pnpm-lock.yaml', 'pnpm test'],
  ['yarn.lock', 'yarn test'],
  ['bun.lock', 'bun run test'],
] as const
const PYTHON_TEST = /^(test_.*|.*_test|conftest)\.py$/
const PYTHON_CONFIGS = ['pyproject.toml', 'setup.cfg', 'tox.ini']
/** A rule with `test` among its targets, and not an assignment. */
const MAKE_TARGET = /^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *:(?!:*=)/m

/** The commands that would run a project's tests, going by the files at its top. It runs none of them. */
export async function suggestChecks(project: string): Promise<string[]> {
  const list = (folder: string): Promise<string[]> => readdir(join(project, folder)).catch(() => [])
  const holds = async (files: string[], pattern: RegExp): Promise<boolean> =>
    (await Promise.all(files.map((file) => textOf(join(project, file))))).some((text) => pattern.test(text))
  const top = await list('.')
  const tests = [...top, ...(await list('tests')), ...(await list('test'))]
  const python =
    top.includes('pytest.ini') ||
    tests.some((name) => PYTHON_TEST.test(name)) ||
    (await holds(PYTHON_CONFIGS, /^\[(tool[.:])?pytest\b/m))
  return [
    hasTestScript(await textOf(join(project, 'package.json'))) &&
      (LOCK_FILES.find(([file]) => top.includes(file))?.[1] ?? 'npm test'),
    python && 'pytest',
    top.includes('Cargo.toml') && 'cargo test',
    top.includes('go.mod') && 'go test ./...',
    (await holds(['GNUmakefile', 'makefile', 'Makefile'], MAKE_TARGET)) && 'make test',
  ].filter((command) => command !== false)
}

/** Empty for all but a small, plain file: reading a pipe would never end. */
async function textOf(path: string): Promise<string> {
  try {
    const stats = await stat(path)
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? (await readFile(path, 'utf8')).trimStart() : ''
  } catch {
    return ''
  }
}

function hasTestScript(json: string): boolean {
  try {
    return !PLACEHOLDER.test(packageSchema.parse(JSON.parse(json)).scripts.test)
  } catch {
    return false
  }
}
