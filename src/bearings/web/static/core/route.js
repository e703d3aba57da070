// Addresses: `#/VIEW?PARAMETERS`. A fragment is never sent to a server, which also suits the single-use code.

export const VIEW_TITLES = { folders: 'Project Folders', graph: 'Graph', problems: 'Problems' }

let lastView = '#/folders'

export function currentRoute() {
  if (!hasCode()) lastView = location.hash || lastView
  const [, view, query] = /^#\/(\w*)\??(.*)/s.exec(lastView) ?? []
  const { workspace = null, ...parameters } = Object.fromEntries(new URLSearchParams(query))
  return { view: Object.hasOwn(VIEW_TITLES, view) ? view : 'folders', workspace, parameters }
}

export function href(view, parameters = {}) {
  const given = Object.entries({ workspace: currentRoute().workspace, ...parameters }).filter(([, value]) => value)
  const query = String(new URLSearchParams(given)).replaceAll('%2F', '/')
  return `#/${view}${query && '?'}${query}`
}

export const fileHref = (file, line, more) => href('folders', { file, line, ...more })
export const symbolHref = (symbol, more) => href('graph', { symbol, ...more })

export function go(address, { replace = false } = {}) {
  if (replace) location.replace(address)
  else location.assign(address)
}

export const hasCode = () => location.hash.startsWith('#code=')

// Takes the code out of the address, and goes back to the view that this tab showed before it.
export function takeCode() {
  const code = location.hash.slice('#code='.length)
  history.replaceState(null, '', lastView)
  return code
}
