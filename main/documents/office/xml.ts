import sax from 'sax'

/** Names have no prefix, since each producer chooses its own. A relationship's id is `rid`. */
export interface Element {
  name: string
  attributes: Record<string, string | undefined>
  children: Element[]
  text: string
}

/** Elements with these names are handed over as they close and not kept, so that a large sheet is never a tree. */
export type Takers = Map<string, (element: Element) => void>

const bare = (name: string): string => name.slice(name.indexOf(':') + 1)

export function parseXml(xml: string, takers?: Takers): Element {
  const top: Element = { name: '', attributes: {}, children: [], text: '' }
  const open = [top]
  const parser = sax.parser(true, { position: false })
  parser.onerror = (error) => {
    throw error
  }
  parser.onopentag = (tag) => {
    const element: Element = { name: bare(tag.name), attributes: {}, children: [], text: '' }
    for (const [name, value] of Object.entries(tag.attributes))
      element.attributes[name.endsWith(':id') && !name.startsWith('w:') ? 'rid' : bare(name)] = value
    if (!takers?.has(element.name)) open.at(-1)?.children.push(element)
    open.push(element)
  }
  parser.onclosetag = () => {
    const element = open.pop()
    if (element) takers?.get(element.name)?.(element)
  }
  parser.ontext = (text) => {
    const element = open.at(-1)
    if (element) element.text += text
  }
  parser.oncdata = parser.ontext
  parser.write(xml).close()
  return top.children[0] ?? top
}

export function child(element: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce((at, name) => at?.children.find((each) => each.name === name), element)
}

/** The outermost descendants with this name, in order. */
export function findAll(element: Element | undefined, name: string): Element[] {
  return element?.children.flatMap((each) => (each.name === name ? each : findAll(each, name))) ?? []
}
