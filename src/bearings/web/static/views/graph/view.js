// Graph: the search box, above either its results or one symbol.

import { successiveSignals } from '../../core/api.js'
import { fill, h, setTitle } from '../../core/dom.js'
import { live, watch } from '../../core/live.js'
import { currentRoute, go, href } from '../../core/route.js'
import { icon } from '../../parts/icons.js'
import { emptyState, indexingState } from '../../parts/states.js'
import { showResults } from './search.js'
import { showSymbol } from './symbol.js'

const TYPING_MS = 80 // Less than the gap between two words, and more than that between two quick keys.

export function graphView(main, signal) {
  const nextSignal = successiveSignals(signal)
  const body = h('div', { class: 'graph-body' })
  const field = h('input', {
    id: 'search',
    type: 'search',
    'aria-label': 'Search symbols',
    autocomplete: 'off',
    spellcheck: 'false',
    placeholder: 'Search by name, or by a few words',
    maxlength: 2000,
    oninput: searchSoon,
    onkeydown: onFieldKey,
  })
  let timer = null
  let opensFirst = false
  fill(
    main,
    h('div', { class: 'search-bar', role: 'search' }, h('label', {}, icon('search'), field, h('kbd', {}, '/'))),
    body,
  )
  signal.addEventListener('abort', () => clearTimeout(timer))

  function searchSoon() {
    clearTimeout(timer)
    opensFirst = false
    timer = setTimeout(() => {
      timer = null
      go(href('graph', { q: field.value.trim() }), { replace: !currentRoute().parameters.symbol })
    }, TYPING_MS)
  }

  function onFieldKey(event) {
    if (event.key === 'ArrowDown') {
      event.preventDefault()
      body.querySelector('.result')?.focus()
    } else if (event.key === 'Enter' && !event.isComposing) {
      opensFirst = true
      openFirstIfWanted()
    }
  }

  // Enter may come before the results of what was typed.
  function openFirstIfWanted() {
    const list = body.querySelector('.results-list')
    if (!opensFirst || list?.dataset.query !== field.value.trim()) return
    opensFirst = false
    list.querySelector('.result')?.click()
  }

  return ({ q = '', symbol, show }) => {
    const asking = nextSignal()
    if (timer === null && field.value.trim() !== q) field.value = q
    if (symbol) return showSymbol(body, symbol, show, asking)
    setTitle(q, 'Graph')
    field.focus()
    if (q) return showResults(body, q, asking, openFirstIfWanted)
    watch(
      asking,
      () => live.status?.index.state === 'indexing',
      (isIndexing) =>
        fill(
          body,
          isIndexing
            ? indexingState(asking)
            : emptyState(
                'graph',
                'Find a symbol',
                'Type a name such as `Class::method`, a file, or what the code does. You get its source, what calls it and what it calls.',
              ),
        ),
    )
  }
}
