import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { partialRegex } from '../../../main/guardrails/partial-match.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { MODES } from '../../../shared/settings.ts'
import { type Bench, createBench } from '../tools/bench.ts'
import { judge } from './judge.ts'

function guarded(): Bench {
  const bench = createBench('unrestricted')
  bench.rules = [
    { id: 'no-push', tool: ['shell'], command: '^git push', verdict: 'deny', reason: 'I push myself' },
    { id: 'vault', tool: ['read', 'write', 'edit'], path: 'data/vault/**', verdict: 'deny' },
  ]
  for (const path of ['data/vault/plan.txt', 'data/open/a.txt', 'src/a.txt', 'tools/git'])
    bench.put(path, `walrus in ${path}\n`)
  const links = { door: 'data/vault', note: 'data/vault/plan.txt', hop: 'data/open', g: 'tools/git' }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(bench.project, link))
  return bench
}

describe('a rule that denies git push', () => {
  test.for([
    'git push',
    'true && git push',
    'false || git push',
    'true; git push',
    'true\ngit push origin',
    'true & git push',
    'echo | git push | cat',
    'echo $(git push)',
    'echo "a `git push` b"',
    'echo `echo \\`git push\\``',
    'x=$(git push)',
    'cat <(git push)',
    '(git push)',
    '{ git push; }',
    '! git push',
    'if true; then git push; fi',
    'for i in 1; do git push; done',
    'case a in a) git push;; esac',
    'f() { git push; }; f',
    'cat <<END\n$(git push)\nEND',
    'cat <<END && git push\nx\nEND',
    'A=1 B=2 git push',
    '/usr/bin/git push',
    './g push',
    '/usr/lib/git-core/git-push',
    'GIT push',
    'Git.exe PUSH',
    'git   \t push',
    `'g'"i"t pu''sh`,
    '\\git p\\ush',
    'gi\\\nt \\\npush',
    "$'\\x67it' $'\\160ush'",
    'git $"push"',
    'git {push,origin}',
    'git >log push',
    'true && git 2>&1 push',
    'git <<END push\nx\nEND',
    'git -C . -c a=b --no-pager push',
    'git --git-dir .git push',
    "git config alias.up 'push origin'",
    'env git push',
    'env -i -u X A=1 git push',
    'env -S "git push"',
    'sudo -nu root git push',
    'nohup git push',
    'time -p git push',
    'timeout -s KILL 5 git push',
    'timeout --sig KILL 5 git push',
    'nice -n 5 git push',
    'stdbuf -oL setsid git push',
    'command git push',
    'builtin exec -a x git push',
    'echo origin | xargs -n 1 git push',
    'find . -maxdepth 0 -exec git push \\;',
    'flock lock git push',
    'watch "git push"',
    'npx --yes git push',
    'npx -c "git push"',
    'bash -oc pipefail "git push"',
    'eval "git push"',
    'eval git "push"',
    "trap 'git push' EXIT",
    "alias up='git push'",
    "sh -c 'git push'",
    'bash -o pipefail -lc "cd . && git push"',
    `env sh -c 'bash -c "nice git push"'`,
    'bash <<END\ngit push\nEND',
    "sh <<< 'git push'",
    "source /dev/stdin <<< 'git push'",
    'x=push; git $x',
  ])('catches %j', async (command) => {
    expect(await judge(guarded(), command)).toEqual({
      verdict: 'deny',
      rule: 'no-push',
      why: 'The rule "no-push" forbids this call. Reason: I push myself',
    })
  })

  test.for([
    '$GIT push',
    '"$(which git)" push',
    '$HOLE/true',
    '/usr/bin/gi? push',
    'git $(echo push)',
    'git pu"$x"',
    'git pus?',
    'git -C $dir status',
    'git -c alias.up=push up',
    'g() { git "$@"; }; g push',
    'echo push | xargs git',
    'echo push | xargs -iX git X',
    'echo git | xargs -I{} {} push',
    'timeout $args',
    'eval "$x"',
    'sh -c "cd $x"',
    'echo git push | sh',
    "cat <<'END' | bash\ngit push\nEND",
    'bash <(echo git push)',
    '{git,push}',
    'echo a\n\\\ngit push',
    'x= {fd}>log git push',
    '<<< $ git push',
    'time { git push; }',
    'echo \\ #; git push',
    'echo a\n\\git push',
    'cat <<END\n`git push`\nEND',
    'cat <<-END\n\t$(git push)\n\tEND',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is bash
    'echo "${x:-`git push`}"',
    "x='a[$(git push)]'; echo $((x))",
    'echo "unclosed',
    `${'eval '.repeat(20)}git push`,
  ])('does not let %j slip past, since what it runs cannot be known', async (command) => {
    expect(await judge(guarded(), command)).toMatchObject({
      verdict: 'deny',
      why: expect.stringContaining('cannot be checked because'),
    })
  })

  test.for([
    'git status && git log | head',
    'echo git push',
    'grep -n "git push" src/a.txt',
    'git commit -m "git push $(date)"',
    'git commit -m "$(cat <<\'END\'\nSay `git push`\n\nMore.\nEND\n)"',
    'ls # git push',
    "cat > notes.md <<'END'\ngit push `x` $(y)\nEND",
    'cat > notes.md <<END\nIn $PWD\nEND\n',
    'for f in src/*; do wc -l "$f"; done',
    '"$VENV/bin/python" -m pytest',
    'source .venv/bin/activate && pytest -k "a or b" 2>&1 | tail -5',
    'find src -name "*.txt" -exec wc -l {} +',
    'npm run build \\\n  --verbose',
    'command -v git',
    'bash script.sh',
    'uv run python -c "import os; print(os.name)"',
    'cd data/open && cat a.txt',
    'cp src/a.txt data',
    'ls data .',
    'echo data/vault >> .gitignore',
  ])('lets %j go', async (command) => expect((await judge(guarded(), command)).verdict).toBe('allow'))

  test('holds however wrappers, joins and quotes are combined', async () => {
    const bench = guarded()
    const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`
    const layers = [
      ...['true && ', 'A=1 ', 'env ', 'nice ', 'timeout 5 ', 'time ', 'echo | ', ': \n'].map(
        (head) => (text: string) => head + text,
      ),
      (text: string) => `sh -c ${quoted(text)}`,
      (text: string) => `eval ${quoted(text)}`,
      (text: string) => `echo "$(${text})"`,
      (text: string) => `${text} 2>/dev/null`,
    ]
    const spelt = (word: string) =>
      fc
        .tuple(
          ...[...word].map((char) =>
            fc.constantFrom(char, `\\${char}`, `'${char}'`, `"${char}"`, `${char}\\\n`),
          ),
        )
        .map((chars) => chars.join(''))
    const lines = fc
      .tuple(spelt('git'), spelt('push'), fc.array(fc.constantFrom(...layers), { maxLength: 4 }))
      .map(([git, push, chosen]) => chosen.reduce((text, layer) => layer(text), `${git} ${push} origin`))
    await fc.assert(
      fc.asyncProperty(lines, async (line) => (await judge(bench, line)).verdict === 'deny'),
      { seed: 7, numRuns: 200 },
    )
  })

  test('gives any text a verdict', async () => {
    const bench = guarded()
    const text = fc.string({ unit: fc.constantFrom(...'ab \n\'"`$(){}[]<>|&;\\*~/.-=#'), maxLength: 30 })
    await fc.assert(
      fc.asyncProperty(text, async (line) => void (await judge(bench, line.replace(/[/~]/g, 'c/')))),
      { seed: 7, numRuns: 200 },
    )
  })
})

