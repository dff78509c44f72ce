import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import type { Session } from '../../../main/fleet/session.ts'
import type { Given } from '../../../shared/briefing.ts'
import type { JsonObject, ToolResult } from '../../../shared/messages.ts'
import type { Mode } from '../../../shared/settings.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

/** A scripted fleet with a home folder of its own, whose model answers every prompt. */
export function briefingBench(files: Record<string, string> = {}) {
  const bench = scriptedFleet([], files)
  const home = resolve(bench.root, 'home')
  mkdirSync(home)
  for (const name of ['HOME', 'USERPROFILE', 'FLOTILLA_SEARCH_HOME']) vi.stubEnv(name, home)
  onTestFinished(() => void vi.unstubAllEnvs())
  const calls: ReturnType<typeof calling>[] = []
  bench.engine.counting = true
  bench.engine.reply = () => calls.shift() ?? { text: 'Done, and nothing else is left to do.' }

  async function send(session: Session, text: string): Promise<Session> {
    session.tasks.send(text)
    await settled(bench.fleet, session)
    return session
  }

  return Object.assign(bench, {
    home,
    calls,
    send,
    /** A relative path starts at the project. */
    put(path: string, content: string | Buffer): string {
      const full = resolve(bench.project, path)
      mkdirSync(dirname(full), { recursive: true })
      writeFileSync(full, content)
      return full
    },
    async run(text = 'Hello', mode: Mode = 'auto'): Promise<Session> {
      const session = bench.start(text, mode)
      await settled(bench.fleet, session)
      return session
    },
    async call(session: Session, name: string, args: JsonObject): Promise<ToolResult | undefined> {
      calls.push(calling(name, args))
      return messagesOf(await send(session, 'Go on'), 'tool').at(-1)
    },
    /** The texts of that sort in the last prompt that the model got. */
    given(sort: Given['sort']): string {
      const messages = bench.engine.requests.at(-1)?.messages ?? []
      return messages
        .flatMap((message) => (message.role === 'user' && message.given?.sort === sort ? message.text : []))
        .join('\n')
    },
  })
}

export function skillFile(name: string, body = `Steps of ${name}.`): string {
  return `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}\n`
}

/** About 35 KB, in sections. */
export const LONG_INSTRUCTIONS: string = Array.from(
  { length: 20 },
  (_, part) =>
    `## Part ${part}\n${Array.from({ length: 25 }, (_, rule) => `- Rule ${part}.${rule}: keep every change small, tested and easy for others to read.\n`).join('')}`,
).join('\n')
