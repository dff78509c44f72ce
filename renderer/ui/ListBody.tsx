import type { ReactNode } from 'react'
import type { CustomContainerComponentProps } from 'virtua'

/** The `as` of a virtual list. virtua's own takes no clicks while it scrolls, as it does all through a reply. */
export function ListBody({ style, ...rest }: CustomContainerComponentProps): ReactNode {
  return <div {...rest} style={{ ...style, pointerEvents: undefined }} />
}
