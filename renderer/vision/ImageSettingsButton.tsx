import type { ReactNode } from 'react'
import { showSettings } from '../store/dialog-pages.ts'
import './vision.css'

/** The next step of a notice that no vision model could be used. */
export function ImageSettingsButton(): ReactNode {
  return (
    <button type="button" className="vision-step" onClick={() => showSettings('Images')}>
      Set up vision
    </button>
  )
}
