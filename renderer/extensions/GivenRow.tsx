import { Bookmark, type LucideIcon, ScrollText, WandSparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { GIVEN_NAMES, type Given } from '../../shared/briefing.ts'
import { Fold, PREVIEW_CHARS } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'

const ICONS: Record<Given['sort'], LucideIcon> = {
  instructions: ScrollText,
  skills: WandSparkles,
  skill: WandSparkles,
  memory: Bookmark,
}

/** Opens into the very words that the model was given. */
export function GivenRow({ id, given, text }: { id: string; given: Given; text: string }): ReactNode {
  const Icon = ICONS[given.sort]
  const head = (
    <>
      <span>{GIVEN_NAMES[given.sort]}</span>{' '}
      <span className="fold-subject truncate">{given.summary.slice(0, PREVIEW_CHARS)}</span>{' '}
      <span className="tool-end">~{formatCount(given.tokens)} tokens</span>
    </>
  )
  return (
    <Fold id={id} icon={<Icon size={14} />} head={head}>
      <p className="aside-text">{text}</p>
    </Fold>
  )
}
