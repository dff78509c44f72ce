import { availableParallelism } from 'node:os'
import type { ImageAttachment } from '../../shared/attachments.ts'
import { messageOf } from '../../shared/errors.ts'
import type { Settings } from '../../shared/settings.ts'
import { ONLY_TEXT, type VisionModel, type VisionStatus } from '../../shared/vision.ts'
import type { SystemMemory } from '../engine/memory/system-memory.ts'
import { runIsolated } from '../isolate/isolate.ts'
import type { Findings, ImageSource, ReadRequest } from '../kernel/images.ts'
import { Readings } from './readings.ts'
import type { SessionAttachments } from './session-attachments.ts'
import type { ImageStore } from './store.ts'
import { findServer } from './vision/find-server.ts'
import { planVision } from './vision/plan.ts'
import { VisionServer } from './vision/server.ts'

/** What describing an image needs of the process that owns the fleet. */
export interface VisionHost {
  /** The models that have a projector. `own` is the session's file, which may not be in the library. */
  models(own: string | null): Promise<VisionModel[]>
  memory(): Promise<SystemMemory>
  /** Where the server is looked for. By default the process's own. */
  env?: NodeJS.ProcessEnv
}

type Choice = Pick<Settings, 'model' | 'endpoint' | 'vision_model' | 'threads' | 'gpu' | 'flash_attention'>

const DESCRIBE = 'Describe this image briefly.'
const OCR = 'OCR'
const MAX_AUTO_THREADS = 8

/** Reads images for every session: their text by OCR, and the rest by a vision model where there is one. */
export class ImageReader {
  readonly readings: Readings
  readonly #host: VisionHost | undefined
  readonly #server = new VisionServer()

  constructor(dataDir: string, images: ImageStore, host?: VisionHost) {
    this.readings = new Readings(dataDir)
    this.#host = host
    images.onRemove((hash) => this.readings.erase(hash))
  }

  /** `projects` are the folders that agents write in. */
  async status(choice: Choice, projects: string[]): Promise<VisionStatus> {
    const own = choice.endpoint === null ? choice.model : null
    const [models = [], memory, server] = await Promise.all([
      this.#host?.models(own),
      this.#host?.memory(),
      findServer(projects, this.#host?.env),
    ])
    const plan = planVision({
      setting: choice.vision_model,
      own,
      models,
      server,
      available: memory?.available ?? 0,
      running: this.#server.model,
    })
    return { plan, server, models }
  }

  /** One task's way to its session's images. */
  sourceFor(attachments: SessionAttachments, choice: Choice, projects: string[]): ImageSource {
    return {
      dataUrl: async (image) => dataUrlOf(image, await attachments.read(image)),
      read: async (request) => {
        const findings: Findings = { text: null, seen: null, by: [], problems: [] }
        const attempt = (what: string, step: () => Promise<void>): Promise<void> =>
          step().catch((error: unknown) => {
            request.signal.throwIfAborted()
            findings.problems.push(`${request.image.name} ${what}. ${messageOf(error)}`)
          })
        await attempt('cannot be read', async () => {
          const bytes = await attachments.read(request.image)
          await attempt('got no OCR', async () =>
            this.#readText((await attachments.readLarge(request.image)) ?? bytes, request, findings),
          )
          await attempt('was not described, so the model has only its text', () =>
            this.#look(bytes, request, findings, choice, projects),
          )
        })
        return findings
      },
    }
  }

  close(): Promise<void> {
    return this.#server.close()
  }

  async #readText(bytes: Buffer, { image, signal, onStep }: ReadRequest, findings: Findings): Promise<void> {
    findings.text = await this.readings.once({ hash: image.hash, reader: OCR, question: null }, () => {
      onStep('text', null)
      return runIsolated(
        'read-image-text',
        { bytes },
        {
          doing: 'Reading its text',
          signal,
          timeoutMs: 120_000,
          onProgress: ({ done, total }) => onStep('text', done / total),
        },
      )
    })
    findings.by.push(OCR)
  }

  async #look(
    bytes: Buffer,
    { image, question, signal, onStep }: ReadRequest,
    findings: Findings,
    choice: Choice,
    projects: string[],
  ): Promise<void> {
    const { plan } = await this.status(choice, projects)
    if (plan.model === null) {
      if (plan.lack !== 'off') findings.problems.push(`${ONLY_TEXT} ${plan.why}`)
      return
    }
    const { name, path, projector, bytes: size } = plan.model
    const options = {
      program: plan.server.path,
      model: path,
      projector,
      threads:
        choice.threads === 'auto' ? Math.min(availableParallelism(), MAX_AUTO_THREADS) : choice.threads,
      gpu: choice.gpu,
      flashAttention: choice.flash_attention,
    }
    const reader = JSON.stringify([path, projector, size])
    findings.seen = await this.readings.once({ hash: image.hash, reader, question }, () =>
      this.#server.ask(options, {
        image,
        dataUrl: dataUrlOf(image, bytes),
        question: question ?? DESCRIBE,
        signal,
        onStep: (step) => onStep(step, null),
      }),
    )
    findings.by.push(name)
  }
}

function dataUrlOf({ mime }: ImageAttachment, bytes: Buffer): string {
  return `data:${mime};base64,${bytes.toString('base64')}`
}
