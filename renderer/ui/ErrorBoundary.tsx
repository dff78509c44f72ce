import { Component, type ReactNode } from 'react'
import { messageOf } from '../../shared/errors.ts'
import { logFault } from '../store/log-fault.ts'
import { Button } from './Button.tsx'
import { ErrorText } from './ErrorText.tsx'

interface State {
  cause: string | null
}

export class ErrorBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { cause: null }

  static getDerivedStateFromError(error: unknown): State {
    return { cause: messageOf(error) }
  }

  override componentDidCatch(error: unknown): void {
    logFault(error)
  }

  override render(): ReactNode {
    const { cause } = this.state
    return cause === null ? this.props.children : <Crash title="This view could not be drawn" cause={cause} />
  }
}

export function Crash({ title, cause }: { title: string; cause: string }): ReactNode {
  return (
    <div className="page crash">
      <div className="page-body">
        <div>
          <h1>{title}</h1>
          <p>Reloading the window does not stop any task.</p>
        </div>
        <ErrorText error={cause} />
        <div>
          <Button look="primary" onClick={() => location.reload()}>
            Reload window
          </Button>
        </div>
      </div>
    </div>
  )
}
