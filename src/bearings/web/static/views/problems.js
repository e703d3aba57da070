// Problems: the current diagnostics by file, what was not checked, and the language servers.

import { call, repeat, successiveSignals } from '../core/api.js'
import { changeDetector, fill, h, setTitle } from '../core/dom.js'
import { live, refresh, watch } from '../core/live.js'
import { fileHref, href } from '../core/route.js'
import { count, languageName, number, oneLine, sentence } from '../core/text.js'
import { icon } from '../parts/icons.js'
import * as states from '../parts/states.js'

const POLL_MS = 2000
const SMALL_PROJECT_FILES = 200 // Up to here, checking everything is quick enough to do unasked.
const MANY_PROBLEMS = 2000 // What "Show more" lists at most.
const MAX_NAMED = 8 // Files named for one reason.
const SERVER_TONES = {
  ready: 'good',
  starting: 'accent',
  checking: 'accent',
  unavailable: 'warning',
  degraded: 'error',
}

export function problemsView(main, signal) {
  const [scopes, results, servers] = [h('div'), h('div', { class: 'results' }), h('div')]
  const nextSignal = successiveSignals(signal)
  fill(
    main,
    h(
      'div',
      { class: 'sheet' },
      h(
        'div',
        { class: 'heading' },
        h(
          'div',
          {},
          h('h1', {}, 'Problems'),
          h('p', {}, 'What the language servers find in the files as they are on disk now.'),
        ),
        scopes,
      ),
      h(
        'div',
        { class: 'columns' },
        results,
        h('section', { 'aria-label': 'Language servers' }, h('h2', {}, 'Language servers'), servers),
      ),
    ),
  )
  watch(
    signal,
    () => live.status?.servers ?? [],
    (listed) => fill(servers, serverList(listed)),
  )

  return (parameters) => {
    setTitle('Problems')
    const asking = nextSignal()
    const hasChanged = changeDetector()
    const draw = (key, content) => hasChanged(key) && fill(results, content())
    let scope = ['changed', 'all'].includes(parameters.scope) ? parameters.scope : null
    const drawScopes = () =>
      fill(
        scopes,
        states.segments('Scope', [
          ['Changed files', href('problems', { scope: 'changed' }), scope === 'changed'],
          ['All files', href('problems', { scope: 'all' }), scope === 'all'],
        ]),
      )
    drawScopes()
    draw('loading', () => states.loadingState('Checking…'))

    repeat(POLL_MS, asking, async () => {
      const index = live.status?.index
      if (!scope && !live.statusError) {
        if (!index || index.state === 'indexing') {
          if (index) draw('indexing', () => states.indexingState(asking))
          return 100
        }
        scope = index.files <= SMALL_PROJECT_FILES ? 'all' : 'changed'
        drawScopes()
        draw('loading', () => states.loadingState('Checking…'))
      }
      try {
        const limit = parameters.more ? MANY_PROBLEMS : null
        const report = await call('problems', { scope: scope ?? 'changed', max_diagnostics: limit }, asking)
        if (draw(report, () => reportContent(report, scope, limit))) refresh() // The servers' states change with it.
        if (isChecking(report)) return 100
      } catch (error) {
        if (error.kind === 'not_ready') draw('indexing', () => states.indexingState(asking))
        else draw(error.message, () => states.errorState('Could not check', error))
      }
    })
  }
}

const isChecking = (report) =>
  report.status === 'checking' || report.unchecked.some((each) => each.status === 'checking')

// Clean, still checking and could not check are three different answers.
export function verdict(report) {
  const { counts, status, total_unchecked: unchecked, files_out_of_scope: others } = report
  const found = ['error', 'warning']
    .filter((name) => counts[name])
    .map((name) => count(counts[name], name))
    .join(', ')
  const detail = [
    `${count(report.files_checked, 'file')} checked`,
    unchecked > 0 && `${number(unchecked)} not checked${isChecking(report) ? ' yet' : ''}`,
    others > 0 && `${number(others)} outside this scope`,
    report.total_diagnostics > report.diagnostics.length && `the first ${number(report.diagnostics.length)} are listed`,
  ]
    .filter(Boolean)
    .join(' · ')
  const [tone, title] = {
    errors: ['error', found],
    clean: ['check', found ? `No errors, ${found}` : 'No errors'],
    checking: ['info', 'Still checking'],
    could_not_check: ['warning', report.files_checked ? 'Some files could not be checked' : 'Could not check'],
  }[status]
  return { tone, title, detail }
}

