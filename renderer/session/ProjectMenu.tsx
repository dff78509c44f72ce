import { Folder, FolderCog, FolderPlus } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import type { ReactNode } from 'react'
import { showProjectSettings } from '../store/dialog-pages.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { Menu, MenuChoice } from '../ui/Menu.tsx'
import { baseName, shortPath } from '../ui/paths.ts'

interface Props {
  project: string | null
  recent: string[]
  onChoose(project: string): void
  onPick(): void
}

export function ProjectMenu({ project, recent, onChoose, onPick }: Props): ReactNode {
  const home = useApp((app) => app.home)
  if (project === null)
    return (
      <Button onClick={onPick}>
        <FolderPlus size={14} /> Choose folder…
      </Button>
    )
  return (
    <Menu name="Project" icon={Folder} chosen={baseName(project)}>
      {(recent.includes(project) ? recent : [project, ...recent]).map((path) => (
        <MenuChoice
          key={path}
          icon={Folder}
          label={baseName(path)}
          hint={shortPath(path, home)}
          checked={path === project}
          onSelect={() => onChoose(path)}
        />
      ))}
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Item className="menu-item" onSelect={onPick}>
        <FolderPlus size={15} /> Choose folder…
      </DropdownMenu.Item>
      <DropdownMenu.Item className="menu-item" onSelect={() => showProjectSettings(project)}>
        <FolderCog size={15} /> Project settings…
      </DropdownMenu.Item>
    </Menu>
  )
}
