import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import {
  GgufInsights,
  type GgufInsightsResourceRequirements,
  getLlama,
  type Llama,
  type LlamaContext,
  LlamaLogLevel,
  type LlamaModel,
  readGgufFileInfo,
} from 'node-llama-cpp'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import { sha256 } from '../../base/bytes.ts'
import { ChatTemplate } from '../profiles/chat-template.ts'
import type { Profile } from '../profiles/profile.ts'
import { selectProfile } from '../profiles/select.ts'
import { fasterOf, readTrials, trialsFile } from './flash/trials.ts'
import { type Bytes, candidateShapes, type Estimates, type Fit, fitBeside, type Shape } from './memory-fit.ts'
import type { LoadedInfo, LoadOptions } from './protocol.ts'
import { stateKeyOf } from './state/model-key.ts'
import { Vocabulary } from './vocabulary.ts'

export interface LoadedModel {
  info: LoadedInfo
  llama: Llama
  model: LlamaModel
  context: LlamaContext
  vocabulary: Vocabulary
  profile: Profile
  /** Holds this model's saved states, and what has been measured of it. */
  stateFolder: string
}

/** `onProgress` also says whether the GPU is involved, so that a crash can be put down to it. */
export async function loadModel(
  options: LoadOptions,
  stateDir: string,
  onProgress: (fraction: number, gpu: boolean) => void,
): Promise<LoadedModel> {
  let lastError = ''
  const llama = await getLlama({
    gpu: options.gpu ? 'auto' : false,
    build: 'never',
    skipDownload: true,
    progressLogs: false,
    logLevel: LlamaLogLevel.warn,
    logger(level, message) {
      if (level === LlamaLogLevel.error) lastError ||= message.trim()
      console.error(message.trim())
    },
  })
  // The library's default is at least 4, and llama.cpp all but stops with more threads than cores.
  llama.maxThreads =
    options.threads === 'auto'
      ? Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()))
      : options.threads
  const cannotLoad = (error: unknown): never => {
    throw new FlotillaError(
      'model',
      `llama.cpp cannot load ${options.path}: ${lastError || messageOf(error)}`,
    )
  }
  onProgress(0, llama.gpu !== false)
  // Reading the file twice takes seconds, and a model alone on the CPU has the same weights in any fit.
  const early =
    llama.gpu === false && options.room.neighbours === null
      ? null
      : await fitFile(llama, await readInsights(llama, options.path).catch(cannotLoad), options)
  const gpuLayers = early?.gpuLayers ?? 0
  const model = await llama
    .loadModel({
      modelPath: options.path,
      gpuLayers,
      onLoadProgress: (fraction) => onProgress(fraction, gpuLayers > 0),
    })
    .catch(cannotLoad)
  const source = model.fileInfo.metadata.tokenizer?.chat_template
  if (!source) {
    throw new FlotillaError('model', `${options.path} has no chat template. Choose a chat or instruct model.`)
  }
  const vocabulary = new Vocabulary(model)
  const template = new ChatTemplate(source, model.tokens.bosString ?? '', model.tokens.eosString ?? '')
  const profile = selectProfile(options.profile, template, vocabulary.shield)
  const fit = early ?? (await fitFile(llama, model.fileInsights, options))
  const identity = [profile.name, source, model.fileInfo.metadata.tokenizer.ggml.tokens]
  const ledgerKey = sha256(JSON.stringify(identity)).slice(0, 32)
  const stateFolder = join(stateDir, await stateKeyOf(options.path, llama, ledgerKey))
  const device = await deviceOf(model)
  const auto = options.flash_attention === 'auto'
  const faster = auto ? fasterOf(await readTrials(trialsFile(stateFolder, device, llama.maxThreads))) : null
  const { context, shape } = await createContext(model, fit, {
    ...options,
    flash_attention: faster ?? options.flash_attention,
  })
  const info: LoadedInfo = {
    ledgerKey,
    window: Math.min(shape.window, context.contextSize),
    trained: model.trainContextSize,
    fits: fit.fits,
    slots: shape.slots,
    threads: llama.maxThreads,
    device,
    flashAttention: { used: context.flashAttention === false ? 'off' : 'on', auto, faster },
    footprint: fit.footprint,
    profile: profile.name,
  }
  return { info, llama, model, context, vocabulary, profile, stateFolder }
}