function reportContent(report, scope, limit) {
  const { files_checked: checked, total_unchecked: unchecked, diagnostics } = report
  if (!checked && !unchecked && report.status !== 'checking') {
    return scope === 'all'
      ? states.emptyState('file', 'Nothing to check', ...report.notes)
      : states.emptyState(
          'file',
          'Nothing has been checked yet',
          'No file has been changed, or checked by an agent, since Bearings started.',
          h('a', { class: 'button primary', href: href('problems', { scope: 'all' }) }, 'Check all files'),
        )
  }
  const { tone, title, detail } = verdict(report)
  const rest = report.total_diagnostics - diagnostics.length
  return [
    h(
      'div',
      { class: `card verdict ${tone}`, role: 'status' },
      isChecking(report) ? states.spinner() : icon(tone),
      h(
        'div',
        {},
        h('strong', {}, title),
        h('p', { class: 'muted' }, detail),
        isChecking(report) && states.progressBar('Checking', checked, checked + unchecked),
      ),
    ),
    states.notes(report.notes),
    [...Map.groupBy(diagnostics, (each) => each.path)].map(fileCard),
    rest > 0 &&
      h(
        'p',
        { class: 'row muted' },
        `${count(rest, 'more problem')} not listed.`,
        !limit && h('a', { class: 'button', href: href('problems', { scope, more: 1 }) }, 'Show more'),
      ),
    unchecked > 0 && uncheckedCard(report),
  ]
}

function fileCard([path, diagnostics]) {
  return h(
    'section',
    { class: 'card file-problems', 'aria-label': path },
    h(
      'h3',
      {},
      icon('file'),
      h('a', { href: fileHref(path, null, { check: 1 }), 'data-key': path }, oneLine(path)),
      states.badge(number(diagnostics.length)),
    ),
    diagnostics.map(({ range: { start }, severity, message, code, source }, at) =>
      h(
        'a',
        { class: `problem ${severity}`, href: fileHref(path, start.line, { check: 1 }), 'data-key': `${path} ${at}` },
        icon(severity),
        h('span', { class: 'unseen' }, severity),
        h('span', { class: 'place' }, `${start.line}:${start.column}`),
        h('span', { class: 'message' }, message, ' ', h('small', {}, [source, code].filter(Boolean).join(' · '))),
      ),
    ),
  )
}

function uncheckedCard({ unchecked, total_unchecked: total }) {
  const isCut = total > unchecked.length
  return h(
    'section',
    { class: 'card padded unchecked', 'aria-label': 'Not checked' },
    h('h3', {}, `Not checked: ${count(total, 'file')}`),
    [...Map.groupBy(unchecked, (each) => each.reason)].map(([reason, files]) =>
      h(
        'div',
        {},
        h('p', {}, states.prose(reason)),
        h(
          'p',
          { class: 'row wrap muted' },
          files.slice(0, MAX_NAMED).map(({ path }) => h('a', { href: fileHref(path) }, oneLine(path))),
          files.length > MAX_NAMED && `and ${isCut ? '' : number(files.length - MAX_NAMED)} more`,
        ),
      ),
    ),
  )
}

function serverList(servers) {
  if (!servers.length)
    return h(
      'p',
      { class: 'card padded muted' },
      'None runs yet. Each starts when a file of its language is first checked.',
    )
  return h(
    'ul',
    { class: 'card servers' },
    servers.map(({ language, server, project, state, detail }) =>
      h(
        'li',
        {},
        h(
          'div',
          { class: 'row' },
          h('strong', {}, server ?? 'No server'),
          states.badge(sentence(state), SERVER_TONES[state]),
        ),
        h('p', { class: 'muted' }, languageName(language), project !== '.' && ` in ${oneLine(project)}`),
        detail && h('p', { class: 'muted' }, states.prose(detail)),
      ),
    ),
  )
}
