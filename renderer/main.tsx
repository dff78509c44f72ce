import './app/no-eval.ts'
import './ui/tokens.css'
import './ui/base.css'
import './ui/controls.css'
import './ui/overlays.css'
import './ui/preferences.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/App.tsx'
import { connect } from './app/connect.ts'
import { FieldLimit } from './app/FieldLimit.tsx'
import { leaveKeysToInputMethod } from './app/input-method.ts'
import { logFault } from './store/log-fault.ts'
import { ErrorBoundary } from './ui/ErrorBoundary.tsx'

const root = document.getElementById('root')
if (!root) throw new Error('index.html has no #root')

window.addEventListener('error', ({ error }) => logFault(error))
window.addEventListener('unhandledrejection', ({ reason }) => logFault(reason))
leaveKeysToInputMethod()
void connect()
createRoot(root).render(
  <StrictMode>
    <ErrorBoundary>
      <App />
    </ErrorBoundary>
    <FieldLimit />
  </StrictMode>,
)
