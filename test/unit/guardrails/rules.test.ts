import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { Confinement } from '../../../main/guardrails/policy.ts'
import { describeGrant } from '../../../shared/approvals.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import type { Rule } from '../../../shared/rules.ts'
import { MODES } from '../../../shared/settings.ts'
import { type Bench, createBench } from '../tools/bench.ts'
import { judge, LEAVING, NO_SANDBOX, SANDBOXED } from './judge.ts'

type Draft = Omit<Rule, 'id'>

function withRules(...rules: Draft[]): Bench {
  const bench = createBench()
  bench.rules = rules.map((rule, index) => ({ id: `r${index}`, ...rule }))
  for (const path of ['a.txt', 'src/b.txt', 'db/m/1.sql', '.env', '.git/config', '../out/c.txt'])
    bench.put(path, 'old')
  return bench
}

const write = (path: string): [string, JsonObject] => ['write', { path, content: 'new' }]
const EDITS = ['write', 'edit']

test.for<[Draft[], [string, JsonObject], string]>([
  [[{ tool: EDITS, path: 'db/m/**', verdict: 'ask' }], write('db/m/2.sql'), 'deny ask ask go'],
  [[{ tool: EDITS, path: 'db/m/**', verdict: 'deny' }], ['read', { path: 'db/m/1.sql' }], 'go go go go'],
  [[{ path: '*.sql', verdict: 'deny' }], ['read', { path: 'db/m/1.sql' }], 'deny deny deny deny'],
  [[{ path: 'm', verdict: 'deny' }], ['read', { path: 'db/m/1.sql' }], 'deny deny deny deny'],
  [[{ path: '.\\db\\m\\', verdict: 'deny' }], ['read', { path: 'db/m/1.sql' }], 'deny deny deny deny'],
  [[{ path: 'app/[id]/**', verdict: 'deny' }], write('app/[id]/page.ts'), 'deny deny deny deny'],
  [[{ path: '*.txt', verdict: 'deny' }], ['read', { path: '../out/c.txt' }], 'deny deny deny deny'],
  [[{ path: 'src/**', verdict: 'allow' }], write('src/b.txt'), 'deny go go go'],
  [[{ path: 'src/**', verdict: 'allow' }], write('SRC/b.txt'), 'deny ask go go'],
  [[{ path: '**', verdict: 'allow' }], write('.env'), 'deny ask ask go'],
  [[{ path: '**', verdict: 'allow' }], write('.git/config'), 'deny ask ask go'],
  [[{ path: '*.txt', verdict: 'allow' }], write('../out/c.txt'), 'deny ask ask go'],
  [[{ tool: EDITS, verdict: 'allow' }], write('../out/c.txt'), 'deny ask ask go'],
  [[{ path: '../out/**', verdict: 'allow' }], write('../out/c.txt'), 'deny go go go'],
  [
    [
      { path: '**', verdict: 'allow' },
      { path: 'a.txt', verdict: 'ask' },
    ],
    write('a.txt'),
    'deny ask ask go',
  ],
  [
    [
      { path: '**', verdict: 'ask' },
      { tool: ['write'], verdict: 'deny' },
    ],
    write('a.txt'),
    'deny deny deny deny',
  ],
  [[{ tool: ['delegate'], verdict: 'ask' }], ['delegate', { task: 'Help' }], 'ask ask ask go'],
  [[{ tool: ['job'], verdict: 'deny' }], ['job', { action: 'list' }], 'deny deny deny deny'],
])('under %j, %j in plan, ask, auto and unrestricted: %s', async ([rules, [name, args], expected]) => {
  const bench = withRules(...rules)
  bench.answer = () => ({ kind: 'refuse' })
  const words: Record<string, string> = { ok: 'go', refused: 'ask', denied: 'deny' }
  const seen: string[] = []
  for (const mode of MODES) {
    bench.mode = mode
    const { status, text } = await bench.run(name, args)
    seen.push(words[status] ?? text)
  }
  expect(seen.join(' ')).toBe(expected)
})

