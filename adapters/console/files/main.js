import {resume, session} from './api.js'
import {fill, h} from './dom.js'
import {askForKey, showIdentity} from './identity.js'
import {onKeys, showHelp} from './keys.js'
import {models} from './models.js'
import {overview} from './overview.js'
import {button, empty, link, problem} from './parts.js'
import {payment} from './payment.js'
import {queue} from './queue.js'
import {trial} from './try.js'

// A page fills its root, and ends once its data is shown. Its signal ends when it is left.
const pages = new Map([
  ['', ['Overview', overview]],
  ['queue', ['Review queue', queue]],
  ['payment', ['Payment', payment]],
  ['models', ['Models and rules', models]],
  ['try', ['Try a payment', trial]],
])

const main = document.querySelector('main'), tabs = [...document.querySelectorAll('nav a')], lookup = document.getElementById('lookup')
let leaving

async function route() {
  leaving?.abort()
  const {signal} = leaving = new AbortController()
  const [, name, search] = location.hash.match(/^#?\/?([^?]*)(.*)$/)
  const [title, show] = pages.get(name) ?? pages.get(''), root = h('div.page')
  document.title = `${title} · fraudd`
  for (const tab of tabs) tab.ariaCurrent = tab.textContent === title ? 'page' : null
  fill(document.getElementById('toast')) // whose button was the last page's
  fill(main, root).ariaBusy = 'true'
  await show({root, signal, parameters: Object.fromEntries(new URLSearchParams(search))}).catch(error => fill(root, failure(error, route)))
  if (!signal.aborted) main.ariaBusy = 'false'
}

const failure = (error, retry) => empty('This page cannot be shown', problem(error), button('Try again', retry))

function go(hash) {
  if (location.hash === hash) route()
  else location.hash = hash
}

async function start() {
  await resume()
  if (!session.read) {
    main.ariaBusy = 'false'
    await askForKey(main)
  }
  showIdentity()
  tabs[0].parentElement.hidden = lookup.hidden = false
  lookup.addEventListener('submit', event => {
    event.preventDefault()
    go(link('payment', {id: lookup.payment.value.trim()}))
    lookup.reset()
    lookup.payment.blur()
  })
  onKeys({'?': showHelp, 'o': () => lookup.payment.focus(), ...Object.fromEntries(tabs.map((tab, i) => [i + 1, () => go(tab.hash)]))})
  addEventListener('hashchange', route)
  await route()
}

start().catch(error => {
  fill(main, failure(error, () => location.reload())).ariaBusy = 'false'
})
