/** Others, such as `attach`, make some mail programs send a file. */
const MAIL_FIELDS = ['subject', 'body']

/** The one rule for which addresses in a model's text are links, and may be handed to the system. */
export function openableLink(address: string): URL | null {
  const link = URL.parse(address)
  if (link?.protocol === 'mailto:')
    return [...link.searchParams.keys()].every((field) => MAIL_FIELDS.includes(field)) ? link : null
  // What stands before an @ looks like the host, and is not.
  return link && /^https?:$/.test(link.protocol) && !link.username && !link.password ? link : null
}

/** Where a link leads, if `text` is not its address. A host in other scripts comes as Punycode, so it cannot pass for another. */
export function unstatedTarget(link: URL, text: string): string | null {
  const addresses = [link.href, link.href.replace(/^\w+:(\/\/)?/, '')]
  if (addresses.some((address) => address === text || address === `${text}/`)) return null
  return link.protocol === 'mailto:' ? link.pathname : link.host
}
