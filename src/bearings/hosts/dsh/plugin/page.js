// Opens `bearings ui` for the sidebar's Project Folders entry.
//
// The page's address holds a code that can widen the roots. `bearings ui` hands it to the browser by itself. Here it
// is read only to learn that the page is up, and is never stored, logged or sent on.

const MAX_PAGES = 4 // Each is a small server. Opening a fifth ends the oldest.
const START_MS = 30_000

export function servePage(ctx, bearings) {
  const pages = []
  ctx.effect(() => () => pages.forEach((page) => page.kill()))

  // dsh admits only its owner's browser to these routes, and checks Host and Origin.
  ctx.connection.fetch?.register({
    path: '/api/bearings/open',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      try {
        const { directory } = await request.json()
        const page = bearings.start('-C', typeof directory === 'string' ? directory : process.cwd(), 'ui')
        pages.push(page)
        if (pages.length > MAX_PAGES) pages.shift().kill()
        await started(page)
        return Response.json({})
      } catch (error) {
        return Response.json({ error: error.message }, { status: 500 })
      }
    },
  })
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
