import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import fc from 'fast-check'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { SettingsFile } from '../../../main/settings/settings-file.ts'
import { DEFAULT_SETTINGS, type SettingsPatch } from '../../../shared/settings.ts'

let dir: string
let file: SettingsFile
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'Данные flotilla '))
  file = new SettingsFile(dir)
})
afterEach(() => rmSync(dir, { recursive: true }))

function read(content: string | Buffer): ReturnType<SettingsFile['read']> {
  writeFileSync(file.path, content)
  return file.read()
}
const clean = (patch: SettingsPatch): object => ({ settings: { ...DEFAULT_SETTINGS, ...patch }, error: null })
const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le')

describe('reading', () => {
  it('gives the defaults for a missing, empty or comment-only file', () => {
    expect(file.read()).toEqual(clean({}))
    for (const text of ['', '\n', '# none\n', '---\n', '{}']) expect(read(text)).toEqual(clean({}))
  })

  const PLAIN = 'context: 4096\ngpu: false\n'
  it.each<[string, string | Buffer]>([
    ['a BOM and CRLF', '\uFEFFcontext: 4096\r\ngpu: false\r\n'],
    ['bare CRs', 'context: 4096\rgpu: false\r'],
    ['UTF-16 LE', utf16(`\uFEFF${PLAIN}`)],
    ['UTF-16 BE and no BOM', utf16(PLAIN).swap16()],
    ['a comment in a legacy code page', Buffer.from(`# café\n${PLAIN}`, 'latin1')],
    ['tabs', '\tcontext:\t4096\n\t\n\tgpu: false\t# off\n'],
    ['quoted numbers and No', 'context: "4096"\ngpu: No\n'],
    ['curly quotes and no-break spaces', 'context:\u00a0“4096”\ngpu: off\n'],
    ['empty values', `${PLAIN}model:\nendpoint: ""\nslots: ~\nmode: null\n`],
    ['JSON', '{"context": 4096, "gpu": false}'],
  ])('understands a file with %s', (_name, content) => {
    expect(read(content)).toEqual(clean({ context: 4096, gpu: false }))
  })

  it.each(['C:\\tools\\new.gguf', '\\\\nas\\models\\a.gguf', "C:\\Users\\O'Neil\\x64\\a.gguf"])(
    'keeps the backslashes of %s however it is quoted',
    (path) => {
      for (const written of [path, `"${path}"`, JSON.stringify(path)])
        expect(read(`model: ${written}`)).toEqual(clean({ model: resolve(dir, path) }))
    },
  )

  it("resolves a local model's path, and leaves a server's model name alone", () => {
    expect(read('model: ~/a.gguf').settings.model).toBe(join(homedir(), 'a.gguf'))
    expect(read('model: models/a.gguf').settings.model).toBe(join(dir, 'models', 'a.gguf'))
    expect(read('model: 3.10\nendpoint: http://127.0.0.1:1/v1').settings.model).toBe('3.10')
  })

  it.each([
    ['contxt: 4096', '"contxt" is not a setting. The nearest is "context"'],
    ['maxTurns: 5', 'The nearest is "max_turns"'],
    ['hooks: [{event: ask}]', "A hook's command is missing"],
    ['hooks: say done', 'hooks must be a list'],
    ['context: 32k', 'context must be auto or a whole number from 512 to 4194304, not "32k"'],
    ['max_turns: 4.000', 'max_turns must be a whole number'],
    ['gpu: none', 'gpu must be true or false'],
    ['mode: [ask]', 'mode must be one of plan, ask, auto, unrestricted'],
    ['endpoint: localhost:8080', 'endpoint must be an http:// or https:// address'],
    ['context:4096', 'a space after the colon'],
    ['theme: light', 'sets a key for the second time'],
    ['model: "a.gguf\nslots: 2', 'opens a quote that is never closed'],
    ['slots: 2\n  gpu: no', 'the next line is indented'],
    ['model: caf\xe9.gguf', 'Save the file as UTF-8'],
  ])('names the line and the fix for %j, and keeps the valid keys', (line, says) => {
    const { settings, error } = read(Buffer.from(`theme: dark\n${line}\n`, 'latin1'))
    expect(error).toContain(`${file.path}, line 2: `)
    expect(error).toContain(says)
    expect(error).not.toContain('\n')
    expect(settings).toEqual({ ...DEFAULT_SETTINGS, theme: 'dark' })
  })

  it('reports a file that cannot be read', () => {
    mkdirSync(file.path)
    expect(file.read().error).toContain('cannot be read')
  })
})

