// The Project Folders entry in the sidebar of dsh's web profile.

window.__ModuleLoader__.load({
  id: 'dsh-plugin-bearings',
  factory(require) {
    const { createElement: h, useState } = require('react')

    const LABEL = 'Project Folders'
    const OPENED = 'Opened in a new tab. If none appeared, run “bearings ui” in the project.'
    const NOTE_MS = 8000
    const STYLE = `
      .bearings-entry { width: 100%; min-width: 0 }
      .bearings-entry button { display: flex; align-items: center; gap: 8px; width: 100%; height: 36px; padding: 0 6px;
        border: 0; border-radius: 10px; background: none; color: var(--dsw-alias-label-primary); font: inherit;
        font-size: 14px; cursor: pointer }
      .bearings-entry button:hover { background: var(--dsw-alias-interactive-bg-hover) }
      .bearings-entry svg { flex: none }
      .bearings-entry p { margin: 0; padding: 0 6px; font-size: 12px; color: var(--dsw-alias-label-secondary);
        overflow-wrap: anywhere }`
    const icon = h(
      'svg',
      { width: 16, height: 16, viewBox: '0 0 16 16', fill: 'none', stroke: 'currentColor', 'aria-hidden': true },
      h('path', { d: 'M1.5 4a1.5 1.5 0 0 1 1.5-1.5h3l1.5 2H13A1.5 1.5 0 0 1 14.5 6v6a1.5 1.5 0 0 1-1.5 1.5H3A1.5 1.5 0 0 1 1.5 12z' }),
    )

    function ProjectFolders({ wide, useSessions, connection }) {
      const directory = useSessions(
        ({ byId, current }) => (byId[current] ?? Object.values(byId).find((each) => each.retainedBy?.mainView))?.cwd,
      )
      const [note, setNote] = useState('')

      async function open() {
        setNote('Opening…')
        try {
          const { error } = (await connection.rpc.call('/bearings', 'open', { directory })).value
          setNote(error ?? OPENED)
          if (!error) setTimeout(() => setNote(''), NOTE_MS)
        } catch {
          setNote('dsh did not open it. Run “bearings ui” in the project.')
        }
      }

      return h(
        'div',
        { className: 'bearings-entry' },
        h('style', null, STYLE),
        h('button', { type: 'button', onClick: open, title: note || LABEL, 'aria-label': LABEL }, icon, wide && LABEL),
        wide && h('p', { role: 'status' }, note),
      )
    }

    return {
      inject: ['slots', 'connection'],
      apply(ctx) {
        const slot = 'sidebar.footer.action'
        const entry = (props) => h(ProjectFolders, { ...props, connection: ctx.connection })
        ctx.slots.inject(slot, () => ctx.slots.register({ name: slot, id: 'bearings', order: 50 }, entry))
      },
    }
  },
})
