// Holds the token in memory while the page reloads. Cookies and web storage would put it on disk.
// It handles no fetch and controls no page. The browser ends it, and the token with it, soon after the last tab.

let token = null

addEventListener('install', () => skipWaiting())
addEventListener('message', ({ data, source }) => {
  if (data.token) token = data.token
  else if (token) source.postMessage({ token })
})
