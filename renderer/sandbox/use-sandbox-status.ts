import { useEffect } from 'react'
import { create } from 'zustand'
import type { SandboxStatus } from '../../shared/sandbox.ts'
import { send } from '../store/bridge.ts'

const useStatus = create<{ status: SandboxStatus | null }>(() => ({ status: null }))

export function checkSandbox(): void {
  void send({ type: 'sandbox.status' }).then(
    (reply) => reply.ok && useStatus.setState({ status: reply.value }),
  )
}

/** Null until it is known. It is asked again when the user comes back, perhaps from mending it. */
export function useSandboxStatus(): SandboxStatus | null {
  useEffect(() => {
    const check = (): void => checkSandbox()
    check()
    window.addEventListener('focus', check)
    return () => window.removeEventListener('focus', check)
  }, [])
  return useStatus(({ status }) => status)
}
