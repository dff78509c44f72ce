import { contextBridge, type IpcRendererEvent, ipcRenderer, webUtils } from 'electron'
import { COMMAND_CHANNEL, PUSH_CHANNEL } from '../shared/channels.ts'
import type { Bridge } from '../shared/commands.ts'
import type { Push } from '../shared/pushes.ts'

const bridge: Bridge = {
  send: (command) => ipcRenderer.invoke(COMMAND_CHANNEL, command),
  pathOf: (file) => webUtils.getPathForFile(file),
  subscribe(listener) {
    const forward = (_event: IpcRendererEvent, push: Push): void => listener(push)
    ipcRenderer.on(PUSH_CHANNEL, forward)
    return () => {
      ipcRenderer.off(PUSH_CHANNEL, forward)
    }
  },
}

contextBridge.exposeInMainWorld('flotilla', bridge)
