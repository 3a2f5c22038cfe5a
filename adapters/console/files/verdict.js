// How a payment came by its decision, whether it is stored or only tried.
import {h} from './dom.js'
import {figure, fine, percent} from './format.js'
import {lineup, scorerOf} from './lineup.js'
import {bar, badge, card, hint, note, table, tag} from './parts.js'
import {say} from './words.js'

export const chance = score => score == null ? 'no score' : percent(score)

// why takes the scorer's reasons, or an error, as an explanation.
export function why(record, explanation) {
  const reasons = explanation.reasons ?? []
  const inputs = unique(reasons.filter(r => 'input' in r).map(r => ({...r, words: say(r.input, r.value, record.payment)})))
  const strongest = Math.max(...inputs.map(r => Math.abs(r.effect)), 1)
  return card('Why',
    record.rule && h('p', 'The rule ', h('b', record.rule), ' settled it, whatever its score.'),
    record.degraded && note(`It was decided without ${record.degraded.join(', ')}, which had failed.`),
    explanation.error && note(`Its score cannot be explained: ${explanation.error}.`),
    explanation.faithful === false && note('The models in force are not those that scored it, or did not all answer then. ',
      `These reasons and stage scores are what today's models make of the same features: ${chance(explanation.score)}, against ${chance(record.score)} then.`),
    inputs.length > 0 && h('ul.reasons', inputs.map(r => {
      const tone = r.effect > 0 ? 'fraudulent' : 'legitimate'
      return h('li', h('div', h('p', r.words), h('code.muted', `${r.input} = ${shown(r.value)}`)),
        h(`div.effect.${tone}`, {title: `${r.effect > 0 ? '+' : ''}${figure(r.effect)} in log-odds, against the score without it`},
          r.effect > 0 ? '▲ raises risk' : '▼ lowers risk', bar(Math.abs(r.effect) / strongest, tone)))
    })),
    explanation.reasons && (explanation.score ?? record.score) != null && inputs.length === 0 && hint('No single input moves its score.'),
    record.missing && hint(`It lacked ${record.missing.join(', ')}, which the model had in training.`))
}

const shown = value => typeof value === 'number' ? fine(value) : JSON.stringify(value)

// unique keeps the first of those with the same words, such as the hour's sine and cosine.
const unique = items => items.filter((item, i) => items.findIndex(other => other.words === item.words) === i)

export function stages(record, {reasons = [], score = record.score}) {
  if (score == null) return null
  const row = (name, value, kind) => h(`li${kind}`, h('span', name), bar(value, kind === '.final' ? 'accent' : 'plain'), h('span.number', percent(value)))
  const branches = reasons.filter(r => 'branch' in r)
  return card(['Stage scores', record.stage && `answered by ${record.stage}`], h('ul.meters',
    branches.map(({branch, value}) => branch.includes('.') ? row(branch.slice(branch.indexOf('.') + 1), value, '.part') : row(branch, value, '')),
    row('Final score', score, '.final')))
}

export function rules(record, {reasons = []}) {
  const own = record.rule ? [{...record.reasons[0], kind: 'config'}] : []
  const fired = [...own, ...reasons.filter(r => 'rule' in r).map(r => ({...r, kind: 'learned'}))]
  return fired.length > 0 && card('Rules that fired', h('ul.rules', fired.map(({rule, when, kind}) => {
    const named = [...new Set(when.replace(/"[^"]*"/g, '').match(/\w+/g))].filter(name => Object.hasOwn(record.features ?? {}, name))
    const words = new Set(named.map(name => say(name, record.features[name], record.payment)))
    return h('li', h('p', h('b', rule), ' ', tag(kind)), words.size > 0 && h('p', [...words].join('. '), '.'), h('code.muted', when))
  })))
}

export function features(record) {
  const all = Object.entries(record.features ?? {})
  return all.length > 0 && h('details.card', h('summary', `All ${all.length} features`),
    table(['In words', 'Feature', '>Value'], all.map(([name, value]) => [say(name, value, record.payment), h('code', name), value === null ? 'missing' : shown(value)])))
}

// A model that had no labels gives no probability.
function scoreName({challenger, stage}) {
  const decider = lineup.rivals.find(rival => rival.name === challenger) ?? lineup.live
  return scorerOf(decider, stage)?.unlabelled ? 'Anomaly score' : 'Chance of fraud'
}

// figures are those at the head of a payment.
export const figures = (record, ...more) => h('dl.figures', [
  ['Decision', record.decision ? badge(record.decision) : tag('Imported')], [scoreName(record), chance(record.score)],
  ['Chance it only needs a check', record.probabilities?.review != null && percent(record.probabilities.review)], ...more, ['Decided by challenger', record.challenger],
].filter(([, value]) => value).map(([name, value]) => h('div', h('dt', name), h('dd', value))))
