import { X } from 'lucide-react'
import { Dialog } from 'radix-ui'
import { type ReactNode, useRef } from 'react'
import { showDialog } from '../store/actions.ts'
import { IconButton } from './Button.tsx'
import { Toasts } from './Toasts.tsx'
import { useReturnFocus } from './use-return-focus.ts'

interface Props {
  title: string
  className?: string
  footer?: ReactNode
  children: ReactNode
}

export function Modal({ title, className = '', footer, children }: Props): ReactNode {
  const content = useRef<HTMLDivElement>(null)
  const returnFocus = useReturnFocus()

  return (
    <Dialog.Root open onOpenChange={() => showDialog(null)}>
      <Dialog.Portal>
        {/* Dialog.Overlay would inject a style element, which the CSP refuses. */}
        <div className="scrim" />
        <Dialog.Content
          ref={content}
          className={`dialog ${className}`}
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => {
            event.preventDefault()
            content.current?.focus()
          }}
          onCloseAutoFocus={returnFocus}
          // A field saves when it loses the focus, and gets no blur event once it is unmounted.
          onPointerDownOutside={() => content.current?.focus()}
        >
          <div className="dialog-head row">
            <Dialog.Title className="grow">{title}</Dialog.Title>
            <IconButton label="Close" icon={X} onClick={() => showDialog(null)} />
          </div>
          <div className="dialog-body">{children}</div>
          {footer && <div className="dialog-foot row">{footer}</div>}
          <Toasts inDialog />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  )
}
