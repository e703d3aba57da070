// Numbered source. It shows at once as plain text, and takes on colour when the server has read it.

import { call } from '../core/api.js'
import { fill, h } from '../core/dom.js'
import { fileHref } from '../core/route.js'
import { icon } from './icons.js'

const BLOCK_LINES = 200 // The browser lays out only the blocks that are in sight.

export function sourceView({ path, text, first = 1 }, signal) {
  const texts = text.replace(/\n$/, '').split('\n')
  // The numbers are drawn by the style sheet, so that copying takes only the code.
  const rows = texts.map((line, at) =>
    h('div', { class: 'line' }, h('i', { 'data-line': first + at }), h('span', {}, line)),
  )
  const blocks = []
  for (let at = 0; at < rows.length; at += BLOCK_LINES) {
    const some = rows.slice(at, at + BLOCK_LINES)
    blocks.push(h('div', { class: rows.length > 5 * BLOCK_LINES ? 'lazy' : null, '--lines': some.length }, some))
  }
  const element = h(
    'div',
    {
      class: 'source',
      tabindex: 0,
      role: 'region',
      'aria-label': 'Source',
      '--digits': String(first + rows.length).length,
      onclick: ({ target }) => target.dataset.line && location.assign(fileHref(path, target.dataset.line)),
    },
    h('div', {}, blocks),
  )

  call('highlight', { path, text }, signal).then(
    ({ lines }) => {
      lines.slice(0, rows.length).forEach((pieces, at) =>
        fill(
          rows[at].lastChild,
          pieces.map(([style, part]) => (style ? h('span', { class: style }, part) : part)),
        ),
      )
    },
    () => {},
  ) // Plain text is still the whole text.

  const rowAt = (line) => rows[line - first]
  return {
    element,
    mark(lines) {
      element.querySelectorAll('.marked').forEach((row) => row.classList.remove('marked'))
      lines.forEach((line) => rowAt(line)?.classList.add('marked'))
    },
    reveal(line) {
      const row = rowAt(line)
      if (!row) return
      const offset = row.getBoundingClientRect().top - element.getBoundingClientRect().top
      if (offset < 0 || offset > element.clientHeight - 60) element.scrollTop += offset - element.clientHeight / 3
    },
    annotate(diagnostics) {
      element.querySelectorAll('.remark').forEach((remark) => remark.remove())
      for (const { range, severity, message } of diagnostics.toReversed()) {
        const row = rowAt(range.start.line) ?? rows.at(-1)
        row.after(h('div', { class: `remark ${severity}` }, icon(severity), h('span', {}, message)))
      }
    },
  }
}
