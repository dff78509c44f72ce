import { type ReactNode, useId } from 'react'
import { GET_SERVER, type VisionServerPlace, type VisionStatus } from '../../shared/vision.ts'
import { useApp } from '../store/store.ts'
import { useAnswer } from '../store/use-answer.ts'
import { useCommand } from '../store/use-command.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatBytes } from '../ui/format.ts'
import { shortPath } from '../ui/paths.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { VisionDownload } from './VisionDownload.tsx'
import './vision.css'

const SERVER_ORIGINS: Record<VisionServerPlace['from'], string> = {
  package: 'Built in',
  build: 'Built here',
  path: 'On PATH',
}

export function ImagesPage(): ReactNode {
  const revision = useApp(({ settings, library }) =>
    [
      settings.vision_model,
      settings.model,
      library.models?.map((model) => model.path + model.projector),
    ].join(),
  )
  const reply = useAnswer({ type: 'vision.status' }, revision)
  return (
    <section className="vision">
      <h3>Images</h3>
      <p className="hint vision-intro">
        An endpoint that takes images gets them as they are. Any other model gets a reading, made on this
        machine: the image’s text, and a vision model’s description.
      </p>
      {reply === null && <Spinner />}
      {reply?.ok === false && <ErrorText error={reply.error.message} />}
      {reply?.ok && <Readers status={reply.value} />}
    </section>
  )
}

function Readers({ status }: { status: VisionStatus }): ReactNode {
  const home = useApp((app) => app.home)
  const { server } = status
  return (
    <>
      <Fact name="Text" hint="OCR reads English text, in light and dark themes." value="Built in" />
      <ModelChoice status={status} />
      {status.plan.model === null && status.plan.lack !== 'off' && <VisionDownload />}
      <Fact
        name="Vision server"
        hint={server ? shortPath(server.path, home) : GET_SERVER}
        value={server ? SERVER_ORIGINS[server.from] : 'Not found'}
      />
    </>
  )
}

function Fact({ name, hint, value }: { name: string; hint: string; value: string }): ReactNode {
  return (
    <div className="setting">
      <div>
        <p className="setting-name">{name}</p>
        <p className="hint">{hint}</p>
      </div>
      <span className="vision-value">{value}</span>
    </div>
  )
}

function ModelChoice({ status: { plan, models } }: { status: VisionStatus }): ReactNode {
  const id = useId()
  const chosen = useApp((app) => app.settings.vision_model)
  const { run, error } = useCommand()
  const listed = ['auto', 'off', ...models.map(({ path }) => path)].includes(chosen)
  const effect =
    plan.model === null
      ? `${plan.lack === 'server' ? 'There is no vision server.' : plan.why} Only the text is read.`
      : `${plan.own ? `A second copy of ${plan.model.name}` : plan.model.name} describes images.`
  return (
    <div className="setting">
      <div>
        <label htmlFor={id}>Vision model</label>
        <p className="hint" id={`${id}hint`} aria-live="polite">
          {effect}
        </p>
      </div>
      <select
        id={id}
        className="input"
        aria-describedby={`${id}hint`}
        value={chosen}
        onChange={(event) => run({ type: 'settings.update', patch: { vision_model: event.target.value } })}
      >
        <option value="auto">Auto</option>
        {models.map(({ path, name, bytes }) => (
          <option key={path} value={path}>
            {name} · {formatBytes(bytes)}
          </option>
        ))}
        {!listed && <option value={chosen}>{chosen}</option>}
        <option value="off">Off</option>
      </select>
      <ErrorText error={error} />
    </div>
  )
}
