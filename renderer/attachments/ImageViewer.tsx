import { ChevronLeft, ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { create } from 'zustand'
import { detailOf, type ImageAttachment } from '../../shared/attachments.ts'
import { showDialog } from '../store/actions.ts'
import { IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { useImage } from './use-image.ts'

const SOURCES = {
  drop: 'Dropped',
  paste: 'Pasted',
  pick: 'Picked',
  flag: 'From the command line',
  tool: 'From a tool',
}

const useViewer = create<{ session: string | null; images: ImageAttachment[]; index: number }>(() => ({
  session: null,
  images: [],
  index: 0,
}))

export function viewImage(session: string | null, images: ImageAttachment[], image: ImageAttachment): void {
  useViewer.setState({ session, images, index: images.indexOf(image) })
  showDialog('image')
}

function step(by: number): void {
  useViewer.setState(({ images, index }) => ({ index: (index + by + images.length) % images.length }))
}

function stepOnArrow({ key }: KeyboardEvent): void {
  if (key === 'ArrowLeft' || key === 'ArrowRight') step(key === 'ArrowLeft' ? -1 : 1)
}

/** An image as it is stored, with the others of its message a key away. */
export function ImageViewer(): ReactNode {
  const { session, images, index } = useViewer()
  const image = images[index]
  const { url, error } = useImage(session, image?.id ?? '')
  useEffect(() => {
    window.addEventListener('keydown', stepOnArrow)
    return () => window.removeEventListener('keydown', stepOnArrow)
  }, [])
  if (!image) return null
  const footer = (
    <>
      <span className="grow hint">{dotted(`${detailOf(image)} pixels`, SOURCES[image.source])}</span>
      {images.length > 1 && (
        <>
          <IconButton label="Previous image" icon={ChevronLeft} onClick={() => step(-1)} />
          <span className="hint" role="status">
            {index + 1} of {images.length}
          </span>
          <IconButton label="Next image" icon={ChevronRight} onClick={() => step(1)} />
        </>
      )}
    </>
  )
  return (
    <Modal title={image.name} className="image-viewer" footer={footer}>
      {url && <img src={url} alt={image.name} draggable={false} />}
      <ErrorText error={error} />
    </Modal>
  )
}
