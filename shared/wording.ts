/** Counts in words, for the model and the user alike. */

/** With commas, whatever the system's language: all that Flotilla says is in English. */
export function formatNumber(value: number): string {
  return value.toLocaleString('en-US')
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`
}

export function lineRange(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first}-${last}`
}
