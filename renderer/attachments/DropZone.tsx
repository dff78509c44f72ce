import './attachments.css'
import { Paperclip } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { openSession } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { attach } from './pending.ts'

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false

function rowUnder({ target }: DragEvent): HTMLElement | null {
  return target instanceof Element ? target.closest<HTMLElement>('[data-drop-session]') : null
}

function onPaste(event: ClipboardEvent): void {
  const { dialog, open } = useStore.getState()
  const files = [...(event.clipboardData?.files ?? [])]
  if (files.length === 0 || dialog !== null) return
  // An office program puts a picture of the copied text beside the text, which is what was meant.
  const isText =
    event.clipboardData?.getData('text/plain') && files.every((file) => !window.flotilla.pathOf(file))
  if (isText) return
  event.preventDefault()
  attach(open, 'paste', files)
}

/** Takes the files that are dropped or pasted anywhere in the window, and shows where a drop will go. */
export function DropZone(): ReactNode {
  const [over, setOver] = useState<HTMLElement | 'window' | null>(null)

  useEffect(() => {
    const listening = new AbortController()
    const { signal } = listening
    // Each element that the pointer crosses has an enter and a leave of its own.
    let entered: EventTarget | null = null
    function onOver(event: DragEvent): void {
      if (!hasFiles(event)) return
      event.preventDefault()
      if (event.dataTransfer) event.dataTransfer.dropEffect = 'copy'
      entered = event.target
      setOver(rowUnder(event) ?? 'window')
    }
    function onDrop(event: DragEvent): void {
      setOver(null)
      if (!hasFiles(event)) return
      event.preventDefault()
      const session = rowUnder(event)?.dataset.dropSession
      if (session) openSession(session)
      attach(session ?? useStore.getState().open, 'drop', [...(event.dataTransfer?.files ?? [])])
    }
    window.addEventListener('dragenter', onOver, { signal })
    window.addEventListener('dragover', onOver, { signal })
    window.addEventListener('dragleave', ({ target }) => target === entered && setOver(null), { signal })
    window.addEventListener('drop', onDrop, { signal })
    window.addEventListener('paste', onPaste, { signal })
    return () => listening.abort()
  }, [])

  useEffect(() => {
    if (!(over instanceof HTMLElement)) return
    over.toggleAttribute('data-drop-over', true)
    return () => over.removeAttribute('data-drop-over')
  }, [over])

  if (over !== 'window') return null
  return (
    <div className="drop-zone" role="status">
      <Paperclip size={20} />
      <strong>Drop images or documents to attach them</strong>
      <span>A folder starts a session there. A GGUF file joins your model library.</span>
    </div>
  )
}
