import { create } from 'zustand'
import type { MemoryEntry } from '../../shared/briefing.ts'
import type { Reply } from '../../shared/commands.ts'
import { useFilesRevision } from '../store/revision.ts'
import { useAnswer } from '../store/use-answer.ts'

const useChanges = create<number>(() => 0)

export function memoriesChanged(): void {
  useChanges.setState((count) => count + 1)
}

export function useMemories(project: string | null): Reply<MemoryEntry[]> | null {
  return useAnswer({ type: 'memory.list', project }, `${useChanges()} ${useFilesRevision()}`)
}
