// The Edit Workspace dialog. Each change takes effect at once.

import { fill, h } from '../../core/dom.js'
import { live, watch } from '../../core/live.js'
import { baseName, oneLine, parentOf } from '../../core/text.js'
import { change, dialog, outcomeText } from '../../parts/dialog.js'
import { pickFolder } from '../../parts/picker.js'
import { badge, button, checkbox, notice } from '../../parts/states.js'

export function rootName({ path, main, primary, missing }) {
  return h(
    'div',
    { class: 'named' },
    h(
      'strong',
      {},
      baseName(path),
      main && badge('Main root'),
      primary && live.roots.roots.length > 1 && badge('Primary', 'accent'),
      missing && badge('⚠ directory missing', 'warning'),
    ),
    h('span', { class: 'path' }, oneLine(path)),
  )
}

export function editWorkspace() {
  dialog('Edit Workspace', (close, signal) => {
    const list = h('ul', { class: 'rows editable' })
    const message = h('div', { role: 'status' })
    const draw = () => fill(list, live.roots?.roots.map(row))
    const report = (outcome) =>
      fill(message, notice(outcome.warnings.length ? 'warning' : 'info', outcomeText(outcome)))

    async function apply(name, parameters) {
      try {
        const outcome = await change(name, parameters)
        if (outcome) return report(outcome)
      } catch (error) {
        fill(message, notice('error', error.message))
      }
      draw() // A box that was ticked in vain must not stay ticked.
    }

    function row(root) {
      const { path } = root
      const labelled = (label) => ({ 'aria-label': `${label}: ${baseName(path)}`, 'data-key': `${label} ${path}` })
      return h(
        'li',
        {},
        rootName(root),
        h(
          'div',
          { class: 'row' },
          checkbox('Primary', root.primary, () => apply('roots/primary', { path }), {
            type: 'radio',
            name: 'primary',
            ...labelled('Primary'),
          }),
          checkbox('Read-only', !root.writable, (checked) => apply('roots/access', { path, writable: !checked }), {
            disabled: root.main,
            ...labelled('Read-only'),
          }),
          button('Remove', () => apply('roots/remove', { path }), {
            kind: 'quiet',
            disabled: root.main,
            ...labelled('Remove'),
          }),
        ),
      )
    }

    async function add() {
      let writable = true
      const outcome = await pickFolder({
        title: 'Add a folder',
        start: live.roots ? parentOf(live.roots.path) : '~',
        action: 'Add this folder',
        option: checkbox('Read-only', false, (checked) => (writable = !checked)),
        choose: (path) => change('roots/add', { path, writable }),
      })
      if (outcome) report(outcome)
    }

    watch(signal, () => live.roots?.roots, draw)
    return {
      body: [
        h(
          'p',
          { class: 'muted' },
          'Changes take effect at once. The primary folder is listed first for agents; ',
          'the main root is always writable.',
        ),
        list,
        message,
      ],
      footer: [
        button('Add folder', add, { icon: 'plus', autofocus: true }),
        button('Done', () => close(), { kind: 'primary' }),
      ],
    }
  })
}
