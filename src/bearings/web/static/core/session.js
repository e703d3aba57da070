// The token. It passes between the memory of this tab, of other tabs and of keeper.js, and never touches storage.

// How long to wait for the token before going on without it. A later answer still unlocks the page.
const OTHER_TAB_MS = 5000 // Another tab is known to have it, so only a busy machine takes this long.
const KEEPER_MS = 700 // The keeper may have none, and then stays silent.
const REMIND_MS = 10_000 // Browsers end a worker that has heard nothing for 30 seconds.

export function post(name, body, token, signal) {
  const headers = { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) }
  return fetch(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body), signal })
}

class Session extends EventTarget {
  token = null
  refusal = ''
  #tabs = new BroadcastChannel('token')
  #keeper = startKeeper()

  constructor() {
    super()
    this.#tabs.onmessage = ({ data }) => (data.token ? this.#consider(data.token) : this.#tell(this.#tabs))
    navigator.serviceWorker?.addEventListener('message', ({ data }) => this.#consider(data.token))
    navigator.serviceWorker?.startMessages()
    const remind = async () => this.#tell(await this.#keeper)
    setInterval(remind, REMIND_MS)
    // Timers hardly run in a hidden tab, so the keeper may be gone by the time that one is reloaded.
    for (const event of ['visibilitychange', 'beforeunload']) addEventListener(event, remind)
  }

  async redeem(code) {
    // Showing the token that a spent code gave keeps the server from taking this for theft.
    await this.recover(KEEPER_MS / 5)
    try {
      const reply = await (await post('session', { code }, this.token)).json()
      this.refusal = reply.error
      if (reply.token) this.#adopt(reply.token)
    } catch {
      this.refusal = 'Its server does not answer.'
    }
    if (!this.token) this.dispatchEvent(new Event('change'))
  }

  async recover(patience = KEEPER_MS) {
    const { held } = await navigator.locks.query()
    if (this.token) return
    this.#tabs.postMessage({})
    this.#keeper.then((keeper) => keeper?.postMessage({}))
    await new Promise((resolve) => {
      this.addEventListener('change', resolve, { once: true })
      setTimeout(resolve, held.length ? OTHER_TAB_MS : patience)
    })
  }

  lose(token) {
    if (token !== this.token) return
    this.token = null
    this.refusal = 'Its key is no longer valid: the server was restarted, or its address was used a second time.'
    this.dispatchEvent(new Event('change'))
    this.recover()
  }

  async #consider(token) {
    if (this.token) return
    const reply = await post('workspaces', {}, token).catch(() => null)
    if (reply && reply.status !== 401 && !this.token) this.#adopt(token)
  }

  #adopt(token) {
    this.token = token
    this.#tell(this.#tabs)
    this.#keeper.then((keeper) => this.#tell(keeper))
    this.dispatchEvent(new Event('change'))
    // Held for as long as this tab has the token, which tells new tabs that an answer is worth waiting for.
    const lost = new Promise((resolve) => this.addEventListener('change', resolve, { once: true }))
    navigator.locks.request('token', { mode: 'shared' }, () => lost)
  }

  #tell(listener) {
    if (this.token) listener?.postMessage({ token: this.token })
  }
}

// Gives null where the browser allows no service worker. A reload of the only tab then locks the page.
async function startKeeper() {
  const address = '/static/keeper.js'
  const policy = window.trustedTypes?.createPolicy('keeper', { createScriptURL: () => address })
  try {
    const registration = await navigator.serviceWorker.register(policy?.createScriptURL('') ?? address)
    return registration.active ?? registration.waiting ?? registration.installing
  } catch {
    return null
  }
}

export const session = new Session()
