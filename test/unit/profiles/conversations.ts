/** Real chat templates, and the conversations that are rendered with them. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ChatTemplate } from '../../../main/engine/profiles/chat-template.ts'
import type { Profile } from '../../../main/engine/profiles/profile.ts'
import { selectProfile } from '../../../main/engine/profiles/select.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import type { Frame, Message, ToolCall } from '../../../shared/messages.ts'
import { assets } from '../../support/assets.ts'

export const folder = () => join(assets.llamaCpp, 'models', 'templates')
export const load = (name: string) =>
  new ChatTemplate(readFileSync(join(folder(), `${name}.jinja`), 'utf8'), '<bos>', '<eos>')
export const profileOf = (template: ChatTemplate) => selectProfile('auto', template, (text) => text)
export const frame: Frame = {
  id: 'f',
  system: 'Be brief.',
  tools: TOOL_SPECS,
  createdAt: Date.UTC(2020, 1, 15, 12),
}

export const user = (text: string): Message => ({ id: '', role: 'user', source: 'prompt', text })
export const reply = (text: string, ...calls: ToolCall[]): Message => ({
  id: '',
  role: 'assistant',
  text,
  thought: '',
  calls,
})
export const result = (text: string, name = 'read'): Message => ({
  id: '',
  role: 'tool',
  callId: '',
  name,
  status: 'ok',
  text,
})
export const READ = { id: '', name: 'read', arguments: { path: 'a b.txt', offset: 2 } }
export const ASK = {
  id: '',
  name: 'ask-user',
  arguments: { question: 'Line one\n"two"?', options: ['yes', 'no'] },
}

/** The prompt as the engine puts it together. */
export function promptOf(profile: Profile, messages: Message[], thinking: boolean, used = frame): string {
  const parts = messages.map(
    (message, index) =>
      profile.body(message, used.tools, messages.slice(0, index)) +
      profile.join(
        message.role,
        messages[index + 1]?.role ?? 'assistant',
        thinking && index === messages.length - 1,
      ),
  )
  return profile.opening(used, thinking) + parts.join('')
}
