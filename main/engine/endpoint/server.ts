/** Finds out what a server is and how large its window is. The OpenAI protocol says neither. */
import { setTimeout as delay } from 'node:timers/promises'
import { APIError } from 'openai'
import { z } from 'zod'
import type { EndpointClient } from './client.ts'
import { failure } from './errors.ts'
import { fetchModels, type ServerModel } from './models.ts'

export interface Server {
  /** `vllm` stands for SGLang too. */
  kind: 'llama-server' | 'vllm' | 'lm-studio' | 'ollama' | 'other'
  model: string
  models: string[]
  window: number | null
  /** Unset when the server does not say. Some drop an image without a word, so a no is believed. */
  takesImages?: boolean
}

interface Inquiry {
  client: EndpointClient
  signal: AbortSignal
  onLoading(): void
}

const PROBE_TIMEOUT_MS = 5_000
const LOADING_POLL_MS = 500

const size = z.int().positive().optional().catch(undefined)
const llamaSchema = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  modalities: z.object({ vision: z.boolean() }).optional().catch(undefined),
})
/** Its `max_context_length` is what the model could take, not what it was loaded with. */
const lmStudioSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      state: z.string(),
      type: z.string().optional().catch(undefined),
      loaded_context_length: size,
    }),
  ),
})
const ollamaSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) })
const ollamaModelSchema = z.object({ capabilities: z.array(z.string()) })

export async function inspectServer(wanted: string | null, inquiry: Inquiry): Promise<Server> {
  const listed = await modelsOnceLoaded(inquiry)
  const models = listed.map(({ id }) => id)
  // A name that is not listed is the server's to refuse: llama-server takes any, and Ollama has short forms.
  const model = wanted ?? models[0]
  if (model === undefined)
    throw failure(`The server has no models. Load one at ${inquiry.client.baseURL} first.`)
  const found = (kind: Server['kind'], window?: number, takesImages?: boolean): Server => ({
    kind,
    model,
    models,
    window: window ?? null,
    ...(takesImages !== undefined && { takesImages }),
  })

  const listedWindow = listed.find(({ id }) => id === model)?.max_model_len
  if (listedWindow) return found('vllm', listedWindow)
  const llama = await probe(inquiry, `/props?model=${encodeURIComponent(model)}`, llamaSchema)
  if (llama) return found('llama-server', llama.default_generation_settings.n_ctx, llama.modalities?.vision)
  const studio = await probe(inquiry, '/api/v0/models', lmStudioSchema)
  if (studio) {
    const { loaded_context_length: window, type } = studio.data.find(({ id }) => id === model) ?? {}
    return found('lm-studio', window, type === undefined ? undefined : type === 'vlm')
  }
  const ollama = await probe(inquiry, '/api/ps', ollamaSchema)
  if (ollama) {
    const shown = await probe(inquiry, '/api/show', ollamaModelSchema, { model })
    return found('ollama', await ollamaWindow(model, ollama, inquiry), shown?.capabilities.includes('vision'))
  }
  return found('other')
}

/** llama-server listens before its model is loaded, and answers 503 until it is. */
async function modelsOnceLoaded({ client, signal, onLoading }: Inquiry): Promise<ServerModel[]> {
  for (;;) {
    try {
      return await fetchModels(client, signal)
    } catch (error) {
      const { cause } = error as Error
      if (!(cause instanceof APIError && cause.status === 503 && /loading model/i.test(cause.message)))
        throw error
      onLoading()
      await delay(LOADING_POLL_MS, undefined, { signal })
    }
  }
}

/** Ollama settles a model's window as it loads it, often below our default, and then truncates silently. */
async function ollamaWindow(
  model: string,
  running: z.infer<typeof ollamaSchema>,
  inquiry: Inquiry,
): Promise<number | undefined> {
  const isOurs = ({ name }: { name: string }): boolean => name === model || name === `${model}:latest`
  if (running.models.some(isOurs)) return running.models.find(isOurs)?.context_length
  const { client, signal, onLoading } = inquiry
  onLoading()
  // With no prompt this only loads the model. If it fails, so will the turn, and that says why.
  await client
    .post(`${rootOf(client)}/api/generate`, { body: { model, stream: false }, signal })
    .catch(() => {})
  return (await probe(inquiry, '/api/ps', ollamaSchema))?.models.find(isOurs)?.context_length
}

/** Null when the server is not of the kind that has this route. */
async function probe<Body>(
  { client, signal }: Inquiry,
  path: string,
  schema: z.ZodType<Body>,
  body?: object,
): Promise<Body | null> {
  try {
    const options = { signal: AbortSignal.any([signal, AbortSignal.timeout(PROBE_TIMEOUT_MS)]) }
    const url = rootOf(client) + path
    const response = await (body
      ? client.post(url, { ...options, body })
      : client.get(url, options)
    ).asResponse()
    return schema.parse(await response.json())
  } catch {
    signal.throwIfAborted()
    return null
  }
}

function rootOf(client: EndpointClient): string {
  return client.baseURL.replace(/\/v1$/, '')
}
