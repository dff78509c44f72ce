import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { CREDENTIALS, prepareSigning } from '../../../build/package/signing.ts'
import { root } from '../../../build/setup/paths.ts'
import { scratch } from './scratch.ts'

interface Step {
  name?: string
  if?: string
  run?: string
  env?: Record<string, string>
}

const readYaml = (path: string) => parse(readFileSync(join(root, path), 'utf8'))
const builder = readYaml('electron-builder.yml')
const { jobs } = readYaml('.github/workflows/release.yml')
const SYSTEMS = { Linux: 'linux', macOS: 'darwin', Windows: 'win32' } as const
const ALL = Object.values(CREDENTIALS).flat()

/** The workflow's conditions are all comparisons of text, joined by && or ||. */
function holds(condition: string | undefined, context: Record<string, string>): boolean {
  const compare = (text: string): boolean => {
    const [, name = '', sign, value] = /^(\S+) ([=!])= '(.*)'$/.exec(text) ?? []
    expect(context).toHaveProperty([name])
    return (context[name] === value) === (sign === '=')
  }
  return condition?.split(' || ').some((all) => all.split(' && ').every(compare)) ?? true
}

/** The packaging step's environment, as GitHub makes it: a secret that is not set is empty. */
function packagingEnv(os: keyof typeof SYSTEMS, ref: 'tag' | 'branch', secrets: string[]): NodeJS.ProcessEnv {
  const steps = (jobs.package.steps as Step[]).filter(
    (step) => step.run === 'npm run package' && holds(step.if, { 'runner.os': os, 'github.ref_type': ref }),
  )
  expect(steps).toHaveLength(1)
  const fill = (value: string): string =>
    value.replace(/\$\{\{ secrets\.(\w+) \}\}/, (_whole, name) => (secrets.includes(name) ? name : ''))
  return Object.fromEntries(Object.entries(steps[0]?.env ?? {}).map(([name, value]) => [name, fill(value)]))
}

test.each([
  ['macOS', 'every', true, true, ALL],
  ['macOS', "only the certificate's", true, false, CREDENTIALS.mac],
  ['macOS', "only Windows's", false, false, CREDENTIALS.windows],
  ['Windows', "the certificate's", true, false, CREDENTIALS.windows],
  ['Windows', "Azure's", true, false, CREDENTIALS.azure],
  ['Windows', "only macOS's", false, false, CREDENTIALS.mac],
  ['Linux', 'every', false, false, ALL],
] as const)(
  'a tag on %s with %s secret is signed: %s, notarised: %s',
  async (os, _which, signed, notarised, secrets) => {
    const env = packagingEnv(os, 'tag', [...secrets])
    const { config, ...plan } = prepareSigning(SYSTEMS[os], env)
    expect(plan).toEqual({ signed, notarised })
    expect(config.forceCodeSigning).toBe(signed)
    for (const [name, value] of Object.entries(env)) expect(value).toBe(name)

    const { validateConfiguration } = createRequire(import.meta.resolve('electron-builder'))(
      'app-builder-lib/out/util/config/config',
    )
    for (const each of [builder, config]) await validateConfiguration(each, { isEnabled: false })
  },
)

test('only a tag gets a secret, or makes a release', () => {
  for (const os of ['Linux', 'macOS', 'Windows'] as const) expect(packagingEnv(os, 'branch', ALL)).toEqual({})
  const others = (jobs.package.steps as Step[]).filter(({ run }) => run !== 'npm run package')
  expect(JSON.stringify([others, jobs.package.env, jobs.release])).not.toContain('secrets.')
  expect(['branch', 'tag'].map((ref) => holds(jobs.release.if, { 'github.ref_type': ref }))).toEqual([
    false,
    true,
  ])
})

test('a part of a set of secrets stops the build, and names what is missing', () => {
  const prepare = (secrets: string[]) => () => prepareSigning('darwin', packagingEnv('macOS', 'tag', secrets))
  expect(prepare([...CREDENTIALS.mac, 'APPLE_ID'])).toThrow(
    'Set APPLE_APP_SPECIFIC_PASSWORD, APPLE_TEAM_ID too',
  )
  expect(prepare(CREDENTIALS.notary)).toThrow('Set CSC_LINK, CSC_KEY_PASSWORD too')
})

test('a tag that is not the version stops the build', async () => {
  const { run = '' } = (jobs.package.steps as Step[]).find(({ name }) => name?.includes('the tag')) ?? {}
  const cwd = scratch({ 'package.json': '{"version": "1.2.3"}' })
  const status = async (GITHUB_REF_NAME: string): Promise<unknown> =>
    (await execa('bash', ['-ec', run], { cwd, env: { GITHUB_REF_NAME }, reject: false })).exitCode
  expect([await status('v1.2.3'), await status('v1.2.4')]).toEqual([0, 1])
})

test('every system has a portable archive, and the installer needs no administrator', () => {
  for (const system of ['mac', 'win', 'linux']) expect(builder[system].target.join()).toMatch(/zip|tar\.gz/)
  expect(builder.nsis).toMatchObject({ oneClick: true, perMachine: false, packElevateHelper: false })
})
