import type { Kind } from '../../shared/kinds.ts'

export const SCRATCH_HINT = 'A scratch session has no children, and is erased when you close it or quit.'

export function kindLabel(name: string): string {
  return name.replace(/^./u, (first) => first.toUpperCase())
}

export function describeKind({ description }: Kind): string {
  return description ?? 'Your own, from config.yaml.'
}
