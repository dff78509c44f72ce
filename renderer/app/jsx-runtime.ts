/**
 * React's JSX runtime, with control characters spelled out in all text that it draws. The build puts it in
 * the place of the real one, so that no component or library can show a model's or a file's text without that.
 * What a field holds, and what a Copy button copies, stay as they are.
 */
import * as react from 'react/jsx-runtime'
import { revealControls } from '../../shared/hidden-characters.ts'

type Create = typeof react.jsx

const SHOWN_PROPS = ['children', 'title', 'aria-label', 'alt']

function revealed(value: unknown): unknown {
  if (typeof value === 'string') return revealControls(value)
  if (!Array.isArray(value)) return value
  const parts = value.map(revealed)
  return parts.some((part, index) => part !== value[index]) ? parts : value
}

function revealing(create: Create): Create {
  return (type, given, key) => {
    let props = given as Record<string, unknown>
    for (const name of SHOWN_PROPS) {
      const shown = revealed(props[name])
      if (shown !== props[name]) props = { ...props, [name]: shown }
    }
    return create(type, props, key)
  }
}

export const Fragment: typeof react.Fragment = react.Fragment
export const jsx: Create = revealing(react.jsx)
export const jsxs: Create = revealing(react.jsxs)