describe('writing', () => {
  it('creates a template that holds the defaults, and never replaces a file', async () => {
    file = new SettingsFile(join(dir, 'new'))
    await file.ensureExists()
    expect(file.read()).toEqual(clean({}))
    writeFileSync(file.path, 'slots: 2')
    await file.ensureExists()
    expect(readFileSync(file.path, 'utf8')).toBe('slots: 2')
  })

  it('keeps comments, spellings, line ends and the encoding', async () => {
    const text = (slots: number): string =>
      `\uFEFF# mine\r\n\r\ngpu: no\r\n# few\r\nslots: ${slots} # for now\r\nmodel: ~/a.gguf\r\n`
    writeFileSync(file.path, utf16(text(2)))
    await file.update({ slots: 3, theme: 'dark', mode: undefined })
    expect(readFileSync(file.path, 'utf16le')).toBe(`${text(3)}theme: dark\r\n`)
  })

  it.each(['# mine\n', '---\n# mine\n', 'slots: # mine\n', '{gpu: true} # mine\n'])(
    'keeps the comment in %j',
    async (text) => {
      writeFileSync(file.path, text)
      await file.update({ slots: 3 })
      expect(readFileSync(file.path, 'utf8')).toContain('# mine')
      expect(file.read()).toEqual(clean({ slots: 3 }))
    },
  )

  it('applies every one of several updates made at once', async () => {
    await Promise.all([{ slots: 2 }, { gpu: false }, { slots: 3 }].map((patch) => file.update(patch)))
    expect(file.read()).toEqual(clean({ slots: 3, gpu: false }))
  })

  it('reads back any model name that it wrote', async () => {
    const endpoint = 'http://127.0.0.1:1/v1'
    const unit = fc.constantFrom(...'a1 :#\\"\'“”~Ж-[')
    const names = fc.string({ unit }).filter((name) => name !== '' && name === name.trim())
    const roundTrip = async (model: string | null): Promise<void> => {
      await file.update({ model, endpoint })
      expect(file.read()).toEqual(clean({ model, endpoint }))
    }
    for (const model of ['null', 'none', '~', '“a”', null]) await roundTrip(model)
    await fc.assert(fc.asyncProperty(names, roundTrip))
  })

  it('refuses to overwrite a file that it cannot parse, and works again once it is mended', async () => {
    writeFileSync(file.path, 'model: "a')
    await expect(file.update({ slots: 2 })).rejects.toMatchObject({ kind: 'input' })
    expect(readFileSync(file.path, 'utf8')).toBe('model: "a')
    writeFileSync(file.path, 'slots: many')
    await file.update({ slots: 2 })
    expect(file.read()).toEqual(clean({ slots: 2 }))
  })

  it('refuses a value that it could not read back', async () => {
    await expect(file.update({ slots: 0 })).rejects.toThrow('slots must be auto or')
  })
})

it('notices a file that is created, replaced by an editor, or deleted', async () => {
  const seen: unknown[] = []
  const stop = file.watch(() => seen.push(file.read().settings.slots))
  for (const slots of [2, 3]) {
    writeFileSync(`${file.path}~`, `slots: ${slots}`)
    renameSync(`${file.path}~`, file.path)
    await expect.poll(() => seen.at(-1), { timeout: 10_000 }).toBe(slots)
  }
  rmSync(file.path)
  await expect.poll(() => seen, { timeout: 10_000 }).toEqual([2, 3, 'auto'])
  stop()
})
