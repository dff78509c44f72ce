import { app, Menu, type MenuItemConstructorOptions } from 'electron'
import type { MenuAction } from '../../shared/pushes.ts'
import { type ControlState, type Controls, fleetItems, quickItem } from './fleet-controls.ts'

/** Returns the function that keeps its items in step with the fleet. */
export function installAppMenu(
  act: (action: MenuAction) => void,
  controls: Controls,
  help: MenuItemConstructorOptions,
): (state: ControlState) => void {
  const mac = process.platform === 'darwin'
  const item = (label: string, action: MenuAction, accelerator?: string): MenuItemConstructorOptions => ({
    id: action,
    label,
    accelerator,
    click: () => act(action),
  })
  const separator = { type: 'separator' } as const
  const settings = item('Settings…', 'settings', 'CmdOrCtrl+,')
  const macAppMenu: MenuItemConstructorOptions = {
    role: 'appMenu',
    submenu: [
      { role: 'about' },
      separator,
      settings,
      separator,
      { role: 'services' },
      separator,
      { role: 'hide' },
      { role: 'hideOthers' },
      { role: 'unhide' },
      separator,
      { role: 'quit' },
    ],
  }
  const template: MenuItemConstructorOptions[] = [
    ...(mac ? [macAppMenu] : []),
    {
      label: '&File',
      submenu: [
        item('New Session', 'new-session', 'CmdOrCtrl+N'),
        quickItem(controls),
        separator,
        item('Export as Markdown…', 'export-markdown'),
        item('Export as JSON…', 'export-json'),
        ...(mac ? [] : [separator, settings]),
        separator,
        { role: 'close', label: 'Close Window' },
        ...(mac ? [] : [{ role: 'quit', accelerator: 'Ctrl+Q' } as const]),
      ],
    },
    { role: 'editMenu' },
    {
      label: '&Session',
      submenu: [
        item('Stop Task', 'stop', 'CmdOrCtrl+.'),
        item('Fresh Start', 'fresh-start', 'CmdOrCtrl+Shift+N'),
        item('Fork', 'fork'),
        item('Compact Now', 'compact'),
        item('Open in New Window', 'open-window', 'CmdOrCtrl+Shift+O'),
        separator,
        item('Limits…', 'limits'),
        item('Project Settings…', 'project'),
        separator,
        item('Rename…', 'rename', 'F2'),
        item('Pin or Unpin', 'pin'),
        item('Archive or Unarchive', 'archive'),
        item('Delete', 'delete'),
        separator,
        ...fleetItems(controls, { paused: false, canUnload: false }),
      ],
    },
    {
      label: '&Go',
      submenu: [
        item('Command Palette…', 'palette', 'CmdOrCtrl+K'),
        item('Search All Sessions…', 'search', 'CmdOrCtrl+Shift+F'),
        separator,
        item('Next That Needs You', 'next-attention', 'CmdOrCtrl+J'),
        item('Previous Session', 'previous-session', 'Alt+CmdOrCtrl+Up'),
        item('Next Session', 'next-session', 'Alt+CmdOrCtrl+Down'),
      ],
    },
    {
      label: '&View',
      submenu: [
        item('Toggle Inspector', 'toggle-inspector', 'CmdOrCtrl+I'),
        item('Usage…', 'usage'),
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
        ...(app.isPackaged ? [] : ([separator, { role: 'reload' }, { role: 'toggleDevTools' }] as const)),
      ],
    },
    ...(mac ? [{ role: 'windowMenu' } as const] : []),
    help,
  ]
  const menu = Menu.buildFromTemplate(template)
  Menu.setApplicationMenu(menu)
  const [pause, unload] = ['pause', 'unload'].map((id) => menu.getMenuItemById(id))
  return ({ paused, canUnload }) => {
    if (pause) pause.checked = paused
    if (unload) unload.enabled = canUnload
  }
}
