// Paths are relative, so that the console works under a proxy's prefix.

// session says whose key is in use, if any is, whether it may read and label, and whether it has lapsed.
export const session = {}

class Refusal extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

const secretItem = `fraudd.key ${location.pathname}`

async function call(path, options, secret = sessionStorage.getItem(secretItem)) {
  const headers = {...options.headers, ...secret && {Authorization: `Bearer ${secret}`}}
  let response, body
  try {
    response = await fetch(path, {...options, headers, signal: AbortSignal.timeout(20_000)})
    body = await response.json().catch(error => {
      if (response.ok) throw error
    })
  } catch {
    throw new Refusal(0, 'the daemon does not answer')
  }
  if (response.status === 401 && session.read) location.reload() // the key was removed, or the first one added
  if (!response.ok) throw new Refusal(response.status, body?.error ?? `the answer was HTTP ${response.status}`)
  return body
}

export const get = (path, parameters) => call(path + query(parameters), {})

export const post = (path, body) => call(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)})

// query leaves out the parameters that have no value.
export function query(parameters = {}) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString()
  return text && `?${text}`
}

export async function signIn(secret) {
  const found = /^[!-~]+$/.test(secret) && await call('console/session', {}, secret).catch(unlessUnknown)
  if (!found) throw new Error('this daemon does not know that key')
  if (!found.read) throw new Error(`the key “${found.key}” lacks the role “read”, which the console needs`)
  sessionStorage.setItem(secretItem, secret)
  Object.assign(session, found)
}

function unlessUnknown(error) {
  if (error.status !== 401) throw error
}

// resume fills in the session, unless a key has yet to be given.
export async function resume() {
  const {locked} = await call('console/door', {}, null) // as the page has preloaded it
  if (!locked) {
    Object.assign(session, {read: true, label: true})
  } else if (sessionStorage.getItem(secretItem)) {
    Object.assign(session, await get('console/session').catch(unlessUnknown) ?? {lapsed: true})
    if (session.lapsed) sessionStorage.removeItem(secretItem)
  }
}

export function signOut() {
  sessionStorage.removeItem(secretItem)
  location.reload()
}
