import type { SessionAttachments } from '../../main/images/session-attachments.ts'

function none(): never {
  throw new Error('This toolbox has no image store. Use a scripted fleet.')
}

/** For a toolbox with no session. */
export const NO_ATTACHMENTS: SessionAttachments = {
  list: () => [],
  resolve: () => null,
  read: none,
  readLarge: none,
  pathOf: none,
  addImage: none,
}
