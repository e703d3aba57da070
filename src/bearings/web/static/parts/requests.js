// The folders that agents have asked for with add_dir, above every view.

import { fill, h } from '../core/dom.js'
import { live, watch } from '../core/live.js'
import { oneLine } from '../core/text.js'
import { change, outcomeText } from './dialog.js'
import { icon } from './icons.js'
import { button, toast } from './states.js'

// A model decides when a request appears. A click that was meant for what stood there before must not approve it.
const SETTLE_MS = 800

export function pendingRequests(signal) {
  const section = h('section', { class: 'requests', 'aria-label': 'Pending requests', 'aria-live': 'polite' })
  watch(
    signal,
    () => live.roots?.pending ?? [],
    (requests) => {
      section.hidden = !requests.length
      fill(section, requests.map(card))
      const approvals = section.querySelectorAll('button:disabled')
      setTimeout(() => approvals.forEach((each) => (each.disabled = false)), SETTLE_MS)
    },
  )
  return section
}

function card({ path, writable, reason, warning }) {
  const approval = (label, granted, kind) =>
    button(label, () => answer('roots/approve', { path, writable: granted }), {
      kind,
      disabled: true,
      'data-key': null,
    })
  return h(
    'article',
    {},
    icon('lock'),
    h(
      'div',
      {},
      h(
        'p',
        {},
        'An agent asks to ',
        h('strong', {}, writable ? 'read and write' : 'read'),
        ' ',
        h('code', {}, oneLine(path)),
      ),
      h('p', { class: 'reason' }, reason ? ['Its reason: ', h('q', {}, reason)] : 'It gave no reason.'),
      warning && h('p', { class: 'sensitive' }, warning),
    ),
    h(
      'div',
      { class: 'row' },
      button('Reject', () => answer('roots/reject', { path }), { 'data-key': `reject ${path}` }),
      writable && approval('Approve read-only', false, ''),
      approval('Approve', writable, 'primary'),
    ),
  )
}

async function answer(name, parameters) {
  try {
    const outcome = await change(name, parameters)
    if (outcome) toast(outcomeText(outcome), outcome.warnings.length ? 'warning' : 'check')
  } catch (error) {
    toast(error.message, 'error')
  }
}
