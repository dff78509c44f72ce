/** What axe does not look for. Each of these runs in the page, so it can use nothing from outside itself. */

/** Text or a control that is cut off, where no scrolling brings it into view and no ellipsis says so. */
export function layoutFaults(scope: string): string[] {
  const faults = new Set<string>()
  const nameOf = (element: Element): string =>
    `<${element.localName} class="${element.getAttribute('class') ?? ''}"> ${element.ariaLabel ?? element.textContent.slice(0, 40)}`
  const sidewaysByDesign = '.code-body, .markdown-table, .query-table'

  for (const element of document.querySelectorAll(`${scope}, ${scope} *`)) {
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue
    if (element.closest('.spoken, svg, [cmdk-label], option')) continue
    const style = getComputedStyle(element)
    const isField = element.matches('input, select, textarea')
    const wider = element.scrollWidth > element.clientWidth + 1
    if (wider && style.overflowX === 'auto' && !isField && !element.matches(sidewaysByDesign))
      faults.add(`scrolls sideways: ${nameOf(element)}`)
    const framed = style.overflowX === 'visible' && style.borderRightStyle !== 'none'
    if (wider && (framed || element.matches('.bar'))) faults.add(`spills out: ${nameOf(element)}`)
    if (wider && style.textOverflow === 'ellipsis' && element.clientWidth > 0 && element.clientWidth < 24)
      faults.add(`too narrow to read: ${nameOf(element)}`)

    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim())
    if (!hasText && !isField && !element.matches('button, .dialog, .menu')) continue
    const box = element.getBoundingClientRect()
    let [across, down] = [true, true]
    for (let outer: Element | null = element; outer && (across || down); ) {
      outer = getComputedStyle(outer).position === 'fixed' ? document.documentElement : outer.parentElement
      if (!outer) break
      const { overflowX, overflowY, textOverflow, webkitLineClamp } = getComputedStyle(outer)
      const edge = outer.getBoundingClientRect()
      if (overflowX === 'auto' && outer.matches(sidewaysByDesign)) across = false
      if (textOverflow === 'ellipsis') across = false
      if (overflowY === 'auto' || webkitLineClamp !== 'none') down = false
      const outAcross = overflowX !== 'visible' && (box.left < edge.left - 1 || box.right > edge.right + 1)
      const outDown = overflowY !== 'visible' && (box.top < edge.top - 1 || box.bottom > edge.bottom + 1)
      if ((across && outAcross) || (down && outDown)) faults.add(`cut off: ${nameOf(element)}`)
    }
  }
  return [...faults]
}

/** Focuses each tab stop in turn, and lists those where that does not show. The last input must have been a key. */
export function focusFaults(scope: string): string[] {
  const faults = new Set<string>()
  const root = document.querySelector(scope)
  const before = document.activeElement
  const all = [...(root?.querySelectorAll<HTMLElement>('*') ?? [])]
  const scrolled = all
    .filter((box) => box.scrollHeight > box.clientHeight)
    .map((box) => [box, box.scrollTop] as const)

  function faultOf(stop: HTMLElement): string | null {
    if (!stop.checkVisibility({ opacityProperty: true })) return 'is invisible'
    // A caret shows the focus in a box with no edge of its own, and a cursor shows it in a diff.
    if (stop.matches('textarea:not(.input), [cmdk-input]')) return null
    if (stop.matches('.menu-item'))
      return stop.matches('[data-highlighted]') &&
        getComputedStyle(stop).backgroundColor === 'rgba(0, 0, 0, 0)'
        ? 'has no fill'
        : null
    const cursor = stop.matches('.diff-view') && stop.querySelector('[data-cursor="true"]')
    if (cursor) return getComputedStyle(cursor).boxShadow === 'none' ? 'has no cursor' : null
    const { outlineStyle, outlineWidth, outlineOffset } = getComputedStyle(stop)
    if (outlineStyle === 'none' || Number.parseFloat(outlineWidth) < 1) return 'has no ring'
    const reach = Number.parseFloat(outlineOffset) + 1
    const box = stop.getBoundingClientRect()
    for (let outer = stop.parentElement; outer; outer = outer.parentElement) {
      if (getComputedStyle(outer).overflowX === 'visible') continue
      const edge = outer.getBoundingClientRect()
      if (box.left - reach < edge.left - 0.5 || box.right + reach > edge.right + 0.5)
        return 'has its ring cut off'
    }
    return null
  }

  for (const stop of all) {
    if (stop.tabIndex < 0 || stop.matches(':disabled, .suggestions')) continue
    stop.focus({ preventScroll: true })
    // It is hidden, or has handed the focus on, as a list of tabs does.
    if (document.activeElement !== stop) continue
    const fault = faultOf(stop)
    if (fault) faults.add(`${fault} with the focus: ${stop.outerHTML.slice(0, 120)}`)
  }
  if (before instanceof HTMLElement) before.focus({ preventScroll: true })
  for (const [box, top] of scrolled) if (box.scrollTop !== top) box.scrollTop = top
  return [...faults]
}

/** Each mark on the screen with its name, or with null where it is hidden from screen readers. */
export function marksShown(): { mark: string; name: string | null; beside: string }[] {
  return [...document.querySelectorAll<SVGElement>('svg.mark')].map((icon) => ({
    mark: icon.dataset.mark ?? '',
    name: icon.ariaHidden === 'true' ? null : (icon.ariaLabel ?? ''),
    beside: icon.parentElement?.textContent.trim() ?? '',
  }))
}
