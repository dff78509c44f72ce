import './attachments.css'
import { FileSpreadsheet, FileText, ImageOff, type LucideIcon, Presentation, X } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  type Attachment,
  type DocumentAttachment,
  describeAttachment,
  type ImageAttachment,
  isImage,
} from '../../shared/attachments.ts'
import { useApp } from '../store/store.ts'
import { viewImage } from './ImageViewer.tsx'
import { useImage } from './use-image.ts'

const ICONS: Record<string, LucideIcon> = { csv: FileSpreadsheet, xlsx: FileSpreadsheet, pptx: Presentation }

interface Props {
  session: string | null
  attachments: Attachment[] | undefined
  size: 'small' | 'medium' | 'large'
  onRemove?(id: string): void
  /** Further items of the list. */
  children?: ReactNode
}

/** Images as thumbnails, and documents as chips. */
export function Attachments({ session, attachments = [], size, onRemove, children }: Props): ReactNode {
  if (attachments.length === 0 && !children) return null
  return (
    <ul className="attachments" data-size={size} aria-label="Attachments">
      {attachments.map((attachment) => (
        <li key={attachment.id}>
          {isImage(attachment) ? (
            <Thumbnail session={session} image={attachment} among={attachments} />
          ) : (
            <Chip document={attachment} />
          )}
          {onRemove && (
            <button
              type="button"
              className="attachment-remove"
              aria-label={`Remove ${attachment.name}`}
              title="Remove"
              onClick={() => onRemove(attachment.id)}
            >
              <X size={10} strokeWidth={3} />
            </button>
          )}
        </li>
      ))}
      {children}
    </ul>
  )
}

function Thumbnail({
  session,
  image,
  among,
}: {
  session: string | null
  image: ImageAttachment
  among: Attachment[]
}): ReactNode {
  const { url, error } = useImage(session, image.id)
  // The quick box is too small for the viewer.
  const viewable = useApp((app) => app.window.kind !== 'quick')
  return (
    <button
      type="button"
      className="thumbnail"
      style={{ aspectRatio: Math.min(2.5, Math.max(0.6, image.width / image.height)) }}
      aria-label={`View ${image.name}`}
      title={error ?? describeAttachment(image)}
      disabled={!viewable}
      onClick={() => viewImage(session, among.filter(isImage), image)}
    >
      {url && <img src={url} alt="" decoding="async" draggable={false} />}
      {error && <ImageOff size={16} />}
    </button>
  )
}

function Chip({ document }: { document: DocumentAttachment }): ReactNode {
  const Icon = ICONS[document.format] ?? FileText
  return (
    <div className="attachment-chip" title={describeAttachment(document)}>
      <Icon size={16} />
      <span className="truncate">{document.name}</span>
      <span className="hint truncate">{document.summary}</span>
    </div>
  )
}
