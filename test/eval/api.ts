/** `npm run eval -- --api`: pi, a real agent, works through `flotilla serve --infer-sessions`. */

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { execa } from 'execa'
import { ensureBundle } from '../../build/bundle/bundle.ts'
import { say } from '../../build/setup/process.ts'
import type { IndexedSession } from '../../main/api/call-index.ts'
import { makeFolders, writeConfig } from '../support/folders.ts'
import { API_TOKEN, startServe } from '../support/serve.ts'
import { WINDOW } from './agents/agent.ts'
import { installPi, PI_SCRIPT, piConfig } from './agents/pi.ts'
import { layOut } from './judge.ts'

const PROMPT = 'Read notes.txt. What is the code word?'
const TIMEOUT_MS = 300_000

/** pi runs outside any sandbox, so it gets only its tool that reads. */
export async function checkApi(model: string): Promise<void> {
  await ensureBundle(['main'])
  const installed = await installPi()
  const folders = makeFolders({ 'notes.txt': 'The code word is marzipan.\n' })
  process.once('exit', folders.remove)
  writeConfig(folders.dataDir, { context: WINDOW })
  const server = await startServe(folders, ['--model', model, '--infer-sessions'])
  try {
    const home = join(folders.root, 'pi')
    layOut(home, piConfig(server.url, API_TOKEN))
    say(`pi is asked: ${PROMPT}`)
    const flags = ['--offline', '--no-session', '--no-context-files', '--no-skills', '--tools', 'read']
    const { stdout } = await execa(
      process.execPath,
      [join(installed, PI_SCRIPT), ...flags, '--provider', 'local', '--model', 'model', '--print', PROMPT],
      { cwd: folders.project, env: { PI_CODING_AGENT_DIR: home }, stdin: 'ignore', timeout: TIMEOUT_MS },
    )
    say(`pi answers: ${stdout}`)
    const reply = await fetch(`${server.url}/sessions`, { headers: { authorization: `Bearer ${API_TOKEN}` } })
    judge(((await reply.json()) as { data: IndexedSession[] }).data)
  } finally {
    await server.stop()
  }
}

function judge(sessions: IndexedSession[]): void {
  for (const { session_id: id, source, calls } of sessions) {
    for (const call of calls) {
      const tokens = `${call.input_tokens} in, ${call.cached_tokens} cached, ${call.output_tokens} out`
      process.stdout.write(
        `${id} (${source}) step ${call.step}: ${tokens}, first token after ${call.first_token_ms} ms\n`,
      )
    }
  }
  assert.deepEqual(
    sessions.map(({ source }) => source),
    ['inferred'],
    'The calls are not one inferred session.',
  )
  const [first, second] = sessions[0]?.calls ?? []
  assert.ok(first && second, 'pi made fewer than two calls.')
  const evaluated = (first.input_tokens ?? 0) + (first.output_tokens ?? 0)
  assert.equal(second.cached_tokens, evaluated, 'The second call did not reuse all of the first.')
  process.stdout.write('Passed: one inferred session, and its second call was warm.\n')
}
