import type { Rule } from './rules.ts'

/** Any words, then the start of another. */
const THEN = '( .*)? '
const RECURSIVE_RM = `^rm(?=${THEN}(-[a-zA-Z]*[rR]|--recursive))${THEN}`

const rule = (id: string, verdict: Rule['verdict'], command: string, reason: string): Rule => ({
  id,
  tool: ['shell'],
  command,
  verdict,
  reason,
})

/** For what cannot be taken back. Unlike the user's rules, they mind letter case: `branch -d` is not `branch -D`. */
export const BUILT_IN_RULES: Rule[] = [
  rule(
    'delete-home',
    'deny',
    `${RECURSIVE_RM}(/|~/?)\\*?( |$)`,
    'It deletes the home folder or the whole disk.',
  ),
  rule(
    'delete-folder',
    'ask',
    `${RECURSIVE_RM}(\\.\\.?/?|(\\.\\.?/)?\\*)( |$)`,
    'It deletes all that is in the working folder.',
  ),
  rule(
    'discard-changes',
    'ask',
    `^git (reset${THEN}--hard|clean${THEN}(-[a-zA-Z]*f|--force)|(checkout|switch)${THEN}(-f|--force|--discard-changes)( |$)|(checkout|restore(?! --staged \\.$))${THEN}\\.( |$))`,
    'It discards work that is not committed.',
  ),
  rule(
    'drop-history',
    'ask',
    `^git (stash (drop|clear)|branch${THEN}-D|reflog (expire|delete)|filter-(branch|repo)|update-ref${THEN}-d)`,
    'It drops stashes, branches or history.',
  ),
  rule(
    'force-push',
    'ask',
    `^git push${THEN}(-[a-zA-Z]*[fd]|--force|--delete|--mirror|--prune|[+:]\\S)`,
    'It overwrites or deletes what is on the remote.',
  ),
  rule(
    'publish',
    'ask',
    '^((npm|pnpm|yarn|cargo) (un)?publish|twine upload|(gem|docker) push)\\b',
    'It publishes a package.',
  ),
  rule('administrator', 'ask', '^(sudo|doas|su|pkexec)( |$)', 'It runs as another user.'),
  rule(
    'run-download',
    'ask',
    '\\b(curl|wget) [^|\\n]*\\| *(sudo )?(ba|z|da)?sh\\b',
    'It runs a script straight from the network.',
  ),
  rule(
    'write-disk',
    'ask',
    `^(mkfs|wipefs|fdisk|parted|diskutil (erase|partition)|dd${THEN}of=/dev/(?!null|std))`,
    'It formats or overwrites a disk.',
  ),
  rule(
    'power-off',
    'ask',
    '^(systemctl )?(shutdown|reboot|halt|poweroff)( |$)',
    'It turns the computer off.',
  ),
]
