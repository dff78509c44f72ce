import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { SettingsFile } from '../../../main/settings/settings-file.ts'
import type { Rule } from '../../../shared/rules.ts'
import { makeFolders } from '../../support/folders.ts'

function fileWith(text?: string): SettingsFile {
  const { dataDir, remove } = makeFolders()
  onTestFinished(remove)
  const file = new SettingsFile(dataDir)
  if (text !== undefined) writeFileSync(file.path, text)
  return file
}

const PUSH: Rule = { id: 'no-push', tool: ['shell'], command: '^git push', verdict: 'deny' }
const ODD: Rule = {
  id: 'null',
  tool: ['shell', 'job'],
  command: '^rm\\s{1,2}, [“a”]: #"\' ',
  verdict: 'ask',
  reason: 'none',
}

test.for([
  '  - {id: no-push, tool: shell, command: "^git push", verdict: deny}',
  '- id: no-push\n  tools: [Shell]\n  command: ^git push # mine\n  Verdict: Deny',
  '\t- id: no-push\n\t  tool: shell\n\t  command: “^git push”\n\t  verdict: deny\n\t  reason:',
  '  - {id: no-push, tool: shell, command: “^git\u00a0push”, verdict: deny}',
  '  - id: no-push\n    tool: shell\n    command: |\n      ^git push\n    verdict: deny',
])('the rule %j is read', (text) => {
  expect(fileWith(`rules:\n${text}\n`).read()).toMatchObject({ settings: { rules: [PUSH] }, error: null })
})

test.for([
  ['- {command: "^git (push", verdict: deny}', 'line 3: command is not a valid regex: unterminated group.'],
  [
    '- command: "^git\\s+push"\n  verdict: deny',
    'line 3: "- command: "^git\\s+push"" has a backslash in double quotes',
  ],
  ['- verdict: deny\n  command: "\\bgit"', 'line 4: command has a control character'],
  ['- {command: /^git/, verdict: deny}', 'line 3: command is a regex without the slashes'],
  ['- verdict: deny\n  path: *.pem', 'line 4: path starts with *, so it must be in quotes.'],
  ['- verdict: deny\n  path: !src', 'line 4: path is empty'],
  ['- verdict: deny\n  path: [a, b]', 'line 4: path must be one text'],
  [
    '- tool: shell\n  verdict: block',
    'line 4: A rule\'s verdict is allow, ask or deny. "block" is none of them.',
  ],
  ['- {tool: shell}', "line 3: A rule's verdict is allow, ask or deny. This rule has none."],
  ['- {tool: bash, verdict: deny}', 'line 3: "bash" is not a tool.'],
  [
    '- {tool: shell, comand: x, verdict: allow}',
    'line 3: "comand" is not a field of a rule. The nearest is "command"',
  ],
  ['- {tool: shell, command: , verdict: allow}', 'line 3: command is empty.'],
  ['- {tool: write, edit, verdict: deny}', 'Put a value that has a comma in quotes'],
  ['- {tool: read, command: x, verdict: deny}', 'line 3: command only matches calls to shell.'],
  ['- {verdict: allow}', 'line 3: A rule needs a tool, a command or a path.'],
  [
    '- {id: a, tool: job, verdict: ask}\n- {id: a, tool: job, verdict: ask}',
    'line 4: There is already a rule "a".',
  ],
  ['- git push', 'line 3: A rule is a set of fields'],
  ['  tool: shell', 'line 2: rules must be a list'],
])('the rule %j is an error that names its line', ([text, error]) => {
  expect(fileWith(`mode: ask\nrules:\n${text}\n`).read().error).toContain(error)
})

test('adding and removing a rule keeps the comments, and a rule that has a mistake', async () => {
  const before =
    '# mine\nrules:\n  # Git\n  - {tool: job, verdict: ask}\n  # Files\n  - {path: a, verdict: ask}\n  # Typo\n  - {tool: shel, verdict: deny} # soon\ntheme: dark # eyes\n'
  const file = fileWith(before)
  await file.addRule(PUSH)
  const added = '  - {id: no-push, tool: shell, command: ^git push, verdict: deny}\n'
  expect(readFileSync(file.path, 'utf8')).toBe(before.replace('theme', `${added}theme`))
  await file.removeRule('no-push')
  await file.removeRule('rule-2')
  expect(readFileSync(file.path, 'utf8')).toBe(before.replace('  - {path: a, verdict: ask}\n', ''))
})

test.for([undefined, '', 'rules: []\n', 'rules: # none\n'])(
  'any rule that is added to %j reads back the same, and can be removed',
  async (text) => {
    const file = fileWith(text)
    await file.addRule(ODD)
    await expect(file.addRule(ODD)).rejects.toThrow('There is already a rule')
    await expect(file.addRule({ ...PUSH, command: '(' })).rejects.toThrow('not a valid regex')
    expect(file.read()).toMatchObject({ settings: { rules: [ODD] }, error: null })
    await file.removeRule(ODD.id)
    expect(file.read()).toMatchObject({ settings: { rules: [] }, error: null })
  },
)
