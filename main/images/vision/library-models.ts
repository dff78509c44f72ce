import { stat } from 'node:fs/promises'
import type { VisionModel } from '../../../shared/vision.ts'
import type { ModelLibrary } from '../../models/library.ts'

/** The library's models that have a projector, and a session's `own` file if one lies beside it. */
export async function visionModels(library: ModelLibrary, own: string | null): Promise<VisionModel[]> {
  const listed = await library.list()
  const found: (Pick<VisionModel, 'id' | 'name' | 'path' | 'bytes'> & { projector: string | null })[] =
    listed.filter(({ problem }) => problem === null)
  if (own !== null && !listed.some(({ path }) => path === own)) {
    const [projector, bytes] = await Promise.all([library.projectorOf(own).catch(() => null), sizeOf(own)])
    if (bytes !== null) found.push({ id: own, name: library.nameOf(own), path: own, bytes, projector })
  }
  const models = found.map(async ({ id, name, path, bytes, projector }) => {
    const size = projector === null ? null : await sizeOf(projector)
    return projector === null || size === null ? [] : [{ id, name, path, projector, bytes: bytes + size }]
  })
  return (await Promise.all(models)).flat()
}

async function sizeOf(path: string): Promise<number | null> {
  return (await stat(path).catch(() => null))?.size ?? null
}
