import './part.css'
import { Component, type ReactNode } from 'react'
import { messageOf } from '../../shared/errors.ts'
import { logFault } from '../store/log-fault.ts'
import { Button } from './Button.tsx'
import { ErrorText } from './ErrorText.tsx'

interface Props {
  /** Begins a sentence, such as "The inspector". */
  name: string
  /** When this changes, a part that has failed is drawn again. */
  of?: unknown
  /** Hears of a failure, for a part that has no place of its own to show one in. */
  onError?(message: string): void
  children: ReactNode
}

interface State {
  cause: string | null
  of: unknown
}

const MAX_CAUSE_CHARS = 200

/** One part of the window. If it cannot be drawn it says so in its own place, and the rest goes on. */
export class Part extends Component<Props, State> {
  override state: State = { cause: null, of: this.props.of }

  static getDerivedStateFromError(error: unknown): Partial<State> {
    return { cause: messageOf(error).slice(0, MAX_CAUSE_CHARS) }
  }

  static getDerivedStateFromProps({ of }: Props, state: State): State | null {
    return of === state.of ? null : { cause: null, of }
  }

  override componentDidCatch(error: unknown): void {
    logFault(error)
    this.props.onError?.(`${this.props.name} could not be drawn: ${this.state.cause}`)
  }

  override render(): ReactNode {
    const { name, onError, children } = this.props
    const { cause } = this.state
    if (cause === null) return children
    if (onError) return null
    return (
      <div className="part-failed">
        <ErrorText error={`${name} could not be drawn. Nothing is lost.`} />
        <details className="hint">
          <summary>Cause</summary>
          {cause}
        </details>
        <Button onClick={() => this.setState({ cause: null })}>Try again</Button>
      </div>
    )
  }
}
