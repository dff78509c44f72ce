import { z } from 'zod'
import { defineTool } from './tool.ts'

export const sessionStatus = defineTool({
  name: 'session-status',
  description: 'Report time, turns, keep_working, done_check, context, tokens and spend.',
  kind: 'read',
  schema: z.object({}),
  aliases: {},

  async prepare(_args, context) {
    return { intent: null, act: async () => ({ status: 'ok', text: JSON.stringify(context.status()) }) }
  },
})
