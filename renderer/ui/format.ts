import { formatNumber } from '../../shared/wording.ts'

/** Figures in words. The window is in English, so its numbers are too. */

export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** 950, 4.1k, 41k, 1.2M. */
export function formatCount(count: number): string {
  if (count < 1000) return `${count}`
  const [value, unit] = count < 999_500 ? [count / 1000, 'k'] : [count / 1_000_000, 'M']
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`
}

/** In powers of ten, as model hubs give sizes. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  let value = bytes
  let unit = 0
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000
  return `${Number(value.toPrecision(3))} ${units[unit]}`
}

/** 0:07, 3:12, 1:02:03. */
export function formatClock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  const minutes = Math.floor(seconds / 60)
  const two = (value: number): string => `${value % 60}`.padStart(2, '0')
  if (minutes < 60) return `${minutes}:${two(seconds)}`
  return `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`
}

/** 4 s, 2 min 5 s, 1 h 10 min. Never less than a second. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000))
  if (seconds < 60) return `${seconds} s`
  const minutes = Math.floor(seconds / 60)
  if (minutes < 60) return seconds % 60 ? `${minutes} min ${seconds % 60} s` : `${minutes} min`
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

export function formatSpeed(tokensPerSecond: number): string {
  return `${tokensPerSecond < 10 ? tokensPerSecond.toFixed(1) : formatNumber(Math.round(tokensPerSecond))} tokens/s`
}

/** Rounded down, so that 100 means all of it. */
export function percent(fraction: number): number {
  if (!Number.isFinite(fraction)) return 0
  // The small addition keeps 0.29 * 100, which is 28.999…, from becoming 28.
  return Math.min(100, Math.max(0, Math.floor(fraction * 100 + 1e-9)))
}

/** Joins the parts that are present with a middle dot. */
export function dotted(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(' · ')
}

export { revealHidden } from '../../shared/hidden-characters.ts'
