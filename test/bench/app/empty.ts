/** The least that Electron can be: one sandboxed window of Flotilla's size, on a blank page. */
import { app, BrowserWindow } from 'electron'

app.setPath('userData', process.env.FLOTILLA_DATA_DIR ?? '')
app.on('window-all-closed', () => undefined)
void app
  .whenReady()
  .then(() => new BrowserWindow({ width: 1240, height: 800 }).loadURL('data:text/html,<p>Empty'))
