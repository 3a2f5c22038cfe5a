// All that is known of a stored payment.
import {h, wholeId} from './dom.js'
import {duration, money, roundMoney, when} from './format.js'
import {badge, card, facts, hint, link, table, tag} from './parts.js'
import {hideCards} from './text.js'
import {chance, features, figures, rules, stages, why} from './verdict.js'

export const head = (record, actions) => h('header.card.head',
  h('div.title', h('h2', record.payment.amount < 0 && 'Refund of ', money(Math.abs(record.payment.amount), record.payment.currency), record.payment.merchant && h('span', ' at ', h('bdi', record.payment.merchant))),
    h('p.muted', h('a', {href: link('payment', {id: record.id}), title: 'This payment\'s own link'}, wholeId(record.id)), ` · ${when(record.time).full}`)),
  actions,
  figures(record, ['Expected loss', record.decision && [roundMoney((record.score ?? 1) * Math.abs(record.payment.amount)), ' ', record.payment.currency]],
    ['Label', isSettled(record) ? badge(record.label) : h('span.muted', 'none yet')]))

// isSettled is false for the label “review”, which only says that someone has yet to look.
export const isSettled = ({label}) => Boolean(label) && label !== 'review'

const labelBadge = label => label === 'review' ? tag('Needs a check') : badge(label)

// body takes no explanation while that is on its way.
export const body = (record, explanation) => [
  h('div.columns',
    h('div.stack', explanation ? [why(record, explanation), rules(record, explanation)] : card('Why', hint('Working out the reasons…')), history(record)),
    h('div.stack', details(record), explanation && stages(record, explanation), labels(record), shadows(record))),
  features(record),
]

function details({payment: p, time}) {
  return card(['Payment', h('a', {href: link('try', {from: p.id})}, 'Try a variant')], facts([
    ['Account', h('a', {href: link('queue', {account: p.account}), title: 'Its open reviews'}, p.account)],
    ['Opened', p.account_opened && `${when(p.account_opened).date}${p.account_opened < time ? `, ${duration((new Date(time) - new Date(p.account_opened)) / 1000)} before` : ''}`],
    ['Merchant', p.merchant && h('a', {href: link('queue', {merchant: p.merchant}), title: 'Its open reviews'}, p.merchant)],
    ['Category', p.category],
    ['Country', p.country],
    ['Home', p.home_country],
    ['Place', 'lat' in p && `${p.lat.toFixed(3)}, ${p.lon.toFixed(3)}`],
    ['Card', 'card_present' in p && (p.card_present ? 'present' : 'not present')],
    ['Device', p.device],
    ...Object.entries(p.attributes ?? {}),
  ]))
}

function history(record) {
  const all = [...record.later, record, ...record.earlier]
  const row = r => ({
    attributes: {'aria-current': r === record && 'true'},
    cells: [
      h('span.nowrap', {title: when(r.time).full}, r === record ? when(r.time).short : h('a', {href: link('payment', {id: r.id})}, when(r.time).short)),
      money(r.payment.amount, r.payment.currency !== record.payment.currency && r.payment.currency),
      [h('bdi', {title: hideCards(r.payment.merchant ?? '')}, r.payment.merchant), r.payment.country && h('span.muted', ' · ', h('bdi', r.payment.country))],
      r.decision === 'legitimate' ? h('span.muted', 'Legitimate') : r.decision && badge(r.decision),
      isSettled(r) && badge(r.label),
    ],
  })
  return h('div.history', card(['Account history', 'latest first'],
    all.length > 1 ? table(['Time', '>Amount', 'Where', 'Decision', 'Label'], all.map(row)) : hint('No other payment of this account is stored.')))
}

const giver = ({by, key}) => [by && `by ${by}`, key && `with the key ${key}`].filter(Boolean).join(' ')

const labels = ({labels}) => labels && card('Labels', h('ul.rules', labels.toReversed().map(label =>
  h('li', h('p', labelBadge(label.label), ' ', h('bdi', giver(label))), h('p.muted.small', when(label.time).full)))))

const shadows = ({shadows}) => shadows?.length > 0 && card('Shadows',
  table(['Name', 'Would decide', '>Score'], shadows.map(s => [s.name, [badge(s.decision), s.rule && s.rule !== s.name && h('span.muted', ` by ${s.rule}`)], chance(s.score)])))
