import '../ui/output.css'
import './tool.css'
import type { ReactNode } from 'react'
import { describeCheck } from '../../shared/limits.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { CheckIcon } from '../limits/CheckIcon.tsx'
import { SandboxNote, SandboxTag } from '../sandbox/SandboxReportView.tsx'
import { useStore } from '../store/store.ts'
import { Fold, PREVIEW_CHARS } from '../ui/Fold.tsx'
import { formatDuration } from '../ui/format.ts'
import { lastLines, plainOutput, TAIL_LINES } from '../ui/output.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'

export function CheckRow({ item }: { item: Extract<TranscriptItem, { kind: 'check' }> }): ReactNode {
  const { key, command, run } = item
  const live = useStore(({ view }) => (!run && view?.progress?.phase === 'check' ? view.progress.output : ''))
  const head = (
    <>
      <span className="check-verdict">{describeCheck(run)}</span>{' '}
      <code className="fold-subject truncate">{command.slice(0, PREVIEW_CHARS)}</code>{' '}
      <SandboxTag report={run?.sandbox} />
      {run && run.ms > 0 && <span className="tool-end">{formatDuration(run.ms)}</span>}
    </>
  )
  const tail = lastLines(plainOutput(live), TAIL_LINES)
  return (
    <Fold
      id={key}
      icon={<CheckIcon run={run} />}
      head={head}
      preview={tail && <pre className="tool-tail">{tail}</pre>}
    >
      <ScrollBox className="output" label="Output of the check">
        <pre className="output-input">$ {command}</pre>
        <pre>{plainOutput(run?.output ?? live) || (run ? 'No output.' : 'No output yet.')}</pre>
      </ScrollBox>
      <SandboxNote report={run?.sandbox} check />
    </Fold>
  )
}
