// Opens `bearings ui` for the sidebar's Project Folders entry.
//
// The page's address holds a code that can widen the roots. `bearings ui` hands it to the browser by itself. Here it
// is read only to learn that the page is up, and is never stored, logged or sent on.

const MAX_PAGES = 4 // Each is a small server. Opening a fifth ends the oldest.
const START_MS = 30_000

export function servePage(ctx, bearings) {
  const pages = []
  ctx.effect(() => () => pages.forEach((page) => page.kill()))

  async function open(directory) {
    // dsh 0.1 lets any local process call this, so the caller cannot name a folder that dsh does not have open.
    const known = [
      process.cwd(),
      ...(ctx.get('workspaceRegistry')?.list() ?? []).map((workspace) => workspace.path),
      ...(ctx.get('sessions')?.list() ?? []).map((session) => session.header.cwd),
    ]
    if (!known.includes(directory)) throw new Error('That folder is not open in dsh.')
    const page = bearings.start('-C', directory, 'ui')
    pages.push(page)
    if (pages.length > MAX_PAGES) pages.shift().kill()
    await started(page)
  }

  // dsh checks Host and Origin on such a channel, and since 0.2 who is calling.
  async function handle(_endpoint, payload, _signal, peer) {
    try {
      if (peer && peer.principal?.kind !== 'owner') throw new Error("Only dsh's owner can open this page.")
      await open(payload?.directory ?? process.cwd())
      return { ok: true, value: {} }
    } catch (error) {
      return { ok: true, value: { error: error.message } }
    }
  }
  ctx.connection.rpc.handle('/bearings', handle, { authority: 'loopback' })
}

function started(page) {
  return new Promise((resolve, reject) => {
    let complaint = ''
    page.stderr.on('data', (text) => (complaint = (complaint + text).slice(-1000)))
    page.stdout.on('data', resolve)
    page.on('error', reject)
    page.on('close', () => reject(new Error(complaint.replace(/\S+:\/\/\S+/g, '').trim() || '`bearings ui` ended')))
    setTimeout(() => reject(new Error('`bearings ui` did not start in time')), START_MS).unref()
  })
}
