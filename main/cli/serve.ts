import { FlotillaError } from '../../shared/errors.ts'
import type { SettingsPatch } from '../../shared/settings.ts'
import { openCore } from '../core.ts'
import { builtWorker } from '../engine/local/fork-worker.ts'
import { checkGguf } from '../gguf/check.ts'
import { quoted } from '../settings/config-kinds.ts'
import { resolveDataDir } from '../settings/data-dir.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { modelChoice } from './run-options.ts'
import { STOP_SIGNALS } from './terminal.ts'

interface ServeOptions {
  dataDir?: string
  port?: string
  model?: string
  inferSessions?: boolean
}

const say = (line: string): void => void process.stderr.write(`${line}\n`)

/** Owns the data folder and serves the local API, until a signal. The base URL is all that goes to standard output. */
export async function serve(options: ServeOptions): Promise<void> {
  const dataDir = resolveDataDir(options.dataDir)
  const overrides = await overridesOf(options, dataDir)
  const stopped = Promise.withResolvers<void>()
  // They stay, so that a second signal cannot cut the saving of the slots short.
  for (const signal of STOP_SIGNALS) process.on(signal, () => stopped.resolve())
  const core = openCore({
    dataDir,
    owner: 'serve',
    overrides,
    spawnWorker: builtWorker(),
    log: (line) => void (process.env.FLOTILLA_DEBUG && say(line.trimEnd())),
  })
  const { api, fleet, engines } = core
  const unwatch = core.settings.watch(() => {
    const { settings, error } = fleet.host.settings()
    if (error === null) engines.switchTo(settings)
    else say(error)
    fleet.redraw()
  })
  try {
    await api?.review()
    if (!api?.status.url)
      throw new FlotillaError('input', api?.status.error ?? 'The local API did not start.')
    const { url, token, tokenFromEnvironment } = api.status
    say(`Serving ${engines.status(fleet.host.settings().settings).name}. Press Ctrl+C to stop.`)
    // Anything but a terminal is likely to be a log.
    const hidden = 'shown in Settings and at a terminal; or set FLOTILLA_API_TOKEN'
    say(`Token: ${tokenFromEnvironment ? 'from FLOTILLA_API_TOKEN' : process.stderr.isTTY ? token : hidden}`)
    process.stdout.write(`${url}\n`)
    fleet.startQueued()
    await stopped.promise
  } finally {
    unwatch()
    await core.close()
  }
}

/** What is wrong with the flags or the model is found before the folder is taken. */
async function overridesOf(
  { port, model, inferSessions }: ServeOptions,
  dataDir: string,
): Promise<SettingsPatch> {
  if (port !== undefined && !(/^\d{1,5}$/.test(port) && Number(port) <= 65_535))
    throw new FlotillaError('input', `--port must be a whole number from 0 to 65535, not ${quoted(port)}.`)
  const { settings, error } = new SettingsFile(dataDir).read()
  if (error !== null) throw new FlotillaError('input', error)
  const overrides: SettingsPatch = {
    api: true,
    // The address has been given out, so a later edit of the file must not move it.
    api_port: port === undefined ? settings.api_port : Number(port),
    ...(inferSessions && { api_infer_sessions: true }),
    ...(await modelChoice({ model }, dataDir)),
  }
  const chosen = { ...settings, ...overrides }
  if (chosen.endpoint !== null) return overrides
  if (chosen.model === null)
    throw new FlotillaError('model', 'No model is chosen. Pass --model FILE, or choose one in the app.')
  await checkGguf(chosen.model)
  return overrides
}
