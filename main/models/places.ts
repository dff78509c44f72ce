/** Where other apps keep their models. */
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import type { ModelSource } from '../../shared/library.ts'

export interface Place {
  source: ModelSource
  folder: string
}

/** With `FLOTILLA_SEARCH_HOME`, only that folder is searched, as if it were the user's home. */
export async function otherAppsPlaces(
  variables: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): Promise<Place[]> {
  const chosen = variables.FLOTILLA_SEARCH_HOME
  const home = chosen || homedir()
  const env = chosen ? {} : variables
  const xdgCache = env.XDG_CACHE_HOME || join(home, '.cache')
  const { cache, data } = systemFolders(home, env, platform) ?? {
    cache: xdgCache,
    data: env.XDG_DATA_HOME || join(home, '.local', 'share'),
  }
  const folders: [ModelSource, (string | false | undefined)[]][] = [
    [
      'lm-studio',
      [
        await lmStudioChoice(home),
        join(home, '.lmstudio', 'models'),
        join(home, '.cache', 'lm-studio', 'models'),
      ],
    ],
    [
      'ollama',
      [
        env.OLLAMA_MODELS,
        join(home, '.ollama', 'models'),
        !chosen && platform === 'linux' && '/usr/share/ollama/.ollama/models',
      ],
    ],
    [
      'jan',
      [join(data, 'Jan', 'data'), join(home, '.config', 'Jan', 'data'), join(home, 'jan')].flatMap((root) => [
        join(root, 'llamacpp', 'models'),
        join(root, 'models'),
      ]),
    ],
    ['llama.cpp', [env.LLAMA_CACHE, join(cache, 'llama.cpp')]],
    [
      'hugging-face',
      [env.HF_HUB_CACHE, env.HF_HOME && join(env.HF_HOME, 'hub'), join(xdgCache, 'huggingface', 'hub')],
    ],
  ]
  return folders.flatMap(([source, all]) =>
    [...new Set(all)].flatMap((folder) => (folder && isAbsolute(folder) ? [{ source, folder }] : [])),
  )
}

function systemFolders(
  home: string,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform,
): { cache: string; data: string } | null {
  if (platform === 'darwin')
    return { cache: join(home, 'Library', 'Caches'), data: join(home, 'Library', 'Application Support') }
  if (platform !== 'win32') return null
  return {
    cache: env.LOCALAPPDATA || join(home, 'AppData', 'Local'),
    data: env.APPDATA || join(home, 'AppData', 'Roaming'),
  }
}

/** LM Studio lets its user move the folder. */
async function lmStudioChoice(home: string): Promise<string | undefined> {
  try {
    const { downloadsFolder } = JSON.parse(await readFile(join(home, '.lmstudio', 'settings.json'), 'utf8'))
    return typeof downloadsFolder === 'string' ? downloadsFolder : undefined
  } catch {
    return undefined
  }
}
