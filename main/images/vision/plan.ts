import {
  GET_SERVER,
  type VisionModel,
  type VisionPlan,
  type VisionServerPlace,
} from '../../../shared/vision.ts'

export interface Circumstances {
  /** The `vision_model` setting. */
  setting: string
  /** The session's own GGUF file, if it has one. */
  own: string | null
  models: VisionModel[]
  server: VisionServerPlace | null
  /** The memory that is free, and the model that the server holds already. */
  available: number
  running: string | null
}

/** Beside its files, a server holds its window and the buffers that encode an image. */
const OVERHEAD_BYTES = 0.7e9
/** A larger model than this is not loaded beside a session's own unless the user chose it. */
const MAX_SMALL_BYTES = 6e9

/** The one rule for which model describes images. Settings shows what it gives. */
export function planVision({ setting, own, models, server, available, running }: Circumstances): VisionPlan {
  const none = (lack: Extract<VisionPlan, { model: null }>['lack'], why: string): VisionPlan => ({
    model: null,
    lack,
    why,
  })
  if (setting === 'off') return none('off', 'The vision model is turned off.')
  const wanted =
    setting === 'auto'
      ? [
          ...models.filter(({ path }) => path === own),
          ...models.filter(({ bytes }) => bytes <= MAX_SMALL_BYTES).sort((a, b) => a.bytes - b.bytes),
        ]
      : models.filter(({ path, id, name }) =>
          [path, id, name].some((each) => each.toLowerCase() === setting.toLowerCase()),
        )
  const smallest = wanted.toSorted((a, b) => a.bytes - b.bytes)[0]
  if (smallest === undefined) {
    return setting === 'auto'
      ? none('model', `The library has no ${models.length > 0 ? 'small ' : ''}vision model.`)
      : none('chosen', `The vision model ${setting} is not in the library, or has no projector.`)
  }
  if (server === null) return none('server', `The vision server was not found. ${GET_SERVER}`)
  const held = models.find(({ path }) => path === running)
  const room = available + (held ? needOf(held) : 0)
  const model = wanted.find((each) => needOf(each) <= room)
  if (model) return { model, server, own: model.path === own }
  const gb = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`
  return none('memory', `${smallest.name} needs ${gb(needOf(smallest))} of memory, and ${gb(room)} is free.`)
}

function needOf({ bytes }: VisionModel): number {
  return bytes * 1.1 + OVERHEAD_BYTES
}
