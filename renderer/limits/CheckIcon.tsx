import './limits.css'
import { CircleCheck, CircleStop, CircleX, ClockAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CheckRun } from '../../shared/limits.ts'
import { Spinner } from '../ui/Spinner.tsx'

const ICONS = { passed: CircleCheck, failed: CircleX, 'timed-out': ClockAlert, stopped: CircleStop }

/** Null is a run that has not ended. */
export function CheckIcon({ run }: { run: CheckRun | null }): ReactNode {
  if (run === null) return <Spinner />
  const Icon = ICONS[run.status]
  return <Icon size={14} className="check-icon" data-status={run.status} />
}
