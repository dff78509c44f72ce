import { FlotillaError } from '../../shared/errors.ts'
import { hubUrl } from './hub.ts'

export interface HubAddress {
  repository: string
  revision: string
  file: string | null
  quantisation: string | null
}

const HUB_HOSTS = ['huggingface.co', 'www.huggingface.co', 'hf.co']
const WORD = String.raw`\w[\w.-]{0,95}`
const ADDRESS = new RegExp(
  String.raw`^(${WORD}/${WORD})(?::([\w.-]+)|(?:/(?:blob|resolve|tree)/(${WORD})(?=/|$))?(?:/(.+))?)$`,
)

/**
 * Reads `owner/name`, `owner/name:Q4_K_M`, `owner/name/file.gguf`, or the address of a repository's or a
 * file's page. An address only names the model: every request goes to the hub that is configured.
 */
export function parseHubAddress(text: string): HubAddress {
  const typed = text.trim().replace(/^["'<]|["'>]$/g, '')
  const [, repository, quantisation = null, revision = 'main', rest = ''] =
    ADDRESS.exec(pathOf(typed).replace(/^\/+|\/+$/g, '')) ?? []
  if (repository === undefined)
    throw new FlotillaError(
      'input',
      `"${typed}" is not a model on Hugging Face. Write owner/name, such as unsloth/Qwen3.5-4B-GGUF, or paste its address.`,
    )
  return { repository, revision, file: /\.gguf$/i.test(rest) ? rest : null, quantisation }
}

/** The form of a file's address that `parseHubAddress` reads back. */
export function hubId({ repository, revision }: HubAddress, file: string): string {
  return revision === 'main' ? `${repository}/${file}` : `${repository}/blob/${revision}/${file}`
}

function pathOf(typed: string): string {
  const bare = HUB_HOSTS.some((host) => typed.toLowerCase().startsWith(`${host}/`))
  const url = bare || /^https?:\/\//i.test(typed) ? URL.parse(bare ? `https://${typed}` : typed) : null
  if (url === null) return typed.replace(/^hf:/, '')
  const mirror = hubUrl('')
  if (!HUB_HOSTS.includes(url.host) && url.host !== mirror.host)
    throw new FlotillaError(
      'input',
      `${url.host} is not Hugging Face. Download the file yourself and add it, or name a mirror in HF_ENDPOINT.`,
    )
  const path = url.host === mirror.host ? url.pathname.replace(mirror.pathname, '') : url.pathname
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}
