import type { ModelChoice } from './models.ts'

const QUANTISATION = /[-_. ](UD-|i1[-.])?([IT]?Q\d(_[A-Z\d]{1,3})*|B?F16|FP?(16|32)|MXFP4(_MOE)?)$/i

/** A name to show: `Qwen3.5-4B-Q4_K_M.gguf` is "Qwen3.5 4B". */
export function modelName(path: string): string {
  const file = fileName(path)
  if (/^sha256-[\da-f]{64}$/.test(file)) return `Ollama model ${file.slice(7, 14)}`
  const name = file
    .replace(/\.gguf$/i, '')
    .replace(/-\d{5}-of-\d{5}$/, '')
    .replace(QUANTISATION, '')
    .replace(/[-_\s]+/g, ' ')
    .replace(/(?<= a?[\d.]+)[bm]\b/gi, (unit) => unit.toUpperCase())
    .trim()
  return name || file
}

/** Such as `Q4_K_M`, if the name says. */
export function quantisationOf(path: string): string | null {
  const stem = fileName(path).replace(/(-\d{5}-of-\d{5})?\.gguf$/i, '')
  return QUANTISATION.exec(stem)?.[0].slice(1).toUpperCase() ?? null
}

/** Jan calls every file `model.gguf`, and names its folder instead. */
function fileName(path: string): string {
  const [file = path, folder] = path.split(/[/\\]/).reverse()
  return file === 'model.gguf' && folder ? folder : file
}

/** Null when nothing is chosen. */
export function choiceName({ model, endpoint }: ModelChoice): string | null {
  if (endpoint !== null) return model ?? new URL(endpoint).host
  return model === null ? null : modelName(model)
}
