import { type ReactNode, useId, useState } from 'react'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Spinner } from '../ui/Spinner.tsx'

export function FileForm(): ReactNode {
  const id = useId()
  const [path, setPath] = useState('')
  const { run, pending, error, setError } = useCommand()

  async function choose(file: string): Promise<void> {
    await run({ type: 'model.use-file', path: file })
  }

  async function browse(): Promise<void> {
    const picked = await run({ type: 'dialog.pick-model' })
    if (!picked.ok || picked.value === null) return
    setPath(picked.value)
    await choose(picked.value)
  }

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        if (!pending) void choose(path.trim())
      }}
    >
      <p className="chooser-intro">
        Use a chat model that is on this computer or on a drive. It stays where it is.
      </p>
      <div className="chooser-field">
        <label htmlFor={id}>Model file</label>
        <div className="row">
          <input
            id={id}
            className="input grow"
            placeholder="The full path of a .gguf file"
            spellCheck={false}
            value={path}
            aria-invalid={error !== null}
            onChange={(event) => {
              setPath(event.target.value)
              setError(null)
            }}
          />
          <Button look={path.trim() ? 'plain' : 'primary'} onClick={() => pending || browse()}>
            Browse…
          </Button>
          <Button type="submit" look={path.trim() ? 'primary' : 'plain'} disabled={!path.trim()}>
            Use this file
          </Button>
        </div>
      </div>
      {pending && (
        <p className="row hint" role="status">
          <Spinner /> Checking the file…
        </p>
      )}
      <ErrorText error={error} />
    </form>
  )
}
