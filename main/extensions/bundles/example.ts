/** The bundle that ships with Flotilla. As code, it is in every build. */
export const EXAMPLE_FILES: Record<string, string> = {
  'bundle.yaml': `name: careful-changes
version: 1.0.0
description: Keeps a model from cutting a file short, skipping git's checks or discarding your work.
`,
  'rules.yaml': String.raw`rules:
  - id: keep-checks
    tool: shell
    command: '^git (commit|push) .*--no-verify'
    verdict: deny
    reason: Mend what the checks find instead.
  - id: keep-work
    tool: shell
    command: '^git (reset .*--hard|restore |checkout (-- |\.)|stash (drop|clear))'
    verdict: ask
    reason: This discards work that is not committed.
`,
  'hooks.yaml': `hooks:
  - id: whole-files
    event: before_tool_call
    tool: write
    command: sh hooks/whole-files.sh
`,
  'hooks/whole-files.sh': String.raw`# A model that rewrites a file may put a comment in place of the part that it means to keep.
if grep -Eiq '(//|#|/\*|<!--) *(\.\.\. *(the )?(rest of|existing|remaining)|(the )?rest of (the )?(file|code) (is |remains |stays )?(unchanged|the same))'; then
  echo '{"action": "deny", "message": "A comment stands in for part of the file. Write all of it, or use edit."}'
fi
`,
  'skills/commit/SKILL.md': `---
name: commit
description: Commit the current changes with a good message.
---

1. Run \`git status --short\` and \`git diff\`, and read what changed.
2. Run \`git log --oneline -5\`, and follow the style of those subjects.
3. Add the files of this change by name. Leave out secrets and build output.
4. Commit with an imperative subject of up to 60 characters, and a body that says why.
`,
  'memories/small-edits.md': `---
description: Change files with small edits, and leave unrelated code as it is.
---

Use edit on a file that exists. Do not reformat or rename what the task does not touch.
`,
}
