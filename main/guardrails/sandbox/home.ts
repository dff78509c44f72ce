/** The user's keys and build caches. Relative paths start at the home folder. */
import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { isAbsolute, join, resolve } from 'node:path'
import type { Environment } from '../../workspace/commands/environment.ts'

const KEYS = `
  .ssh .gnupg .aws .azure .kube .docker .oci .1password .password-store .pki .vault-token .terraform.d
  .terraformrc .pulumi/credentials.json .netrc .git-credentials .git-credential-cache .cache/git .npmrc
  .yarnrc.yml .pypirc .pgpass .my.cnf .s3cfg .boto .env .envrc .secrets .Xauthority .ICEauthority
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .m2/settings-security.xml
  .gradle/gradle.properties .composer/auth.json .nuget/NuGet .huggingface .cache/huggingface/token
  .cache/huggingface/stored_tokens .kaggle .ollama/id_ed25519 .claude .claude.json .codex .gemini
  .config/git/credentials .local/share/keyrings .local/share/kwalletd .local/share/fish .local/share/atuin
  .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .bash_history .zsh_history .python_history
  .node_repl_history .psql_history .mysql_history .mozilla .thunderbird .var/app snap
`
  .trim()
  .split(/\s+/)

const MAC_KEYS = [
  'Application Support',
  'Containers',
  'Cookies',
  'Group Containers',
  'Keychains',
  'Mail',
  'Messages',
  'Safari',
].map((name) => join('Library', name))

/** Browsers and most newer programs keep their tokens in `~/.config`, so only these build tools' parts show. */
const BUILD_SETTINGS = new Set(
  'git go pip uv pnpm yarn nvm mise asdf ruff ccache fontconfig matplotlib'.split(' '),
)

export async function keyPaths(home: string, env: Environment, platform: NodeJS.Platform): Promise<string[]> {
  const config = resolve(home, env.XDG_CONFIG_HOME || '.config')
  const settings = (await readdir(config).catch(() => [])).filter((name) => !BUILD_SETTINGS.has(name))
  const named = [
    env.GNUPGHOME,
    env.XAUTHORITY,
    env.XDG_RUNTIME_DIR,
    env.SSH_AUTH_SOCK,
    env.DOCKER_CONFIG,
    env.PASSWORD_STORE_DIR,
    env.AWS_SHARED_CREDENTIALS_FILE,
    env.GOOGLE_APPLICATION_CREDENTIALS,
    env.CARGO_HOME && join(env.CARGO_HOME, 'credentials.toml'),
    ...(env.KUBECONFIG?.split(':') ?? []),
  ]
  return [
    ...[...KEYS, ...(platform === 'darwin' ? MAC_KEYS : [])].map((path) => join(home, path)),
    ...settings.map((name) => join(config, name)),
    ...named.filter((path): path is string => path !== undefined && isAbsolute(path)),
  ]
}

interface Cache {
  /** Tells the tool where its cache is. */
  variable: string
  /** Where it is otherwise. With none, the sandbox always has one of its own. */
  folder: string | null
  /** All that may be written, where the rest holds programs or settings. */
  parts?: string[]
}

export interface Caches {
  writable: string[]
  /** Sends a tool whose cache does not exist yet to the temporary folder. */
  env: Environment
}

export function buildCaches(home: string, env: Environment, platform: NodeJS.Platform, tmp: string): Caches {
  const base = platform === 'darwin' ? 'Library/Caches' : env.XDG_CACHE_HOME || '.cache'
  const goPath = env.GOPATH?.split(':')[0] || 'go'
  const caches: Cache[] = [
    { variable: 'npm_config_cache', folder: '.npm', parts: ['_cacache', '_logs'] },
    { variable: 'YARN_CACHE_FOLDER', folder: join(base, platform === 'darwin' ? 'Yarn' : 'yarn') },
    { variable: 'PIP_CACHE_DIR', folder: join(base, 'pip') },
    // uv runs tools straight out of its cache.
    { variable: 'UV_CACHE_DIR', folder: null },
    { variable: 'GOCACHE', folder: join(base, 'go-build') },
    { variable: 'GOMODCACHE', folder: join(goPath, 'pkg/mod') },
    { variable: 'CCACHE_DIR', folder: join(base, 'ccache') },
    {
      variable: 'CARGO_HOME',
      folder: '.cargo',
      parts: ['registry', 'git', '.package-cache', '.package-cache-mutate'],
    },
  ]
  const others = [join(goPath, 'pkg/sumdb'), '.m2/repository', '.gradle/caches', '.gradle/daemon']
  const found: Caches = { writable: others.map((path) => resolve(home, path)), env: {} }
  for (const { variable, folder, parts = ['.'] } of caches) {
    const root = folder && resolve(home, env[variable] || folder)
    const paths = root ? parts.map((part) => join(root, part)) : []
    // Cargo's folder also holds its settings, which a new one would lack.
    const present = variable === 'CARGO_HOME' ? root : paths[0]
    if (present && existsSync(present)) found.writable.push(...paths)
    // Yarn 2 and later would take the variable for the project's own cache.
    else if (variable !== 'YARN_CACHE_FOLDER')
      found.env[variable] = join(tmp, '.cache', variable.toLowerCase())
  }
  return found
}
