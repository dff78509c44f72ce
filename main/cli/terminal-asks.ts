import { createInterface, type Interface } from 'node:readline'
import { describeGrant, type Grant } from '../../shared/approvals.ts'
import { type Ask, type AskAnswer, askAnswerSchema } from '../../shared/asks.ts'
import { revealHidden } from '../../shared/hidden-characters.ts'
import { printable } from './plain-text.ts'

const NOBODY: AskAnswer = {
  kind: 'refuse',
  reason: 'Flotilla runs with no terminal, so there is nobody to ask.',
}

interface OpenAsk {
  session: string
  /** The title of the descendant that asks. */
  child: string | undefined
  ask: Ask
}

type Send = (answer: { session: string; askId: string; answer: AskAnswer }) => void

/** Puts asks to the person at the terminal, one at a time. With no terminal, the answer is no. */
export class TerminalAsks {
  readonly #send: Send
  /** The first is the one on the screen. */
  #waiting: OpenAsk[] = []
  /** Lines that came while a question was on the screen. */
  #held: string[] = []
  #lines: Interface | null = null

  constructor(send: Send) {
    this.#send = send
  }

  get asking(): boolean {
    return this.#waiting.length > 0
  }

  /** Writes a line, but never into a question: a child can ask while its parent works on. */
  say(line: string): void {
    if (this.asking) this.#held.push(line)
    else write(`${line}\n`)
  }

  open(open: OpenAsk): void {
    if (this.#waiting.push(open) === 1) this.#askNext()
  }

  /** Takes back an ask that was answered in the window, or whose task has ended. */
  withdraw(askId: string, answer: AskAnswer | null): void {
    const shown = this.#waiting[0]?.ask.id === askId
    this.#waiting = this.#waiting.filter(({ ask }) => ask.id !== askId)
    if (!shown) return
    write(answer === null ? '\n' : '\nAnswered in the app.\n')
    this.#askNext()
  }

  close(): void {
    if (this.asking) write('\n')
    this.#waiting = []
    this.#askNext()
    this.#lines?.close()
  }

  #askNext(): void {
    for (const line of this.#held.splice(0)) write(`${line}\n`)
    const [next] = this.#waiting
    if (next === undefined) return
    if (!process.stdin.isTTY || process.stdin.readableEnded) {
      this.#answer(() => NOBODY)
      return
    }
    // Not in terminal mode, so that Ctrl+C stays a signal. It reads on between asks, so a late "y" approves nothing.
    this.#lines ??= createInterface({ input: process.stdin, terminal: false })
      .on('line', (typed) => this.#answer((ask) => answerOf(ask, typed.trim())))
      .on('error', () => undefined)
      .on('close', () => this.#answer(() => NOBODY))
    write(next.ask.kind === 'approval' ? revealHidden(printable(wording(next))) : wording(next))
  }

  #answer(answerTo: (ask: Ask) => AskAnswer): void {
    const [open] = this.#waiting
    if (open === undefined) return
    const { data: answer, error } = askAnswerSchema.safeParse(answerTo(open.ask))
    if (answer === undefined) {
      write(`${error?.issues[0]?.message}\n> `)
      return
    }
    this.#waiting.shift()
    this.#send({ session: open.session, askId: open.ask.id, answer })
    this.#askNext()
  }
}

function write(text: string): void {
  process.stderr.write(printable(text))
}

function wording({ ask, child }: OpenAsk): string {
  const who = child === undefined ? 'The agent' : `The child "${child}"`
  const lines =
    ask.kind === 'question'
      ? [
          `${who} asks: ${ask.question}`,
          ...ask.options.map((option, index) => `  ${index + 1}. ${option}`),
          '> ',
        ]
      : [
          `${who} wants to ${ask.action}. ${ask.why}`,
          ask.diff?.patch ?? ask.command ?? ask.input,
          ...choices(ask.grant),
        ]
  return lines.filter(Boolean).join('\n')
}

function choices(grant: Grant | undefined): string[] {
  if (grant === undefined) return ['Allow? (y, n, or a reason to refuse) ']
  return [
    'Allow?',
    '  y  once',
    `  s  for this session: ${describeGrant(grant, true)}`,
    '  p  the same for this project',
    '  n  refuse, or type a reason',
    '> ',
  ]
}

function answerOf(ask: Ask, typed: string): AskAnswer {
  if (typed === '') return { kind: 'refuse' }
  if (ask.kind === 'question') return { kind: 'reply', text: ask.options[Number(typed) - 1] ?? typed }
  if (/^y(es)?$/i.test(typed)) return { kind: 'allow' }
  const scope = /^s(ession)?$/i.test(typed) ? 'session' : /^p(roject)?$/i.test(typed) ? 'project' : null
  if (scope) return ask.grant ? { kind: 'allow', scope } : { kind: 'refuse' }
  return /^no?$/i.test(typed) ? { kind: 'refuse' } : { kind: 'refuse', reason: typed }
}
