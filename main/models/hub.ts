/** The two things that Flotilla asks of a Hugging Face hub: a repository's files, and one file's bytes. */
import { z } from 'zod'
import { FlotillaError, messageOf } from '../../shared/errors.ts'

interface Repository {
  repository: string
  revision?: string
}

export interface HubFile extends Repository {
  file: string
}

export interface FileFacts {
  size: number
  sha256: string
}

/** By path. The hub gives no hash of a small file, or of a gated one to a stranger. */
export type Tree = Map<string, { size: number; sha256: string | null }>

const MAX_PAGES = 50
const treeSchema = z.array(
  z.object({ path: z.string(), lfs: z.object({ oid: z.string(), size: z.int().positive() }).nullish() }),
)

export async function fetchTree(
  { repository, revision = 'main' }: Repository,
  signal: AbortSignal,
): Promise<Tree> {
  const tree: Tree = new Map()
  let url = new URL('?recursive=true', hubUrl(`api/models/${repository}/tree/${revision}`))
  for (let page = 0; page < MAX_PAGES; page++) {
    const response = await request(url, {}, signal)
    if (!response.ok) throw await refusal(response, { repository })
    const entries = treeSchema.safeParse(await response.json().catch(() => null))
    signal.throwIfAborted()
    if (!entries.success)
      throw failure(
        `${url.host} did not answer as a model hub. Check HF_ENDPOINT, or sign in to your network.`,
      )
    for (const { path, lfs } of entries.data)
      tree.set(path, { size: lfs?.size ?? 0, sha256: lfs && /^[\da-f]{64}$/.test(lfs.oid) ? lfs.oid : null })
    const next = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1]
    if (!next) break
    // A mirror passes on the link to the hub that it copies.
    url = new URL(new URL(next, url).search, url)
  }
  return tree
}

export function factsOf(tree: Tree, source: HubFile): FileFacts {
  const entry = tree.get(source.file)
  if (entry === undefined) throw notFound(source)
  if (entry.sha256 !== null) return { size: entry.size, sha256: entry.sha256 }
  throw failure(
    `${hubUrl('').host} gives no SHA-256 for ${source.file}. If the model is gated, set HF_TOKEN.`,
  )
}

/** The file's bytes from `offset` on, or from 0 if the server will not resume. `start` says which. */
export async function fetchBytes(
  source: HubFile,
  offset: number,
  signal: AbortSignal,
): Promise<{ start: number; body: AsyncIterable<Uint8Array> }> {
  const url = hubUrl(`${source.repository}/resolve/${source.revision ?? 'main'}/${source.file}`)
  const range: Record<string, string> = offset > 0 ? { range: `bytes=${offset}-` } : {}
  const response = await request(url, { 'accept-encoding': 'identity', ...range }, signal)
  const start = response.status === 206 ? Number(/\d+/.exec(response.headers.get('content-range') ?? '')) : 0
  if (offset > 0 && (response.status === 416 || (start !== 0 && start !== offset))) {
    await response.body?.cancel()
    return fetchBytes(source, 0, signal)
  }
  if (!response.ok || !response.body) throw await refusal(response, source)
  return { start, body: response.body }
}

export function hubUrl(path: string): URL {
  const base = process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || 'https://huggingface.co'
  const url = URL.parse(`${base}/${path.split('/').map(encodeURIComponent).join('/')}`)
  if (!url || !/^https?:$/.test(url.protocol))
    throw failure(`HF_ENDPOINT must be an http:// or https:// address, not "${base}".`)
  return url
}

async function request(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<Response> {
  // `fetch` itself drops the token when a redirect leaves the hub for its file servers.
  const token = url.origin === hubUrl('').origin ? process.env.HF_TOKEN?.trim() : undefined
  if (token && /[^!-~]/.test(token))
    throw failure('HF_TOKEN holds characters that no token has. Copy it again.')
  try {
    return await fetch(url, {
      headers: token ? { ...headers, authorization: `Bearer ${token}` } : headers,
      signal,
    })
  } catch (error) {
    signal.throwIfAborted()
    const cause = (error as Error).cause ?? error
    const why = (cause as NodeJS.ErrnoException).code ?? messageOf(cause)
    if (/CERT|SIGNATURE/.test(why))
      throw failure(
        `The certificate of ${url.host} is not trusted (${why}). If your network has its own, name it in NODE_EXTRA_CA_CERTS.`,
      )
    throw failure(
      `Cannot reach ${url.host} (${why}). Check your connection, or set HTTPS_PROXY if you need a proxy.`,
    )
  }
}

async function refusal(response: Response, source: Repository & { file?: string }): Promise<FlotillaError> {
  await response.body?.cancel()
  const { status } = response
  const { host } = hubUrl('')
  if (status === 404) return notFound(source)
  if (status === 401)
    // The hub says the same of a repository that does not exist.
    return failure(
      `${host} wants a valid token for ${source.repository} (401). Check the name. Set HF_TOKEN if it is private or gated.`,
    )
  if (status === 403)
    return failure(
      `${host} refuses access to ${source.repository} (403). Your network may block it, or the model needs its terms accepted and HF_TOKEN set.`,
    )
  return failure(`${host} answered with error ${status}. Try again later.`)
}

function notFound({ repository, file }: Repository & { file?: string }): FlotillaError {
  const what = file ? `${file} in ${repository}` : repository
  return failure(`${hubUrl('').host} has no ${what} (404). Check the name, or choose another model.`)
}

function failure(message: string): FlotillaError {
  return new FlotillaError('download', message)
}
