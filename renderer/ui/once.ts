import type { MouseEvent } from 'react'

/** A double click is one wish. */
export function once(action: () => void): (event: MouseEvent) => void {
  return (event) => {
    if (event.detail <= 1) action()
  }
}
