import { Paperclip } from 'lucide-react'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'
import { pickAttachments } from './pending.ts'

/** It applies to the composer on screen, so another row's menu does not offer it. */
export function attachCommand(session: string | null): CommandSpec {
  return {
    id: 'attach',
    label: 'Attach images or documents…',
    icon: Paperclip,
    slash: 'attach',
    when: session === useStore.getState().open,
    run: () => void pickAttachments(session),
  }
}
