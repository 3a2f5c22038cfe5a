import {get} from './api.js'
import {fill, h, morph} from './dom.js'
import {capital, count, duration, latency, percent, plural, rough, when} from './format.js'
import {lineup, loadLineup, scorerOf} from './lineup.js'
import {readMetrics} from './metrics.js'
import {bar, card, decisions, empty, heading, hint, howToFeed, link, note, poll, problem, status, table, tag} from './parts.js'
import {shortestTrend, trend} from './trend.js'

export async function overview({root, signal}) {
  let m, open, period, trouble
  const read = async () => {
    [m, open] = await Promise.all([readMetrics(), get('v1/reviews', {limit: 1}).then(page => page.open, () => null), loadLineup()])
  }
  const content = () => h('div.stack',
    heading('Overview', `This daemon's own counts since it started, ${duration((new Date(m.now) - new Date(m.started)) / 1000)} ago.`),
    h('div.stack', trouble && problem(trouble, ` These figures are from ${when(m.now).exact}.`), alerts(m)),
    tiles(m, open),
    m.sum('decisions_total') > 0 ? trend(m, period ?? shortestTrend(m), choose) : h('section.card', empty('No payment since the start', howToFeed())),
    h('div.columns.even', funnel(m), latencies(m), drift(m), health(m)),
    shadows(m))
  function choose(chosen) {
    period = chosen
    morph(root.firstChild, content())
    root.querySelector('[aria-pressed=true]').focus()
  }
  await read()
  fill(root, content())
  poll(signal, 2, async () => {
    trouble = await read().catch(error => error)
    morph(root.firstChild, content())
  })
}

const nameOf = ({scorer, rival}) => rival ? `${scorer} of ${rival}` : scorer

function alerts(m) {
  const bad = message => problem({message})
  return [
    m.sum('store_up') === 0 && bad(`the store is down, so payments get “${lineup.on_failure}” and are not kept`),
    m.series('plugin_up').map(s => s.value === 0 && bad(`the scorer ${nameOf(s.labels)} is down`)),
    m.sum('last_reload_successful') === 0 && note('The latest reload failed, and the old config is still in force. The log says why.'),
    scorerOf(lineup.live).starter && note('The starter model is deciding. It learned from simulated payments, so train on your own before you trust it.'),
  ]
}

function tiles(m, open) {
  const all = m.sum('decisions_total'), {step, from, bars} = m.trends[0], recent = bars.slice(-30)
  const seconds = (new Date(m.now) - Math.max(1000 * (from + (bars.length - recent.length) * step), new Date(m.started))) / 1000
  const rate = recent.flat().reduce((sum, n) => sum + n) / Math.max(seconds, 1)
  const parts = (name, value, detail) => [h('span', name), h('b', value), h('span.muted', detail)]
  return h('div.tiles',
    h('div.card', parts('Decisions', count(all), `${rough(rate)} a second, last minute`)),
    decisions.map(decision => {
      const n = m.sum('decisions_total', {decision})
      return h('div.card', parts(h(`span.status.${decision}`, capital(decision)), all ? percent(n / all) : '–', plural(n, 'payment')))
    }),
    h('a.card', {href: link('queue')}, parts('Open reviews', open === null ? '–' : count(open), 'in the whole store →')))
}

function funnel(m) {
  const chain = scorerOf(lineup.live), {prefilters = [], members = []} = chain
  const rows = scorer => m.sum('stage_rows_total', {scorer, rival: ''})
  const all = Math.max(...[...prefilters, ...members, chain.name].map(rows))
  const stage = (scorer, role) => [[scorer, ' ', h('span.muted.small', role)], bar(all && rows(scorer) / all), count(rows(scorer)), all ? percent(rows(scorer) / all) : '–']
  const gate = scorer => rows(scorer) ? `pre-filter, cleared ${percent(m.sum('stage_cleared_rows_total', {scorer, rival: ''}) / rows(scorer))}` : 'pre-filter'
  return card(['Funnel', 'payments and ready rows'], table(['Stage', 'Reached', '>Rows', '>Share'], [
    ...prefilters.map(scorer => stage(scorer, gate(scorer))), ...members.map(scorer => stage(scorer, 'member')), stage(chain.name, members.length ? 'blend' : 'the only scorer'),
  ]))
}

