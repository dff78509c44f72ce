import { readFileSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { readAnswer } from '../../../main/extensions/hooks/answer.ts'
import { editedText, parseConfigDocument } from '../../../main/settings/config-document.ts'
import { saveHook } from '../../../main/settings/config-hooks.ts'
import { readValues } from '../../../main/settings/config-values.ts'
import { SettingsFile } from '../../../main/settings/settings-file.ts'
import { ACTIONS_AT, HOOK_EVENTS } from '../../../shared/hooks.ts'
import { makeFolders } from '../../support/folders.ts'

function config(text: string): SettingsFile {
  const folders = makeFolders()
  onTestFinished(folders.remove)
  const file = new SettingsFile(folders.dataDir)
  writeFileSync(file.path, text)
  return file
}

const SAVED = [
  '\uFEFF# Mine',
  'hooks:',
  '  # The guard',
  '  - name: guard # inline',
  '    event: Before-Tool-Call',
  '    tools: Write, edit',
  '    command: |',
  '      cat >/dev/null',
  '      true',
  '    timeout: 5s',
  '    required: Yes',
  '  - {event: after_task, command: “say done”, priority: -2,}',
  '',
].join('\r\n')

test('hooks load as people save them, and edits keep the comments and the line ends', async () => {
  const file = config(SAVED)
  const guard = {
    id: 'guard',
    event: 'before_tool_call' as const,
    tool: ['write', 'edit'],
    command: 'cat >/dev/null\ntrue',
    timeout_secs: 5,
    required: true,
  }
  expect(file.read()).toMatchObject({
    error: null,
    settings: { hooks: [guard, { id: 'hook-2', command: 'say done', priority: -2 }] },
  })
  await expect(file.saveHook(guard)).rejects.toThrow('already a hook')
  await file.saveHook({ ...guard, id: 'sentry', required: undefined }, 'guard')
  await file.removeHook('hook-2')
  expect(file.read().settings.hooks).toEqual([{ ...guard, id: 'sentry', required: undefined }])
  expect(readFileSync(file.path, 'utf8')).toMatch(/^\uFEFF# Mine\r\n.*# The guard\r\n/s)
})

test.for([
  ['event: Before-Tool-Call', 'event: before_tool', "line 5: A hook's event must be one of"],
  ['Write, edit', 'wirte', 'line 6: "wirte" is not a tool'],
  ['timeout: 5s', 'timeout: 5000', "line 10: A hook's timeout_secs must be from"],
  ['required: Yes', 'requird: yes', 'line 11: "requird" is not a field of a hook. The nearest is "required"'],
  ['priority: -2', 'required: true', 'line 12: Only a hook on before_tool_call'],
] as const)('with "%s" as "%s", the error names the line', ([right, wrong, error]) => {
  expect(config(SAVED.replace(right, wrong)).read().error).toContain(error)
})

test('any command that is saved reads back as it was', () => {
  const line = fc.string({ minLength: 1 }).map((text) => text.trim() || 'none')
  fc.assert(
    fc.property(
      fc.array(line, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('', 'hooks: [{event: ask, command: x}]'),
      (lines, before) => {
        const hook = { id: 'mine', event: 'ask', command: lines.join('\n') } as const
        const text = editedText(parseConfigDocument(before).document, (document) => saveHook(document, hook))
        expect(readValues(parseConfigDocument(text)).settings.hooks.at(-1)).toEqual(hook)
      },
    ),
    { seed: 9, numRuns: 200 },
  )
})

test('an answer may follow other output, and one that cannot be read is never passed over', () => {
  const hook = { event: 'before_tool_call' } as const
  expect(readAnswer('\uFEFFchecking\r\n{"action": "Deny", "reason": "No."}\r\n', hook)).toEqual([
    { action: 'deny', message: 'No.' },
  ])
  expect(['', '{}', 'Formatted 3 files', '[info] ok'].flatMap((text) => readAnswer(text, hook))).toEqual([])
  for (const text of [
    "{action: 'deny'}",
    '{"decision": "block"}',
    '{"action": "cut"}',
    '{"action": "deny"}\nbye',
  ])
    expect(() => readAnswer(text, hook)).toThrow()
})

test('no answer gives an action that its event does not take', () => {
  const action = fc.constantFrom('notify', 'ask', 'steer', 'deny', 'cut', 'stop', 'allow')
  fc.assert(
    fc.property(fc.constantFrom(...HOOK_EVENTS), action, (event, action) => {
      const read = () => readAnswer(JSON.stringify({ action, message: 'x' }), { event })
      if (action === 'allow') expect(read()).toEqual([])
      else if (ACTIONS_AT[event].includes(action)) expect(read()).toEqual([{ action, message: 'x' }])
      else expect(read).toThrow(`${event} takes`)
    }),
    { seed: 9 },
  )
})
