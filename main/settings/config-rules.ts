/** The `rules` key. A mistake in a rule is always an error, since a deny that silently matched nothing would be worse. */

import { type Document, isAlias, isScalar, isSeq, type Pair } from 'yaml'
import { BUILT_IN_RULES } from '../../shared/built-in-rules.ts'
import { type Rule, ruleProblem, ruleSchema, VERDICTS } from '../../shared/rules.ts'
import { nodeFor } from './config-document.ts'
import { isEmpty, keyOf, quoted, type Reading, readTools, resolved } from './config-kinds.ts'
import { listToChange, openItem, readItems, removeItem, typedText, unknownField } from './config-lists.ts'
import { nearestKey } from './nearest-key.ts'

const FIELDS = Object.keys(ruleSchema.shape)
const EXAMPLE = '- {id: no-push, command: "^git push", verdict: deny}'

export function readRules(pair: Pair, reading: Reading): Rule[] {
  return readItems(pair, reading, { noun: 'rule', example: EXAMPLE, read: readRule, problemAfter: idProblem })
}

/** Why these rules could not be read back, or null if they could. */
export function rulesProblem(rules: Rule[]): string | null {
  const problems = rules.map(
    (rule, index) => ruleProblem(rule)?.[1] ?? idProblem(rule, rules.slice(0, index)),
  )
  return problems.find((problem) => problem !== null) ?? null
}

export function addRule(document: Document, { tool, ...rule }: Rule): void {
  const { id, ...rest } = rule
  listToChange(document, 'rules').items.push(
    Object.assign(nodeFor({ id, tool: tool?.length === 1 ? tool[0] : tool, ...rest }, null), { flow: true }),
  )
}

/** Says whether there was such a rule. */
export function removeRule(document: Document, id: string): boolean {
  const list = document.get('rules', true)
  if (!isSeq(list)) return false
  const reading = { document, refuse() {} }
  const index = list.items.findIndex((item, at) => readRule(item, at, reading)?.id === id)
  if (index < 0) return false
  removeItem(list, index)
  return true
}

function idProblem({ id }: Rule, earlier: Rule[]): string | null {
  if (BUILT_IN_RULES.some((rule) => rule.id === id))
    return `${quoted(id)} is a built-in rule. Give yours another id.`
  return earlier.some((rule) => rule.id === id)
    ? `There is already a rule ${quoted(id)}. Give this one another id.`
    : null
}

function readRule(item: unknown, index: number, reading: Reading): Rule | null {
  const { node, refuse, wasRefused } = openItem(item, reading, 'rule', EXAMPLE)
  if (!node) return null

  const fields: Record<string, unknown> = { id: `rule-${index + 1}` }
  const keys = new Map<string, unknown>()
  for (const pair of node.items) {
    const field = keyOf(pair)
      .toLowerCase()
      .replace(/^tools$/, 'tool')
    if (keys.has(field)) refuse(pair.key, `${field} is set twice in this rule. Remove one of the two.`)
    keys.set(field, pair.key)
    if (field === 'tool') fields.tool = readTools(pair, { ...reading, refuse }, { known: true })
    else if (FIELDS.includes(field))
      fields[field] = readText(field, pair, { ...reading, refuse }) ?? fields[field]
    else refuse(pair.key, unknownField(pair, node.flow, 'rule', nearestKey(field, FIELDS)))
  }
  if (wasRefused()) return null
  const verdict = VERDICTS.find((each) => each === String(fields.verdict).toLowerCase())
  if (!verdict) {
    const found =
      fields.verdict === undefined
        ? 'This rule has none'
        : `${quoted(String(fields.verdict))} is none of them`
    return refuse(keys.get('verdict') ?? item, `A rule's verdict is allow, ask or deny. ${found}.`)
  }
  const { data: rule, error } = ruleSchema.safeParse({ ...fields, verdict })
  if (!rule) return refuse(item, `This rule's ${String(error.issues[0]?.path[0])} is too long.`)
  const problem = ruleProblem(rule)
  return problem ? refuse(keys.get(problem[0]) ?? item, problem[1]) : rule
}

function readText(field: string, pair: Pair, reading: Reading): string | undefined {
  const value = resolved(pair.value, reading)
  const refuse = (message: string): undefined => void reading.refuse(pair.key, message)
  if (isAlias(value)) return refuse(`${field} starts with *, so it must be in quotes.`)
  if (isEmpty(value))
    return field === 'command' || field === 'path'
      ? refuse(`${field} is empty. Give it a value, or remove it.`)
      : undefined
  if (!isScalar(value))
    return refuse(`${field} must be one text. Put it in quotes, or write a rule for each.`)
  const text = String(value.value)
  if (text.includes('\uFFFD'))
    return refuse(`${field} has characters that cannot be read. Save the file as UTF-8.`)
  // A space at the end of a regex counts.
  const plain = typedText(value)
  return field === 'command' && value.type?.startsWith('QUOTE') ? plain : plain.trim()
}
