// Lists of symbols: the results of a search, and the meanings of an ambiguous name.

import { call } from '../../core/api.js'
import { fill, h } from '../../core/dom.js'
import { symbolHref } from '../../core/route.js'
import { count, number, oneLine, splitName } from '../../core/text.js'
import { badge, emptyState, notes } from '../../parts/states.js'
import { keepAnswered } from './answer.js'

export const TYPE_KINDS = ['class', 'struct', 'union', 'enum', 'interface', 'trait']
const CALLABLE_KINDS = ['function', 'method', 'constructor']

export function showResults(body, query, signal, onDrawn) {
  keepAnswered(body, signal, {
    ask: () => call('search', { query }, signal),
    failure: 'Could not search',
    draw({ matches, total_matches: total, notes: said }) {
      const heading =
        total > matches.length
          ? `The best ${number(matches.length)} of ${count(total, 'match', 'matches')}`
          : count(total, 'match', 'matches')
      fill(
        body,
        matches.length ? symbolList(heading, matches, said, query) : emptyState('search', 'No symbol matches', ...said),
      )
      onDrawn()
    },
  })
}

export function symbolList(heading, symbols, said, query) {
  return h(
    'div',
    { class: 'sheet results-list', 'data-query': query },
    h('p', { class: 'muted', role: 'status' }, heading),
    notes(said),
    h(
      'div',
      { class: 'card', onkeydown: step },
      symbols.map((symbol) =>
        h(
          'a',
          { class: 'result', href: symbolHref(symbol.id), 'data-key': symbol.id },
          kindMark(symbol.kind),
          h('span', { class: 'title' }, qualifiedName(symbol), symbol.is_test && badge('test')),
          h('span', { class: 'where' }, `${oneLine(symbol.path)}:${symbol.line}`),
          h('span', { class: 'signature' }, symbol.signature || symbol.kind),
        ),
      ),
    ),
  )
}

export function qualifiedName(symbol) {
  const { scope, own } = splitName(symbol)
  return h('span', { class: 'qualified' }, scope, h('wbr'), h('strong', {}, own))
}

export function kindMark(kind) {
  const family = TYPE_KINDS.includes(kind) ? 'type' : CALLABLE_KINDS.includes(kind) ? 'function' : 'other'
  return h('span', { class: `kind ${family}`, title: kind, 'data-letter': kind[0], role: 'img', 'aria-label': kind })
}

function step(event) {
  const { nextElementSibling: next, previousElementSibling: previous } = event.target
  const field = document.getElementById('search')
  const target = { ArrowDown: next, ArrowUp: previous ?? field, Escape: field }[event.key]
  if (!target) return
  event.preventDefault()
  target.focus()
}
