import { create } from 'zustand'
import type { MemoryEntry } from '../../shared/briefing.ts'
import type { Reply } from '../../shared/commands.ts'
import { useAnswer } from '../review/use-answer.ts'
import { useRevision } from './use-revision.ts'

const useChanges = create<number>(() => 0)

export function memoriesChanged(): void {
  useChanges.setState((count) => count + 1)
}

export function useMemories(project: string | null): Reply<MemoryEntry[]> | null {
  return useAnswer({ type: 'memory.list', project }, `${useChanges()} ${useRevision()}`)
}
