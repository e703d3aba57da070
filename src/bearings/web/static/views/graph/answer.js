// Keeps the answer to a question about the graph on screen, through indexing, failures and edits.

import { repeat } from '../../core/api.js'
import { changeDetector, fill } from '../../core/dom.js'
import { live, watch } from '../../core/live.js'
import { errorState, indexingState, loadingState } from '../../parts/states.js'

const SLOW_MS = 250 // Until then the last answer stays, so that a quick one does not flicker.
const ASK_AGAIN_MS = 15_000 // Where there is no file watcher, only a question makes the index notice an edit.

export function keepAnswered(element, signal, { ask, draw, failure }) {
  const hasChanged = changeDetector()
  const showWaiting = (isIndexing) =>
    hasChanged(isIndexing) && fill(element, isIndexing ? indexingState(signal) : loadingState('Loading…'))
  const slow = setTimeout(() => signal.aborted || showWaiting(live.status?.index.state === 'indexing'), SLOW_MS)

  const askAgain = repeat(ASK_AGAIN_MS, signal, async () => {
    try {
      const answer = await ask()
      if (hasChanged(answer)) draw(answer)
    } catch (error) {
      if (error.kind === 'not_ready') showWaiting(true)
      else if (hasChanged(error.message)) fill(element, errorState(failure, error))
      return error.kind === 'not_ready' ? 100 : undefined
    } finally {
      clearTimeout(slow)
    }
  })

  let known = null
  watch(
    signal,
    () => live.status && [live.status.index.linked, live.status.index.symbols],
    (work) => {
      if (known) askAgain()
      known = work ?? known
    },
  )
}
