/** What the rows of the library, the catalogue and the endpoints share. */
import { Check, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeFit, type ModelFit } from '../../shared/library.ts'
import { type ModelChoice, sameModel } from '../../shared/models.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'

/** `brief` is for the first run, before slots and windows mean anything to the user. */
export function FitLine({ fit, brief }: { fit: ModelFit; brief: boolean }): ReactNode {
  if (brief && fit.fits)
    return (
      <p className="hint" title={describeFit(fit)}>
        Fits this machine
      </p>
    )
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
  primary?: boolean
  onUse(): void
}

/** It stays a button once its model is the app's, so that it keeps the focus. */
export function UseButton({ choice, name, primary, onUse }: UseProps): ReactNode {
  const inUse = useApp((app) => sameModel(app.settings, choice))
  return (
    <Button
      look={primary ? 'primary' : 'plain'}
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
