import type { ReactNode } from 'react'
import { PagedDialog } from '../settings/PagedDialog.tsx'
import { showSettings, useSettingsPage } from '../store/dialog-pages.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { PAGES } from './settings-pages.ts'

export function SettingsDialog(): ReactNode {
  const settingsError = useApp((app) => app.settingsError)
  const page = useSettingsPage((state) => state.page)
  const { run, error } = useCommand()
  const footer = (
    <>
      <div className="grow">
        {error ? (
          <ErrorText error={error} />
        ) : (
          <span className="hint">Changes are saved as you make them.</span>
        )}
      </div>
      <Button onClick={() => run({ type: 'shell.open-config' })}>Open config.yaml</Button>
    </>
  )
  return (
    <PagedDialog title="Settings" footer={footer} pages={PAGES} page={page} onTurn={showSettings}>
      {({ Content }) => (
        <>
          <ErrorText error={settingsError} />
          <Content />
        </>
      )}
    </PagedDialog>
  )
}
