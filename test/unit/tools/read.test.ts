import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBench, numberedLines } from './bench.ts'

test('a file is returned plain, call markup and control tokens included', async () => {
  const bench = createBench()
  const text = '<tool_call>{"name": "shell"}</tool_call>\n<|im_end|>\n'
  bench.put('a.txt', text)
  expect(await bench.run('read', { path: 'a.txt' })).toEqual({
    status: 'ok',
    text,
    summary: '2 lines',
    seen: { path: 'a.txt', hash: expect.any(String) },
  })
})

test.for([
  ['UTF-8 with a BOM', Buffer.from('\ufeffcafé\r\nau lait\r\n')],
  ['UTF-16 LE', Buffer.from('\ufeffcafé\r\nau lait\r\n', 'utf16le')],
  ['UTF-16 BE', Buffer.from('\ufeffcafé\nau lait\n', 'utf16le').swap16()],
  ['UTF-16 with no BOM', Buffer.from('café\nau lait\n', 'utf16le')],
  ['Latin-1 with CR line ends', Buffer.from('café\rau lait\r', 'latin1')],
] as const)('%s reads as the same text', async ([, bytes]) => {
  const bench = createBench()
  bench.put('a.txt', bytes)
  expect((await bench.run('read', { path: 'a.txt' })).text).toBe('café\nau lait\n')
})

test('a partial read says which lines it holds', async () => {
  const bench = createBench()
  bench.put('a.txt', 'a\nb\nc\nd')
  const read = async (offset: number, limit: number) =>
    (await bench.run('read', { path: 'a.txt', offset, limit })).text
  expect(await read(2, 2)).toBe('b\nc\n[This is lines 2-3 of 4.]')
  expect(await read(4, 9)).toBe('d\n[This is line 4 of 4.]')
  expect(await read(0, 9)).toBe('a\nb\nc\nd')
  expect(await read(5, 1)).toBe('a.txt has 4 lines, so offset 5 is past its end.')
})

test.for([800, 2400, 10_000])(
  'a 90 KB file is clipped to %i characters, and its hints lead through all of it',
  async (maxChars) => {
    const bench = createBench()
    const whole = numberedLines(4200)
    bench.put('big.txt', whole)
    let gathered = ''
    for (let offset = 1; offset > 0; ) {
      const { text } = await bench.run('read', { path: 'big.txt', offset }, { maxChars })
      expect(text.length).toBeLessThanOrEqual(maxChars)
      expect(text).toContain('line 4200 of the file')
      gathered += text.slice(0, text.indexOf('['))
      offset = Number(/read with offset (\d+)/.exec(text)?.[1] ?? 0)
    }
    expect(gathered).toBe(whole)
  },
)

test('a line too long to show is not offered again', async () => {
  const bench = createBench()
  bench.put('min.js', `${'😀'.repeat(45_000)}\n`)
  const { text } = await bench.run('read', { path: 'min.js' }, { maxChars: 1000 })
  expect(text).toContain('Line 1 is too long for read')
  expect(text).not.toContain('offset')
  expect(text.isWellFormed()).toBe(true)
})

test('a huge file is read in parts and not changed', async () => {
  const bench = createBench()
  bench.put('huge.log', `${'строка журнала\r\n'.repeat(700_000)}the end\r\n`)
  const start = await bench.run('read', { path: 'huge.log' })
  expect(start.text).toMatch(/^(строка журнала\n)+\[This is lines 1-\d+ of a 20\.3 MB file\.\]$/)
  const end = await bench.run('read', { path: 'huge.log', offset: 700_000 })
  expect(end.text).toBe('строка журнала\nthe end\n[This is lines 700000-700001 of 700001.]')
  const edit = await bench.run('edit', { path: 'huge.log', old: 'the end', new: 'x' })
  expect(edit.text).toBe('huge.log is 20.3 MB, too large to change.')
})

test('a folder is listed in order', async () => {
  const bench = createBench()
  for (const path of ['b.txt', 'a/x.txt', '.hidden']) bench.put(path, '')
  expect(await bench.run('read', { path: '.' })).toMatchObject({
    text: '[. is a folder. It holds:]\n.hidden\na/\nb.txt\n',
    summary: '3 entries',
  })
})

test('what has no text to show says what it is', async () => {
  const bench = createBench()
  bench.put('empty.txt', '')
  bench.put('a.png', Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13]))
  mkdirSync(join(bench.project, 'hollow'))
  execFileSync('mkfifo', [join(bench.project, 'pipe')])
  symlinkSync('loop', join(bench.project, 'loop'))
  const read = async (path: string) => Object.values(await bench.run('read', { path })).slice(0, 2)
  expect(await read('empty.txt')).toEqual(['ok', '[empty.txt is an empty file.]'])
  expect(await read('hollow')).toEqual(['ok', '[hollow is an empty folder.]'])
  expect(await read('a.png')).toEqual(['error', 'a.png is a binary file (8 bytes), not text.'])
  expect(await read('pipe')).toEqual(['error', 'pipe is a pipe, socket or device, not a regular file.'])
  expect(await read('loop')).toEqual(['error', 'The read call failed: its links form a loop.'])
})

test.for([
  ['date.ts', ' Similar: src/date.ts'],
  ['src/dates.ts', ' Similar: src/date.ts'],
  ['readme', ' Similar: README.md'],
  ['zebra.ts', ''],
])('the missing file %s gets its near names', async ([path = '', hint]) => {
  const bench = createBench()
  for (const file of ['src/date.ts', 'src/money.ts', 'README.md']) bench.put(file, '')
  expect(await bench.run('read', { path })).toMatchObject({
    status: 'error',
    text: `${path} does not exist.${hint}`,
  })
})
