// What both diagrams are made of: boxes that the browser lays out, and arrows drawn between wherever they land.

import { fill, h, svg } from '../../core/dom.js'
import { fileHref, symbolHref } from '../../core/route.js'
import { baseName, count, number, oneLine, splitName } from '../../core/text.js'
import { button, notice } from '../../parts/states.js'
import { kindMark } from './search.js'

const HEAD = 7 // An arrowhead's length.
const TRUNK = 14 // How far inside a box's left edge its branches start.
const TAGS = { may_call: 'possible', references: 'reference', instantiates: 'creates', imports: 'import' }

export function focusBox(symbol) {
  return h('div', { class: 'node focus', title: symbol.name }, kindMark(symbol.kind), label(symbol))
}

export function linkBox(link, { show, onPoint }) {
  const { symbol, kind, role, certain, path, lines, through } = link
  const place = ['inherits', 'may_inherit', 'overrides'].includes(kind) ? symbol : { path, line: lines[0] }
  const site = `${baseName(place.path)}:${place.line}${lines.length > 1 ? ` +${lines.length - 1}` : ''}`
  const tag = certain ? (through ? 'via base' : TAGS[kind]) : role === 'mention' ? 'mention' : 'possible'
  const [enter, leave] = [() => onPoint(link), () => onPoint(null)]
  return h(
    'div',
    {
      class: `node ${lineStyle(link)}`,
      onmouseenter: enter,
      onmouseleave: leave,
      onfocusin: enter,
      onfocusout: leave,
    },
    kindMark(symbol.kind),
    h(
      'a',
      {
        href: symbol.id ? symbolHref(symbol.id, { show }) : fileHref(path, lines[0]), // A text file has no id.
        'data-key': `${link.direction} ${symbol.id}`,
        title: [symbol.name, symbol.signature, through && `Called through ${through}`].filter(Boolean).join('\n'),
      },
      label(symbol),
    ),
    h(
      'span',
      { class: 'site' },
      h('a', { href: fileHref(place.path, place.line), title: `${oneLine(path)}:${lines.join(', ')}` }, site),
      tag && h('em', {}, tag),
    ),
  )
}

export const lineStyle = ({ certain, kind }) =>
  !certain ? 'possible' : kind === 'references' ? 'reference' : 'certain'

// The symbol's own name, after its innermost scope, which is the first to be cut short.
function label(symbol) {
  const { scope, own } = splitName(symbol)
  const innermost = symbol.kind === 'file' ? '' : /[^:.]*(::|\.)$/.exec(scope)?.[0]
  return h('span', { class: 'label' }, innermost && h('span', {}, innermost), h('strong', {}, own))
}

export function cutNotice(traces, loadMore) {
  const cut = traces.filter((trace) => trace.next_offset !== null)
  const parts = cut.map(({ links, total }) => `${number(links.length)} of ${count(total, 'link')}`)
  return cut.length > 0 && notice('info', `Only ${parts.join(' and ')} are loaded.`, button('Load more', loadMore))
}

export function legend(entries, remark) {
  return h(
    'p',
    { class: 'legend' },
    entries.map(([style, text]) =>
      h(
        'span',
        {},
        svg('svg', { viewBox: '0 0 26 8', 'aria-hidden': true }, svg('path', { class: `edge ${style}`, d: 'M0 4h26' })),
        text,
      ),
    ),
    remark,
  )
}

// `edges()` gives {outer, inner, inward, style, weight, clip}: two boxes, and whether the arrow points at the inner one.
// Gives a function that draws them again, which scrolling and resizing do by themselves.
export function drawArrows(canvas, edges, signal) {
  const layer = svg('svg', { class: 'arrows', 'aria-hidden': true })
  let frame = null
  const draw = () => {
    frame = null
    const origin = layer.getBoundingClientRect()
    layer.setAttribute('viewBox', `${origin.left} ${origin.top} ${origin.width} ${origin.height}`)
    fill(layer, edges().map(arrow))
  }
  const drawSoon = () => (frame ??= requestAnimationFrame(draw))
  const observer = new ResizeObserver(drawSoon)
  canvas.prepend(layer)
  canvas.addEventListener('scroll', drawSoon, { capture: true })
  observer.observe(canvas)
  signal.addEventListener('abort', () => observer.disconnect())
  return drawSoon
}

function arrow({ outer, inner, inward, style, weight = 1, clip }) {
  const [far, near] = [outer.getBoundingClientRect(), inner.getBoundingClientRect()]
  const [y, nearY] = [(far.top + far.bottom) / 2, (near.top + near.bottom) / 2]
  const inSight = clip?.getBoundingClientRect()
  if (inSight && (y < inSight.top || y > inSight.bottom)) return null
  // Each end is a point on a box's edge, and the direction that leads away from the box.
  const isBeside = far.right <= near.left || far.left >= near.right
  const side = far.right <= near.left ? -1 : 1
  const up = y < nearY
  const farEnd = { x: isBeside && side < 0 ? far.right : far.left, y, dx: isBeside ? -side : -1, dy: 0 }
  const nearEnd = isBeside
    ? { x: side < 0 ? near.left : near.right, y: nearY, dx: side, dy: 0 }
    : { x: near.left + TRUNK, y: up ? near.top : near.bottom, dx: 0, dy: up ? -1 : 1 }
  const tip = inward ? nearEnd : farEnd
  const head = `M${tip.x} ${tip.y}l${HEAD * tip.dx + 4 * tip.dy} ${HEAD * tip.dy + 4 * tip.dx}l${-8 * tip.dy} ${-8 * tip.dx}z`
  tip.x += HEAD * tip.dx
  tip.y += HEAD * tip.dy
  const middle = (farEnd.x + nearEnd.x) / 2
  const line = isBeside
    ? `M${farEnd.x} ${y}C${middle} ${y} ${middle} ${nearY} ${nearEnd.x} ${nearY}`
    : `M${farEnd.x} ${y}H${nearEnd.x + 5}q-5 0 -5 ${up ? 5 : -5}V${nearEnd.y}`
  return [
    svg('path', { class: `edge ${style}`, d: line, '--weight': 1.25 + Math.log10(weight) / 2 }),
    svg('path', { class: `head ${style}`, d: head }),
  ]
}
