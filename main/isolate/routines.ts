/**
 * The routines that run in a process of their own. A routine is `(input, context: RoutineContext) => Promise<output>`, and
 * both values cross by structured clone, so a Buffer may arrive as a Uint8Array. Each is loaded on first use.
 */
export const ROUTINES = {
  'read-image-text': async () => (await import('../ocr/routine.ts')).readImageText,
  'decode-image': async () => (await import('../images/decode.ts')).decodeImage,
  'summarise-document': async () => (await import('../documents/routines.ts')).summariseDocument,
  'parse-document': async () => (await import('../documents/routines.ts')).parseDocument,
  'recognise-page': async () => (await import('../documents/routines.ts')).recognisePage,
  'query-tables': async () => (await import('../documents/routines.ts')).queryTables,
}

export type RoutineName = keyof typeof ROUTINES
type RoutineOf<Name extends RoutineName> = Awaited<ReturnType<(typeof ROUTINES)[Name]>>
export type RoutineInput<Name extends RoutineName> = Parameters<RoutineOf<Name>>[0]
export type RoutineOutput<Name extends RoutineName> = Awaited<ReturnType<RoutineOf<Name>>>
