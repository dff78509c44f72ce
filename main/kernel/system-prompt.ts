import type { SessionOrigin } from '../../shared/events.ts'

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows' }

const CHAT = 'You are a helpful assistant. You have no tools, and no access to files or the internet.'
const CHAT_WITH_ATTACHMENTS =
  'You are a helpful assistant. Your tools open what the user has attached, and nothing else.'

/** Holds no date and nothing of the project, so that every session of a kind has the same opening. */
export function systemPrompt(
  platform: NodeJS.Platform,
  { project, overlay, attached }: Pick<SessionOrigin, 'project' | 'overlay'> & { attached?: boolean },
): string {
  const agent = [
    `You are an agent working in a project folder on ${SYSTEMS[platform] ?? 'Linux'}. Paths are relative to that folder.`,
    'Read a file before you change it or answer about it. Report only what the tool results show.',
  ].join(' ')
  const chat = attached ? CHAT_WITH_ATTACHMENTS : CHAT
  return [project === null ? chat : agent, overlay.instructions?.trim()].filter(Boolean).join('\n')
}
