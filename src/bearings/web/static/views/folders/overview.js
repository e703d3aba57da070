// The roots with their access and index state, and what the index holds and lacks.

import { fill, h } from '../../core/dom.js'
import { live, watch } from '../../core/live.js'
import { fileHref } from '../../core/route.js'
import { baseName, count, languageName, number, oneLine } from '../../core/text.js'
import { icon } from '../../parts/icons.js'
import { badge, button, loadingState, notes, progressBar, progressText } from '../../parts/states.js'
import { openLocalDirectory } from '../../parts/workspaces.js'
import { editWorkspace, rootName } from './edit.js'

export function overview(pane, signal) {
  const [roots, index] = [h('ul', { class: 'rows card', 'aria-label': 'Roots' }), h('div')]
  fill(
    pane,
    h(
      'div',
      { class: 'sheet' },
      h(
        'div',
        { class: 'heading' },
        h(
          'div',
          {},
          h('h1', {}, 'Project Folders'),
          h('p', {}, 'Agents see all of these folders, and may write only in the writable ones.'),
        ),
        h(
          'div',
          { class: 'row' },
          button('Open Local Directory', openLocalDirectory, { icon: 'folder' }),
          button('Edit Workspace', editWorkspace, { icon: 'edit', kind: 'primary' }),
        ),
      ),
      roots,
      index,
    ),
  )

  watch(
    signal,
    () => [live.roots?.roots, live.status?.index, live.rootsError],
    ([listed, status, error]) => {
      roots.hidden = !listed && Boolean(error)
      fill(roots, listed?.map((root) => rootRow(root, status)) ?? loadingState('Loading…'))
    },
  )
  watch(
    signal,
    () => live.status?.index,
    (status) => {
      const open = [...index.querySelectorAll('details[open]')].map((each) => each.dataset.name)
      fill(index, status && status.state !== 'failed' && [h('h2', {}, 'Index'), indexCard(status, open)])
    },
  )
}

function rootRow(root, status) {
  return h(
    'li',
    { class: root.missing ? 'missing' : null },
    icon('folder'),
    rootName(root),
    h('span', { class: 'muted' }, indexText(root, status)),
    !root.missing && badge(root.writable ? 'Writable' : 'Read-only', root.writable ? 'good' : ''),
  )
}

function indexText(root, status) {
  if (root.missing || status?.state === 'failed') return 'Not indexed'
  if (!status) return ''
  const indexed = status.roots.find((each) => each.path === root.path)
  return indexed && !indexed.missing && status.state === 'ready' ? count(indexed.files, 'file') : 'Indexing…'
}

function indexCard(status, open) {
  const { progress } = status
  if (status.state === 'indexing') {
    return h(
      'div',
      { class: 'card padded' },
      h('p', {}, progressText(progress)),
      progressBar('Indexing', progress?.done, progress?.total),
    )
  }
  const figures = { 'Source files': status.files, Symbols: status.symbols, Edges: status.edges }
  return h(
    'div',
    { class: 'card padded' },
    h(
      'dl',
      { class: 'figures' },
      Object.entries(figures).map(([label, amount]) => h('div', {}, h('dt', {}, label), h('dd', {}, number(amount)))),
    ),
    status.files > 0 &&
      h(
        'div',
        { class: 'row wrap' },
        Object.entries(status.languages).map(([name, files]) =>
          badge([h('strong', {}, languageName(name)), ` ${number(files)}`]),
        ),
      ),
    gaps('skipped', status.skipped, status.total_skipped, open),
    gaps('partly parsed', status.partly_parsed, status.total_partly_parsed, open),
    notes(status.notes),
  )
}

function gaps(what, listed, total, open) {
  return (
    total > 0 &&
    h(
      'details',
      { 'data-name': what, open: open.includes(what) },
      h('summary', { 'data-key': what }, `${count(total, 'file')} ${what}`),
      h(
        'ul',
        {},
        listed.map(({ path, reason }) =>
          h('li', {}, h('a', { href: fileHref(path), title: baseName(path) }, oneLine(path)), ` ${reason}`),
        ),
        total > listed.length && h('li', {}, `and ${number(total - listed.length)} more`),
      ),
    )
  )
}
