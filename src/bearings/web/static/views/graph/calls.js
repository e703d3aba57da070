// Callers on the left and callees on the right. A crowd of them folds into folders and files that open on a click.

import { fill, h } from '../../core/dom.js'
import { number, oneLine } from '../../core/text.js'
import { icon } from '../../parts/icons.js'
import { checkbox } from '../../parts/states.js'
import { cutNotice, drawArrows, focusBox, legend, lineStyle, linkBox } from './drawing.js'

const MAX_UNFOLDED = 20 // Two screens of boxes. Scrolling that far is quicker than opening groups.

export function callsDiagram({ symbol, traces, settings, onPoint, loadMore, signal }) {
  const centre = focusBox(symbol)
  const sides = traces.map((trace, at) => ({
    trace,
    title: at ? 'Callees' : 'Callers',
    heading: h('h2'),
    list: h('div', { class: 'nodes' }),
    edges: [],
  }))
  const [callers, callees] = sides.map(({ title, heading, list, trace }) =>
    h('section', { class: `side ${trace.relation} ${trace.total ? '' : 'empty'}`, 'aria-label': title }, heading, list),
  )
  const canvas = h('div', { class: 'canvas calls' }, callers, h('div', { class: 'centre' }, centre), callees)
  const redraw = drawArrows(canvas, () => sides.flatMap((side) => side.edges), signal)
  const links = traces.flatMap((trace) => trace.links)

  function isWanted({ symbol: { name, path, is_test: isTest }, certain }) {
    const text = `${name} ${path}`.toLowerCase()
    const words = settings.filter.toLowerCase().split(/\s+/)
    return (settings.tests || !isTest) && (settings.possible || certain) && words.every((word) => text.includes(word))
  }

  function drawSide(side) {
    const { trace, title, heading, list } = side
    const wanted = trace.links.filter(isWanted)
    const amount =
      wanted.length < trace.total ? `${number(wanted.length)} of ${number(trace.total)}` : number(trace.total)
    // No group holds both certain and possible calls, so that its line tells the truth about all of them.
    const items = [true, false].flatMap((certain) => folded(wanted.filter((link) => link.certain === certain)))
    const boxes = items.map((item) => box(item, side))
    side.edges = items.map((item, at) => ({
      outer: item.links ? boxes[at].firstChild : boxes[at],
      inner: centre,
      inward: title === 'Callers',
      clip: list,
      style: item.links ? groupStyle(item) : lineStyle(item),
      weight: item.links?.length,
    }))
    fill(
      heading,
      `${title} `,
      h('span', {}, amount),
      trace.total_uncertain > 0 && h('em', {}, `${number(trace.total_uncertain)} possible`),
    )
    fill(list, boxes, !boxes.length && h('p', {}, trace.total ? 'None matches the filter' : 'None found'))
    redraw()
  }

  function box(item, side) {
    if (!item.links) return linkBox(item, { onPoint })
    const { name, path, isFile, links } = item
    const key = `${side.title} ${groupStyle(item)} ${path}`
    const isOpen = settings.opened.has(key)
    const toggle = () => {
      if (!settings.opened.delete(key)) settings.opened.add(key)
      drawSide(side)
    }
    return h(
      'div',
      { class: 'group' },
      h(
        'button',
        { class: `node ${groupStyle(item)}`, 'aria-expanded': isOpen, 'data-key': key, title: path, onclick: toggle },
        icon('chevron'),
        icon(isFile ? 'file' : 'folder'),
        h('span', { class: 'name' }, oneLine(name)),
        !links[0].certain && h('em', {}, 'possible'),
        h('b', {}, number(links.length)),
      ),
      isOpen &&
        h(
          'div',
          { class: 'members' },
          folded(links, item.depth).map((member) => box(member, side)),
        ),
    )
  }

  function set(name, value) {
    settings[name] = value
    sides.forEach(drawSide)
  }

  sides.forEach(drawSide)
  const isFiltered = settings.filter || !settings.tests || !settings.possible
  return [
    (links.length > MAX_UNFOLDED || isFiltered) &&
      h(
        'div',
        { class: 'row wrap filters' },
        h('input', {
          type: 'search',
          value: settings.filter,
          placeholder: 'Filter by name or path',
          'aria-label': 'Filter the diagram',
          'data-key': 'filter',
          autocomplete: 'off',
          oninput: ({ target }) => set('filter', target.value),
        }),
        checkbox('Tests', settings.tests, (checked) => set('tests', checked)),
        checkbox('Possible calls', settings.possible, (checked) => set('possible', checked)),
      ),
    cutNotice(traces, loadMore),
    canvas,
    legend([
      ['certain', 'Certain call'],
      ['possible', 'Possible call'],
      ['reference', 'Reference'],
    ]),
  ]
}

const groupStyle = ({ links }) => (links[0].certain ? 'certain' : 'possible')

// A few links as they are. Many as groups, by the first part of their paths past `shown` in which they differ.
function folded(links, shown = 0) {
  const partsOf = (link) => link.symbol.path.split('/')
  if (links.length <= MAX_UNFOLDED || links.every((link) => link.symbol.path === links[0].symbol.path)) return links
  let groups
  let depth = shown
  do {
    depth += 1
    groups = Map.groupBy(links, (link) => partsOf(link).slice(0, depth).join('/'))
  } while (groups.size === 1)
  return [...groups]
    .sort(([, some], [, others]) => others.length - some.length)
    .map(([path, members]) =>
      members.length === 1
        ? members[0]
        : {
            path,
            depth,
            links: members,
            isFile: path === members[0].symbol.path,
            name: path.split('/').slice(shown).join('/'),
          },
    )
}