function latencies(m) {
  const at = (series, q) => m.quantile(series, q) === Infinity ? `over ${latency(m.bounds.at(-1))}` : latency(m.quantile(series, q))
  const row = (name, series) => series.value > 0 && [name, count(series.value), at(series, 0.5), at(series, 0.99)]
  const requests = m.series('request_duration_seconds').filter(s => /^\/v1\/(score|decisions)$|\/(Score|Decide|infer|ModelInfer)$/.test(s.labels.route))
  const rows = [
    ...requests.map(s => row(h('b', s.labels.route.replace(/^\/\w+\..*\//, 'gRPC ')), s)),
    ...lineup.live.scorers.flatMap(({name}) => m.series('stage_duration_seconds', {scorer: name, rival: ''}).map(s => row(name, s))),
  ].filter(Boolean)
  return card(['Latency', 'estimated from buckets'], rows.length ? table(['Route or plugin', '>Calls', '>Median', '>99%'], rows) : hint('Nothing has been timed yet.'))
}

function health(m) {
  const state = up => status(up, up ? 'Up' : 'Down')
  const row = (name, labels) =>
    [name, state(m.series('plugin_up', labels).every(s => s.value)), count(m.sum('plugin_restarts_total', labels)), count(m.sum('lost_scorers_total', labels))]
  return card('Health', table(['Part', 'State', '>Restarts', '>Missed'], [
    [h('b', 'Store'), state(m.sum('store_up')), '', count(m.sum('unstored_total'))],
    ...lineup.live.scorers.map(({name}) => row(name, {scorer: name, rival: ''})),
    ...lineup.rivals.map(({name, share}) => row([name, ' ', tag(share ? 'challenger' : 'shadow')], {rival: name})),
  ]), hint('Missed counts the payments and rows that had to do without that part.'))
}

const driftsShown = 8

function drift(m) {
  const live = {rival: '', scorer: lineup.live.scorer}, samples = m.series('drift_rows', live)
  // The limit is that of deploy/alerts.yml.
  const measure = name => m.series(name, live).map(({labels, value}) => ({...labels, value, limit: 0.25 + 2 * m.sum(`${name}_usual`, labels)}))
  const inputs = measure('input_drift').sort((a, b) => b.value / b.limit - a.value / a.limit), all = [...measure('score_drift'), ...inputs]
  if (samples.length === 0) return card('Drift', hint('It is not measured, since the model has no baseline. fraudd train stores one.'))
  if (all.length === 0) return card('Drift', hint(`It is measured from 1,000 recent rows on, and there are ${count(Math.max(...samples.map(s => s.value)))}.`))
  const over = all.filter(d => d.value > d.limit).length
  return card(['Drift', status(!over, over ? `${over} of ${all.length} past the limit` : 'All within the limit')],
    table(['Score or input', 'Against its limit', '>Drift', '>Limit'], all.slice(0, Math.max(driftsShown, over + 1)).map(d => [
      [d.input ?? h('b', 'The score'), d.source === 'score' && [' ', tag('ready rows')]],
      h('span.limit', bar(d.value / d.limit / 2, d.value > d.limit ? 'fraudulent' : 'plain')),
      h(d.value > d.limit ? 'b' : 'span', d.value.toFixed(2)), d.limit.toFixed(2),
    ])),
    hint('The stability index of recent rows against training, worst first. The mark is the alert limit.'))
}

function shadows(m) {
  const names = [...new Set(m.series('shadow_decisions_total').map(s => s.labels.shadow))], missed = m.sum('unshadowed_total')
  const configured = lineup.rivals.length > 0 || lineup.rules.some(rule => rule.shadow)
  return card('Live against shadow',
    names.length === 0 && hint(configured ? 'No payment has been shadowed yet.' : 'The config has no shadow. One tries a model or a rule on live payments, and decides nothing.'),
    names.length > 0 && h('div.matrices', names.map(shadow => {
      const n = labels => m.sum('shadow_decisions_total', {shadow, ...labels})
      const agreed = decisions.reduce((sum, decision) => sum + n({live: decision, would: decision}), 0)
      const cell = (live, would) => h(live !== would && n({live, would}) ? 'b.changed' : 'span.muted', count(n({live, would})))
      return h('div',
        h('h3', shadow, h('span.muted', ` agrees on ${percent(agreed / n())} of ${plural(n(), 'payment')}`)),
        table(['Live\u00a0↓ Shadow\u00a0→', ...decisions.map(d => `>${capital(d)}`)], decisions.map(live => [capital(live), ...decisions.map(would => cell(live, would))])))
    })),
    missed > 0 && hint(`${plural(missed, 'payment')} went without shadows, so as not to delay decisions.`))
}
