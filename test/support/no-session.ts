import type { ToolboxOptions } from '../../main/tools/toolbox.ts'

function none(): never {
  throw new Error('This toolbox has no session. Use a scripted fleet.')
}

/** What a session gives its toolbox, for a toolbox without one. */
export const NO_SESSION: Pick<ToolboxOptions, 'attachments' | 'delegate' | 'reminders' | 'seen' | 'status'> =
  {
    attachments: {
      list: () => [],
      resolve: () => null,
      read: none,
      readLarge: none,
      pathOf: none,
      addImage: none,
    },
    delegate: () => 'child',
    reminders: { list: none, set: none, cancel: none },
    seen: { hashes: () => [], text: () => null, keep() {} },
    status: none,
  }
