// One symbol: its source beside a diagram of its calls or of its hierarchy.

import { call } from '../../core/api.js'
import { fill, h, setTitle } from '../../core/dom.js'
import { fileHref, symbolHref } from '../../core/route.js'
import { count, number, oneLine, sentence, splitName } from '../../core/text.js'
import { sourceView } from '../../parts/source.js'
import { badge, notes, notice, prose, segments } from '../../parts/states.js'
import { keepAnswered } from './answer.js'
import { callsDiagram } from './calls.js'
import { hierarchyDiagram } from './hierarchy.js'
import { TYPE_KINDS, kindMark, qualifiedName, symbolList } from './search.js'

const PAGE_BUDGET = 400_000 // Characters of an agent's reply: some 3,000 links, or 8,000 lines.

export function showSymbol(body, wanted, show, signal) {
  const cameFromHere = body.parentElement.contains(document.activeElement)
  const settings = { filter: '', tests: true, possible: true, opened: new Set(), pages: 1 }
  let isFirst = true

  async function trace(symbol, relation) {
    const ask = (offset) => call('trace', { symbol: symbol.id, relation, offset, budget: PAGE_BUDGET }, signal)
    let found = await ask(0)
    for (let page = 1; page < settings.pages && found.next_offset !== null; page++) {
      const next = await ask(found.next_offset)
      found = { ...next, links: found.links.concat(next.links) }
    }
    return found
  }

  async function ask() {
    const reading = await call('read', { node_id: wanted, budget: PAGE_BUDGET }, signal)
    const { symbol } = reading
    if (!symbol) return { reading }
    const isHierarchy = show ? show === 'hierarchy' : TYPE_KINDS.includes(symbol.kind)
    const relations = isHierarchy ? ['hierarchy'] : ['callers', 'callees']
    return { reading, isHierarchy, traces: await Promise.all(relations.map((relation) => trace(symbol, relation))) }
  }

  function draw({ reading, isHierarchy, traces }) {
    const { symbol, excerpt, candidates, total_candidates: total } = reading
    if (!symbol) {
      const cut = total > candidates.length ? `; these are the first ${number(candidates.length)}` : ''
      return fill(body, symbolList(`${wanted} means ${count(total, 'symbol')}${cut}`, candidates, []))
    }
    setTitle(splitName(symbol).own, 'Graph')
    const scrollTop = isFirst ? 0 : body.querySelector('.source')?.scrollTop
    const source = sourceView({ path: excerpt.path, text: `${excerpt.text}\n`, first: excerpt.line }, signal)
    const onPoint = (link) => {
      const lines = link?.direction === 'out' && link.path === excerpt.path ? link.lines : []
      source.mark(lines)
      source.reveal(lines[0])
    }
    const loadMore = async () => {
      settings.pages += 1
      await ask().then(draw, (error) => body.prepend(notice('error', error.message)))
    }
    const diagram = isHierarchy ? hierarchyDiagram : callsDiagram
    const heading = h('h1', { tabindex: -1 }, qualifiedName(symbol))
    const wasInBody = body.contains(document.activeElement)
    fill(
      body,
      header(symbol, heading, isHierarchy),
      h(
        'div',
        { class: 'halves' },
        h(
          'section',
          { class: 'code-half' },
          symbol.doc &&
            !excerpt.text.includes(symbol.doc.split('\n')[0]) &&
            h('p', { class: 'doc' }, prose(symbol.doc)),
          source.element,
          excerpt.lines_cut > 0 &&
            notice(
              'info',
              `${count(excerpt.lines_cut, 'more line')} not shown.`,
              h('a', { class: 'button', href: fileHref(excerpt.path, excerpt.end_line + 1) }, 'Open the file'),
            ),
        ),
        h(
          'section',
          { class: 'diagram-half', 'aria-label': 'Diagram' },
          diagram({ symbol, traces, settings, onPoint, loadMore, signal }),
          notes([...reading.notes, ...traceNotes(traces)]),
        ),
      ),
    )
    source.element.scrollTop = scrollTop
    // The link that led here is gone, and the keyboard would start again from the top of the page.
    if (isFirst && cameFromHere && !(wasInBody && body.contains(document.activeElement))) heading.focus()
    isFirst = false
  }

  keepAnswered(body, signal, { ask, draw, failure: 'This symbol cannot be shown' })
}

// A note that only one side of the diagram has says which.
function traceNotes(traces) {
  const isShared = (note) => traces.every((trace) => trace.notes.includes(note))
  const all = traces.flatMap(({ relation, notes }) => notes.map((note) => ({ relation, note })))
  return all.map(({ relation, note }) => (isShared(note) ? note : `${sentence(relation)}: ${note}`))
}

function header(symbol, heading, isHierarchy) {
  const place = ({ path, line }) => h('a', { href: fileHref(path, line) }, `${oneLine(path)}:${line}`)
  return h(
    'header',
    { class: 'symbol-header' },
    kindMark(symbol.kind),
    h(
      'div',
      {},
      heading,
      h(
        'p',
        { class: 'muted' },
        `${symbol.kind} in `,
        place(symbol),
        symbol.declared && [', declared in ', place(symbol.declared)],
        ' ',
        symbol.is_test && badge('test'),
      ),
    ),
    segments('Diagram', [
      ['Calls', symbolHref(symbol.id, { show: 'calls' }), !isHierarchy],
      ['Hierarchy', symbolHref(symbol.id, { show: 'hierarchy' }), isHierarchy],
    ]),
  )
}
