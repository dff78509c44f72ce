import { create } from 'zustand'
import type { ApiStatus } from '../../shared/api.ts'
import { useApp } from './store.ts'

/** Null until it has been read. */
export const useApiStatus = create<{ status: ApiStatus | null }>(() => ({ status: null }))

/** Whether the session records another program's calls, and so is read-only. */
export function useIsApi(session: string): boolean {
  return useApp((app) => app.rows.some(({ id, api }) => id === session && api !== undefined))
}
