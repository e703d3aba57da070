// The folder browser.

import { call, successiveSignals } from '../core/api.js'
import { fill, h } from '../core/dom.js'
import { baseName, count, joined, number, oneLine, parentOf } from '../core/text.js'
import { dialog } from './dialog.js'
import { icon } from './icons.js'
import { button, checkbox, loadingState, notice } from './states.js'

// `choose` gets the folder's real path. The dialog stays open if it throws or gives nothing, and else settles with that.
export function pickFolder({ title, start, action, option, choose }) {
  return dialog(title, (close, signal) => {
    const nextSignal = successiveSignals(signal)
    const field = h('input', {
      type: 'text',
      'aria-label': 'Folder path',
      autofocus: true,
      spellcheck: 'false',
      autocomplete: 'off',
      onkeydown: (event) => {
        if (event.key === 'Enter') visit(typed())
        if (event.key === 'ArrowDown') list.querySelector('button')?.focus()
      },
    })
    const list = h(
      'div',
      { class: 'folder-list', role: 'group', 'aria-label': 'Subfolders', onkeydown: step },
      loadingState('Loading…'),
    )
    const message = h('div')
    let here = null
    let shownPath = ''
    let hidden = false

    // A text box drops line breaks, which a folder's name can hold.
    const typed = () => (here && field.value === shownPath ? here.path : field.value.trim())

    async function visit(path) {
      const before = field.value
      try {
        here = await call('folders', { path, hidden }, nextSignal())
      } catch (error) {
        if (!here) fill(list)
        fill(message, notice('error', error.message))
        return false
      }
      shownPath = oneLine(here.path)
      if (field.value === before) field.value = shownPath
      draw()
      return true
    }

    function draw() {
      const hadFocus = list.contains(document.activeElement)
      const rest = here.total - here.folders.length
      fill(message)
      fill(
        list,
        here.folders.map((name, at) =>
          h(
            'button',
            {
              type: 'button',
              tabindex: at ? -1 : 0,
              onclick: () => visit(joined(here.path, name)),
            },
            icon('folder'),
            h('span', {}, baseName(name)),
            icon('chevron'),
          ),
        ),
        !here.total && h('p', {}, 'No subfolders'),
        rest > 0 && h('p', {}, `${number(rest)} of ${count(here.total, 'folder')} are not listed. Type the path.`),
      )
      list.scrollTop = 0
      if (hadFocus) (list.querySelector('button') ?? field).focus()
    }

    function step(event) {
      const { nextElementSibling: next, previousElementSibling: previous } = event.target
      const target = { ArrowDown: next, ArrowUp: previous ?? field }[event.key]
      if (!target) return
      event.preventDefault()
      target.focus()
    }

    async function submit() {
      if (typed() !== here?.path && !(await visit(typed()))) return
      try {
        const result = await choose(here.path)
        if (result) close(result)
      } catch (error) {
        fill(message, notice('error', error.message))
      }
    }

    visit(start).then((found) => found || visit('~'))
    return {
      body: [
        h(
          'div',
          { class: 'row' },
          button('', () => visit(parentOf(here?.path ?? start)), { icon: 'up', 'aria-label': 'Parent folder' }),
          button('', () => visit('~'), { icon: 'home', 'aria-label': 'Home folder' }),
          field,
        ),
        list,
        checkbox('Show hidden folders', false, (checked) => {
          hidden = checked
          visit(here?.path ?? start)
        }),
        message,
      ],
      footer: [option, button('Cancel', () => close()), button(action, submit, { kind: 'primary' })],
    }
  })
}
