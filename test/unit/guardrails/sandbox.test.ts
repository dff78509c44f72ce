import fc from 'fast-check'
import { expect, test } from 'vitest'
import { explainRefusal } from '../../../main/guardrails/sandbox/availability.ts'
import { findObstacle } from '../../../main/guardrails/sandbox/obstacles.ts'
import { planFor } from '../../../main/guardrails/sandbox/plan.ts'
import { profileOf } from '../../../main/guardrails/sandbox/seatbelt.ts'
import { sandboxVariables } from '../../../main/guardrails/sandbox/variables.ts'
import { sightOf } from '../../../main/guardrails/sandbox/view.ts'
import { allowancesSchema, NO_ALLOWANCES } from '../../../shared/sandbox.ts'
import { createBench } from '../tools/bench.ts'

async function macPlan() {
  const { root, project, dataDir, put } = createBench()
  put('.git/config', '[core]\n\thooksPath = .husky/_\n[include]\n\tpath = ../shared.gitconfig\n')
  put('.env', 'KEY=1')
  const setting = { project, dataDir, home: root, tmp: '/private/tmp/own', env: {}, system: [] }
  const plan = await planFor({
    ...setting,
    platform: 'darwin',
    allowances: NO_ALLOWANCES,
    isOwn: async () => false,
  })
  return { root, project, dataDir, plan }
}

test('the view follows hooks and config to where the repository keeps them', async () => {
  const { project, plan } = await macPlan()
  const paths = [
    'src/a.ts',
    '.git/index',
    '.git/hooks/x',
    '.husky/_/x',
    'shared.gitconfig',
    '.flotilla/x',
    '.env',
  ]
  expect(paths.map((path) => sightOf(plan.view, `${project}/${path}`)).join(' ')).toBe(
    'write write read read read read hidden',
  )
})

test("macOS's profile denies by default, and closes a path after it opens the folder around it", async () => {
  const { root, project, dataDir, plan } = await macPlan()
  const profile = profileOf(plan.view, false)
  const writing = (verdict: string, path: string): number =>
    profile.indexOf(`(${verdict} file-write* network-bind network-outbound (subpath "${path}"))`)
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)\n/)
  expect(writing('allow', project)).toBeGreaterThan(0)
  for (const name of ['.git/config', '.git/hooks', '.git/commondir', '.flotilla'])
    expect(writing('deny', `${project}/${name}`)).toBeGreaterThan(writing('allow', `${project}/.git`))
  for (const path of [dataDir, `${root}/.ssh`, `${root}/Library/Keychains`, `${project}/.env`])
    expect(profile).toContain(`(deny file-read-data (subpath "${path}"))`)
  expect(profile).toContain(`(deny file-write-unlink (literal "${project}/.git"))`)
  expect(profile).not.toMatch(/"\*:\*"|SecurityServer|launchservicesd/)
  expect(profileOf(plan.view, true)).toContain('(remote ip "*:*")')
})

test("no path can add a rule to macOS's profile", () => {
  const shape = (name: string): string =>
    profileOf([{ path: `/${name}x`, sight: 'write', type: 'folder' }], false).replace(
      /"(\\.|[^"\\])*"/g,
      '""',
    )
  const name = fc.string({ unit: fc.constantFrom('"', '\\', '(', ')', '\n', ';', ' ', 'я', 'n') })
  fc.assert(
    fc.property(name, (text) => shape(text) === shape('plain')),
    { seed: 7 },
  )
})

test('variables that look secret or lead to the desktop are left out, and their look-alikes stay', () => {
  const gone =
    'GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD openai_api_key SSH_AUTH_SOCK DISPLAY https_proxy'.split(
      ' ',
    )
  const kept = 'PATH GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM KEYBOARD GOPATH GIT_CONFIG_KEY_0'.split(' ')
  const given = {
    ...Object.fromEntries([...gone, ...kept].map((name) => [name, 'x'])),
    DB: 'pg://u:p@localhost/shop',
  }
  const { env } = sandboxVariables(given, NO_ALLOWANCES, '/tmp')
  expect(Object.keys(given).filter((name) => name in env)).toEqual(kept)
})

test.for<[string, string, boolean, string | undefined]>([
  ['npm i x', 'npm error code EAI_AGAIN', true, 'network'],
  ['git pull | tail', 'fatal: Could not resolve host: example.com', false, 'network'],
  [
    'git config a.b c',
    'error: could not write config file .git/config: Device or resource busy',
    true,
    'git',
  ],
  ['git commit', 'error: gpg failed to sign the data', true, 'secret'],
  ['ls', 'bwrap: No permissions to create new namespace', true, 'start'],
  ['npm test', 'Error: set API_TOKEN', true, 'secret'],
  ['cat .env', '', false, 'secret'],
  ['cat .env.example', '', false, undefined],
  ['grep EROFS log', 'EROFS', false, undefined],
  ['npm test', '1 test failed', true, undefined],
  ['npm ci', 'getaddrinfo ENOTFOUND example.com', true, 'network'],
  ['make test', "ModuleNotFoundError: No module named 'cart'", true, undefined],
  ['make test', "FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'", true, undefined],
  ['make test', "NameError: name 'numberOfSteps' is not defined", true, undefined],
  ['make test', 'FAIL markDeviceBusy', true, undefined],
  ['make test', 'cat: vite.config.ts: No such file or directory', true, undefined],
])('%j printing %j (failed: %s) met the obstacle %s', ([command, output, failed, obstacle]) => {
  const plan = { network: false, secrets: ['/shop/.env'], withheld: ['API_TOKEN'] }
  expect(findObstacle({ command, output, failed }, plan, 'linux')?.obstacle).toBe(obstacle)
})

test.for([
  ['appArmor', 'AppArmor'],
  ['container', 'container'],
  ['namespacesOff', 'namespaces'],
] as const)("a refusal under %s names its cause, the sandbox's own words and a remedy", ([fact, cause]) => {
  const facts = {
    platform: 'linux',
    appArmor: false,
    container: false,
    namespacesOff: false,
    [fact]: true,
  } as const
  const { reason, remedy } = explainRefusal('bwrap: setting up uid map: Permission denied\n', facts)
  expect(reason).toMatch(new RegExp(`${cause}.*uid map: Permission denied`))
  expect(remedy).toContain(cause)
})

test.for(['build', '', '~root', '/a\0b'])('a project cannot allow the path %j', (path) => {
  expect(allowancesSchema.safeParse({ ...NO_ALLOWANCES, writable: [path] }).success).toBe(false)
})
