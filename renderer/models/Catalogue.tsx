import { Check, ChevronRight, ChevronUp } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CatalogueModel } from '../../shared/models.ts'
import { act } from '../store/actions.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { dotted, formatBytes } from '../ui/format.ts'
import { DownloadRow } from './DownloadRow.tsx'
import { FitLine, UseButton } from './parts.tsx'

/** `brief` folds away all but the recommended model and those that are under way or here. */
export function Catalogue({ brief = false }: { brief?: boolean }): ReactNode {
  const catalogue = useApp((app) => app.catalogue).filter(({ vision }) => !(brief && vision))
  const downloading = useApp((app) => app.download?.id)
  const unfinished = useApp((app) => app.library.unfinished)
  const [all, setAll] = useState(!brief)
  const prominent = ({ id, recommended, path }: CatalogueModel): boolean =>
    recommended || path !== null || id === downloading || unfinished.some((other) => other.id === id)
  const shown = catalogue
    .filter((model) => all || prominent(model))
    .sort((a, b) => Number(b.recommended) - Number(a.recommended))
  return (
    <div className="stack">
      {shown.length > 0 && (
        <ul className="catalogue" aria-label="Catalogue">
          {shown.map((model) => (
            <CatalogueRow key={model.id} model={model} brief={brief} />
          ))}
        </ul>
      )}
      {brief && !catalogue.every(prominent) && (
        <Button look="quiet" className="catalogue-more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? <ChevronUp size={14} /> : <ChevronRight className="chevron" size={14} />}
          {all ? 'Fewer models' : 'Other models'}
        </Button>
      )}
    </div>
  )
}

function CatalogueRow({ model, brief }: { model: CatalogueModel; brief: boolean }): ReactNode {
  const { id, name, path, vision, recommended } = model
  const gpu = useApp((app) => app.library.machine.gpu)
  const speed = recommended ? 'the quickest without a GPU, with thinking off' : 'slow without a GPU'
  const here = vision ? (
    <span className="catalogue-in-use row">
      <Check size={14} /> Downloaded
    </span>
  ) : (
    <UseButton
      choice={{ model: path, endpoint: null }}
      name={name}
      onUse={() => path && act({ type: 'model.use-file', path })}
    />
  )
  return (
    <DownloadRow
      id={id}
      name={name}
      tag={recommended ? 'Recommended' : vision && 'For images'}
      primary={recommended}
      arrived={path && here}
    >
      <div className="hint">
        {dotted(
          formatBytes(model.bytes + model.projectorBytes),
          vision ? 'describes images to a model that cannot see' : !gpu && speed,
        )}
      </div>
      {!vision && <FitLine fit={model.fit} brief={brief} />}
    </DownloadRow>
  )
}
