// One file: viewed, checked, or edited and saved. It follows the disk, and never overwrites a change unasked.

import { call, repeat, successiveSignals } from '../../core/api.js'
import { changeDetector, fill, h } from '../../core/dom.js'
import { live } from '../../core/live.js'
import { fileHref, go, href, symbolHref } from '../../core/route.js'
import { baseName, joined, oneLine } from '../../core/text.js'
import { confirmed } from '../../parts/dialog.js'
import { icon } from '../../parts/icons.js'
import { sourceView } from '../../parts/source.js'
import { badge, button, errorState, loadingState, notice, toast } from '../../parts/states.js'
import { verdict } from '../problems.js'
import { drafts, editor, isDirty } from './editor.js'

const POLL_MS = 1500
const MAX_REMARKS = 1000 // More than anyone reads in one file.

export function filePane(pane, path, signal) {
  const [bar, notices, body] = [
    h('header', { class: 'bar' }),
    h('div', { class: 'strips' }),
    h('div', { class: 'content' }),
  ]
  const [nextSourceSignal, nextCheckSignal] = [successiveSignals(signal), successiveSignals(signal)]
  const [barChanged, noticesChanged, bodyChanged, checkChanged] = Array.from({ length: 4 }, changeDetector)
  let wanted = { line: 0, check: false }
  let key = null
  let file = null
  let source = null
  let editing = null
  let report = null
  let readError = null
  let saveError = null
  let saving = false
  let saves = 0
  const draft = () => drafts.get(key)
  const isOutdated = () => Boolean(file && draft() && draft().version !== file.version)

  async function load() {
    if (!live.roots) return 50
    key = joined(live.roots.path, path)
    const savesBefore = saves
    try {
      const found = await call('file', { path, known_version: file?.version }, signal)
      if (saving || saves !== savesBefore) return // It may have been read before the save.
      file = { ...found, text: found.text ?? file.text }
      readError = null
    } catch (error) {
      readError = error
    }
    draw()
  }

  function draw() {
    const state = [Boolean(draft()), draft() && isDirty(draft()), saving, file?.read_only, readError?.message]
    if (barChanged([state, wanted, Boolean(file)])) fill(bar, barContent())
    if (noticesChanged([state, isOutdated(), saveError, wanted.check && [report]])) fill(notices, noticeContent())
    if (bodyChanged(draft() ? 'editing' : (readError?.message ?? file?.version))) drawBody()
    if (checkChanged(wanted.check && !readError && file?.version)) startChecking()
  }

  function barContent() {
    const name = baseName(path)
    const { line, check } = wanted
    const actions = draft()
      ? [
          button(isDirty(draft()) ? 'Discard' : 'Done', stopEditing, { 'data-key': 'mode' }),
          button(saving ? 'Saving…' : 'Save', () => save(draft().version), {
            kind: 'primary',
            disabled: saving || !isDirty(draft()),
          }),
        ]
      : file &&
        !readError && [
          h(
            'a',
            { class: 'button quiet', href: symbolHref(line ? `${file.path}:${line}` : file.path) },
            icon('graph'),
            'Show in graph',
          ),
          button('Check', () => go(fileHref(path, line, { check: check ? null : 1 }), { replace: true }), {
            icon: 'check',
            kind: 'quiet',
            'aria-pressed': check,
          }),
          !file.read_only && button('Edit', startEditing, { icon: 'edit', 'data-key': 'mode' }),
        ]
    return [
      h('a', { class: 'button quiet', href: href('folders'), 'aria-label': 'Back to the folders' }, icon('back')),
      h('h1', { class: 'path' }, oneLine(path).slice(0, -name.length), h('strong', {}, name)),
      draft() && isDirty(draft()) && badge('Unsaved', 'warning'),
      file?.read_only && badge('Read-only'),
      h('div', { class: 'row actions' }, actions),
    ]
  }

  function noticeContent() {
    if (!draft()) {
      const { tone, text } = report?.verdict ?? { tone: 'info', text: 'Checking…' }
      return (
        file && !readError && [file.read_only && notice('info', file.read_only), wanted.check && notice(tone, text)]
      )
    }
    return [
      readError && notice('warning', `${readError.message} Your edit is still here.`),
      !readError &&
        isOutdated() &&
        notice(
          'warning',
          'This file changed on disk after you began to edit it.',
          button('Load from disk', loadFromDisk),
          button('Overwrite', () => save(file.version), { kind: 'danger' }),
        ),
      saveError && notice('error', saveError),
    ]
  }

  function drawBody() {
    const scrollTop = editing?.scrollTop ?? source?.element.scrollTop
    source = editing = null
    if (draft()) {
      editing = editor(draft(), draw)
      fill(body, editing.element)
      editing.focus(wanted.line, scrollTop ?? 0)
    } else if (readError || !file) {
      fill(body, readError ? errorState('This file cannot be shown', readError) : loadingState('Loading…'))
    } else {
      source = sourceView({ path, text: file.text }, nextSourceSignal())
      fill(body, source.element)
      source.mark([wanted.line])
      source.annotate(report?.diagnostics ?? [])
      if (scrollTop === undefined) source.reveal(wanted.line)
      else source.element.scrollTop = scrollTop
    }
  }

  function startChecking() {
    const checking = nextCheckSignal()
    const hasChanged = changeDetector()
    const show = (found) => {
      const isFirst = !report?.diagnostics.length && found?.diagnostics.length > 0
      report = found
      if (hasChanged(found)) source?.annotate(found?.diagnostics ?? [])
      draw()
      if (isFirst) source?.reveal(wanted.line) // The remarks above it have pushed it down.
    }
    show(null)
    if (!wanted.check || readError || !file) return
    repeat(2 * POLL_MS, checking, async () => {
      try {
        const found = await call('problems', { file: joined('.', path), max_diagnostics: MAX_REMARKS }, checking)
        const { tone, title, detail } = verdict(found)
        const text = [
          `${title}.`,
          found.unchecked[0]?.reason ?? (found.total_diagnostics > MAX_REMARKS && detail),
          ...found.notes,
        ]
        show({ diagnostics: found.diagnostics, verdict: { tone, text: text.filter(Boolean).join(' ') } })
        if (found.status === 'checking') return 100
      } catch (error) {
        show({ diagnostics: [], verdict: { tone: 'warning', text: `Could not check. ${error.message}` } })
      }
    })
  }

  function startEditing() {
    drafts.set(key, { text: file.text, original: file.text, version: file.version })
    draw()
  }

  async function stopEditing() {
    if (isDirty(draft()) && !(await confirmed('Discard your edit?', 'It has not been saved.', 'Discard'))) return false
    drafts.delete(key)
    saveError = null
    draw()
    source?.element.focus()
    return true
  }

  async function loadFromDisk() {
    if (await stopEditing()) startEditing()
  }

  async function save(version) {
    if (saving) return
    const edit = draft()
    const { text } = edit
    saving = true
    saveError = null
    draw()
    try {
      // No signal: leaving the file must not leave it unknown whether it was saved.
      const saved = await call('file/save', { path, text, version })
      Object.assign(edit, { original: text, version: saved.version })
      file = { ...file, text, version: saved.version }
      toast(`Saved ${baseName(path)}.`)
    } catch (error) {
      if (error.kind === 'changed' || signal.aborted) toast(error.message, 'warning')
      else saveError = error.message
    }
    saving = false
    saves += 1
    if (signal.aborted) return
    draw()
    reload()
  }

  addEventListener(
    'keydown',
    (event) => {
      if (!draft() || event.key !== 's' || !(event.ctrlKey || event.metaKey)) return
      event.preventDefault()
      save(draft().version)
    },
    { signal },
  )
  signal.addEventListener('abort', () => draft() && !isDirty(draft()) && drafts.delete(key))
  fill(pane, bar, notices, body)
  const reload = repeat(POLL_MS, signal, load)

  return (parameters) => {
    wanted = parameters
    draw()
    source?.mark([wanted.line])
    source?.reveal(wanted.line)
  }
}
