/** The licences of all that a package holds, in one file. Electron's and Chromium's are files of their own. */
import { globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { llamaCpp, root } from '../setup/paths.ts'

interface Notice {
  name: string
  version?: string
  identifier?: string
  text?: string
}

const read = (path: string): string => readFileSync(path, 'utf8')

function licenceIn(folder: string): string {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
    .map(({ name }) => read(join(folder, name)).trim())
    .join('\n\n')
}

function noticeOf(folder: string): Notice {
  const { name, version, license } = JSON.parse(read(join(folder, 'package.json')))
  return { name, version, identifier: license?.type ?? license, text: licenceIn(folder) }
}

function packagesIn(folder: string): string[] {
  return globSync(['node_modules/[!@]*/package.json', 'node_modules/@*/*/package.json'], { cwd: folder })
    .map((manifest) => dirname(join(folder, manifest)))
    .flatMap((found) => [found, ...packagesIn(found)])
}

export function writeNotices(resources: string): void {
  const [nodeLicence] = globSync('node_modules/node/node_modules/node-*/LICENSE', { cwd: root })
  const bundled: string[] = JSON.parse(read(join(root, 'out', 'renderer', 'bundled.json')))
  const notices: Notice[] = [
    {
      name: 'Node.js',
      version: process.versions.node,
      identifier: 'MIT',
      text: nodeLicence
        ? read(join(root, nodeLicence))
        : `See https://github.com/nodejs/node/blob/${process.version}/LICENSE`,
    },
    { name: 'llama.cpp', identifier: 'MIT', text: licenceIn(llamaCpp) },
    ...packagesIn(join(resources, 'app.asar.unpacked')).map(noticeOf),
    ...bundled.map((folder) => noticeOf(join(root, folder))),
  ]
  const sections = notices.map(({ name, version, identifier, text }) =>
    [[name, version, identifier && `(${identifier})`].filter(Boolean).join(' '), text?.trim()]
      .filter(Boolean)
      .join('\n\n'),
  )
  const text = ['Flotilla holds the following software.', ...new Set(sections.sort())].join(
    `\n\n${'-'.repeat(80)}\n\n`,
  )
  writeFileSync(join(resources, 'THIRD-PARTY-NOTICES.txt'), `${text}\n`)
}
