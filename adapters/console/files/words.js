// Plain words for the values of features.
import {capital, duration, fine, money, percent, plural, rough, when} from './format.js'
import {definitionOf, lineup} from './lineup.js'

const times = x => x >= 1.25 ? `${rough(x)} times` : x > 0.8 ? 'close to' : `${percent(Math.max(x, 0))} of`
const ratio = x => Math.exp(x) - 0.01
const spreads = x => Math.abs(x) < 0.5 ? 'close to' : `${rough(Math.abs(x))} standard deviation${rough(Math.abs(x)) === '1' ? '' : 's'} ${x > 0 ? 'above' : 'below'}`
const some = (n, noun) => Math.round(n) === 0 ? `no ${noun}s` : plural(n, noun)
const spoken = name => name.replace(/^((attributes|features)\.|attr_)/, '').replaceAll('_', ' ').trim()
const timeOfDay = (_, payment) => `It was made at ${when(payment.time).clock}`
const theAmount = payment => payment.amount < 0 ? 'The refund' : 'The amount'
const amount = (_, payment) => `${theAmount(payment)} is ${money(Math.abs(payment.amount), payment.currency)}`
const inCurrency = payment => payment.currency ? ` in ${payment.currency}` : ''

// Many features add a little to their counts, and so are only estimates or bounds.
const estimate = x => x > 0.8 && x < 1.25 ? 'put close to' : `put at ${times(x)}`
const familiarity = (x, trait) => x
  ? `At least ${percent(Math.floor(1e2 * x * x + 1e-3) / 1e2 || x * x)} of the account's payments in the 90 days before were made ${trait}`
  : `The account made no payment ${trait} in the 90 days before`

// hours are the three that count as the payment's time of day.
function hours(payment) {
  const first = 3 * Math.floor((parseInt(when(payment.time).clock) + 2) / 3) + 22
  return [first, first + 3].map(hour => `${String(hour % 24).padStart(2, '0')}:00`).join(' and ')
}

const velocity = (most, period) => x => x >= 1
  ? `The account made at least ${most - 1} other payments in ${period} before`
  : `The account made ${some(x * most - 1, 'other payment')} in ${period} before`

