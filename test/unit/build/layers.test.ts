import { globSync, readdirSync, readFileSync } from 'node:fs'
import { join, posix, sep } from 'node:path'
import { expect, test } from 'vitest'
import { root } from '../../../build/setup/paths.ts'

/** The imports that lead upwards, which the manual names too. */
const UPWARD = new Set([
  // The kernel is written against this interface, and the engines use the kernel's notes.
  'main/kernel → main/engine/engine.ts',
  // The list of routines, which only the isolate's own process loads.
  'main/isolate → main/documents/routines.ts',
  'main/isolate → main/images/decode.ts',
  'main/isolate → main/ocr/routine.ts',
])

/** The manual's table is the one statement of the order, lowest first. */
function layersOf(top: string): string[] {
  const manual = readFileSync(join(root, 'docs', 'architecture.md'), 'utf8')
  const section = manual.split('## Layers')[1]?.split('\n## ')[0] ?? ''
  const row = section.split('\n').find((line) => line.startsWith(`| \`${top}/\``)) ?? ''
  return row.split('|')[2]?.match(/[\w.-]+/g) ?? []
}

function importsOf(file: string): string[] {
  const found = readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import |import\()'(\.[^']+)'/g)
  return [...found].map(([, path = '']) => posix.join(posix.dirname(file), path))
}

const sourcesOf = (top: string): string[] =>
  globSync(`${top}/**/*.{ts,tsx}`, { cwd: root }).map((file) => file.replaceAll(sep, '/'))

test.for(['main', 'renderer'])('every folder of %s has its place among the layers', (top) => {
  const entries = readdirSync(join(root, top)).filter((name) => !/^\.|\.html$/.test(name))
  expect(layersOf(top).sort()).toEqual(entries.sort())
})

test('a folder imports only from the layers below it', () => {
  const upward = ['main', 'renderer'].flatMap((top) => {
    const layers = layersOf(top)
    const height = (path: string): number => layers.indexOf(path.split('/')[1] ?? '')
    return sourcesOf(top).flatMap((file) =>
      importsOf(file)
        .filter((target) => target.startsWith(`${top}/`) && height(target) > height(file))
        .map((target) => `${file.split('/', 2).join('/')} → ${target}`),
    )
  })
  expect(new Set(upward)).toEqual(UPWARD)
})
