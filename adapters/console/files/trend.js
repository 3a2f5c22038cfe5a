import {h} from './dom.js'
import {capital, count, figure, when} from './format.js'
import {card, decisions} from './parts.js'

const total = counts => counts.reduce((sum, n) => sum + n, 0)

const periods = [['2 min', '2 seconds'], ['15 min', '15 seconds'], ['1 hour', 'minute'], ['24 hours', '24 minutes']]

// shortestTrend is the first that covers the time since the start, or that has fair numbers.
export function shortestTrend({trends, started}) {
  const fitting = trends.findIndex(t => t.from * 1000 <= new Date(started) || total(t.bars.flat()) >= 100)
  return fitting < 0 ? trends.length - 1 : fitting
}

// top rounds up to an even number that is easy to read.
function top(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)))
  return [2, 4, 6, 8, 10].map(n => n * unit).find(n => n >= most)
}

export function trend({trends}, chosen, choose) {
  const {step, from, bars} = trends[chosen], [period, each] = periods[chosen]
  const clock = i => when(1000 * (from + i * step))[step < 60 ? 'exact' : 'clock']
  const describe = counts => decisions.map((decision, k) => `${count(counts[k])} ${decision}`).join(', ')
  const sums = decisions.map((_, k) => total(bars.map(bar => bar[k])))
  const plot = (classes, kind) => {
    const scale = top(Math.max(...bars.map(bar => total(classes.map(k => bar[k])))))
    return h(`div.plot.${kind}`, h('div.axis', [scale, scale / 2, 0].map(n => h('span', figure(n)))),
      h('div.bars', bars.map((bar, i) => h('div', {title: `${clock(i)}: ${describe(bar)}`},
        classes.map(k => bar[k] > 0 && h(`i.${decisions[k]}`, {'--share': bar[k] / scale}))))))
  }
  const switcher = h('div.switch', {role: 'group', 'aria-label': 'Period'}, periods.map(([text], i) =>
    h('button', {type: 'button', 'aria-pressed': String(i === chosen), onclick: () => choose(i)}, text)))
  return card([`Decisions per ${each}`, switcher],
    h('div.trend', {role: 'img', 'aria-label': `In the last ${period}: ${describe(sums)}`},
      plot([2, 1, 0], 'all'), h('p.hint', 'Review and fraudulent alone'), plot([2, 1], 'flagged'),
      h('div.times', [0, 20, 40].map(i => h('span', clock(i))), h('span', 'now'))),
    h('p.swatches', decisions.map((decision, k) => h(`span.status.${decision}`, `${capital(decision)} ${count(sums[k])}`))))
}