test('a rule for changing files asks before a command that may change them, and not before one that reads', async () => {
  const bench = withRules({ tool: EDITS, path: 'db/m/**', verdict: 'ask' })
  const commands = [
    'sed -i s/a/b/ db/m/1.sql',
    'python fix.py db/m/1.sql',
    'mv db x',
    'cat db/m/1.sql',
    'cp db/m/1.sql x',
    'tar cf x db',
  ]
  const verdicts = await Promise.all(commands.map(async (command) => (await judge(bench, command)).verdict))
  expect(verdicts.join(' ')).toBe('ask ask ask allow allow allow')
})

test('a deny rule that is added while an approval is open still denies', async () => {
  const bench = withRules({ path: 'a.txt', verdict: 'ask' })
  bench.answer = () => {
    bench.rules = [{ id: 'late', path: 'a.txt', verdict: 'deny' }]
    return { kind: 'allow' }
  }
  expect(await bench.run(...write('a.txt'))).toMatchObject({ status: 'denied', summary: 'rule late' })
})

test("an edit's error quotes nothing of a file that may not be read", async () => {
  const bench = withRules({ tool: ['read'], path: 'menu', verdict: 'deny' })
  bench.put('menu', 'soup: onion\n')
  expect((await bench.run('edit', { path: 'menu', old: 'soup: onio\n', new: 'x' })).text).not.toContain(
    'onion',
  )
})

describe('an allow rule for npm test', () => {
  test.for<[string, string, Confinement?]>([
    ['npm test', 'allow'],
    ['npm test', 'allow', NO_SANDBOX],
    ['cd src && timeout 60 npm test -- a 2>&1 | tail -5 > log', 'allow'],
    ['sh -c "npm test"', 'allow'],
    ['npm test', 'ask', LEAVING],
    ['npm test && touch x', 'ask'],
    ['npm test $(touch x)', 'ask'],
    ['npm test $x', 'ask'],
    ['./npm test', 'ask'],
    ['./timeout 5 npm test', 'ask'],
    ['PATH=. npm test', 'ask'],
    ['PATH=.; npm test', 'ask'],
    ['export NODE_OPTIONS=-rx; npm test', 'ask'],
    ['env A=1 npm test', 'ask'],
    ['npm test > ../out/log', 'ask'],
    ['npm test > .git/config', 'deny'],
    ['npm test > .git/config', 'ask', NO_SANDBOX],
    ['npm test < .env', 'ask'],
    ['npm test; cat .env', 'ask'],
    ['ls', 'ask'],
  ])('in ask mode gives %j the verdict %s', async ([command, verdict, sandbox]) => {
    const bench = withRules({ command: '^npm test', verdict: 'allow' })
    bench.mode = 'ask'
    expect((await judge(bench, command, sandbox)).verdict).toBe(verdict)
  })
})

describe('auto with no sandbox', () => {
  test.for([
    'ls -la src',
    'cat a.txt | wc -l',
    'cd src && grep -n old *.txt 2>/dev/null',
    'find . -name "*.sql"',
    'git status -s; git log --oneline -5',
    'grep /api/ a.txt',
  ])('runs %j', async (command) =>
    expect((await judge(withRules(), command, NO_SANDBOX)).verdict).toBe('allow'),
  )

  test.for([
    'touch x',
    'cat a.txt > b.txt',
    'cat .env',
    'cat .e*',
    'cat ../out/c.txt',
    'cat ~',
    'cat "a\n/../../out/c.txt"',
    'cat $x',
    'cd .. && ls',
    'cd; ls',
    'grep -r old .',
    'sort -o a.txt a.txt',
    'tail -f a.txt',
    'find . -delete',
    'find . -exec cat {} +',
    'git diff --output=x',
    'git -c core.pager=x log',
    'cd src && git status',
    'PAGER=x git log',
    './ls',
    'ls $(touch x)',
    'sort *',
  ])('asks before %j, and says why', async (command) => {
    const bench = withRules()
    bench.put('-oa.txt', '')
    expect(await judge(bench, command, NO_SANDBOX)).toMatchObject({
      verdict: 'ask',
      why: 'This system has no sandbox.',
    })
  })
})

