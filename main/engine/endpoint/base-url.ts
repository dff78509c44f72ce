import { FlotillaError } from '../../../shared/errors.ts'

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
