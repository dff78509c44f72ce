/** What the tour's user has on disk and asks for. Names are long, as real ones are. */
import { join } from 'node:path'
import { png } from '../image-files.ts'
import { makeRepository, writeFiles } from '../repository.ts'
import { chatGguf } from '../small-gguf.ts'

export const LONG_PATH =
  'packages/checkout/src/scheduling/time-zones/__tests__/delivery-window-at-midnight.test.ts'
export const INFRA = 'customer-portal-infrastructure-and-deployment'
export const FIX = 'Fix the date test that fails after 23:00 in every time zone east of UTC, and explain why'

export const ANSWER = `## Why it failed

\`day()\` read the **local** date, while the fixtures are in UTC. See [the reference](https://example.com/date).

| Zone | Local time | Before | After |
|---|---|---|---|
| Europe/Helsinki | 01:30 | fails | passes |

\`\`\`ts
export function day(d: Date): number {
  return d.getUTCDate() // The fixtures, the database and the delivery windows are all in UTC.
}
\`\`\`

- [x] Added a test in \`${LONG_PATH}\`
- [ ] The invoices may have the same fault`

export const API_TOKEN = 'a-made-up-token-for-the-tour'

export const CONFIG = {
  model: null,
  titles: false,
  recaps: true,
  api_port: 0,
  daily_tokens: 5_000_000,
  rules: [{ id: 'no-push', tool: 'shell', command: '^git push', verdict: 'deny', reason: 'I push myself' }],
}

export function writeWorld(root: string): void {
  writeFiles(root, {
    'shop/AGENTS.md': 'Use tabs. Run the tests before you answer.',
    'shop/package.json': '{"scripts": {"test": "vitest", "lint": "biome check"}}',
    'shop/orders.csv': 'zone,total\nEurope/Helsinki,1200\nAsia/Tokyo,700\nEurope/Helsinki,50\n',
    'shop/src/date.ts': 'export function day(d: Date): number {\n  return d.getDate()\n}\n',
    [`shop/${LONG_PATH.replace('midnight', 'noon')}`]: "test('noon', () => {})\n",
    'shop/.agents/skills/release-notes/SKILL.md':
      '---\ndescription: Writes release notes from the commits since the last tag, for readers who are no programmers\n---\nWrite them.',
    'shop/.agents/skills/broken/SKILL.md': '---\nname: broken\ndescription: "Never closed\n---\n',
    'shop/.flotilla/hooks.yaml':
      'hooks:\n  - {id: greet, event: before_task, command: sh .flotilla/greet.sh}\n',
    'shop/.flotilla/greet.sh': `echo '{"action": "notify", "message": "The staging database is read-only today."}'`,
    [`${INFRA}/main.tf`]: 'region = "eu-north-1"\n',
    'models/Mistral-Small-3.2-24B-Instruct-2506-abliterated-UD-Q4_K_XL.gguf': chatGguf(),
    'failing test.png': png(400, 300),
    'cut.png': png().subarray(0, 90),
    'Delivery terms for the Nordic warehouses, third draft.txt': 'Deliveries close at 23:00.',
  })
  for (const project of ['shop', INFRA]) makeRepository(join(root, project))
}
