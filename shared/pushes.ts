import type { ApiPush } from './api.ts'
import type { Ask } from './asks.ts'
import type { AttachmentPush } from './attachment-commands.ts'
import type { Job, LoggedEvent, Progress } from './events.ts'
import type { Facts } from './facts.ts'
import type { LibraryState } from './library.ts'
import type { TrialPush } from './limit-commands.ts'
import type { CatalogueModel, Download, EngineStatus, ModelChoice, ModelInMemory } from './models.ts'
import type { SessionRow } from './rail.ts'
import type { SessionState } from './session-state.ts'
import type { Settings } from './settings.ts'
import type { StoreProblem } from './store-problem.ts'
import type { TranscriptPage } from './transcript.ts'

/** An open ask of a descendant. It is answered with that session's id. */
export interface ChildAsk {
  session: string
  title: string
  ask: Ask
}

/** One of the tools that a session's kind and parent leave it. */
export interface ToolSwitch {
  name: string
  on: boolean
}

export interface AppState {
  /** Oldest first. */
  rows: SessionRow[]
  settings: Settings
  /** Why `config.yaml` cannot be used, if it cannot. No task starts until it is mended. */
  settingsError: string | null
  storeProblem: StoreProblem | null
  /** Of the app's model. */
  engine: EngineStatus
  inMemory: ModelInMemory[]
  /** What a session may choose: the models used before, and those downloaded. */
  modelOptions: ModelChoice[]
  catalogue: CatalogueModel[]
  download: Download | null
  library: LibraryState
  /** The new-session screen's draft, or in the quick box that one's. */
  draft: string
  /** The session that was open when the app last ran. */
  lastOpen: string | null
  /** What this window is: the main one, one session's own, or the quick box. */
  window: { kind: 'main' | 'quick' } | { kind: 'session'; session: string }
  paused: boolean
  /** Why the quick box's shortcut does not work, if it does not. */
  shortcutError: string | null
  platform: 'darwin' | 'win32' | 'linux'
  /** The user's home folder, for shortening paths. */
  home: string
}

/** What a native menu or the tray asks of the window. */
export type MenuAction =
  | 'new-session'
  | 'settings'
  | 'stop'
  | 'next-session'
  | 'previous-session'
  | 'toggle-inspector'
  | 'next-attention'
  | 'palette'
  | 'search'
  | 'open-window'
  | 'rename'
  | 'pin'
  | 'archive'
  | 'delete'
  | 'fresh-start'
  | 'fork'
  | 'limits'
  | 'compact'
  | 'project'
  | 'usage'
  | 'export-markdown'
  | 'export-json'

export type Push =
  /** The whole state after `app.sync`, then only the parts that change. */
  | { type: 'app'; state: Partial<AppState> }
  /** One row that is new or changed. */
  | { type: 'row'; row: SessionRow }
  | { type: 'row-removed'; id: string }
  /** The open session so far. The pushes that name a `session` follow for that session alone. */
  | {
      type: 'session'
      session: string
      state: SessionState
      /** The last page of its transcript. */
      items: TranscriptPage['items']
      earlier: TranscriptPage['earlier']
      facts: Facts
      progress: Progress | null
      jobs: Job[]
      childAsks: ChildAsk[]
      tools: ToolSwitch[]
      draft: string
    }
  | { type: 'event'; session: string; event: LoggedEvent }
  | { type: 'progress'; session: string; progress: Progress | null }
  | { type: 'jobs'; session: string; jobs: Job[] }
  | { type: 'child-asks'; session: string; childAsks: ChildAsk[] }
  | { type: 'tools'; session: string; tools: ToolSwitch[] }
  | TrialPush
  | AttachmentPush
  /** An MCP server's entry, state or tools. */
  | { type: 'mcp-changed' }
  | ApiPush
  /** A hook, a bundle or a project's trust has changed. */
  | { type: 'extensions-changed' }
  /** Another window has saved the draft of the open session. */
  | { type: 'draft'; session: string; text: string }
  /** About the open session, unless it names a `target`. A new session may be given its `folder`. */
  | { type: 'menu'; action: MenuAction; target?: string; folder?: string }
  /** A short message for the user. */
  | { type: 'notice'; text: string }
  | { type: 'navigate'; session: string; key?: string }
