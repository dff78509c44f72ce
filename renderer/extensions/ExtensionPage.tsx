import './extensions.css'
import { Folder, FolderPlus, FolderX } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { send } from '../store/bridge.ts'
import { recentProjects } from '../store/recent-projects.ts'
import { useApp, useStore } from '../store/store.ts'
import { Menu, MenuChoice } from '../ui/Menu.tsx'
import { baseName, shortPath } from '../ui/paths.ts'

/** Undefined until the user chooses. */
const useChoice = create<{ project?: string | null }>(() => ({}))

// A choice holds for all of the pages, until Settings closes.
useStore.subscribe(({ dialog }, before) => {
  if (before.dialog === 'settings' && dialog !== 'settings') useChoice.setState({ project: undefined })
})

export function chooseExtensionProject(project: string | null): void {
  useChoice.setState({ project })
}

/** The project whose extensions the pages show: the one chosen there, else the one in view. */
export function useExtensionProject(): string | null {
  const chosen = useChoice(({ project }) => project)
  const inView = useStore(
    ({ app, open, draftProject }) => app?.rows.find(({ id }) => id === open)?.project ?? draftProject,
  )
  return chosen === undefined ? inView : chosen
}

function ProjectPicker(): ReactNode {
  const project = useExtensionProject()
  const home = useApp((app) => app.home)
  const recent = recentProjects(useApp((app) => app.rows))

  async function pick(): Promise<void> {
    const reply = await send({ type: 'dialog.pick-folder' })
    if (reply.ok && reply.value !== null) chooseExtensionProject(reply.value)
  }

  return (
    <Menu name="Project" icon={Folder} chosen={project === null ? 'No project' : baseName(project)}>
      {(project === null || recent.includes(project) ? recent : [project, ...recent]).map((path) => (
        <MenuChoice
          key={path}
          icon={Folder}
          label={baseName(path)}
          hint={shortPath(path, home)}
          checked={path === project}
          onSelect={() => chooseExtensionProject(path)}
        />
      ))}
      <MenuChoice
        icon={FolderX}
        label="No project"
        hint="Only what holds everywhere"
        checked={project === null}
        onSelect={() => chooseExtensionProject(null)}
      />
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Item className="menu-item" onSelect={pick}>
        <FolderPlus size={15} /> Choose folder…
      </DropdownMenu.Item>
    </Menu>
  )
}

interface Props {
  title: string
  /** A sentence or two on what the page is for. */
  about: ReactNode
  /** Buttons beside that, such as Add. */
  actions?: ReactNode
  children: ReactNode
}

/** The frame of a page under Extend, with the project picker. */
export function ExtensionPage({ title, about, actions, children }: Props): ReactNode {
  return (
    <section>
      <header className="extension-header row">
        <h3 className="grow">{title}</h3>
        <ProjectPicker />
      </header>
      <div className="extension-about row">
        <p className="grow hint">{about}</p>
        {actions}
      </div>
      {children}
    </section>
  )
}
