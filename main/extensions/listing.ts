/** Instructions and skills as their pages list them. */

import { basename } from 'node:path'
import type { SkillEntry } from '../../shared/briefing.ts'
import type { TaskWindow } from '../../shared/events.ts'
import type { ExtensionEntry } from '../../shared/extensions.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import { formatNumber } from '../../shared/wording.ts'
import { fitInstructions, skillLine } from './briefing-notes.ts'
import { loadInstructions } from './instructions.ts'
import { type Places, workingFolder } from './places.ts'
import { loadSkills } from './skills.ts'

/** The cost is that in `window`, which is known once a task has run. */
export async function listInstructions(places: Places, window: TaskWindow | null): Promise<ExtensionEntry[]> {
  const [files, folder] = await Promise.all([loadInstructions(places), workingFolder(places)])
  const fitted = fitInstructions(files, { budget: window?.budget ?? Infinity, folder, tools: ['read'] })
  return files.map((file) => {
    const entry = {
      id: file.path,
      name: basename(file.path),
      source: file.path,
      scope: file.scope,
      state: file.state,
    }
    if (file.state !== 'loaded') return { ...entry, tokens: null, note: file.note }
    const { text = file.text, cut } = fitted.find(({ path }) => path === file.path) ?? {}
    const where = window ? `In a window of ${formatNumber(window.window)}` : 'In any window'
    const note =
      cut &&
      `The whole file is ${formatNumber(estimateTokens(file.text))} tokens. ${where}, a session is given ${formatNumber(cut.kept)} of its ${formatNumber(cut.lines)} lines, and told how to read the rest.`
    return { ...entry, tokens: estimateTokens(text), ...(note && { note }) }
  })
}

export async function listSkills(places: Places): Promise<SkillEntry[]> {
  const [skills, folder] = await Promise.all([loadSkills(places), workingFolder(places)])
  return skills.map((skill) => {
    const { name, path, scope, bundle, state } = skill
    const entry = { id: path, name, source: path, scope, bundle, state }
    if (skill.state !== 'loaded') return { ...entry, tokens: null, command: false, note: skill.note }
    const { description, command, argumentHint, listed, body } = skill
    const tokens = listed ? estimateTokens(skillLine(skill, folder)) : 0
    const note = `${listed ? '' : 'Only you can call it. '}Using it adds ${formatNumber(estimateTokens(body))} tokens.`
    return { ...entry, description, command, argumentHint, tokens, note }
  })
}
