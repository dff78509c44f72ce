/** The oracle's half for the files. Each function yields a sentence for each fault. */
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Folders } from '../support/folders.ts'
import { EDITED, EDITED_BODY, END, FIRST_FILES, RUNS, WRITTEN, writtenBy } from './project.ts'
import { callsOf, eventsOf, type Stored } from './stored.ts'
import { tagOf, type Witness } from './witness.ts'

type Places = Pick<Folders, 'project' | 'dataDir'>

const hashOf = (bytes: Buffer | string): string => createHash('sha256').update(bytes).digest('hex')
const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : [])
const textOf = (project: string, name: string): string => readFileSync(join(project, name), 'utf8')
const numberOf = (tag: string): number => Number(tag.slice(1))

export function* checkWhole({ project }: Places): Generator<string> {
  const [written, edited] = [textOf(project, WRITTEN), textOf(project, EDITED)]
  if (written !== writtenBy(tagOf(written))) yield `${WRITTEN} is half written.`
  if (
    !edited.startsWith(EDITED_BODY) ||
    !new RegExp(`^(t\\d+\n)*${END}\n$`).test(edited.slice(EDITED_BODY.length))
  )
    yield `${EDITED} is half written.`
}

/** The paths of the files that nobody asked for, in the project and the image store. */
export function temporaries({ project, dataDir }: Places): string[] {
  const images = join(dataDir, 'images')
  return [
    ...namesIn(project).flatMap((name) => (name in FIRST_FILES ? [] : join(project, name))),
    ...namesIn(images).flatMap((name) => (/^[0-9a-f]{64}(\.large)?$/.test(name) ? [] : join(images, name))),
  ]
}

/** What the log says was done is done once, and what it says never ran is not. The log must be read first. */
export function* checkEffects({ project }: Places, stored: Stored): Generator<string> {
  const written = tagOf(textOf(project, WRITTEN))
  const tags = (textOf(project, RUNS) + textOf(project, EDITED).slice(EDITED_BODY.length)).split('\n')
  const counts = Map.groupBy([...tags, written], (tag) => tag)
  for (const { name, reply, results } of callsOf(stored)) {
    const tag = tagOf(reply)
    const count = counts.get(tag)?.length ?? 0
    const [result] = results
    const call = `The ${name} call ${tag}`
    if (count > 1) yield `${call} ran ${count} times.`
    if (result === undefined || result.status === 'interrupted') continue
    if (result.status !== 'ok') {
      if (count > 0) yield `${call} ran, and its result says "${result.summary}".`
    } else if (name === 'write') {
      if (numberOf(written) < numberOf(tag)) yield `${call} is lost.`
      // A job can be killed before its first act.
    } else if (count === 0 && (name === 'edit' || (name === 'shell' && result.summary?.startsWith('exit'))))
      yield `${call} is lost.`
  }
}

export function* checkImages({ dataDir }: Places, stored: Stored, witness: Witness): Generator<string> {
  const folder = join(dataDir, 'images')
  const hashes = namesIn(folder).filter((name) => /^[0-9a-f]{64}$/.test(name))
  for (const hash of hashes)
    if (hashOf(readFileSync(join(folder, hash))) !== hash) yield `The image ${hash} does not match its hash.`
  for (const { name, hash } of stored.attachments)
    if (!hashes.includes(hash)) yield `The bytes of the image ${name} are lost.`
  for (const image of witness.images) {
    const count = stored.attachments.filter(({ name }) => name === image).length
    if (count !== 1) yield `The image ${image} is attached ${count} times.`
  }
}

/** The hashes of the files as the sessions have left them. */
export function versionsIn({ project }: Places): string[] {
  return [WRITTEN, EDITED].flatMap((name) => {
    const text = textOf(project, name)
    return text === FIRST_FILES[name] ? [] : hashOf(text)
  })
}

/** A change that the file history lacks could not be reviewed or undone. */
export function* checkHistory(stored: Stored, versions: ReadonlySet<string>): Generator<string> {
  const changes = eventsOf(stored, 'files-changed').flatMap(({ changes }) => changes)
  const recorded = new Set(changes.map(({ after }) => after?.hash))
  for (const hash of versions) if (!recorded.has(hash)) yield `The file history lacks the version ${hash}.`
}
