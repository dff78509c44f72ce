import { withoutDirections } from '../../shared/hidden-characters.ts'

interface Node {
  type: string
  value?: string
  children?: Node[]
}

/** Takes the direction controls out of right-to-left prose. Code keeps its own, to be spelled out. */
export function remarkDirections(): (tree: Node, file: { value: unknown }) => void {
  return function visit(node, file): void {
    if (node.type === 'text' && node.value) node.value = withoutDirections(node.value, String(file.value))
    for (const child of node.children ?? []) visit(child, file)
  }
}
