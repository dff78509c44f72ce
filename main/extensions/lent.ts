import { homedir } from 'node:os'
import { isWithin, realPath } from '../workspace/paths.ts'
import { loadInstructions } from './instructions.ts'
import { type Places, workingFolder } from './places.ts'
import { loadSkills } from './skills.ts'

/** What a session may read unasked outside its project: the folders of its skills, and its instruction files. */
export async function lentPaths(places: Places): Promise<string[]> {
  const [skills, files, folder, ...guarded] = await Promise.all([
    loadSkills(places),
    loadInstructions(places),
    workingFolder(places),
    realPath(places.dataDir),
    realPath(homedir()),
  ])
  return [
    ...skills.flatMap((skill) => (skill.state === 'loaded' ? skill.folder : [])),
    ...files.flatMap((file) => (file.state === 'loaded' ? file.real : [])),
  ].filter((path) => !(folder && isWithin(folder, path)) && !guarded.some((each) => isWithin(path, each)))
}
