import type { ComponentType, ReactNode } from 'react'
import { showDialog } from '../store/actions.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { shortPath } from '../ui/paths.ts'
import { FIELDS, type Field, type FieldKey } from './fields.ts'
import { KindList } from './KindList.tsx'
import { SettingField } from './SettingField.tsx'

const KEYS = Object.keys(FIELDS) as FieldKey[]

/** A page that holds the fields of these sections. */
export function fieldsOf(...sections: Field['section'][]): ComponentType {
  return () => sections.map((section) => <FieldSection key={section} section={section} />)
}

function FieldSection({ section }: { section: Field['section'] }): ReactNode {
  return (
    <section>
      <h3>{section}</h3>
      {section === 'Model' && <ModelSetting />}
      {section === 'Kinds' && <KindList />}
      {KEYS.filter((key) => FIELDS[key].section === section).map((key) => (
        <SettingField key={key} name={key} />
      ))}
    </section>
  )
}

function ModelSetting(): ReactNode {
  const name = useApp((app) => app.engine.name)
  const tuned = useApp(({ settings, library }) =>
    library.models?.some((model) => model.path === settings.model && Object.keys(model.settings).length > 0),
  )
  const source = useApp(
    ({ settings, home }) => settings.endpoint ?? (settings.model && shortPath(settings.model, home)),
  )
  return (
    <div className="setting">
      <div>
        <p className="setting-name truncate">{name ?? 'No model'}</p>
        <p className="hint truncate" title={source ?? undefined}>
          {source ?? 'Choose one to start a session.'}
        </p>
        {tuned && <p className="hint">It has settings of its own, which win over those below.</p>}
      </div>
      <Button onClick={() => showDialog('models')}>{name ? 'Change model' : 'Choose model'}</Button>
    </div>
  )
}
