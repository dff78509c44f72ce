import '../ui/output.css'
import { isMcpTool, MCP_CALL, MCP_SCHEMA, splitMcpName } from '../../shared/mcp.ts'
import './tool.css'
import {
  AlarmClock,
  Ban,
  Bookmark,
  CircleAlert,
  CircleStop,
  CircleX,
  Clock,
  Eye,
  FilePlus,
  FileText,
  Hand,
  Layers,
  type LucideIcon,
  MessageCircleQuestionMark,
  Network,
  Pencil,
  Plug,
  Repeat,
  Search,
  Table2,
  Terminal,
  Unplug,
  Wrench,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { callSubject } from '../../shared/call-subject.ts'
import type { ToolCall, ToolResult, ToolStatus } from '../../shared/messages.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Attachments } from '../attachments/Attachments.tsx'
import { Diff, DiffStat } from '../code/Diff.tsx'
import { SandboxNote, SandboxTag } from '../sandbox/SandboxReportView.tsx'
import { useStore } from '../store/store.ts'
import { Fold } from '../ui/Fold.tsx'
import { dotted, revealHidden } from '../ui/format.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { lastLines, plainOutput, TAIL_LINES } from '../ui/output.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { Spinner } from '../ui/Spinner.tsx'
import { Actions, ForkButton } from './Actions.tsx'
import { ChildLink } from './ChildLink.tsx'
import { QueryResult } from './QueryResult.tsx'

const SUBJECT_CHARS = 300

const TOOL_ICONS = new Map<string, LucideIcon>([
  ['read', FileText],
  ['look', Eye],
  ['write', FilePlus],
  ['edit', Pencil],
  ['search', Search],
  ['query', Table2],
  ['shell', Terminal],
  ['job', Layers],
  ['ask-user', MessageCircleQuestionMark],
  ['delegate', Network],
  ['remind', AlarmClock],
  ['memory', Bookmark],
  [MCP_SCHEMA, Plug],
  [MCP_CALL, Plug],
])

const STATUSES: Record<Exclude<ToolStatus, 'ok'>, { icon: LucideIcon; label: string }> = {
  invalid: { icon: CircleAlert, label: 'Invalid' },
  error: { icon: CircleX, label: 'Failed' },
  denied: { icon: Ban, label: 'Denied' },
  refused: { icon: Hand, label: 'Refused' },
  cancelled: { icon: CircleStop, label: 'Cancelled' },
  interrupted: { icon: Unplug, label: 'Interrupted' },
}

/** The guard against loops denies a call with this summary. */
const REPEATED = { summary: 'repeated', icon: Repeat, label: 'Not run' }

type ToolItem = Extract<TranscriptItem, { kind: 'tool' }>

export function ToolRow({ session, item }: { session: string; item: ToolItem }): ReactNode {
  const { call, result } = item
  const asking = useStore(({ view }) => view?.state.ask?.callId === call.id)
  const live = useStore(({ view }) =>
    !result && view?.progress?.phase === 'tool' && view.progress.callId === call.id
      ? view.progress.output
      : '',
  )
  const mcp = isMcpTool(call.name) ? splitMcpName(call.name) : null
  const Icon = TOOL_ICONS.get(call.name) ?? (mcp ? Plug : Wrench)
  const subject = callSubject(call)
  const head = (
    <>
      <span className="tool-name truncate">{mcp?.tool || call.name || 'Broken call'}</span>{' '}
      {mcp && <span className="tag">{mcp.server}</span>}
      <code className="fold-subject truncate" data-path={subject === call.arguments.path || undefined}>
        <bdi dir="ltr">{revealHidden(subject.slice(0, SUBJECT_CHARS))}</bdi>
      </code>{' '}
      <SandboxTag report={result?.sandbox} />
      <span className="tool-end" data-status={result?.status ?? (asking ? 'asking' : 'pending')}>
        {result ? <Ended result={result} /> : <Pending asking={asking} started={item.started} />}
      </span>
    </>
  )
  const tail = lastLines(plainOutput(live), TAIL_LINES)
  const child = result?.child && <ChildLink child={result.child} withDetail />
  const images = result?.images?.length ? (
    <Attachments session={session} attachments={result.images} size="medium" />
  ) : null
  const actions = result && (
    <Actions place="beside">
      <ForkButton session={session} messageId={item.messageId} />
    </Actions>
  )
  return (
    <Fold
      id={item.key}
      icon={<Icon size={14} />}
      head={head}
      preview={child || images || (tail && <pre className="tool-tail">{tail}</pre>)}
      actions={actions}
    >
      {child}
      {images}
      <Details call={call} result={result} live={live} />
      <SandboxNote report={result?.sandbox} />
    </Fold>
  )
}

function Pending({ asking, started }: { asking: boolean; started: boolean }): ReactNode {
  if (asking)
    return (
      <>
        <MarkIcon mark="needs-you" decorative /> Needs you
      </>
    )
  return started ? (
    <>
      <Spinner /> Running
    </>
  ) : (
    <>
      <Clock size={12} /> Waiting
    </>
  )
}

function Ended({ result: { status, summary, diff } }: { result: ToolResult }): ReactNode {
  if (status === 'ok') return diff ? <DiffStat diff={diff} /> : <span className="truncate">{summary}</span>
  const { icon: Icon, label } =
    status === 'denied' && summary === REPEATED.summary ? REPEATED : STATUSES[status]
  const addsToLabel = summary?.toLowerCase() !== label.toLowerCase()
  return (
    <>
      <Icon size={12} />
      <span className="truncate">{dotted(label, addsToLabel && summary)}</span>
    </>
  )
}

function Details({
  call,
  result,
  live,
}: {
  call: ToolCall
  result: ToolResult | null
  live: string
}): ReactNode {
  if (result?.status === 'ok' && result.diff) return <Diff diff={result.diff} />
  if (result?.query)
    return <QueryResult sql={call.arguments.sql ?? call.arguments.query} view={result.query} />
  const input = inputOf(call, result?.status === 'ok')
  const output = plainOutput(result?.text ?? call.broken ?? live)
  return (
    <ScrollBox className="output" label={`Details of ${call.name || 'the broken call'}`}>
      {input && <pre className="output-input">{revealHidden(input)}</pre>}
      <pre>{output || (result ? 'No output.' : 'No output yet.')}</pre>
    </ScrollBox>
  )
}

/** The command, question or task in full; for other calls, the arguments where they may explain the result. */
function inputOf({ name, arguments: args }: ToolCall, worked: boolean): string | null {
  if (isMcpTool(name) || name === MCP_CALL) return JSON.stringify(args, null, 2)
  if (typeof args.command === 'string') return `$ ${args.command}`
  if (typeof args.question === 'string') return args.question
  if (typeof args.task === 'string' && Object.keys(args).length === 1) return args.task
  if (Object.keys(args).length <= (worked ? 1 : 0)) return null
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n')
}
