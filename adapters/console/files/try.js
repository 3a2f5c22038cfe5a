import {get, post} from './api.js'
import {fill, h, wholeId} from './dom.js'
import {lineup, loadLineup} from './lineup.js'
import {empty, field, heading, hint, link, problem} from './parts.js'
import {features, figures, rules, stages, why} from './verdict.js'

const example = () => ({
  id: 'example', account: 'example', amount: 940, currency: 'EUR', merchant: 'gadget-shop', category: 'electronics',
  country: 'US', home_country: 'DE', card_present: false, device: 'new-phone', lat: 40.71, lon: -74.01, account_opened: '2024-03-31',
  ...lineup.given && {features: Object.fromEntries(lineup.given.map(name => [name, 0]))},
})

const text = {read: value => value, write: value => value}
const number = {...text, read: Number, attributes: {type: 'number', step: 'any'}}
const time = placeholder => ({...text, attributes: {placeholder}})
const flag = {read: value => value === 'yes', write: value => value ? 'yes' : 'no', control: () => h('select', ['', 'yes', 'no'].map(word => h('option', {value: word}, word || 'not given')))}
const object = placeholder => ({
  write: value => JSON.stringify(value),
  read(value, label) {
    try {
      return JSON.parse(value)
    } catch {
      throw new Error(`${label} must be JSON, as in ${placeholder}`)
    }
  },
  control: () => h('textarea', {rows: 2, placeholder}),
})

const fields = [
  ['account', 'Account', text], ['amount', 'Amount', number], ['currency', 'Currency', text], ['time', 'Time', time('now')],
  ['merchant', 'Merchant', text], ['category', 'Category', text], ['country', 'Country', text], ['home_country', 'Home country', text],
  ['lat', 'Latitude', number], ['lon', 'Longitude', number], ['card_present', 'Card present', flag], ['device', 'Device', text],
  ['account_opened', 'Account opened', time('2024-03-31')], ['id', 'Id', text],
  ['attributes', 'Attributes', object('{"channel": "web"}')], ['features', 'Features', object('{"risk": 0.3}')],
]

export async function trial({root, parameters: {from}}) {
  const [stored] = await Promise.all([from && get('console/payment', {id: from}), loadLineup()])
  const start = stored?.payment ?? example(), result = h('div.stack', {'aria-live': 'polite'})
  const controls = fields.map(([name, , kind]) => Object.assign(kind.control?.() ?? h('input', {autocomplete: 'off', ...kind.attributes}),
    {name, spellcheck: false, required: ['id', 'account', 'amount'].includes(name), value: name in start ? kind.write(start[name]) : ''}))

  let latest
  async function decide() {
    const given = fields.map((spec, i) => [...spec, controls[i].value.trim()]).filter(([, , , value]) => value)
    const payment = Object.fromEntries(given.map(([name, label, kind, value]) => [name, kind.read(value, label)]))
    return verdict(await post('console/try', payment))
  }
  async function run() {
    const attempt = latest = decide().catch(error => h('section.card', empty('It cannot be decided', problem(error))))
    const content = await attempt
    if (attempt === latest) fill(result, content)
  }
  function onsubmit(event) {
    event.preventDefault()
    run().then(() => result.firstChild.scrollIntoView({block: 'nearest'}))
  }

  fill(root,
    heading('Try a payment', 'It is decided against the real history. Nothing is stored, and no window or count changes.'),
    h('div.columns.trial',
      h('form.card', {onsubmit},
        stored ? hint('From ', h('a', {href: link('payment', {id: from})}, wholeId(from)), ', whose place it takes. Clear the time to try it as of now.') : hint('This is an example. Name a real account to use its history.'),
        h('div.fields', fields.map(([, label], i) => field(label, controls[i]))),
        h('div.buttons', h('button.primary', 'Decide'))),
      result))
  await run()
}

function verdict(record) {
  const explanation = {reasons: record.reasons.slice(record.rule ? 1 : 0)}
  return [
    h('section.card', figures(record)),
    why(record, explanation), rules(record, explanation), stages(record, explanation), features(record),
  ]
}
