import type { CommandType } from '../../shared/commands.ts'
import type { TaskWindow } from '../../shared/events.ts'
import type { Core } from '../core.ts'
import { listInstructions, listSkills } from '../extensions/listing.ts'
import { deleteMemory, loadMemories, saveMemory } from '../extensions/memory.ts'
import { chooseMemory, placesOf } from '../fleet/briefing.ts'
import type { Handlers } from './ipc.ts'

type Served = Extract<CommandType, `${'instructions' | 'skills' | 'memory'}.${string}`>

export function briefingCommands({ fleet }: Core): Pick<Handlers, Served> {
  function lastWindow(): TaskWindow | null {
    const states = fleet.sessions().map(({ log }) => log.state)
    return states.sort((a, b) => b.activeAt - a.activeAt).find(({ window }) => window)?.window ?? null
  }
  return {
    'instructions.list': ({ project }) => listInstructions(fleet.places(project), lastWindow()),
    'skills.list': ({ project, session }) =>
      listSkills(session === null ? fleet.places(project) : placesOf(fleet.get(session))),
    'memory.list': ({ project }) => loadMemories(fleet.places(project)),
    'memory.save': async ({ project, ...draft }) => void (await saveMemory(fleet.places(project), draft)),
    'memory.delete': ({ project, scope, name }) => deleteMemory(fleet.places(project), scope, name),
    'memory.choose': ({ session, name, use }) => chooseMemory(fleet.get(session), name, use),
  }
}
