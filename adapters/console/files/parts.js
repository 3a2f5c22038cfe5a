// The pieces that the pages share.
import {query} from './api.js'
import {fill, h} from './dom.js'
import {capital, sentence} from './format.js'

export const decisions = ['legitimate', 'review', 'fraudulent']

export const link = (page, parameters) => `#/${page}${query(parameters)}`

export const badge = decision => h(`span.badge.${decisions.includes(decision) ? decision : 'plain'}`, capital(decision))

export const tag = text => h('span.badge.plain', text)

export const status = (good, text) => h(`span.status.${good ? 'legitimate' : 'fraudulent'}`, text)

// card takes its title alone, or with what stands beside it.
export function card(heading, ...content) {
  const [title, aside] = [heading].flat()
  return h('section.card', h('header', h('h2', title), aside && h('div.aside', aside)), content)
}

export const heading = (title, lead) => h('header.heading', h('h1', title), h('p.muted', lead))

export const hint = (...text) => h('p.hint', text)

export const note = (...text) => h('p.note', text)

export const problem = (error, ...more) => h('p.note.bad', {role: 'alert'}, sentence(error), more)

export const empty = (title, ...content) => h('div.empty', h('h2', title), content)

// bar draws a share from 0 to 1, whose figure stands beside it as text.
export const bar = (share, tone = 'accent') => h(`span.bar.${tone}`, {'--share': Math.min(Math.max(share, 0), 1), 'aria-hidden': 'true'})

// facts lists the pairs that have a value.
export const facts = pairs => h('dl.facts', pairs.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]))

// table aligns to the right each column whose title starts with '>'. A row is its cells, or {cells, attributes}.
export function table(titles, rows) {
  const align = i => titles[i].startsWith('>') ? '.number' : ''
  const names = titles.map(title => title.replace('>', ''))
  return h('div.scroll', h(titles.length > 4 ? 'table.many' : 'table',
    h('thead', h('tr', names.map((name, i) => h(`th${align(i)}`, {scope: 'col'}, name)))),
    h('tbody', rows.map(row => h('tr', row.attributes ?? {}, (row.cells ?? row).map((cell, i) => h(`td${align(i)}`, {'data-title': names[i]}, cell)))))))
}

export const field = (label, control) => h('label.field', h('span', label), control)

export const button = (text, onclick, key) => h('button', {type: 'button', onclick, 'aria-keyshortcuts': key}, text, key && h('kbd', {'aria-hidden': 'true'}, key))

export function howToFeed() {
  const url = (location.origin + location.pathname).replace(/\/$/, '')
  return [
    h('p', 'Send payments to ', h('code', 'POST /v1/decisions'), ', or feed this daemon simulated ones. They are stored like any others.'),
    h('pre', `fraudd simulate --to ${url}`),
  ]
}

let fading

export function toast(...content) {
  const element = fill(document.getElementById('toast'), h('div', content))
  clearTimeout(fading)
  fading = setTimeout(() => fill(element), 5000)
}

// ask shows a dialog, and gives the value of the button that closed it, or '' for Escape.
export function ask(title, ...content) {
  const dialog = h('dialog', {'aria-label': title}, h('form', {method: 'dialog'}, h('h2', title), content))
  document.body.append(dialog)
  dialog.showModal()
  return new Promise(resolve => dialog.addEventListener('close', () => {
    dialog.remove()
    resolve(dialog.returnValue)
  }))
}

// poll calls refresh now and then, while the page is in view.
export async function poll(signal, seconds, refresh) {
  for (;;) {
    await new Promise(wake => setTimeout(wake, 1000 * seconds))
    if (signal.aborted) return
    if (!document.hidden) await refresh()
  }
}
