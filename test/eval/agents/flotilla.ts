/** Flotilla, through its real command line. */
import { cpSync, mkdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { ensureBundle } from '../../../build/bundle/bundle.ts'
import { root } from '../../../build/setup/paths.ts'
import type { SessionEvent } from '../../../shared/events.ts'
import { layOut } from '../judge.ts'
import { type Agent, type Step, WINDOW } from './agent.ts'

/** A GGUF file, or a server and its name for the model. */
export type Model = { file: string } | { endpoint: string; name: string | undefined }

type Line = SessionEvent | { type: 'result'; outcome: string; stopped_by: string | null }

function steps(line: unknown): Step[] {
  const event = line as Line
  if (event.type === 'result') return [{ type: 'end', how: event.stopped_by ?? event.outcome }]
  if (event.type === 'turn-ended' && event.usage) {
    const { input, cached, output } = event.usage
    return [{ type: 'usage', tokens: { input, cached: cached ?? 0, output } }]
  }
  if (event.type !== 'message') return []
  const { message } = event
  if (message.role === 'assistant') return [{ type: 'reply', text: message.text, calls: message.calls }]
  if (message.role === 'tool') return [{ type: 'result', text: message.text }]
  return message.source === 'prompt' ? [] : [{ type: 'note', text: message.text }]
}

function modelFlags(model: Model): string[] {
  if ('file' in model) return ['--model', `/opt/models/${basename(model.file)}`, '--context', String(WINDOW)]
  return ['--endpoint', model.endpoint, ...(model.name ? ['--model', model.name] : [])]
}

export async function openFlotilla(model: Model, folder: string): Promise<Agent> {
  await ensureBundle(['main'])
  // A copy, so that a build during the run does not change what is measured.
  const app = join(folder, 'app')
  for (const part of ['out/main', 'package.json'])
    cpSync(join(root, part), join(app, part), { recursive: true })
  const states = join(folder, 'states')
  for (const each of [states, join(app, 'node_modules')]) mkdirSync(each)
  const { FLOTILLA_API_KEY } = process.env
  return {
    launch(prompt, scratch, check) {
      layOut(scratch, { 'config.yaml': 'slots: 1\ntitles: false\n' })
      return {
        command: [
          ...['node', '/opt/flotilla/out/main/cli.js', 'run', '--data-dir', '/data', '--json'],
          ...['--mode', 'unrestricted', '--temperature', '0', ...modelFlags(model)],
          ...(check === null ? [] : ['--done-check', check]),
          prompt,
        ],
        readable: {
          '/opt/flotilla': app,
          '/opt/flotilla/node_modules': join(root, 'node_modules'),
          // The whole folder, for a model that is split into parts.
          ...('file' in model && { '/opt/models': dirname(model.file) }),
        },
        // Tasks share the saved opening, and nothing else of the data folder.
        writable: { '/data': scratch, '/data/states': states },
        network: 'endpoint' in model,
        env: 'endpoint' in model && FLOTILLA_API_KEY ? { FLOTILLA_API_KEY } : undefined,
      }
    },
    steps,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  }
}