async function deviceOf({ llama, gpuLayers, fileInsights }: LlamaModel): Promise<string> {
  if (gpuLayers === 0) return 'CPU'
  const gpu = `${(await llama.getGpuDeviceNames())[0] ?? 'GPU'} (${llama.gpu})`
  const { totalLayers } = fileInsights
  return gpuLayers < totalLayers ? `${gpu}, ${gpuLayers} of ${totalLayers} layers` : gpu
}

async function readInsights(llama: Llama, path: string): Promise<GgufInsights> {
  return GgufInsights.from(await readGgufFileInfo(path, { sourceType: 'filesystem' }), llama)
}

async function fitFile(llama: Llama, insights: GgufInsights, options: LoadOptions): Promise<Fit> {
  const { neighbours, ...ram } = options.room
  const { free, unifiedSize } = await llama.getVramState()
  const bytes = ({ cpuRam, gpuVram }: GgufInsightsResourceRequirements): Bytes => ({
    ram: cpuRam,
    vram: gpuVram,
  })
  const estimates: Estimates = {
    layers: insights.totalLayers,
    trained: insights.trainContextSize ?? 0,
    weights: async (gpuLayers) =>
      gpuLayers === 0
        ? { ram: insights.modelSize, vram: 0 }
        : bytes(await insights.estimateModelResourceRequirementsV2({ gpuLayers })),
    slots: async (shape, modelGpuLayers) =>
      bytes(
        await insights.estimateContextResourceRequirementsV2({
          ...contextOptions(shape, modelGpuLayers, options),
          modelGpuLayers,
        }),
      ),
  }
  const space = { ...ram, vram: llama.gpu ? free : 0, unified: unifiedSize > 0 }
  const others = neighbours && { ...neighbours, vram: llama.gpu ? neighbours.vram : 0 }
  const fit = await fitBeside(options, estimates, space, others)
  if (fit === null) throw new FlotillaError('memory', 'The model does not fit beside those that are loaded.')
  return fit
}

function contextOptions(
  { window, slots }: Shape,
  gpuLayers: number,
  { flash_attention: flash }: LoadOptions,
): { contextSize: number; sequences: number; flashAttention: boolean | 'auto' } {
  // Until it is measured: on a CPU, flash attention tends to read a little faster and write much slower.
  const flashAttention = flash === 'auto' ? gpuLayers > 0 && 'auto' : flash === 'on'
  return { contextSize: window, sequences: slots, flashAttention }
}

/** The fit rests on estimates, so each smaller shape is tried if llama.cpp refuses it. */
async function createContext(
  model: LlamaModel,
  fit: Fit,
  options: LoadOptions,
): Promise<{ context: LlamaContext; shape: Shape }> {
  const smaller = candidateShapes(options, model.trainContextSize).filter(
    ({ window, slots }) => window * slots < fit.window * fit.slots,
  )
  let cause = ''
  for (const shape of [fit, ...smaller]) {
    const size = contextOptions(shape, fit.gpuLayers, options)
    try {
      return { context: await model.createContext({ ...size, failedCreationRemedy: false }), shape }
    } catch (error) {
      cause = `a window of ${shape.window} tokens and ${shape.slots} slot(s): ${messageOf(error)}`
      if (options.room.neighbours) throw new FlotillaError('memory', `There is no room for ${cause}.`)
    }
  }
  throw new FlotillaError(
    'model',
    `There is no room for ${cause}. Lower the window or the slots, or choose a smaller model.`,
  )
}
