import { create } from 'zustand'
import { showDialog } from '../store/actions.ts'

export type ModelsPage = 'My models' | 'Get models' | 'Endpoints'

/** Null until a page is turned to. The screen then opens on the one that matters most. */
export const useModelsPage = create<{ page: ModelsPage | null }>(() => ({ page: null }))

export function showModels(page: ModelsPage): void {
  useModelsPage.setState({ page })
  showDialog('models')
}
