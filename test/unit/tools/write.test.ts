import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBench, numberedLines } from './bench.ts'

test('a new file gets its folders and exactly the given text', async () => {
  const bench = createBench()
  const content = '<tool_call>\r\n<|im_end|>'
  expect(await bench.run('write', { path: 'a b/в/f.txt', content })).toMatchObject({
    text: 'Created a b/в/f.txt (2 lines).',
    summary: '+2 −0',
    diff: {
      created: true,
      patch: '@@ -0,0 +1,2 @@\n+<tool_call>\n+<|im_end|>\n\\ No newline at end of file',
    },
  })
  expect(bench.get('a b/в/f.txt')).toBe(content)
})

test('an empty file can be written', async () => {
  const bench = createBench()
  await bench.run('write', { path: '__init__.py', content: '' })
  expect(bench.get('__init__.py')).toBe('')
})

test('lines that a rewrite keeps also keep their own line ends', async () => {
  const bench = createBench()
  bench.put('f', 'a\r\nb\nc\r\nd\r\n')
  await bench.run('write', { path: 'f', content: 'new\na\nb\nd\n' })
  expect(bench.get('f')).toBe('new\r\na\r\nb\nd\r\n')
})

test('a legacy file that cannot hold its new text becomes UTF-8, and the model is told', async () => {
  const bench = createBench()
  bench.put('f', Buffer.from('café', 'latin1'))
  expect((await bench.run('write', { path: 'f', content: '茶' })).text).toContain('as UTF-8')
  expect(bench.get('f')).toBe('茶')
})

test('replacing a large file gives true counts and a bounded patch that ends with the new text', async () => {
  const bench = createBench()
  bench.put('f', numberedLines(100_000))
  const { diff } = await bench.run('write', { path: 'f', content: 'short\n' })
  expect(diff).toMatchObject({ added: 1, removed: 100_000 })
  expect(diff?.patch.length).toBeLessThanOrEqual(400_000)
  expect(diff?.patch.endsWith('\n+short')).toBe(true)
})

test.for([
  ['locked', 'locked is read-only.'],
  ['folder', 'folder is a folder.'],
  ['fresh/', 'fresh/ names a folder. Writing a file creates its folders.'],
  ['pipe', 'pipe is not a regular file.'],
  ['binary', 'binary is a binary file (3 bytes), not text.'],
  ['locked/child', 'The write call failed: a part of the path is a file, not a folder.'],
])('writing %s fails clearly, without asking', async ([path = '', text]) => {
  const bench = createBench('ask')
  const locked = bench.put('locked', 'kept')
  chmodSync(locked, 0o444)
  bench.put('folder/f', '')
  bench.put('binary', Buffer.from([1, 0, 2]))
  execFileSync('mkfifo', [join(bench.project, 'pipe')])
  expect(await bench.run('write', { path, content: 'x' })).toMatchObject({ status: 'error', text })
  expect(bench.events).toEqual([])
  expect(readFileSync(locked, 'utf8')).toBe('kept')
  expect(readdirSync(bench.project)).toHaveLength(4)
})

test.for([
  ['a\r\nb\r\n', 'c', 'a\r\nb\r\nc\r\n'],
  ['a', 'b\n', 'a\nb\n'],
  ['a\n', '', 'a\n'],
  ['', 'a', 'a'],
])('appending to %j the text %j gives %j', async ([before = '', content = '', after]) => {
  const bench = createBench()
  bench.put('f', before)
  expect((await bench.run('write', { path: 'f', content, append: true })).status).toBe('ok')
  expect(bench.get('f')).toBe(after)
})
