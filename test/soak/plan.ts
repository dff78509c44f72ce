import type { Random } from './random.ts'

/** Whom each kind of kill ends, and when. A write lasts milliseconds, so chance alone would seldom strike one. */
export const KINDS = {
  app: 'the app, at any moment',
  'app-write': 'the app, as it writes a file',
  'app-command': 'the app, as a command runs',
  'app-prompt': 'the app, as it accepts a prompt',
  'app-drop': 'the app, as it takes in an image',
  'app-start': 'the app, as it starts',
  'app-recovery': 'the app, as it recovers',
  engine: 'the engine, at any moment',
  'engine-load': 'the engine, as it loads',
  'engine-save': 'the engine, as it saves state',
} as const

export type Kind = keyof typeof KINDS

/** Kills that go together: a start follows the app's death, and a load the engine's. */
const EVERY_KIND: Kind[][] = [
  ['app'],
  ['app-write'],
  ['app-drop'],
  ['app-prompt'],
  ['app-write', 'app-recovery'],
  ['app-command', 'app-start'],
  ['engine', 'engine-load', 'engine-save', 'app'],
]

/** The app starts in a quarter of the time that an engine does, so most kills are the app's. */
const MORE: Kind[][] = [
  ['app'],
  ['app-write'],
  ['app-command'],
  ['app-prompt'],
  ['app', 'app-recovery', 'app-start'],
]

/** The first round has so many kills, with every kind among them. */
export const FIRST_ROUND: number = EVERY_KIND.flat().length

/** All is checked again after every kill, so each round has new folders before that grows slow. */
export function planRounds(kills: number, random: Random): Kind[][] {
  const rounds: Kind[][] = []
  for (let left = kills; left > 0; left -= rounds.at(-1)?.length ?? 0) {
    // A first start has nothing to recover, but it makes the database.
    const round: Kind[] =
      rounds.length === 0
        ? random.shuffled(EVERY_KIND).flat()
        : ['app-recovery', ...random.shuffled([...EVERY_KIND, ...MORE]).flat()]
    rounds.push(round.slice(0, left))
  }
  return rounds
}
