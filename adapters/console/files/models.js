import {fill, h} from './dom.js'
import {capital, count, figure, percent, plural, when} from './format.js'
import {lineup, loadLineup, scorerOf} from './lineup.js'
import {readMetrics} from './metrics.js'
import {badge, card, facts, heading, hint, link, status, table, tag} from './parts.js'

export async function models({root}) {
  const [m] = await Promise.all([readMetrics(), loadLineup()])
  fill(root,
    heading('Models and rules', `The config has been in force since ${when(1000 * m.sum('config_timestamp_seconds')).full}.`),
    h('div.columns', card(['Live scorers', scorerOf(lineup.live).starter && tag('starter model')], scorers(lineup.live, m)), policy(lineup.live)),
    rules(m),
    lineup.live.scorers.map(learned),
    lineup.rivals.map(rival => card(
      [`${rival.share ? 'Challenger' : 'Shadow'} ${rival.name}`, `${rival.share ? `decides for ${percent(rival.share)} of the accounts` : 'decides nothing'}, in ${rival.mode} mode`],
      scorers(rival, m))),
    lineup.rivals.length === 0 && card('Shadows and challenger', hint('The config has none.')))
}

function scorers(contender, m) {
  const {prefilters = [], members = []} = scorerOf(contender)
  const role = name => name === contender.scorer ? 'final score' : prefilters.includes(name) ? 'pre-filter' : members.includes(name) ? 'member' : 'on call'
  return table(['Scorer', 'Role', 'Plugin', '>Inputs', 'Digest', 'State'], contender.scorers.map(s => {
    const up = m.sum('plugin_up', {scorer: s.name, rival: contender.name ?? ''})
    return [
      h('b', s.name), h('span.nowrap', role(s.name)), s.plugin, count(s.inputs),
      s.digest ? h('code.digest', {title: s.digest}, s.digest) : h('span.muted', 'no model'), status(up, up ? 'Up' : 'Down'),
    ]
  }))
}

function policy(live) {
  const {thresholds, trained} = scorerOf(live)
  const row = mode => ({attributes: {'aria-current': mode === live.mode && 'true'}, cells: [capital(mode), figure(thresholds[mode].review), figure(thresholds[mode].fraudulent)]})
  return card('Policy',
    facts([
      ['Mode', capital(live.mode)], ['On failure', badge(lineup.on_failure)],
      ['Learned from', trained?.from && trained.until && `${when(trained.from).date} to ${when(trained.until).date}`],
    ]),
    thresholds && table(['Thresholds', '>Review', '>Fraudulent'], ['conservative', 'standard', 'strict'].map(row)),
    thresholds && hint('Fraudulent applies to the chance of fraud, and review to that of being anything but legitimate.'))
}

function rules(m) {
  if (lineup.rules.length === 0) return card('Rules of the config', hint('The config has none. A rule settles the payments that meet its condition, whatever their score.'))
  const hits = (source, {name, shadow}) => shadow ? '–' : count(m.sum('rule_hits_total', {source, rule: name}))
  return card(['Rules of the config', 'the first that holds counts'],
    table(['Rule', 'When', 'Decision', '>Payments', '>Ready rows'], lineup.rules.map(rule => [
      [rule.decision === 'review' && !rule.shadow ? h('a', {href: link('queue', {rule: rule.name}), title: 'Its open reviews'}, h('b', rule.name)) : h('b', rule.name), rule.shadow && [' ', tag('shadow')]],
      h('code.condition', rule.when), badge(rule.decision), hits('decisions', rule), hits('score', rule),
    ])),
    hint('The counts are of what a rule settled on this daemon since its start. A shadow rule settles nothing; the overview has what it would change.'))
}

function learned({name, learned}) {
  if (!learned) return null
  const {rules, rows, quality} = learned, title = `Rules that ${name} learned`
  if (rules.length === 0) return card(title, hint('No rule survived training, so its network alone tells payments apart.'))
  return card([title, 'they raise its score, and settle nothing'],
    table(['Rule', 'When', '>Precision', '>Recall', '>Hits'], rules.map(rule =>
      [h('b.nowrap', rule.name), h('code.condition', rule.when), percent(rule.precision), percent(rule.recall), count(rule.hits)])),
    hint(`Hits are among the ${plural(rows, 'row')} that reached ${name} on this daemon under this config. `,
      `Precision and recall are from training, on ${count(quality.rows)} ${quality.measured_on} rows.`))
}
