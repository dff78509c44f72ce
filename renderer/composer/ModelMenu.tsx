import { Cpu, FilePlus, Library, type LucideIcon, Server } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type ReactNode, useEffect } from 'react'
import { choiceName } from '../../shared/model-name.ts'
import { type ModelChoice, sameModel } from '../../shared/models.ts'
import { showDialog } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useApp, useStore } from '../store/store.ts'
import { dotted } from '../ui/format.ts'
import { Menu, MenuChoice } from '../ui/Menu.tsx'
import { shortPath } from '../ui/paths.ts'

interface Props {
  /** Null is the app's model. */
  model: ModelChoice | null
  onChange(model: ModelChoice | null): void
}

const iconOf = ({ endpoint }: ModelChoice): LucideIcon => (endpoint === null ? Cpu : Server)

export function ModelMenu({ model, onChange }: Props): ReactNode {
  const settings = useApp((app) => app.settings)
  const options = useApp((app) => app.modelOptions)
  const inMemory = useApp((app) => app.inMemory)
  const home = useApp((app) => app.home)
  const models = useApp((app) => app.library.models)
  const nameOf = (choice: ModelChoice): string | null =>
    (choice.endpoint === null && models?.find(({ path }) => path === choice.model)?.name) ||
    choiceName(choice)
  const open = useStore((state) => state.modelMenuOpen)
  const isChosen = (option: ModelChoice): boolean => model !== null && sameModel(option, model)
  const others = options.filter((option) => isChosen(option) || !sameModel(option, settings))
  const loaded = ({ model: path, endpoint }: ModelChoice): string | false =>
    endpoint === null && inMemory.some((other) => other.path === path && other.loaded) && 'Loaded'

  // A shortcut can leave the session while its menu is open.
  useEffect(() => () => useStore.setState({ modelMenuOpen: false }), [])

  async function pickFile(): Promise<void> {
    const reply = await send({ type: 'dialog.pick-model' })
    if (reply.ok && reply.value !== null) onChange({ model: reply.value, endpoint: null })
  }

  return (
    <Menu
      name="Session model"
      icon={iconOf(model ?? settings)}
      chosen={nameOf(model ?? settings) ?? 'No model'}
      open={open}
      onOpenChange={(modelMenuOpen) => useStore.setState({ modelMenuOpen })}
    >
      <MenuChoice
        icon={iconOf(settings)}
        label={nameOf(settings) ?? 'No model'}
        hint={dotted(loaded(settings), 'The app’s model, whichever that is')}
        checked={model === null}
        onSelect={() => onChange(null)}
      />
      {(model && !others.some(isChosen) ? [model, ...others] : others).map((option) => (
        <MenuChoice
          key={`${option.endpoint} ${option.model}`}
          icon={iconOf(option)}
          label={nameOf(option) ?? ''}
          hint={dotted(loaded(option), option.endpoint ?? shortPath(option.model ?? '', home))}
          checked={isChosen(option)}
          onSelect={() => onChange(option)}
        />
      ))}
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Item className="menu-item" onSelect={pickFile}>
        <FilePlus size={15} /> Choose a file…
      </DropdownMenu.Item>
      <DropdownMenu.Item className="menu-item" onSelect={() => showDialog('models')}>
        <Library size={15} /> Manage models…
      </DropdownMenu.Item>
    </Menu>
  )
}
