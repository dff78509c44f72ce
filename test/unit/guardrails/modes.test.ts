import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { locate } from '../../../main/guardrails/place.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { MODES } from '../../../shared/settings.ts'
import { createBench } from '../tools/bench.ts'

const write = (path: string): JsonObject => ({ path, content: 'new' })

test.for<[string, JsonObject, string]>([
  ['read', { path: 'a.txt' }, 'go go go go'],
  ['read', { path: '.git/config' }, 'go go go go'],
  ['read', { path: '.env.example' }, 'go go go go'],
  ['read', { path: '..dots' }, 'go go go go'],
  ['read', { path: '.env' }, 'ask ask ask go'],
  ['read', { path: 'to-secret' }, 'ask ask ask go'],
  ['read', { path: '../out/b.txt' }, 'ask ask ask go'],
  ['read', { path: '~/b.txt' }, 'ask ask ask go'],
  ['read', { path: 'to-out/b.txt' }, 'ask ask ask go'],
  ['read', { path: '../мой проект 2/c.txt' }, 'ask ask ask go'],
  ['search', {}, 'go go go go'],
  ['search', { path: 'to-out' }, 'ask ask ask go'],
  ['edit', { path: 'a.txt', old: 'old', new: 'new' }, 'deny ask go go'],
  ['edit', { path: '.env', old: 'old', new: 'new' }, 'deny ask ask go'],
  ['write', write('new/file'), 'deny ask go go'],
  ['write', write('.env.local'), 'deny ask go go'],
  ['write', write('.github/ci.yml'), 'deny ask go go'],
  ['write', write('to-out/new/file'), 'deny ask ask go'],
  ['write', write('dangling'), 'deny ask ask go'],
  ['write', write('.git/hooks/pre-commit'), 'deny ask ask go'],
  ['write', write('vendor/lib/.GIT/config'), 'deny ask ask go'],
  ['write', write('to-git/config'), 'deny ask ask go'],
  ['write', write('.flotilla/hooks.yaml'), 'deny ask ask go'],
  ['write', write('settings/hooks.yaml'), 'deny ask ask go'],
  ['write', write('../мои данные/config.yaml'), 'deny ask ask go'],
  ['shell', { command: 'true' }, 'deny ask go go'],
  ['shell', { command: 'true', unsandboxed: true }, 'deny ask ask go'],
  ['job', { action: 'list' }, 'go go go go'],
])('%s %j in plan, ask, auto and unrestricted: %s', async ([name, args, expected]) => {
  const bench = createBench()
  const files = ['a.txt', '..dots', '.env', '.env.example', '.git/config', 'settings/x', '../out/b.txt']
  for (const path of [...files, '../мой проект 2/c.txt']) bench.put(path, 'old')
  const links = {
    'to-out': '../out',
    dangling: '../out/new',
    'to-secret': '.env',
    'to-git': '.git',
    '.flotilla': 'settings',
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(bench.project, link))
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('HOME', join(bench.root, 'out'))
  bench.answer = () => ({ kind: 'refuse' })

  const words: Record<string, string> = { ok: 'go', refused: 'ask', denied: 'deny' }
  const seen: string[] = []
  for (const mode of MODES) {
    bench.mode = mode
    bench.put('a.txt', 'old')
    const { status, text } = await bench.run(name, args)
    seen.push(words[status] ?? text)
  }
  expect(seen.join(' ')).toBe(expected)
})

test.for(['.env.production', 'prod.env', 'certs/tls.PEM', 'id_ed25519', '.npmrc', '.aws/config', '.env.'])(
  '%s is a secret',
  async (path) => expect((await locate(createBench(), path)).secret).toBe(true),
)

test.for([
  'id_ed25519.pub',
  '.env.sample',
  'env.ts',
  '.env/lib/site.py',
  'keyboard.ts',
  'src/credentials.ts',
])('%s is no secret', async (path) => expect((await locate(createBench(), path)).secret).toBe(false))

test('the data folder is protected inside a project, and a project inside the data folder is not', async () => {
  const { project, dataDir } = createBench()
  expect(await locate({ project, dataDir: join(project, 'data') }, 'data/config.yaml')).toMatchObject({
    protectedBy: 'data',
  })
  const worktree = { project: join(dataDir, 'worktrees/one'), dataDir }
  mkdirSync(worktree.project, { recursive: true })
  expect((await locate(worktree, 'a.txt')).protectedBy).toBeNull()
  expect((await locate(worktree, '../../config.yaml')).protectedBy).toBe('data')
})

test('a project that is opened through a link is not outside itself', async () => {
  const { root, project, dataDir } = createBench()
  const link = join(root, 'link')
  symlinkSync(project, link)
  for (const path of ['a.txt', join(link, 'a.txt'), join(project, 'a.txt')])
    expect(await locate({ project: link, dataDir }, path)).toMatchObject({ name: 'a.txt', outside: false })
})

test('an error reveals nothing that would take an approval to read', async () => {
  const bench = createBench()
  for (const path of ['.env', '../out/diary.txt']) {
    bench.put(path, 'PASSWORD=hunter2\n')
    const { status, text } = await bench.run('edit', { path, old: 'PASSWORD=x', new: 'y' })
    expect([status, text.includes('hunter2')]).toEqual(['error', false])
  }
  expect((await bench.run('read', { path: '../out/diary.md' })).text).not.toContain('diary.txt')
  expect(bench.asks).toEqual([])
})