// The built-in features go by their formulas, since a config may give their names other meanings.
// FIELD stands for the name of one, which the phrase gets after the value and the payment.
const builtIn = Object.entries({
  'abs(amount) / _mean_purchase': (x, payment) => `${theAmount(payment)} is ${times(x)} this account's usual`,
  'sin(2 * pi * hour / 24)': timeOfDay,
  'cos(2 * pi * hour / 24)': timeOfDay,
  'sin(2 * pi * day_of_week / 7)': (_, payment) => `It was made on a ${when(payment.time).weekday}`,
  'cos(2 * pi * day_of_week / 7)': (_, payment) => `It was made on a ${when(payment.time).weekday}`,
  '_km_from_usual / max(_usual_radius, 20)': x => x < 1.25 ? 'It was made within the account\'s usual area' : `It was made at least ${times(x)} as far away as this account usually goes`,
  'min((_payments_1h + 1) / 10, 1)': velocity(10, 'the hour'),
  'min((_payments_24h + 1) / 30, 1)': velocity(30, 'the 24 hours'),
  '_trade_rate / (_trade_rate + 0.05)': (x, payment) => `The fraud rate of this ${payment.category ? 'category' : 'merchant'} is put at ${percent(0.05 * x / (1 - x))}`,
  'country == nil ? nil : home_country != nil ? country != home_country : _in_this_country / _in_any_country < 0.5':
    (x, payment) => payment.home_country ? `It was made ${x ? 'outside' : 'in'} the account's own country` : `${x ? 'Under' : 'At least'} half of the account's recent payments were made in this country`,
  'card_present': x => `The card was ${x ? '' : 'not '}present`,
  '_used_any_device ? _used_this_device : nil': x => x ? 'The account has used this device before' : 'The device is new to this account',
  '_account_days / 3650': (x, payment) => payment.account_opened
    ? x ? `The account is ${duration(x * 3650 * 86400)} old` : 'The account is new'
    : x ? `The account was first seen ${duration(x * 3650 * 86400)} before` : 'The account was not seen in the year before',

  'amount': amount,
  'log(1 + abs(amount))': amount,
  'hour': timeOfDay,
  '(amount - _amount_mean) / (_amount_spread + 0.05 * abs(_amount_mean))': (x, payment) => `The amount is ${spreads(x)} this account's mean${inCurrency(payment)}`,
  'log(0.01 + abs(amount / _amount_mean))': (x, payment) => `${theAmount(payment)} is ${times(ratio(x))} this account's usual${inCurrency(payment)}`,
  'log(0.01 + abs(_last_amount / _amount_mean)) ?? 0':
    (x, payment) => x ? `The account's previous payment${inCurrency(payment)} was ${times(ratio(x))} its usual amount` : `The account has no recent payment${inCurrency(payment)} to compare`,
  'log(1 + abs(_spent_24h / _amount_mean)) ?? 0': (x, payment) => `In the 24 hours before, the account spent ${x ? `${times(Math.expm1(x))} its usual payment` : 'nothing'}${inCurrency(payment)}`,
  '((_amount_max_7d - _amount_mean) / (_amount_spread + 0.05 * abs(_amount_mean))) ?? 0':
    (x, payment) => x ? `The account's largest payment${inCurrency(payment)} in the week before was ${spreads(x)} its mean` : `No payment of the account${inCurrency(payment)} stands out in the week before`,
  'log(1 + (_since_last ?? (30 * 86400)))': x => Math.expm1(x) > 29.999 * 86400 ? 'The account made no payment in the 30 days before' : `It came ${duration(Math.expm1(x))} after the account's previous payment`,
  'log((1 + _payments_24h) / (1 + _payments_30d / 30))': x => `The account's activity in the 24 hours before is ${estimate(Math.exp(x))} its usual`,
  'sqrt(_at_these_hours / (1 + _payments_90d))': (x, payment) => familiarity(x, `between ${hours(payment)}`),
  'log(1 + ((_account_since_fraud / 86400) ?? 90))': x => Math.expm1(x) > 89 ? 'The account has no known fraud in the 30 days before' : `The account had a known fraud ${duration(Math.expm1(x) * 86400)} before`,
  'log(1 + _km_from_last / (0.1 + _since_last / 3600))': x => `Getting here from the previous payment takes at least ${rough(Math.expm1(x))} km/h`,
  'sqrt(_FIELD_repeats / (1 + _payments_90d))': (x, _, field) => familiarity(x, `with this ${field}`),
  'log(1 + _FIELD_repeats - _FIELD_repeats_24h)': (x, _, field) => `From 90 days to 1 day before, the account made ${some(Math.expm1(x), 'payment')} with this ${field}`,
  'log((_FIELD_frauds_30d + 0.05) / (_FIELD_settled_30d + 5))': (x, _, field) => `The fraud rate of this ${field} is put at ${percent(Math.exp(x))}`,
  'log(1 + _FIELD_run)': (x, _, field) => x ? `This ${field} has a run of ${plural(Math.expm1(x), 'known fraud')}` : `This ${field} has no run of known frauds`,
  '_FIELD_since_run / 86400': (x, _, field) => `The run of frauds with this ${field} began ${duration(x * 86400)} before`,
  'log(1 + _FIELD_accounts_24h)': (x, _, field) => `This ${field} saw ${some(Math.expm1(x), 'account')} in the 24 hours before`,
  'log(1 + _FIELD_payments_30d)': (x, _, field) => `This ${field} saw ${some(Math.expm1(x), 'payment')} in the 30 days before`,
  'log((1 + _FIELD_payments_3d) / (1 + _FIELD_payments_30d / 10))': (x, _, field) => `The traffic of this ${field} over 3 days is ${estimate(Math.exp(x))} its usual`,
  'log(0.01 + abs(amount / _FIELD_amount_mean))': (x, payment, field) => `${theAmount(payment)} is ${times(ratio(x))} the usual for this ${field}`,
}).map(([formula, phrase]) => [new RegExp(`^${formula.replace(/[^\w ]/g, '\\$&').replace('FIELD', '(\\w+)').replace('FIELD', '\\1')}$`), phrase])

