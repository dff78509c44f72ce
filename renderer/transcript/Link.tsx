import { createContext, type ReactNode, use } from 'react'
import { openableLink, unstatedTarget } from '../../shared/links.ts'
import { act } from '../store/actions.ts'

/** An image in a link would be a link in a link, with two addresses under the same words. */
const InLink = createContext(false)

/** A link that a model wrote. Its words can say anything, so its host stands beside them. */
export function Link({ url = '', children }: { url: string | undefined; children: ReactNode }): ReactNode {
  const link = openableLink(url)
  if (use(InLink)) return children
  if (link === null) return <span title={url || undefined}>{children}</span>
  const target = unstatedTarget(link, typeof children === 'string' ? children : '')
  return (
    <>
      <a
        href={link.href}
        title={link.href}
        draggable={false}
        onAuxClick={(event) => event.preventDefault()}
        onClick={(event) => {
          event.preventDefault()
          void act({ type: 'shell.open-link', url: link.href })
        }}
      >
        <InLink value>{children}</InLink>
      </a>
      {target && <span className="hint"> ({target})</span>}
    </>
  )
}
