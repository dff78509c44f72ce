import { expect, test } from 'vitest'
import { contextFraction, describeSpeed, describeTokens } from '../../../renderer/inspector/figures.ts'
import { describeDownload } from '../../../renderer/models/describe.ts'
import { describeProgress } from '../../../renderer/transcript/describe-progress.ts'
import {
  formatBytes,
  formatClock,
  formatCount,
  formatDuration,
  percent,
  revealHidden,
} from '../../../renderer/ui/format.ts'
import { baseName, shortPath } from '../../../renderer/ui/paths.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { statusReport } from '../../../shared/status.ts'

test('counts and sizes move to the next unit instead of reaching 1000', () => {
  expect([950, 4140, 41_000, 999_700].map(formatCount)).toEqual(['950', '4.1k', '41k', '1M'])
  expect([0, 999_700, 2_740_000_000].map(formatBytes)).toEqual(['0 B', '1 MB', '2.74 GB'])
})

test('times are never negative, and a thought never takes 0 s', () => {
  expect([-5, 192_000, 3_723_000].map(formatClock)).toEqual(['0:00', '3:12', '1:02:03'])
  expect([20, 59_700, 125_000, 4_200_000].map(formatDuration)).toEqual([
    '1 s',
    '1 min',
    '2 min 5 s',
    '1 h 10 min',
  ])
})

test('100% means all of it', () => {
  expect([0.29, 0.999, 1.2, Number.NaN].map(percent)).toEqual([29, 99, 100, 0])
})

test('characters that could disguise a command are spelled out', () => {
  expect(revealHidden('ls\r\u202erm\n\tпапка')).toBe('ls\\u{d}\\u{202e}rm\n\tпапка')
})

test('only the home folder itself becomes a tilde', () => {
  expect(shortPath('/home/ana/shop', '/home/ana')).toBe('~/shop')
  expect(shortPath('/home/anabel', '/home/ana')).toBe('/home/anabel')
  expect(['C:\\code\\shop\\', '/'].map(baseName)).toEqual(['shop', '/'])
})

test('a figure that nobody reported is unknown, never 0', () => {
  const report = statusReport(EMPTY_SESSION, { now: 0, deadline: null, maxTurns: null, machine: null })
  expect(describeTokens(report.tokens)).toBeNull()
  expect(describeSpeed(EMPTY_SESSION, null)).toBeNull()
  expect(contextFraction(report.context)).toBeNull()
  const tokens = { ...report.tokens, input: 40_000, output: 1000 }
  expect(describeTokens({ ...tokens, cached: 'unknown' })).toBe('41k')
  expect(describeTokens({ ...tokens, cached: 37_200 })).toBe('41k · 93% kept')
})

test('the running turn’s speed comes before the last turn’s', () => {
  const state = { ...EMPTY_SESSION, tokensPerSecond: 31.2 }
  expect(describeSpeed(state, { phase: 'waiting' })).toBe('31 tokens/s')
  expect(describeSpeed(state, { phase: 'generating', tokens: 9, tokensPerSecond: 8.04, tool: null })).toBe(
    '8.0 tokens/s',
  )
})

test('a wait gives the figures that are known and no others', () => {
  expect(describeProgress({ phase: 'reading', done: 500, total: 2000 })).toEqual({
    label: 'Reading the prompt',
    detail: '500 of 2,000 tokens',
    fraction: 0.25,
  })
  expect(describeProgress({ phase: 'reading', done: null, total: null }).detail).toBeNull()
  const download = { id: 'm', state: 'downloading', done: 1e9, bytesPerSecond: 2e7 } as const
  expect(describeDownload({ ...download, total: 2e9 })).toBe('1 GB of 2 GB · 20 MB/s · 50 s left')
  expect(describeDownload({ ...download, total: null })).toBe('1 GB · 20 MB/s')
})
