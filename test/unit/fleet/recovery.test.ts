import { writeFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { Store } from '../../../main/store/store.ts'
import { checkLog } from '../../soak/check-log.ts'
import { readStored } from '../../soak/stored.ts'
import { Witness } from '../../soak/witness.ts'
import { settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

test('a kill after any one write of a task with a child leaves nothing running and every child accounted for', async () => {
  const bench = scriptedFleet()
  bench.engine.script({
    parent: [calling('delegate', { task: 'child' }), { text: 'Waiting.' }, { text: 'Done.' }],
    child: [calling('search', {}), { text: 'Found.' }],
  })
  const moments: Buffer[] = []
  vi.spyOn(bench.store, 'append').mockImplementation((...args) => {
    Store.prototype.append.apply(bench.store, args)
    moments.push(bench.db.serialize())
  })
  await settled(bench.fleet, bench.start('parent'))
  expect(moments.length).toBeGreaterThan(20)

  for (const [index, bytes] of moments.entries()) {
    await bench.fleet.close()
    bench.db.close()
    writeFileSync(bench.db.name, bytes)
    await bench.crash()
    const [parent, ...children] = bench.fleet.sessions()
    const ended = parent?.log.events().flatMap((event) => (event.type === 'child-ended' ? event.child : []))
    expect(
      {
        faults: [...checkLog(readStored(bench.dataDir), new Witness(), Number.POSITIVE_INFINITY)],
        owed: parent?.log.state.owed,
        ended,
        queued: children.flatMap(({ log }) => log.state.queue),
      },
      `after write ${index}`,
    ).toEqual({ faults: [], owed: [], ended: children.map(({ id }) => id), queued: [] })
  }
})
