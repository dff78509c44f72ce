import { type ModelSettings, modelSettingsSchema } from '../../shared/library.ts'

export const NUMBER_FIELDS = {
  context: { label: 'Window', range: 'auto or a whole number from 512 to 4,194,304, such as 16k' },
  slots: { label: 'Slots', range: 'auto or a whole number from 1 to 32' },
  gpu_layers: { label: 'GPU layers', range: 'a whole number from 0 to 999' },
  temperature: { label: 'Temperature', range: 'auto or a number from 0 to 2' },
  top_k: { label: 'Top-k', range: 'a whole number from 1 to 1,000' },
  top_p: { label: 'Top-p', range: 'a number above 0 and up to 1' },
} as const
export type NumberKey = keyof typeof NUMBER_FIELDS

/** The settings with one typed value in them. An empty one goes back to the app's. */
export function withTyped(
  settings: ModelSettings,
  key: NumberKey,
  typed: string,
): { settings: ModelSettings } | { error: string } {
  const text = typed.trim().toLowerCase()
  const { [key]: _old, ...rest } = settings
  const appHasIt = key === 'context' || key === 'slots' || key === 'temperature'
  if (text === '' || (text === 'auto' && !appHasIt)) return { settings: rest }
  const parsed = modelSettingsSchema.safeParse({
    ...rest,
    [key]: text === 'auto' ? text : numberOf(key, text),
  })
  const { label, range } = NUMBER_FIELDS[key]
  return parsed.success ? { settings: parsed.data } : { error: `${label} must be ${range}.` }
}

function numberOf(key: NumberKey, text: string): number {
  if (key === 'temperature' || key === 'top_p')
    return /^\d*[.,]?\d+$/.test(text) ? Number(text.replace(',', '.')) : Number.NaN
  const [, digits, thousands] = /^(\d+|\d{1,3}(?:[,. ]\d{3})+) ?(k)?$/.exec(text) ?? []
  return Number(digits?.replace(/\D/g, '')) * (thousands ? 1024 : 1)
}
