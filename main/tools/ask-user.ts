import { z } from 'zod'
import type { ToolResult } from '../../shared/messages.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { defineTool } from './tool.ts'

export const askUser = defineTool({
  name: 'ask-user',
  description: 'Ask the user a question.',
  kind: 'read',
  schema: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).optional() }),
  aliases: { question: ['prompt', 'message', 'text'], options: ['choices'] },

  async prepare({ question, options = [] }, context) {
    async function act(): Promise<ToolResult> {
      const choices = [...new Set(options.map((option) => option.trim()).filter(Boolean))]
      const answer = await context.ask({ kind: 'question', question, options: choices })
      if (answer === null)
        return {
          status: 'cancelled',
          text: 'The task was stopped before the user answered.',
          summary: 'stopped',
        }
      if (answer.kind === 'reply')
        return { status: 'ok', text: `The user answered: ${answer.text}`, summary: oneLine(answer.text, 40) }
      const reason = answer.kind === 'refuse' && answer.reason ? ` Reason: ${answer.reason}` : ''
      return { status: 'refused', text: `The user did not answer.${reason}`, summary: 'not answered' }
    }
    return { intent: null, act }
  },
})
