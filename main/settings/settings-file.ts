import { existsSync, readFileSync, statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import type { Document } from 'yaml'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { Hook } from '../../shared/hooks.ts'
import type { Rule } from '../../shared/rules.ts'
import { DEFAULT_SETTINGS, type Settings, type SettingsPatch } from '../../shared/settings.ts'
import { watchFile } from '../base/watch-file.ts'
import { WorkQueue } from '../base/work-queue.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { causeOf, hasCode } from '../workspace/file-errors.ts'
import { applyPatch, editedText, type Problem, parseConfigDocument } from './config-document.ts'
import { removeHook, saveHook } from './config-hooks.ts'
import { addRule, removeRule } from './config-rules.ts'
import { type ConfigText, decodeConfig, encodeConfig } from './config-text.ts'
import { readValues, valueProblem } from './config-values.ts'
import { TEMPLATE } from './template.ts'
import { resolveUserPath } from './user-path.ts'

const MAX_BYTES = 1_000_000
const NEW_FILE: ConfigText = { text: TEMPLATE, encoding: 'utf-8', bom: false, lineEnd: '\n' }

/** `config.yaml` in the data folder. The user and the app both edit it, so nothing of it is cached. */
export class SettingsFile {
  readonly path: string
  readonly #writes = new WorkQueue()

  constructor(dataDir: string) {
    this.path = resolve(dataDir, 'config.yaml')
  }

  /** Never throws. Beside an error, `settings` holds the keys that could be read, and defaults for the rest. */
  read(): { settings: Settings; error: string | null } {
    try {
      const { settings, problems } = readValues(parseConfigDocument(this.#load()?.text ?? ''))
      if (settings.model !== null && settings.endpoint === null)
        settings.model = resolveUserPath(settings.model, dirname(this.path))
      return { settings, error: problems[0] ? this.#describe(problems[0]) : null }
    } catch (error) {
      return { settings: { ...DEFAULT_SETTINGS }, error: messageOf(error) }
    }
  }

  /** Sets the patch's keys and leaves the rest as the user wrote it. */
  update(patch: SettingsPatch): Promise<void> {
    return this.#edit((document) => {
      for (const [key, value] of Object.entries(patch)) if (value !== undefined) check(key, value)
      applyPatch(document, patch)
    })
  }

  addRule(rule: Rule): Promise<void> {
    return this.#edit((document) => {
      check('rules', [...this.read().settings.rules, rule])
      addRule(document, rule)
    })
  }

  removeRule(id: string): Promise<void> {
    return this.#edit((document) => {
      if (!removeRule(document, id)) throw new FlotillaError('input', `${this.path} has no rule "${id}".`)
    })
  }

  saveHook(hook: Hook, replaces?: string): Promise<void> {
    return this.#edit((document) => {
      check('hooks', [...this.read().settings.hooks.filter(({ id }) => id !== replaces), hook])
      saveHook(document, hook, replaces)
    })
  }

  removeHook(id: string): Promise<void> {
    return this.#edit((document) => removeHook(document, id))
  }

  /** Writes a commented template if there is no file. */
  ensureExists(): Promise<void> {
    return this.#writes.run(async () => {
      if (!existsSync(this.path)) await this.#save(NEW_FILE)
    })
  }

  /** Returns a function that ends the watch. */
  watch(onChange: () => void): () => void {
    return watchFile(this.path, onChange)
  }

  #edit(edit: (document: Document) => void): Promise<void> {
    return this.#writes.run(async () => {
      const file = this.#load() ?? NEW_FILE
      if (file.encoding === 'unknown')
        throw new FlotillaError('input', `Nothing was saved: ${this.path} is not UTF-8. Save it as UTF-8.`)
      const { document, syntaxProblems } = parseConfigDocument(file.text)
      if (syntaxProblems[0])
        throw new FlotillaError('input', `Nothing was saved: ${this.#describe(syntaxProblems[0])}`)
      await this.#save({ ...file, text: editedText(document, edit) })
    })
  }

  #load(): ConfigText | null {
    try {
      // Before reading, which on a named pipe would wait for ever.
      const stats = statSync(this.path)
      if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it must be a file of at most 1 MB.')
      return decodeConfig(readFileSync(this.path))
    } catch (cause) {
      if (hasCode(cause, 'ENOENT')) return null
      throw new FlotillaError('store', `${this.path} cannot be read: ${messageOf(cause)}`, { cause })
    }
  }

  async #save(file: ConfigText): Promise<void> {
    try {
      const bytes = encodeConfig(file)
      if (bytes.length > MAX_BYTES) throw new Error('it would grow past its limit of 1 MB.')
      await mkdir(dirname(this.path), { recursive: true, mode: 0o700 })
      await writeAtomic(this.path, bytes)
    } catch (cause) {
      throw new FlotillaError('store', `${this.path} cannot be saved: ${causeOf(cause)}.`, { cause })
    }
  }

  #describe({ line, message }: Problem): string {
    return `${this.path}, line ${line}: ${message}`
  }
}

function check(key: string, value: unknown): void {
  const problem = valueProblem(key, value)
  if (problem) throw new FlotillaError('input', problem)
}
