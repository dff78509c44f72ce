import type { ReactNode } from 'react'
import { useFilesRevision } from '../store/revision.ts'
import { useAnswer } from '../store/use-answer.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Cost } from './Cost.tsx'
import { ExtensionList } from './ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from './ExtensionPage.tsx'

export function InstructionsPage(): ReactNode {
  const reply = useAnswer({ type: 'instructions.list', project: useExtensionProject() }, useFilesRevision())
  const entries = reply?.ok ? reply.value : null
  return (
    <ExtensionPage
      title="Instructions"
      about="A session begins with the AGENTS.md, or else the CLAUDE.md, of its project and of each folder above it."
    >
      <ExtensionList
        label="Instructions"
        entries={entries}
        empty="None yet. Write an AGENTS.md in the project with how to build, test and write its code. One beside config.yaml holds in every project."
      />
      <Cost entries={entries}>A change reaches new sessions, and others at their next fresh start.</Cost>
      <ErrorText error={reply?.ok === false ? reply.error.message : null} />
    </ExtensionPage>
  )
}
