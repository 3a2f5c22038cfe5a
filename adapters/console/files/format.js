// Formats are made when they are first used, since each takes milliseconds.
function lazily(make) {
  let format
  return value => (format ??= make()).format(value)
}

const numbers = options => lazily(() => new Intl.NumberFormat('en', options))

export const count = numbers({maximumFractionDigits: 0})
export const figure = numbers({maximumSignificantDigits: 3})
// fine keeps the cents of a large number.
export const fine = numbers({maximumSignificantDigits: 3, maximumFractionDigits: 2, roundingPriority: 'morePrecision'})
const twoDigits = numbers({maximumSignificantDigits: 2})
const cents = numbers({minimumFractionDigits: 2, maximumFractionDigits: 2})
const exact = numbers({minimumFractionDigits: 2, maximumFractionDigits: 8})

export const rough = x => Math.abs(x) >= 10 ? count(x) : twoDigits(x)

export const money = (amount, currency) => [exact(amount), currency].filter(Boolean).join(' ')

export const roundMoney = amount => cents(amount)

// percent never rounds to none or to all.
export function percent(share) {
  if (share > 0 && share < 0.0001) return '<0.01%'
  if (share < 1 && share > 0.999) return '>99.9%'
  return `${share > 0.99 ? figure(100 * share) : rough(100 * share)}%`
}

export const plural = (n, noun) => `${count(n)} ${noun}${Math.round(n) === 1 ? '' : 's'}`

export function duration(seconds) {
  const units = [['year', 365.25 * 86400, 3], ['day', 86400, 2], ['hour', 3600, 2], ['minute', 60, 2], ['second', 1, 0]]
  const [unit, length] = units.find(([, length, least]) => seconds >= least * length) ?? units.at(-1)
  return plural(seconds / length, unit)
}

export function latency(seconds) {
  return seconds < 0.001 ? `${rough(seconds * 1e6)} µs` : seconds < 1 ? `${rough(seconds * 1e3)} ms` : `${rough(seconds)} s`
}

export const capital = text => text.charAt(0).toUpperCase() + text.slice(1)

export const sentence = error => capital(error.message).replace(/\.?$/, '.')

let calendar

// setZone has times shown in the zone that the daemon's features use, or else in the browser's.
export function setZone(timeZone) {
  if (calendar?.zone === timeZone) return
  const make = more => new Intl.DateTimeFormat('en-US', {
    year: 'numeric', month: 'short', day: 'numeric', weekday: 'long', hour: '2-digit', minute: '2-digit', second: '2-digit',
    hourCycle: 'h23', timeZoneName: 'short', ...more,
  })
  try {
    calendar = {zone: timeZone, format: make({timeZone})}
  } catch {
    calendar = {zone: timeZone, format: make()}
  }
}

// when returns a time in several forms.
export function when(time) {
  const p = Object.fromEntries(calendar.format.formatToParts(new Date(time)).map(part => [part.type, part.value]))
  const date = `${p.day} ${p.month} ${p.year}`, clock = `${p.hour}:${p.minute}`, exact = `${clock}:${p.second}`
  return {date, clock, exact, weekday: p.weekday, short: `${p.day} ${p.month} ${clock}`, full: `${p.weekday.slice(0, 3)} ${date}, ${exact} ${p.timeZoneName}`}
}
