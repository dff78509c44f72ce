import { open, stat } from 'node:fs/promises'
import { dialog } from 'electron'
import type { Added } from '../../shared/attachment-commands.ts'
import { isImage } from '../../shared/attachments.ts'
import type { CommandType } from '../../shared/commands.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { bufferOf } from '../base/bytes.ts'
import type { Core } from '../core.ts'
import { type Incoming, readIncoming } from '../images/intake.ts'
import { tidyName } from '../images/names.ts'
import { addPending, pendingOf, removePending } from '../images/pending.ts'
import type { Handlers } from './ipc.ts'
import type { Viewer } from './viewer.ts'
import type { Windows } from './windows.ts'

type AttachmentCommand = Extract<CommandType, `attachment.${string}`>

/** The quick box and the new-session screen each keep attachments of their own. */
export function newSessionHolder({ role }: Viewer): string {
  return role.kind === 'quick' ? 'quick-box' : 'new-session'
}

export function attachmentCommands(
  { fleet, library }: Core,
  windows: Windows,
): Pick<Handlers, AttachmentCommand> {
  const { images } = fleet
  const holderOf = (session: string | null, viewer: Viewer): string =>
    session === null ? newSessionHolder(viewer) : fleet.get(session).id
  const changed = (): void => windows.broadcast({ type: 'attachments-changed' })
  images.onMark(changed)
  fleet.subscribe((push) => {
    if (push.type === 'event' && push.event.type === 'prompt-queued' && push.event.attachments) changed()
  })

  async function attach(session: string | null, viewer: Viewer, incoming: Incoming): Promise<Added> {
    await addPending(images, holderOf(session, viewer), incoming)
    // It may have been erased while its image was decoded.
    if (session !== null && !fleet.has(session))
      images.eraseWith([session], () => images.references.forget(session))
    return { as: 'attachment' }
  }

  return {
    async 'attachment.add-file'({ session, source, path }, viewer) {
      const stats = await stat(path).catch(() => null)
      if (stats?.isDirectory()) {
        if (viewer.role.kind !== 'quick')
          windows.reveal({ type: 'menu', action: 'new-session', folder: path })
        return { as: 'folder', path }
      }
      if (stats?.isFile() && (await isGguf(path))) {
        const [model] = await library.add(path)
        return { as: 'model', name: model?.name ?? tidyName(path) }
      }
      return attach(session, viewer, await readIncoming(path, source))
    },
    'attachment.add-bytes': ({ session, source, name, bytes }, viewer) =>
      attach(session, viewer, { name: tidyName(name), bytes: bufferOf(bytes), source }),
    async 'attachment.pick'(_command, viewer) {
      const { filePaths } = await viewer.withDialog((window) =>
        dialog.showOpenDialog(window, {
          title: 'Attach images or documents',
          buttonLabel: 'Attach',
          properties: ['openFile', 'multiSelections'],
        }),
      )
      return filePaths
    },
    'attachment.pending': ({ session }, viewer) => pendingOf(images, holderOf(session, viewer)),
    'attachment.remove': ({ session, id }, viewer) =>
      removePending(images, holderOf(session, viewer), (attachment) => attachment.id === id),
    async 'attachment.image'({ session, id }, viewer) {
      const holder = holderOf(session, viewer)
      const image = images.references.list(holder, 'pending', 'queued', 'sent').find((held) => held.id === id)
      if (!image || !isImage(image))
        throw new FlotillaError('input', 'That image is not attached to this session.')
      return `data:${image.mime};base64,${(await images.read(holder, image)).toString('base64')}`
    },
  }
}

/** By its name too, so that a broken model gets the library's explanation. */
async function isGguf(path: string): Promise<boolean> {
  if (/\.(gguf|safetensors)$/i.test(path)) return true
  await using file = await open(path).catch(() => null)
  const head = await file?.read(Buffer.alloc(8), 0, 8, 0)
  return head !== undefined && head.buffer.toString('latin1', 0, 4) === 'GGUF' && head.buffer[7] === 0
}
