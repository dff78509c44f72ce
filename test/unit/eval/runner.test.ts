import { expect, onTestFinished, test, vi } from 'vitest'
import type { Step } from '../../eval/agents/agent.ts'
import { Stopwatch } from '../../eval/stopwatch.ts'
import { answerOf, isLooping } from '../../eval/transcript.ts'

const turn = (path: string, text: string): Step[] => [
  { type: 'reply', text: '', calls: [{ name: 'read', arguments: { path } }] },
  { type: 'result', text },
]

test('a task is not charged for time in which the run was suspended', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  let slept = 0
  using stopwatch = new Stopwatch(
    () => {},
    () => performance.now() + slept,
  )
  vi.advanceTimersByTime(2000)
  slept = 3_600_000
  vi.advanceTimersByTime(1000)
  expect(stopwatch.seconds).toBe(3)
})

test('an agent is looping only when four turns in a row are the same in call and result', () => {
  const three = [...turn('a', 'x'), ...turn('a', 'x'), ...turn('a', 'x')]
  expect(isLooping(three)).toBe(false)
  expect(isLooping([...three, ...turn('a', 'y')])).toBe(false)
  expect(isLooping([...three, ...turn('b', 'x')])).toBe(false)
  expect(isLooping([...turn('b', 'x'), ...three, ...turn('a', 'x')])).toBe(true)
})

test('only a last reply with no call is an answer', () => {
  const said: Step = { type: 'reply', text: '42', calls: [] }
  expect(answerOf([...turn('a', 'x'), said])).toBe('42')
  expect(answerOf([said, ...turn('a', '42')])).toBe('')
})
