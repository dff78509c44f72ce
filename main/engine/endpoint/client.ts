import OpenAI, { APIError } from 'openai'
import { FlotillaError } from '../../../shared/errors.ts'
import { directFetch } from './direct-fetch.ts'

/** The longest that a timer can wait. Only Stop ends the wait for a slow server. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

/** The `openai` client, cut off from its `OPENAI_*` variables, its retries and its timeouts. */
export class EndpointClient extends OpenAI {
  readonly hasKey: boolean

  constructor(url: string, apiKey?: string) {
    const key = apiKey?.trim()
    if (key && /[^ -~]/.test(key))
      throw new FlotillaError('endpoint', 'The key holds characters that no key has. Copy it again.')
    super({
      baseURL: baseUrl(url),
      // The library insists on a key, but none of its headers are sent.
      apiKey: 'unused',
      fetch: directFetch({
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'user-agent': 'Flotilla',
        ...(key && { authorization: `Bearer ${key}` }),
      }),
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
      logLevel: 'off',
    })
    this.hasKey = Boolean(key)
  }

  /** The library keeps only a body's `error` field, while vLLM and SGLang put the message beside it. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const fields: { error?: unknown; detail?: unknown } = typeof body === 'object' && body ? body : {}
    return APIError.generate(status, { error: fields.error ?? fields.detail ?? body }, text, headers)
  }
}

/** People paste the whole chat address as often as the base. */
export function baseUrl(url: string): string {
  const parsed = URL.parse(url.trim())
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new FlotillaError(
      'endpoint',
      `"${url}" is not an http:// or https:// address, such as http://127.0.0.1:8080/v1.`,
    )
  if (parsed.username || parsed.password)
    throw new FlotillaError(
      'endpoint',
      "The endpoint's address holds a password. Give it as the key, or in FLOTILLA_API_KEY, instead.",
    )
  return parsed.origin + parsed.pathname.replace(/(\/chat\/completions|\/models)?\/*$/, '')
}
