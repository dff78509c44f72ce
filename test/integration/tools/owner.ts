/** A process that owns a toolbox: runs each command in the current folder and prints its text. */

import { createToolbox } from '../../../main/tools/toolbox.ts'
import { NO_SESSION } from '../../support/no-session.ts'

const project = process.cwd()
const toolbox = createToolbox({
  project,
  dataDir: process.env.DATA_DIR ?? project,
  mode: () => (process.env.MODE === 'auto' ? 'auto' : 'unrestricted'),
  allows: () => true,
  permissions: { rules: () => ({ rules: [], error: null }), grants: () => [], grant() {} },
  ...NO_SESSION,
  onJobsChange() {},
})
for (const command of process.argv.slice(2)) {
  const { text } = await toolbox.run(
    { id: 'call', name: 'shell', arguments: { command } },
    {
      signal: new AbortController().signal,
      maxChars: 10_000,
      maxTokens: 100_000,
      ask: async () => null,
      started() {},
      output() {},
    },
  )
  process.stdout.write(text)
}
