import { app, Menu, type MenuItemConstructorOptions, type NativeImage, nativeImage, Tray } from 'electron'
import { revealControls } from '../../shared/hidden-characters.ts'
import { MARK_LABELS, type Mark, type SessionRow } from '../../shared/rail.ts'
import type { AttentionSummary } from '../fleet/attention.ts'
import { type ControlState, type Controls, fleetItems, quickItem } from './fleet-controls.ts'
import type { Windows } from './windows.ts'

const ICONS = import.meta.glob<string>('../../build/icons/tray-*.png', {
  query: '?inline',
  import: 'default',
  eager: true,
})

const MAX_ROWS = 8
const SHAPES: Partial<Record<Mark, string>> = { failed: '✕', 'needs-you': '△', unseen: '◆' }

/** The tray icon, which shows the most urgent mark, and its menu of the sessions that want attention. */
export class FleetTray {
  readonly #windows: Windows
  readonly #controls: Controls
  #tray: Tray | null = null
  #mark: Mark | null = null
  #menu = ''

  constructor(windows: Windows, controls: Controls) {
    this.#windows = windows
    this.#controls = controls
  }

  /** Touches only what has changed, since a new menu closes the one that the user has open. */
  update({ mark, rows }: AttentionSummary, state: ControlState): void {
    const tray = this.#tray ?? this.#create()
    if (mark !== this.#mark) {
      this.#mark = mark
      tray.setImage(iconOf(mark))
      tray.setToolTip(`Flotilla: ${MARK_LABELS[mark]}`)
    }
    const template = this.#template(rows, state)
    const menu = JSON.stringify(template)
    if (menu !== this.#menu) tray.setContextMenu(Menu.buildFromTemplate(template))
    this.#menu = menu
  }

  /** The next update makes a new icon. */
  remove(): void {
    this.#tray?.destroy()
    this.#tray = null
    this.#mark = null
    this.#menu = ''
  }

  #create(): Tray {
    this.#tray = new Tray(iconOf('idle'))
    if (process.platform !== 'darwin') this.#tray.on('click', () => this.#windows.reveal())
    return this.#tray
  }

  #template(rows: SessionRow[], state: ControlState): MenuItemConstructorOptions[] {
    const windows = this.#windows
    const separator = { type: 'separator' } as const
    const sessions: MenuItemConstructorOptions[] = rows
      .slice(0, MAX_ROWS)
      .map((row) => ({ id: row.id, label: labelOf(row), click: () => windows.revealSession(row.id) }))
    if (rows.length > MAX_ROWS)
      sessions.push({ label: `and ${rows.length - MAX_ROWS} more`, click: () => windows.reveal() })
    if (rows.length === 0) sessions.push({ label: 'No session needs you', enabled: false })
    return [
      ...sessions,
      separator,
      { label: 'Open Flotilla', click: () => windows.reveal() },
      { label: 'New Session', click: () => windows.act('new-session') },
      quickItem(this.#controls),
      separator,
      ...fleetItems(this.#controls, state),
      separator,
      { label: 'Quit Flotilla', click: () => app.quit() },
    ]
  }
}

function iconOf(mark: Mark): NativeImage {
  const mac = process.platform === 'darwin'
  const name = `../../build/icons/tray-${mark === 'waiting' ? 'running' : mark}${mac ? 'Template' : ''}`
  const image = nativeImage.createEmpty()
  image.addRepresentation({ scaleFactor: 1, dataURL: ICONS[`${name}.png`] })
  image.addRepresentation({ scaleFactor: 2, dataURL: ICONS[`${name}@2x.png`] })
  image.setTemplateImage(mac)
  return image
}

function labelOf({ mark, title, detail }: SessionRow): string {
  const label = `${SHAPES[mark]} ${clipped(title, 36)} — ${clipped(detail ?? 'finished', 44)}`
  // A menu takes a single ampersand for a mnemonic.
  return revealControls(label).replaceAll('&', '&&')
}

function clipped(text: string, length: number): string {
  const characters = [...text]
  return characters.length > length
    ? `${characters
        .slice(0, length - 1)
        .join('')
        .trimEnd()}…`
    : text
}
