import type { ReactNode } from 'react'
import { useFilesRevision } from '../store/revision.ts'
import { useAnswer } from '../store/use-answer.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Cost } from './Cost.tsx'
import { ExtensionList } from './ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from './ExtensionPage.tsx'

export function SkillsPage(): ReactNode {
  const reply = useAnswer(
    { type: 'skills.list', project: useExtensionProject(), session: null },
    useFilesRevision(),
  )
  const entries = reply?.ok ? reply.value : null
  return (
    <ExtensionPage
      title="Skills"
      about="The model is told each skill’s name and description, and reads the rest when it needs it. To call one yourself, type / and its name."
    >
      <ExtensionList
        label="Skills"
        entries={entries}
        empty={
          <>
            None yet. Add <code>.agents/skills/NAME/SKILL.md</code> to the project, or to your home folder for
            every project.
          </>
        }
      />
      <Cost entries={entries}>In a small window the list is shortened, and the model is told so.</Cost>
      <ErrorText error={reply?.ok === false ? reply.error.message : null} />
    </ExtensionPage>
  )
}
