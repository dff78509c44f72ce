import { existsSync } from 'node:fs'
import type { LibraryState } from '../../shared/library.ts'
import { type ModelChoice, sameModel } from '../../shared/models.ts'
import type { Store } from '../store/store.ts'

type Memory = Pick<Store, 'recallJson' | 'remember'>

const KEY = 'used-models'
const MOST_KEPT = 8

/** Puts a model at the head of those that a session is offered. */
export function rememberModel(store: Memory, { model, endpoint }: ModelChoice): void {
  const used = usedModels(store)
  const choice = { model, endpoint }
  if ((model === null && endpoint === null) || (used[0] && sameModel(used[0], choice))) return
  const others = used.filter((other) => !sameModel(other, choice))
  store.remember(KEY, JSON.stringify([choice, ...others].slice(0, MOST_KEPT)))
}

/** The models used before, newest first, then the library's and the endpoints'. A file that is gone is left out. */
export function modelOptions(store: Memory, { models, endpoints }: LibraryState): ModelChoice[] {
  const local = (models ?? []).filter(({ problem }) => problem === null)
  return [
    ...usedModels(store),
    ...local.map(({ path }) => ({ model: path, endpoint: null })),
    ...endpoints.flatMap(({ url, models }) =>
      models.slice(0, MOST_KEPT).map((model) => ({ model, endpoint: url })),
    ),
  ]
    .filter((choice, index, all) => all.findIndex((other) => sameModel(other, choice)) === index)
    .filter(({ model, endpoint }) => endpoint !== null || (model !== null && existsSync(model)))
}

function usedModels(store: Memory): ModelChoice[] {
  return store.recallJson(KEY) ?? []
}
