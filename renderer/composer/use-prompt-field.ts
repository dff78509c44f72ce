import { type ComponentProps, type KeyboardEvent, type RefObject, useId, useState } from 'react'
import type { WindowCommand } from '../commands/commands.ts'
import { isSendKey } from '../ui/keys.ts'
import { triggerAt } from './trigger.ts'
import { type Completion, useCompletion } from './use-completion.ts'
import { type Draft, type History, useHistory } from './use-history.ts'

interface Setting {
  box: RefObject<HTMLTextAreaElement | null>
  session: string | null
  /** The folder whose files `@` completes. */
  project: string | null
  /** It must keep its identity between renders. */
  draft: Draft
  draftText: string
  /** `modified`: Ctrl or Command was held. */
  onSubmit(modified: boolean): void
  /** Unset where `/` offers skills alone. */
  onCommand?(command: WindowCommand): void
  onEdit?(): void
  onBlur?(): void
}

interface PromptField {
  /** The draft, or the earlier prompt that stands in its place. */
  text: string
  history: History
  completion: Completion
  /** The id to give the list of suggestions. */
  listId: string
  textarea: ComponentProps<'textarea'>
}

/** What every box for a prompt does: it completes `@` and `/`, recalls earlier prompts, and sends on Enter. */
export function usePromptField(setting: Setting): PromptField {
  const { box, session, project, draft, draftText, onSubmit, onCommand, onEdit, onBlur } = setting
  const listId = useId()
  const history = useHistory(session, draft)
  const text = history.recalled?.text ?? draftText
  /** Where the user has put the caret in which text. A text that was recalled or restored suggests nothing. */
  const [caret, setCaret] = useState<{ text: string; at: number } | null>(null)
  const trigger = caret?.text === text ? triggerAt(text, caret.at) : null
  const completion = useCompletion({
    box,
    trigger,
    session,
    project,
    onCommand,
    onNothing: () => onSubmit(false),
  })
  const suggesting = completion.options.length > 0

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    const modified = event.metaKey || event.ctrlKey
    const plain = !modified && !event.altKey && !event.shiftKey
    if (plain && (completion.onKey(event) || history.onKey(event))) event.preventDefault()
    else if (isSendKey(event)) {
      event.preventDefault()
      onSubmit(modified)
    }
  }

  const textarea: PromptField['textarea'] = {
    ref: box,
    'aria-label': 'Prompt',
    'aria-autocomplete': 'list',
    'aria-controls': suggesting ? listId : undefined,
    'aria-activedescendant': suggesting ? `${listId}-${completion.active}` : undefined,
    value: text,
    onKeyDown,
    onChange({ target: { value, selectionEnd } }) {
      history.edit(value)
      setCaret({ text: value, at: selectionEnd })
      onEdit?.()
    },
    onSelect({ currentTarget: { value, selectionEnd } }) {
      setCaret((last) => (last?.text === value ? { text: value, at: selectionEnd } : null))
    },
    onBlur() {
      setCaret(null)
      onBlur?.()
    },
  }
  return { text, history, completion, listId, textarea }
}