describe('a rule that denies a folder', () => {
  test.for([
    'cat data/vault/plan.txt',
    'cat src/../data/vault/plan.txt',
    'cat hop/../vault/plan.txt',
    'cat door/plan.txt',
    'cat note',
    'cat DATA/Vault/plan.txt',
    'cat data/va"ul"t/plan.txt',
    'cat data/*/pl*',
    'cat data/{open,vault}/x',
    'cat data/vault/$name',
    'cat "$(pwd)/data/vault/plan.txt"',
    'cd data && cat vault/plan.txt',
    'cd src; cd ../data; sh -c "cat vault/plan.txt"',
    'git -C data add vault',
    'git show HEAD:data/vault/plan.txt',
    'd=data; cat $d/vault/plan.txt',
    'for f in data/vault/*; do cat $f; done',
    'wc < data/vault/plan.txt',
    'echo x >> data/vault/new.txt',
    'echo x | tee door/new.txt',
    'dd if=src/a.txt of=data/vault/b',
    'sort --output=data/vault/b src/a.txt',
    'cp -r src/vault data',
    'rm -r data',
    'echo data/vault/plan.txt | xargs cat',
    `${'cd src; cd ..; '.repeat(8)}cd data; cat vault/plan.txt`,
    'mkdir new && cd new && cat ../note',
    'grep -r walrus',
  ])('catches the command %j', async (command) => {
    expect(await judge(guarded(), command)).toMatchObject({
      rule: 'vault',
      why: 'The rule "vault" forbids this call.',
    })
  })

  test.for<[string, JsonObject]>([
    ['read', { path: 'data/vault/plan.txt' }],
    ['read', { path: 'data/vault' }],
    ['read', { path: './src/../data/vault/plan.txt' }],
    ['read', { path: '../мой проект/data/vault/plan.txt' }],
    ['read', { path: 'door/plan.txt' }],
    ['read', { path: 'note' }],
    ['read', { path: 'Data/VAULT/plan.txt' }],
    ['READ', { file_path: 'data/vault/missing.txt' }],
    ['search', { pattern: 'walrus', path: 'door' }],
    ['edit', { path: 'note', old: 'narwhal', new: 'x' }],
    ['write', { path: 'door/.new/file', content: 'x' }],
    ['shell', { command: 'mkdir door/.new' }],
  ])('catches %s %j in every mode, with no ask', async ([name, args]) => {
    const bench = guarded()
    for (const mode of MODES) {
      bench.mode = mode
      expect((await bench.run(name, args)).status).toBe('denied')
    }
    expect(bench.events).toEqual([])
    expect(existsSync(join(bench.project, 'data/vault/.new'))).toBe(false)
  })

  test('keeps the folder out of a search above it', async () => {
    const bench = guarded()
    for (const args of [{ pattern: 'walrus' }, {}] as JsonObject[]) {
      const { text } = await bench.run('search', args)
      expect([text.includes('data/open/a.txt'), text.includes('vault')]).toEqual([true, false])
    }
  })

  test('also holds for the real folder when it names a link', async () => {
    const bench = guarded()
    bench.rules = [{ id: 'door', path: 'door/*.txt', verdict: 'deny' }]
    expect((await bench.run('read', { path: 'data/vault/plan.txt' })).status).toBe('denied')
  })
})

test('a partial regex matches every start of a text that the regex matches from its start', () => {
  const cases: [source: string, text: string][] = [
    ['^git (push|pull)\\b', 'git pull'],
    ['^rm\\s+-[a-z]{1,2}f( |$)', 'rm  -rf x'],
    ['^npm (?!test$)(?=\\w)\\w+(?<!a)$', 'npm tests'],
    ['^(?<x>a)[)\\]]\\k<x>\\x41+?', 'a)aA'],
  ]
  for (const [source, text] of cases) {
    for (let length = 1; length <= text.length; length++)
      expect(text.slice(0, length)).toMatch(partialRegex(source, ''))
    expect('echo ').not.toMatch(partialRegex(source, ''))
  }
})
