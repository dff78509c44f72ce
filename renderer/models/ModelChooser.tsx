import './models.css'
import { Download, FileBox, Server } from 'lucide-react'
import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'
import { TabList } from '../ui/TabList.tsx'
import { Catalogue } from './Catalogue.tsx'
import { EndpointForm } from './EndpointForm.tsx'
import { EndpointList } from './EndpointsPage.tsx'
import { FileForm } from './FileForm.tsx'
import { HubDownloads } from './HubSearch.tsx'
import { OfflineHelp } from './OfflineHelp.tsx'

export function ModelChooser(): ReactNode {
  return (
    <Tabs.Root defaultValue="download">
      <TabList className="chooser-tabs" aria-label="Where the model comes from">
        <Tabs.Trigger value="download">
          <Download size={14} /> Download
        </Tabs.Trigger>
        <Tabs.Trigger value="file">
          <FileBox size={14} /> GGUF file
        </Tabs.Trigger>
        <Tabs.Trigger value="endpoint">
          <Server size={14} /> Endpoint
        </Tabs.Trigger>
      </TabList>
      <Tabs.Content value="download" tabIndex={-1}>
        <div className="stack">
          <p className="chooser-intro">
            One download from Hugging Face. After that, everything works offline.
          </p>
          <HubDownloads />
          <div className="chooser-folds">
            <Catalogue brief />
            <OfflineHelp />
          </div>
        </div>
      </Tabs.Content>
      <Tabs.Content value="file" tabIndex={-1}>
        <FileForm />
      </Tabs.Content>
      <Tabs.Content value="endpoint" tabIndex={-1}>
        <div className="stack">
          <EndpointForm />
          <EndpointList />
        </div>
      </Tabs.Content>
    </Tabs.Root>
  )
}
