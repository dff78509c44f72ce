import type { ReactNode } from 'react'
import icon from '../../build/icons/icon.svg'
import { FoundModels } from './FoundModels.tsx'
import { ModelChooser } from './ModelChooser.tsx'

export function FirstRun(): ReactNode {
  return (
    <>
      <div className="drag-strip" />
      <div className="page">
        <div className="page-body first-run">
          <img src={icon} alt="" width={60} height={60} />
          <div>
            <h1>Welcome to Flotilla</h1>
            <p>Hand tasks to agents that run on your own computer. First, choose their model.</p>
          </div>
          <FoundModels />
          <ModelChooser />
        </div>
      </div>
    </>
  )
}
