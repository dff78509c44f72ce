import { type BrowserWindow, type Rectangle, screen } from 'electron'
import { z } from 'zod'
import type { Store } from '../store/store.ts'

const KEY = 'window-bounds'
const SAVE_DELAY_MS = 500
const DEFAULT_SIZE = { width: 1240, height: 800 }
const savedSchema = z.object({
  x: z.int(),
  y: z.int(),
  width: z.int(),
  height: z.int(),
  maximized: z.boolean(),
})

export type SavedBounds = Partial<Rectangle> & { maximized?: boolean }

/** Where the window was. A place on a screen that has gone is dropped, and the size kept. */
export function savedBounds(store: Store): SavedBounds {
  const saved = savedSchema.safeParse(store.recallJson(KEY)).data
  const area = (saved ? screen.getDisplayMatching(saved) : screen.getPrimaryDisplay()).workArea
  const { width, height } = saved ?? DEFAULT_SIZE
  const size = { width: Math.min(width, area.width), height: Math.min(height, area.height) }
  if (!saved) return size
  const centre = { x: saved.x + saved.width / 2, y: saved.y + saved.height / 2 }
  const visible =
    centre.x > area.x &&
    centre.x < area.x + area.width &&
    centre.y > area.y &&
    centre.y < area.y + area.height
  return visible ? { ...saved, ...size } : { ...size, maximized: saved.maximized }
}

/** Saves the window's place as it changes. */
export function rememberBounds(window: BrowserWindow, remember: (key: string, value: string) => void): void {
  let normal = window.getBounds()
  let timer: NodeJS.Timeout | undefined
  function save(): void {
    clearTimeout(timer)
    if (window.isDestroyed()) return
    // On Linux, a window that opened maximised gives the whole screen as its normal bounds.
    if (window.isNormal()) normal = window.getBounds()
    remember(KEY, JSON.stringify({ ...normal, maximized: window.isMaximized() }))
  }
  function saveSoon(): void {
    clearTimeout(timer)
    timer = setTimeout(save, SAVE_DELAY_MS)
  }
  window.on('resize', saveSoon).on('move', saveSoon).on('close', save)
}
