/** What a GGUF file's name says, on disk or on the hub. */
import { modelName } from '../../shared/model-name.ts'

const SPLIT = /-(\d{5})-of-(\d{5})\.gguf$/i

export function isProjector(name: string): boolean {
  return /mmproj[^/\\]*\.gguf$/i.test(name)
}

/** A whole model, or the first part of a split one. macOS leaves `._` files on other systems' drives. */
export function isModelFile(name: string): boolean {
  if (!/\.gguf$/i.test(name) || isProjector(name) || /(^|[/\\])\._[^/\\]*$/.test(name)) return false
  return Number(SPLIT.exec(name)?.[1] ?? 1) === 1
}

/** Every file of the model that starts with this one. */
export function partsOf(first: string): string[] {
  const count = SPLIT.exec(first)?.[2]
  if (!count || Number(count) < 2) return [first]
  return Array.from({ length: Number(count) }, (_, index) =>
    first.replace(/\d{5}(?=-of-\d{5}\.gguf$)/i, `${index + 1}`.padStart(5, '0')),
  )
}

/** Without the extension and the part's number. */
export function stemOf(name: string): string {
  return name.replace(SPLIT, '').replace(/\.gguf$/i, '')
}

/**
 * Which of a folder's files is this model's projector. One that names a model belongs to that one. One
 * that names none, such as `mmproj-F16.gguf`, counts only where every model there is the same.
 */
export function projectorAmong(model: string, names: string[]): string | null {
  const key = (name: string): string =>
    modelName(name)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '')
  const alone = names.filter(isModelFile).every((other) => key(other) === key(model))
  const suited = names.filter((name) => {
    if (!isProjector(name) || name.startsWith('._')) return false
    // Flotilla's own downloads name a projector after exactly one file.
    if (
      names.includes(name.replace(/^mmproj-/, '')) &&
      name.startsWith('mmproj-') &&
      key(name.slice(7)) !== key(model)
    )
      return false
    const [before = '', after = ''] = name.split(/mmproj(?:[-_.]model)?/i)
    const named = [before.replace(/[-_.]+$/, ''), after.replace(/\.gguf$/i, '')]
      .map((words) => key(`x${words}`).slice(1))
      .filter(Boolean)
    return named.length === 0 ? alone : named.every((words) => key(model).includes(words))
  })
  return (
    suited.find((name) => name === `mmproj-${model}`) ??
    suited.find((name) => /[-_.]f16\b/i.test(name)) ??
    suited[0] ??
    null
  )
}
