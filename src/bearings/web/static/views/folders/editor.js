// A text box with line numbers, and the edits that have not been saved.

import { h } from '../../core/dom.js'

// By absolute path: {text, original, version}. They outlive a change of view, so leaving a file loses nothing.
export const drafts = new Map()
export const isDirty = (draft) => draft.text !== draft.original

addEventListener('beforeunload', (event) => [...drafts.values()].some(isDirty) && event.preventDefault())

export function editor(draft, onInput) {
  const numbers = h('pre', { 'aria-hidden': true })
  const box = h('textarea', {
    'aria-label': 'File content',
    wrap: 'off',
    spellcheck: 'false',
    autocomplete: 'off',
    autocapitalize: 'off',
    onscroll: () => (numbers.scrollTop = box.scrollTop),
    oninput: () => {
      draft.text = box.value
      renumber()
      onInput()
    },
  })
  let lines = 0

  function renumber() {
    if (lines === (lines = draft.text.split('\n').length)) return
    numbers.textContent = Array.from({ length: lines }, (_, at) => at + 1).join('\n')
  }

  box.value = draft.text
  renumber()
  return {
    element: h('div', { class: 'editor' }, numbers, box),
    // The caret goes to `line`, or else to the first line in sight.
    focus(line, scrollTop) {
      const before = line ? line - 1 : Math.ceil(scrollTop / parseFloat(getComputedStyle(box).lineHeight))
      const offset = draft.text.split('\n', Math.max(before, 0)).reduce((sum, text) => sum + text.length + 1, 0)
      box.setSelectionRange(offset, offset)
      box.focus()
      box.scrollTop = scrollTop
    },
    get scrollTop() {
      return box.scrollTop
    },
  }
}
