/** What the rows of the library, the catalogue and the endpoints share. */
import { Check, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeFit, type ModelFit } from '../../shared/library.ts'
import { type ModelChoice, sameModel } from '../../shared/models.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'

export function FitLine({ fit }: { fit: ModelFit }): ReactNode {
  return (
    <p className={fit.fits ? 'hint' : 'model-problem hint'}>
      {!fit.fits && <TriangleAlert size={12} />}
      {describeFit(fit)}
    </p>
  )
}

interface UseProps {
  choice: ModelChoice
  name: string
  onUse(): void
}

/** It stays a button once its model is the app's, so that it keeps the focus. */
export function UseButton({ choice, name, onUse }: UseProps): ReactNode {
  const inUse = useApp((app) => sameModel(app.settings, choice))
  return (
    <Button
      className="model-use"
      aria-label={inUse ? `In use: ${name}` : `Use ${name}`}
      aria-disabled={inUse}
      onClick={inUse ? undefined : onUse}
    >
      {inUse && <Check size={14} />}
      {inUse ? 'In use' : 'Use'}
    </Button>
  )
}
