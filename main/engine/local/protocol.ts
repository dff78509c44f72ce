/** The messages between the main process and the worker that holds llama.cpp. */
import type { ErrorData } from '../../../shared/errors.ts'
import type { FlashAttention } from '../../../shared/models.ts'
import type { ProfileName, Settings } from '../../../shared/settings.ts'
import type { Ahead, PromptSize, TurnEvent, TurnRequest, TurnResult } from '../engine.ts'
import type { Footprint, Room } from './memory-fit.ts'

export type LoadOptions = { path: string; room: Room; gpu_layers?: number } & Pick<
  Settings,
  'context' | 'slots' | 'threads' | 'gpu' | 'flash_attention' | 'profile' | 'speculation' | 'saved_state_gb'
>

export interface LoadedInfo {
  /** Equal for two models exactly when the ledger of one suits the other. */
  ledgerKey: string
  window: number
  /** The window that the model was trained with. */
  trained?: number
  /** False when it was loaded although the estimates left no room for it. */
  fits?: boolean
  slots: number
  threads: number
  device: string
  flashAttention: FlashAttention
  footprint: Footprint
  profile: ProfileName
}

/** Token ids of a frame's opening and of messages, by id. A message's ids start with its join. */
export interface LedgerEntries {
  opening: Uint32Array | null
  messages: Map<string, Uint32Array>
}

export type ToWorker =
  | { type: 'load'; options: LoadOptions; stateDir: string }
  | { type: 'turn'; request: TurnRequest; known: LedgerEntries }
  | { type: 'count'; id: string; ahead: Ahead; known: LedgerEntries }
  | { type: 'abort'; replyId: string }
  | { type: 'pause'; paused: boolean }
  /** The conversations that go first. */
  | { type: 'shown'; keys: string[] }
  /** The conversation has been erased, and none of its state may stay on disk. */
  | { type: 'forget'; key: string }
  /** Ends every turn and saves every slot. Answered by `flushed`. */
  | { type: 'flush' }

export type FromWorker =
  | { type: 'loading'; fraction: number; gpu: boolean }
  | { type: 'loaded'; info: LoadedInfo }
  | { type: 'load-failed'; error: ErrorData }
  | { type: 'counted'; id: string; size: PromptSize }
  | { type: 'count-failed'; id: string; error: ErrorData }
  | { type: 'flushed' }
  | { type: 'measured'; faster: FlashAttention['faster'] }
  | { type: 'slots'; busy: number }
  | { type: 'ledger'; frameId: string; entries: LedgerEntries }
  | { type: 'event'; replyId: string; event: TurnEvent }
  | { type: 'done'; replyId: string; result: TurnResult }
  | { type: 'failed'; replyId: string; error: ErrorData }

/** A running worker, as the main process sees it. */
export interface WorkerProcess {
  send(message: ToWorker): void
  kill(): void
}

interface WorkerListener {
  message(message: FromWorker): void
  /** `how` is a few words, such as "signal SIGSEGV". */
  exit(how: string): void
  log(text: string): void
}

export type SpawnWorker = (listener: WorkerListener) => WorkerProcess

/** Where token ids are kept between turns and between runs. */
export interface Ledger {
  read(ledgerKey: string, frameId: string, messageIds: string[]): LedgerEntries
  /** An entry that is already there stays as it is. */
  write(ledgerKey: string, frameId: string, entries: LedgerEntries): void
}
