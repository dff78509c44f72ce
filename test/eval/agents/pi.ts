/** The peer: pi, with its default prompt and tools, on the native llama-server. */
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { ensureLlamaCpp, ensureNativeServer } from '../../../build/setup/llama-cpp.ts'
import { cache, llamaCpp } from '../../../build/setup/paths.ts'
import { say } from '../../../build/setup/process.ts'
import { produce } from '../../../build/setup/produce.ts'
import { launchServer } from '../../support/llama-server.ts'
import { layOut } from '../judge.ts'
import { HOME } from '../sandbox.ts'
import { type Agent, type Step, WINDOW } from './agent.ts'
import { relayTo } from './relay.ts'

const PACKAGE = '@mariozechner/pi-coding-agent'
const VERSION = '0.73.1'
const PORT = 18_080
/** With a template that has no tools, such as SmolLM2's, the server passes the model none. */
const TEMPLATE = join(llamaCpp, 'models', 'templates', 'Qwen-Qwen2.5-7B-Instruct.jinja')

export const PI_SCRIPT: string = `node_modules/${PACKAGE}/dist/cli.js`

/** The files of pi's own folder. */
export const piConfig = (baseUrl: string, apiKey: string): Record<string, string> => ({
  'models.json': JSON.stringify({
    providers: {
      local: {
        baseUrl,
        api: 'openai-completions',
        apiKey,
        compat: { supportsDeveloperRole: false, supportsReasoningEffort: false },
        models: [{ id: 'model', contextWindow: WINDOW, maxTokens: WINDOW / 4 }],
      },
    },
  }),
  // Its default reserve is larger than this window, so it would compact after every reply.
  'settings.json': JSON.stringify({
    compaction: { reserveTokens: WINDOW / 4, keepRecentTokens: WINDOW / 4 },
  }),
})

interface Line {
  type: string
  message?: {
    role: string
    content: { type: string; text?: string; name: string; arguments: unknown }[]
    usage?: { input: number; cacheRead: number; output: number }
    errorMessage?: string
  }
}

export async function installPi(): Promise<string> {
  const folder = join(cache, `pi-${VERSION}`)
  await produce(folder, async (staged) => {
    say(`Installing pi ${VERSION}`)
    mkdirSync(staged)
    await execa('npm', ['install', '--prefix', staged, '--ignore-scripts', `${PACKAGE}@${VERSION}`])
  })
  return folder
}

function steps(line: unknown): Step[] {
  const { type, message } = line as Line
  if (type !== 'message_end' || !message || message.role === 'user') return []
  const text = message.content.map((part) => part.text ?? '').join('')
  if (!message.usage) return [{ type: 'result', text }]
  const { input, cacheRead, output } = message.usage
  return [
    { type: 'reply', text, calls: message.content.filter((part) => part.type === 'toolCall') },
    { type: 'usage', tokens: { input: input + cacheRead, cached: cacheRead, output } },
    ...(message.errorMessage ? [{ type: 'note', text: message.errorMessage } as const] : []),
  ]
}

export async function openPi(model: string, folder: string): Promise<Agent> {
  const installed = await installPi()
  await ensureLlamaCpp()
  const settings = Object.entries({
    '--chat-template-file': TEMPLATE,
    '--temp': 0,
    '--ctx-size': WINDOW,
    '--parallel': 1,
    '--threads': availableParallelism(),
    // As Flotilla has it on a CPU, where it writes nearly twice as fast without.
    '--flash-attn': 'off',
  }).flatMap(([name, value]) => [name, String(value)])
  const server = await launchServer(await ensureNativeServer(), model, ['--jinja', ...settings])
  const socket = join(folder, 'server.sock')
  const relay = relayTo({ host: '127.0.0.1', port: Number(new URL(server.url).port) }).listen(socket)
  await once(relay, 'listening')
  return {
    launch(prompt, scratch) {
      layOut(scratch, piConfig(`http://127.0.0.1:${PORT}/v1`, 'none'))
      return {
        command: [
          ...['node', '--import', '/opt/relay.mts', `/opt/pi/${PI_SCRIPT}`],
          ...[
            '--offline',
            '--no-session',
            '--provider',
            'local',
            '--model',
            'model',
            '--mode',
            'json',
            prompt,
          ],
        ],
        readable: { '/opt/pi': installed, '/opt/relay.mts': join(import.meta.dirname, 'relay.ts') },
        writable: { [`${HOME}/.pi/agent`]: scratch, '/run/server.sock': socket },
        env: { RELAY_SOCKET: '/run/server.sock', RELAY_PORT: String(PORT) },
      }
    },
    steps,
    async [Symbol.asyncDispose]() {
      relay.close()
      await server.stop()
    },
  }
}
