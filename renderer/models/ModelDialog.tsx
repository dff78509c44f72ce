import './models.css'
import { Download, HardDrive, Server } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { AppState } from '../../shared/pushes.ts'
import { PagedDialog } from '../settings/PagedDialog.tsx'
import { act } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Catalogue } from './Catalogue.tsx'
import { describeMachine } from './describe.ts'
import { EndpointsPage } from './EndpointsPage.tsx'
import { HubSearch } from './HubSearch.tsx'
import { MyModels } from './MyModels.tsx'
import { OfflineHelp } from './OfflineHelp.tsx'
import { type ModelsPage, showModels, useModelsPage } from './pages.ts'

const PAGES = [
  { name: 'My models', icon: HardDrive, Content: MyModels },
  { name: 'Get models', icon: Download, Content: GetModels },
  { name: 'Endpoints', icon: Server, Content: EndpointsPage },
]

useStore.subscribe(({ dialog }, before) => {
  if (before.dialog === 'models' && dialog !== 'models') useModelsPage.setState({ page: null })
})

export function ModelDialog(): ReactNode {
  const [first] = useState(useApp(firstPage))
  const page = useModelsPage((state) => state.page) ?? first
  const machine = useApp((app) => describeMachine(app.library.machine))
  const error = useApp((app) => app.library.error)
  // A drive may have been connected, or another app may have fetched a model.
  useEffect(() => void act({ type: 'model.refresh' }), [])
  return (
    <PagedDialog
      title="Models"
      footer={<span className="hint grow">{machine}. What fits is an estimate.</span>}
      pages={PAGES}
      page={page}
      onTurn={(name) => showModels(name as ModelsPage)}
    >
      {({ Content }) => (
        <>
          <ErrorText error={error} />
          <Content />
        </>
      )}
    </PagedDialog>
  )
}

function GetModels(): ReactNode {
  return (
    <>
      <section>
        <h3>Any GGUF on Hugging Face</h3>
        <HubSearch />
      </section>
      <section>
        <h3>Catalogue</h3>
        <Catalogue />
      </section>
      <OfflineHelp />
    </>
  )
}

function firstPage({ download, settings, library }: AppState): ModelsPage {
  if (download) return 'Get models'
  if (settings.endpoint) return 'Endpoints'
  return settings.model === null && library.models?.length === 0 ? 'Get models' : 'My models'
}