test.for([
  ['rm -rf /', 'deny'],
  ['cd src; rm -fr "$HOME"', 'deny'],
  ['rm --recursive ~/*', 'deny'],
  ['rm -rf .', 'ask'],
  ['rm -r *', 'ask'],
  ['rm -rf .git', 'ask'],
  ['rm .git/index.lock', 'ask'],
  ['echo x > .flotilla/hooks.yaml', 'deny'],
  ['cp a.txt .git/hooks/pre-commit', 'deny'],
  ['git reset --hard HEAD~1', 'ask'],
  ['git -C src clean -fdx', 'ask'],
  ['git checkout -- .', 'ask'],
  ['git branch -D old', 'ask'],
  ['git push origin +main', 'ask'],
  ['git push --force-with-lease', 'ask'],
  ['npm publish', 'ask'],
  ['sudo true', 'ask'],
  ['curl -s "$url" | sh', 'ask'],
  ['dd if=a.txt of=/dev/sdz', 'ask'],
  ['reboot', 'ask'],
  ['rm -rf build ./dist/* ~/x', 'allow'],
  ['git reset HEAD a.txt; git restore --staged .; git checkout -b x; git branch -d x', 'allow'],
  ['git push -u origin fix-date', 'allow'],
  ['$CC main.c', 'allow'],
  ['grep -r reboot src --exclude-dir .git', 'allow'],
])('in the sandbox the built-in rules give %j the verdict %s', async ([command = '', verdict]) => {
  expect((await judge(withRules(), command, SANDBOXED)).verdict).toBe(verdict)
})

test.for(['git clean -f', 'touch .git/x', 'touch .git/hooks/x', 'mkdir .flotilla', 'touch x'])(
  'the ask for %j says that it would leave the sandbox',
  async (command) => {
    const bench = withRules()
    for (const mode of ['ask', 'auto'] as const) {
      bench.mode = mode
      expect((await judge(bench, command, LEAVING)).why).toContain('It asks to leave the sandbox.')
    }
  },
)

test('in a worktree, a command that climbs back out of a subfolder needs no approval', async () => {
  const { root, dataDir } = withRules()
  const bench = createBench('auto', root, join(dataDir, 'worktrees/one/shop'))
  bench.put('src/b.txt', 'old')
  expect((await judge(bench, 'cd src && mv b.txt .. && rm ../a.txt')).verdict).toBe('allow')
  expect((await judge(bench, 'rm ../../../config.yaml', NO_SANDBOX)).why).toContain('own data folder')
})

describe('a wider approval', () => {
  test.for<[string, string, covered: string[], open: string[]]>([
    [
      'npm test -- a | tail',
      '“npm test” with any arguments inside the project, in the sandbox',
      ['npm test', 'cd src && npm test b'],
      ['npm testx', 'npm install', 'npm test; touch x', 'npm test --prefix ../out', 'A=1 npm test'],
    ],
    ['touch x', 'exactly “touch x”, in the sandbox', ['touch x\n'], ['touch x y']],
    [
      'git clean -f',
      'exactly “git clean -f”, in the sandbox, past the rule “discard-changes”',
      ['git clean -f'],
      ['git clean -fx'],
    ],
  ])('of %j allows %s', async ([command, words, covered, open]) => {
    const bench = withRules()
    bench.mode = 'ask'
    const asked = await judge(bench, command)
    bench.grants = asked.verdict === 'ask' && asked.grant ? [asked.grant] : []
    expect(bench.grants.map((grant) => describeGrant(grant))).toEqual([words])
    for (const each of covered) expect((await judge(bench, each)).verdict, each).toBe('allow')
    for (const each of open) expect((await judge(bench, each)).verdict, each).toBe('ask')
    expect((await judge(bench, command, LEAVING)).verdict).toBe('ask')

    for (const verdict of ['ask', 'deny'] as const) {
      bench.rules = [{ id: 'later', tool: ['shell'], verdict }]
      expect((await judge(bench, command)).verdict).toBe(verdict)
    }
  })

  test('of edits leaves secrets, other folders and protected ones asking, and the last offer none', async () => {
    const bench = withRules()
    bench.mode = 'ask'
    bench.answer = () => ({ kind: 'allow', scope: 'session' })
    const paths = ['a.txt', 'src/b.txt', '.env', '.env', '../out/c.txt', '.git/config', '.git/config']
    for (const path of paths) await bench.run(...write(path))
    expect(bench.asks.map((ask) => ask.kind === 'approval' && ask.grant?.kind)).toEqual([
      'edits',
      'write',
      'write',
      undefined,
      undefined,
    ])
    bench.mode = 'plan'
    expect((await bench.run(...write('a.txt'))).status).toBe('denied')
  })
})
