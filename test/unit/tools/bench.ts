import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { CallContext } from '../../../main/kernel/toolbox.ts'
import { createToolbox, type SessionToolbox } from '../../../main/tools/toolbox.ts'
import type { Grant } from '../../../shared/approvals.ts'
import type { AskAnswer, AskRequest } from '../../../shared/asks.ts'
import type { JsonObject, ToolResult } from '../../../shared/messages.ts'
import type { Rule } from '../../../shared/rules.ts'
import { type Allowances, NO_ALLOWANCES } from '../../../shared/sandbox.ts'
import type { Mode } from '../../../shared/settings.ts'
import { NO_SESSION } from '../../support/no-session.ts'

/** A toolbox on real folders, with a user who answers as told. */
export interface Bench {
  /** Holds the project and the data folder, and is itself outside both. */
  root: string
  project: string
  dataDir: string
  toolbox: SessionToolbox
  mode: Mode
  allowances: Allowances
  rules: Rule[]
  grants: Grant[]
  answer(request: AskRequest): AskAnswer | null | Promise<AskAnswer | null>
  asks: AskRequest[]
  /** `ask`, `started` and `jobs`, in the order that they happened. */
  events: string[]
  run(name: string, args: JsonObject, context?: Partial<CallContext>): Promise<ToolResult>
  /** Paths are relative to the project. Returns the absolute one. */
  put(path: string, data: string | Uint8Array): string
  get(path: string): string
}

/** Its name has spaces and Cyrillic, so every test covers such paths. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'flotilla мои файлы ')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export function createBench(
  mode: Mode = 'auto',
  root: string = temporaryFolder(),
  project: string = join(root, 'мой проект'),
): Bench {
  const dataDir = join(root, 'мои данные')
  for (const folder of [project, dataDir]) mkdirSync(folder, { recursive: true })
  const onJobsChange = (): void => void bench.events.push('jobs')
  const toolbox = createToolbox({
    project,
    dataDir,
    mode: () => bench.mode,
    allows: () => true,
    allowances: () => bench.allowances,
    permissions: {
      rules: () => ({ rules: bench.rules, error: null }),
      grants: () => bench.grants,
      grant: (grant) => void bench.grants.push(grant),
    },
    ...NO_SESSION,
    onJobsChange,
  })
  onTestFinished(() => toolbox.stopJobs())

  const bench: Bench = {
    root,
    project,
    dataDir,
    toolbox,
    mode,
    allowances: NO_ALLOWANCES,
    answer: () => ({ kind: 'allow' }),
    rules: [],
    grants: [],
    asks: [],
    events: [],
    run: (name, args, context) =>
      toolbox.run(
        { id: 'call', name, arguments: args },
        {
          signal: new AbortController().signal,
          maxChars: 10_000,
          maxTokens: 100_000,
          async ask(request) {
            bench.asks.push(request)
            bench.events.push('ask')
            return bench.answer(request)
          },
          started: () => void bench.events.push('started'),
          output: () => {},
          ...context,
        },
      ),
    put(path, data) {
      const file = join(project, path)
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(file, data)
      return file
    },
    get: (path) => readFileSync(join(project, path), 'utf8'),
  }
  return bench
}

export function numberedLines(count: number): string {
  return Array.from({ length: count }, (_, index) => `line ${index + 1} of the file\n`).join('')
}
