import './settings.css'
import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Modal } from '../ui/Modal.tsx'
import { PAGES, showSettings, useSettingsPage } from './pages.ts'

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
    <Modal title="Settings" className="settings-dialog" footer={footer}>
      <Tabs.Root className="settings-pages" orientation="vertical" value={page} onValueChange={turnTo}>
        <Tabs.List className="settings-nav" aria-label="Pages">
          {PAGES.map(({ name, icon: Icon }) => (
            <Tabs.Trigger key={name} value={name}>
              <Icon size={15} />
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {PAGES.map(({ name, Content }) => (
          <Tabs.Content key={name} value={name} className="settings settings-page">
            <ErrorText error={settingsError} />
            <Content />
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Modal>
  )
}

/** A field saves when it loses the focus, and gets no blur event once its page is unmounted. */
function turnTo(page: string): void {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur()
  showSettings(page)
}
