import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, it } from 'vitest'
import { checkGguf } from '../../../main/gguf/check.ts'
import { smallGguf } from '../../support/small-gguf.ts'

const dir = mkdtempSync(join(tmpdir(), 'Модели flotilla '))
afterAll(() => rmSync(dir, { recursive: true }))

function saved(content: string | Buffer, name = 'model.gguf'): string {
  writeFileSync(join(dir, name), content)
  return join(dir, name)
}
const refusal = (says: string): object => ({ kind: 'model', message: expect.stringContaining(says) })

it('accepts a whole model, also with a tensor type from the future', async () => {
  await checkGguf(saved(smallGguf()))
  await checkGguf(saved(smallGguf({}, 250)))
})

it('tells a missing file, a folder and an unreadable path apart', async () => {
  await expect(checkGguf(join(dir, 'none.gguf'))).rejects.toMatchObject(refusal('none.gguf does not exist'))
  await expect(checkGguf(dir)).rejects.toMatchObject(refusal('is a folder'))
  await expect(checkGguf(join(dir, 'a\0b'))).rejects.toMatchObject(refusal('cannot be read'))
})

it.each<[string, string | Buffer]>([
  ['is empty', ''],
  ['is not a GGUF file', 'hello there'],
  ['looks like safetensors', '\x40\x01\0\0\0\0\0\0{"__metadata__":{}}'],
  ['is a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:00'],
  ['is an HTML page', '\n<!DOCTYPE html><title>Sign in</title>'],
  ['has a corrupt header', smallGguf().fill(0xff, 16, 24)],
  ['is cut off: it ends inside its header', smallGguf().subarray(0, 40)],
  ['is cut off: it has 600.0 kB and needs 1.0 MB', smallGguf().subarray(0, 600_000)],
  ['is cut off: it has 1000127 bytes and needs 1000128 bytes', smallGguf().subarray(0, -1)],
  ['is a vision projector', smallGguf({ 'general.architecture': 'clip' })],
  ['is a LoRA adapter', smallGguf({ 'general.type': 'adapter' })],
])('says that a file %s', async (says, content) => {
  await expect(checkGguf(saved(content))).rejects.toMatchObject(refusal(says))
})

it('checks every part of a split model', async () => {
  const part = (index: number): Buffer => smallGguf({ 'split.no': index, 'split.count': 2 })
  const first = saved(part(0), 'big-00001-of-00002.gguf')
  await expect(checkGguf(first)).rejects.toMatchObject(refusal('big-00002-of-00002.gguf is missing'))
  saved(part(1).subarray(0, 5000), 'big-00002-of-00002.gguf')
  await expect(checkGguf(first)).rejects.toMatchObject(refusal('big-00002-of-00002.gguf is cut off'))
  const second = saved(part(1), 'big-00002-of-00002.gguf')
  await checkGguf(first)
  await expect(checkGguf(second)).rejects.toMatchObject(refusal('ends in -00001-of-00002.gguf'))
})
