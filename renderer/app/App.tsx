import { TrustDialog } from '../hooks/TrustDialog.tsx'
import { UndoDialog } from '../review/UndoDialog.tsx'
import './app.css'
import type { ReactNode } from 'react'
import { DropZone } from '../attachments/DropZone.tsx'
import { ImageViewer } from '../attachments/ImageViewer.tsx'
import { FirstRun } from '../models/FirstRun.tsx'
import { ModelDialog } from '../models/ModelDialog.tsx'
import { Palette } from '../palette/Palette.tsx'
import { ProjectDialog } from '../project/ProjectDialog.tsx'
import { QuickBox } from '../quick/QuickBox.tsx'
import { Rail } from '../rail/Rail.tsx'
import { RemindersDialog } from '../reminders/RemindersDialog.tsx'
import { EraseDialog } from '../session/EraseDialog.tsx'
import { NewSession } from '../session/NewSession.tsx'
import { Session } from '../session/Session.tsx'
import { SettingsBanner } from '../settings/SettingsBanner.tsx'
import { useApp, useStore } from '../store/store.ts'
import { Crash, ErrorBoundary } from '../ui/ErrorBoundary.tsx'
import { Part } from '../ui/Part.tsx'
import { PageSpinner } from '../ui/Spinner.tsx'
import { Toasts } from '../ui/Toasts.tsx'
import { UsageDialog } from '../usage/UsageDialog.tsx'
import { WorktreeDialog } from '../worktree/WorktreeDialog.tsx'
import { Announcer } from './Announcer.tsx'
import { SettingsDialog } from './SettingsDialog.tsx'
import { StoreBanner } from './StoreBanner.tsx'

export function App(): ReactNode {
  const platform = useStore((state) => state.app?.platform)
  const kind = useStore((state) => state.app?.window.kind)
  const startError = useStore((state) => state.startError)
  const dialog = useStore((state) => state.dialog)
  if (startError) return <Crash title="Flotilla could not start" cause={startError} />
  if (!platform) return <PageSpinner label="Starting" />
  if (kind === 'quick') return <QuickBox />
  return (
    <div className="app" data-platform={platform} data-window={kind}>
      {kind === 'main' && (
        <Part name="The rail">
          <Rail />
        </Part>
      )}
      <main className="main">
        <StoreBanner />
        <SettingsBanner />
        <Page />
        <Toasts />
      </main>
      <Part name="That dialog" of={dialog} onError={closeFailed}>
        <Dialogs />
      </Part>
      <Announcer />
      <DropZone />
    </div>
  )
}

function closeFailed(toast: string): void {
  useStore.setState({ dialog: null, toast })
}

function Page(): ReactNode {
  const open = useStore((state) => state.open)
  const hasRail = useApp((app) => app.window.kind === 'main')
  const hasModel = useApp((app) => app.engine.name !== null)
  const start = hasRail && (hasModel ? <NewSession /> : <FirstRun />)
  return <ErrorBoundary key={open}>{open === null ? start : <Session id={open} />}</ErrorBoundary>
}

function Dialogs(): ReactNode {
  const dialog = useStore((state) => state.dialog)
  switch (dialog) {
    case 'settings':
      return <SettingsDialog />
    case 'models':
      return <ModelDialog />
    case 'project':
      return <ProjectDialog />
    case 'usage':
      return <UsageDialog />
    case 'reminders':
      return <RemindersDialog />
    case 'undo':
      return <UndoDialog />
    case 'worktree':
      return <WorktreeDialog />
    case 'image':
      return <ImageViewer />
    case 'trust':
      return <TrustDialog />
    case 'erase':
      return <EraseDialog />
    case 'palette':
    case 'search':
      return <Palette key={dialog} withCommands={dialog === 'palette'} />
    // The composer draws this one.
    case 'limits':
    case null:
      return null
  }
}
