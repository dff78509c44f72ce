/** The YAML files of projects and bundles. They are read as `config.yaml` is, and a mistake names its line. */
import { isMap, isNode, isSeq, Pair } from 'yaml'
import { FlotillaError } from '../../shared/errors.ts'
import { parseConfigDocument } from '../settings/config-document.ts'
import { keyOf, quoted, type Reading } from '../settings/config-kinds.ts'
import { decodeConfig } from '../settings/config-text.ts'

const MAX_BYTES = 1_000_000

/** Throws at the first mistake. With `listKey`, a file that is only a list counts as that key's. */
export function readYaml<Value>(
  path: string,
  bytes: Buffer,
  read: (pairs: Pair[], reading: Reading) => Value,
  listKey?: string,
): Value {
  if (bytes.length > MAX_BYTES) throw new FlotillaError('input', `${path} is larger than 1 MB.`)
  const { document, syntaxProblems, lineAt } = parseConfigDocument(decodeConfig(bytes).text)
  const { contents } = document
  const bare = listKey !== undefined && isSeq(contents)
  function fail(line: number, message: string): never {
    throw new FlotillaError('input', `${path}, line ${line}: ${message}`)
  }
  const problem = syntaxProblems.find(({ message }) => !bare || !message.includes('is not a setting'))
  if (problem) fail(problem.line, problem.message)
  return read(bare ? [new Pair(listKey, contents)] : isMap(contents) ? contents.items : [], {
    document,
    refuse: (at, message) => fail(lineAt((isNode(at) && at.range?.[0]) || 0), message),
  })
}

export function readList<Item>(
  path: string,
  bytes: Buffer,
  key: string,
  read: (pair: Pair, reading: Reading) => Item[],
): Item[] {
  const readAll = (pairs: Pair[], reading: Reading): Item[] =>
    pairs.flatMap((pair) => {
      if (keyOf(pair).toLowerCase() !== key)
        reading.refuse(
          pair.key,
          `${quoted(keyOf(pair))} does not belong here. This file has one key, ${key}.`,
        )
      return read(pair, reading)
    })
  return readYaml(path, bytes, readAll, key)
}

/** The path of `STEM.yaml` among these, also when it is spelled `.yml` or in capitals. */
export function yamlNamed(paths: Iterable<string>, stem: string): string | undefined {
  return [...paths].find((path) => path.toLowerCase().replace(/\.ya?ml$/, '.yaml') === `${stem}.yaml`)
}
