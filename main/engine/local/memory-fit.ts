import type { Settings } from '../../../shared/settings.ts'

export interface Shape {
  window: number
  slots: number
}

export interface Bytes {
  ram: number
  vram: number
}

/** The library's estimates for one model file. */
export interface Estimates {
  layers: number
  /** The window that it was trained with. */
  trained: number
  weights(gpuLayers: number): Promise<Bytes>
  slots(shape: Shape, gpuLayers: number): Promise<Bytes>
}

/** The memory that is free. With `unified`, what the GPU takes comes out of the RAM as well. */
export interface Space extends Bytes {
  totalRam: number
  unified: boolean
}

/** What the other loaded models take together, and whether any of them is idle. */
export interface Neighbours extends Bytes {
  idle: boolean
}

/** What the main process knows of the memory when it asks for a load. */
export interface Room extends Pick<Space, 'ram' | 'totalRam'> {
  neighbours: Neighbours | null
}

export interface Footprint extends Bytes, Pick<Space, 'unified'> {
  /** The part of `ram` that is the file's own pages. */
  mapped: number
  /** Whether fewer slots would free RAM. */
  slotsInRam: boolean
}

export interface Fit extends Shape {
  gpuLayers: number
  footprint: Footprint
  /** False when nothing fits, and this is only the least that could be tried. */
  fits: boolean
}

type Wanted = Pick<Settings, 'context' | 'slots'> & { gpu_layers?: number }

/** Slots are reserved up front, and the agent's own builds need memory too. */
const RAM_SHARE_FOR_SLOTS = 0.25
const FREE_SHARE_FOR_SLOTS = 0.8
export const MAX_AUTO_WINDOW = 32_768
const MAX_AUTO_SLOTS = 4
/** Below this, a larger window is worth more than a second slot. */
const ROOMY_WINDOW = 16_384
/** Below this, a larger window is worth more than the last layers on the GPU. */
const WORKABLE_WINDOW = 8_192
const MIN_AUTO_WINDOW = 4_096
const LAST_RESORT: Shape = { window: MIN_AUTO_WINDOW, slots: 1 }

/** The windows and slot counts to try, best first. What the user has set is never changed. */
export function candidateShapes({ context, slots }: Wanted, trained: number): Shape[] {
  const largest = context === 'auto' ? Math.min(trained || MIN_AUTO_WINDOW, MAX_AUTO_WINDOW) : context
  const windows = [largest]
  if (context === 'auto')
    for (let size = largest >> 1; size >= MIN_AUTO_WINDOW; size >>= 1) windows.push(size)
  if (slots !== 'auto') return windows.map((window) => ({ window, slots }))
  const counts = Array.from({ length: MAX_AUTO_SLOTS - 1 }, (_, index) => MAX_AUTO_SLOTS - index)
  const roomy = windows.filter((window) => window >= Math.min(largest, ROOMY_WINDOW))
  return [
    ...roomy.flatMap((window) => counts.map((count) => ({ window, slots: count }))),
    ...windows.map((window) => ({ window, slots: 1 })),
  ]
}

/**
 * The GPU layers, window and slots to load with. Every layer stays on the GPU while a workable window
 * fits beside them, since a layer on the CPU slows every token. After that, layers make way for one slot.
 */
export async function fitModel(wanted: Wanted, model: Estimates, space: Space): Promise<Fit> {
  const shapes = candidateShapes(wanted, model.trained)
  const [best = LAST_RESORT] = shapes
  const smallest = shapes.at(-1) ?? LAST_RESORT

  async function attempt(shape: Shape, gpuLayers: number): Promise<Fit & { inVram: boolean }> {
    const weights = await model.weights(gpuLayers)
    const slots = await model.slots(shape, gpuLayers)
    const ramOf = ({ ram, vram }: Bytes): number => ram + (space.unified ? vram : 0)
    const inVram = gpuLayers === 0 || weights.vram + slots.vram / FREE_SHARE_FOR_SLOTS <= space.vram
    const inRam = ramOf(weights) + ramOf(slots) / FREE_SHARE_FOR_SLOTS <= space.ram
    const modest = shape === smallest || ramOf(slots) <= space.totalRam * RAM_SHARE_FOR_SLOTS
    const footprint = {
      ram: ramOf(weights) + ramOf(slots),
      vram: weights.vram + slots.vram,
      mapped: weights.ram,
      unified: space.unified,
      slotsInRam: space.unified || gpuLayers < model.layers,
    }
    return { ...shape, gpuLayers, footprint, inVram, fits: inVram && inRam && modest }
  }

  async function withMostLayers(shape: Shape): Promise<Fit> {
    let [low, high] = [0, space.vram > 0 ? model.layers : 0]
    while (low < high) {
      const middle = Math.ceil((low + high) / 2)
      if ((await attempt(shape, middle)).inVram) low = middle
      else high = middle - 1
    }
    return attempt(shape, low)
  }

  if (wanted.gpu_layers !== undefined) {
    const layers = space.vram > 0 ? Math.min(wanted.gpu_layers, model.layers) : 0
    for (const shape of shapes) {
      const fit = await attempt(shape, layers)
      if (fit.fits) return fit
    }
    return attempt(smallest, layers)
  }
  if (space.vram > 0) {
    for (const shape of shapes.filter(({ window }) => window >= Math.min(best.window, WORKABLE_WINDOW))) {
      const fit = await attempt(shape, model.layers)
      if (fit.fits) return fit
    }
    const lean = shapes.filter(
      (shape) => shape === smallest || (shape.slots === smallest.slots && shape.window <= ROOMY_WINDOW),
    )
    for (const shape of lean) {
      const fit = await withMostLayers(shape)
      if (fit.fits && fit.gpuLayers > 0) return fit
    }
  }
  for (const shape of shapes) {
    const fit = await attempt(shape, 0)
    if (fit.fits) return fit
  }
  return withMostLayers(smallest)
}

/**
 * The fit beside other loaded models, or null if one of them must leave first. A neighbour never costs a
 * model layers or window. It costs slots only if it is busy, since an idle one can be unloaded at once.
 */
export async function fitBeside(
  wanted: Wanted,
  model: Estimates,
  space: Space,
  neighbours: Neighbours | null,
): Promise<Fit | null> {
  if (neighbours === null) return fitModel(wanted, model, space)
  const freed = { ram: space.ram + neighbours.ram, vram: space.vram + neighbours.vram }
  const alone = await fitModel(wanted, model, { ...space, ...freed })
  const beside = await fitModel({ ...wanted, context: alone.window }, model, space)
  const asGood = beside.gpuLayers >= alone.gpuLayers && (beside.slots >= alone.slots || !neighbours.idle)
  return beside.fits && asGood ? beside : null
}
