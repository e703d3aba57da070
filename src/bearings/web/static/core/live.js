// What every view shares about the current workspace, kept up to date by polling.

import { call, repeat } from './api.js'
import { changeDetector } from './dom.js'

const POLL_MS = 1000
const POLL_WHILE_INDEXING_MS = 300

const changes = new EventTarget()
let hurry = []

// `roots` and `status` are the replies of those calls, and are null until they come.
export const live = { roots: null, rootsError: null, status: null, statusError: null }

export function follow(signal) {
  Object.assign(live, { roots: null, rootsError: null, status: null, statusError: null })
  // Two loops, so that a request for a folder shows even while the daemon is busy.
  hurry = ['roots', 'status'].map((name) =>
    repeat(POLL_MS, signal, async () => {
      try {
        Object.assign(live, { [name]: await call(name, {}, signal), [`${name}Error`]: null })
      } catch (error) {
        live[`${name}Error`] = { kind: error.kind, message: error.message }
        if (name === 'status') live.status = null
      }
      changes.dispatchEvent(new Event('change'))
      if (name === 'status' && live.status?.index.state === 'indexing') return POLL_WHILE_INDEXING_MS
    }),
  )
}

export const refresh = () => hurry.forEach((each) => each())

// Calls `draw` now, and whenever the part of `live` that `pick` gives has changed.
export function watch(signal, pick, draw) {
  const hasChanged = changeDetector()
  const look = () => hasChanged([pick()]) && draw(pick())
  changes.addEventListener('change', look, { signal })
  look()
}
