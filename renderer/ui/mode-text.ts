import type { Mode } from '../../shared/settings.ts'

export const MODE_TEXT: Record<Mode, { label: string; hint: string }> = {
  plan: { label: 'Plan', hint: 'Reads only, and changes nothing' },
  ask: { label: 'Ask', hint: 'Edits and commands ask first' },
  auto: { label: 'Auto', hint: 'Edits and sandboxed commands go ahead' },
  unrestricted: { label: 'Unrestricted', hint: 'Nothing asks, even outside the project' },
}
