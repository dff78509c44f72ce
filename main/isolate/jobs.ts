/**
 * The jobs that run in a process of their own. A job is `(input, context: JobContext) => Promise<output>`, and
 * both values cross by structured clone, so a Buffer may arrive as a Uint8Array. Each is loaded on first use.
 */
export const JOBS = {
  'read-image-text': async () => (await import('../images/ocr-job.ts')).readImageText,
  'decode-image': async () => (await import('../images/decode.ts')).decodeImage,
  'summarise-document': async () => (await import('../documents/jobs.ts')).summariseDocument,
  'parse-document': async () => (await import('../documents/jobs.ts')).parseDocument,
  'recognise-page': async () => (await import('../documents/jobs.ts')).recognisePage,
  'query-tables': async () => (await import('../documents/jobs.ts')).queryTables,
}

export type JobName = keyof typeof JOBS
type JobOf<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>
export type JobInput<Name extends JobName> = Parameters<JobOf<Name>>[0]
export type JobOutput<Name extends JobName> = Awaited<ReturnType<JobOf<Name>>>