// aggregates word a window's value, given what it is of and the payments that it covers.
const statistic = word => (x, of, among) => `The ${word} ${of} of payments ${among} is ${fine(x)}`
const aggregates = {
  count: (x, of, among) => `${some(x, 'payment')} ${of ? `having any ${of} ` : ''}came ${among}`,
  sum: statistic('total'),
  mean: statistic('mean'),
  spread: statistic('standard deviation of the'),
  min: statistic('least'),
  max: statistic('greatest'),
  last: statistic('latest'),
  distinct: (x, of, among) => `Payments ${among} had ${some(x, 'different value')} of ${of}`,
  repeats: (x, of, among) => `${some(x, 'payment')} ${among} had this ${of}`,
  seen: (x, of, among) => `There was ${x ? 'a' : 'no'} payment ${of ? `having this ${of} ` : ''}${among}`,
  since_last: (x, _, among) => `The latest payment ${among} came ${duration(x)} earlier`,
  since_first: (x, of, _, alike) => `The first payment ${of ? `having this ${of} ` : ''}${alike} came ${duration(x)} earlier`,
  distance: (x, _, among) => `It was made ${rough(x)} km from the middle of the payments ${among}`,
  radius: (x, _, among) => `Payments ${among} lie about ${rough(x)} km from their middle`,
  distance_last: (x, _, among) => `It was made ${rough(x)} km from the latest payment ${among}`,
  settled: (x, _, among) => `${some(x, 'settled payment')} came ${among}`,
  frauds: (x, _, among) => `${some(x, 'known fraud')} came ${among}`,
  fraud_rate: (x, _, among) => `${x ? percent(x) : 'None'} of the settled payments ${among} were frauds`,
  since_fraud: (x, _, among) => `The latest known fraud ${among} came ${duration(x)} earlier`,
  fraud_run: (x, _, among) => `${some(x, 'known fraud')} came in a row ${among}`,
  since_fraud_run: (x, _, among) => `The run of frauds ${among} began ${duration(x)} earlier`,
}

// The windows of these are longer by the label delay.
const ofLabels = ['settled', 'frauds', 'fraud_rate', 'since_fraud', 'fraud_run', 'since_fraud_run']

// period is exact, where a duration would round.
function period(nanoseconds) {
  const seconds = nanoseconds / 1e9, [unit, length] = [['day', 86400], ['hour', 3600], ['minute', 60]].find(([, length]) => seconds % length === 0) ?? ['second', 1]
  return seconds === 86400 ? '24 hours' : plural(seconds / length, unit).replace(/^1 /, '')
}

function ofWindow({aggregate, of, by = [], where, window}, x) {
  const word = formula => /^[\w.]+$/.test(formula) ? spoken(formula) : `“${formula}”`
  const alike = [by.length && `with this ${by.map(word).join(' and ')}`, where && `where ${word(where)}`].filter(Boolean).join(' ')
  const among = `${alike} in the ${period(window + (ofLabels.includes(aggregate) ? lineup.label_delay : 0))} before`.trim()
  return capital(aggregates[aggregate](x, of && word(of), among, alike))
}

// say words the value that a feature has for a payment.
export function say(name, value, payment) {
  const definition = definitionOf(name), subject = capital(spoken(name))
  if (value === null) return `There is no value for “${spoken(name)}”`
  if (typeof value === 'string') return value ? `${subject} is “${value}”` : `${subject} is missing, or new to the model`
  if (Object.keys(payment.features ?? {}).some(given => given.toLowerCase() === name.toLowerCase())) return `${subject} is ${fine(value)}, as given with the payment`
  if (definition?.aggregate) return ofWindow(definition, value)
  for (const [formula, phrase] of builtIn) {
    const match = definition?.value.match(formula)
    if (match) return phrase(value, payment, spoken(match[1] ?? ''))
  }
  return `${subject} is ${fine(value)}${definition ? `, worked out as ${definition.value}` : ''}`
}
