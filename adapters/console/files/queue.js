import {get} from './api.js'
import {Desk} from './desk.js'
import {fill, h} from './dom.js'
import {isSettled} from './dossier.js'
import {count, money, percent, roundMoney, when} from './format.js'
import {onKeys} from './keys.js'
import {lineup, loadLineup} from './lineup.js'
import {badge, button, empty, field, howToFeed, link, poll, problem} from './parts.js'
import {hideCards} from './text.js'

const pageSize = 30

// With no room for both, the page shows the list or the payment.
const wide = matchMedia('(min-width: 900px)')

export async function queue({root, parameters: {id, ...filter}, signal}) {
  const page = new Queue(root, filter, signal)
  await page.start(id)
}

const isOpen = review => !isSettled(review)

class Queue {
  // Those that get a label stay in the list until it is refreshed, so that a slip can be found.
  reviews = []
  rows = new Map()
  list = h('ol.reviews', {'aria-label': 'Reviews, by expected loss'})
  foot = h('div.foot')
  tally = h('span.muted')
  desk = new Desk({onRecord: record => this.update(record), goOn: () => this.goOn(), goBack: id => this.select(id)})

  constructor(root, filter, signal) {
    Object.assign(this, {root, filter, signal})
  }

  async start(id) {
    const [first] = await Promise.all([this.fetch().catch(error => error), loadLineup()])
    const form = this.filterForm()
    this.root.classList.add('queue')
    fill(this.root,
      h('section.side', h('header', h('h1', 'Review queue'), this.tally, button('Refresh', () => this.refresh())), form,
        h('div.legend', {'aria-hidden': 'true'}, h('span', 'Payment'), h('span', 'Expected loss')), h('div.rows', this.list, this.foot),
        h('p.shortcuts', [['j', 'next'], ['k', 'previous'], ['u', 'undo'], ['?', 'help']].map(([key, what]) => h('span', h('kbd', key), what)))),
      h('div.back', button('← Queue', () => this.select())), this.desk.element)
    const [next, previous] = [1, -1].map(by => () => this.move(by))
    onKeys({...this.desk.keys, 'j': next, 'ArrowDown': next, 'k': previous, 'ArrowUp': previous, '.': () => this.refresh(), '/': () => {
      if (!wide.matches) this.select()
      form.querySelector('details').open = true
      form.account.select()
    }}, this.signal)
    poll(this.signal, 3, () => this.watch())
    await this.begin(first, id)
  }

  fetch(cursor) {
    return get('v1/reviews', {...this.filter, cursor, limit: pageSize})
  }

  get filtered() {
    return Object.values(this.filter).some(Boolean)
  }

  filterForm() {
    const input = (label, name, more) => field(label, h('input', {name, value: this.filter[name], autocomplete: 'off', spellcheck: 'false', ...more}))
    const summary = h('summary')
    const summarise = () => fill(summary, 'Filter', h('kbd', '/'),
      Object.entries(this.filter).map(([name, value]) => value && h('span.badge.plain', `${name.replace('_', ' ')}: ${value}`)))
    const apply = event => {
      event.preventDefault()
      if (event.type === 'reset') for (const control of form.querySelectorAll('input')) control.value = ''
      this.filter = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]))
      document.activeElement.blur()
      summarise().parentElement.open = false
      this.refresh()
    }
    const form = h('form.filter', {onsubmit: apply, onreset: apply}, h('details', summarise(), h('div.fields',
      input('Account', 'account'), input('Merchant', 'merchant'), input('Rule', 'rule', {list: 'rules'}), input('Least amount', 'min_amount', {type: 'number', min: 0, step: 'any'}),
      input('From', 'from', {type: 'date'}), input('Before', 'until', {type: 'date'}),
      h('datalist', {id: 'rules'}, lineup.rules.map(rule => h('option', {value: rule.name}))),
      h('div.buttons', h('button.primary', 'Apply'), h('button', {type: 'reset'}, 'Clear')))))
    return form
  }

  async refresh() {
    const asked = this.asked = this.fetch().catch(error => error)
    const first = await asked
    if (asked === this.asked) await this.begin(first)
  }

  // begin starts the list anew from its first page, or from the error that came instead.
  async begin(first, id) {
    this.reviews = []
    this.rows.clear()
    fill(this.list)
    this.failed = first instanceof Error
    if (this.failed) {
      this.next = null
      fill(this.foot, problem(first))
      fill(this.tally)
    } else {
      this.append(first)
    }
    await this.select(id ?? (wide.matches ? this.reviews[0]?.id : undefined))
  }

  append({reviews, open, next}) {
    for (const review of reviews.filter(review => !this.rows.has(review.id))) {
      this.reviews.push(review)
      this.rows.set(review.id, this.list.appendChild(h('li', this.row(review))))
    }
    this.next = next
    this.setOpen(open)
    fill(this.foot, next ? button('Show more', () => this.more()) : this.reviews.length === 0 && h('div.narrow', this.nothing()))
  }

  more() {
    const {reviews, next} = this
    if (!next) return
    return this.loading ??= this.fetch(next)
      .then(page => reviews === this.reviews && this.append(page), error => fill(this.foot, problem(error), button('Try again', () => this.more())))
      .finally(() => this.loading = null)
  }

  setOpen(open) {
    this.open = open
    fill(this.tally, `${count(open)} open${this.filtered ? ' in all' : ''}`)
  }

  // watch keeps the count fresh, and fills a list that is empty. It never moves one that is being worked.
  async watch() {
    const {reviews, asked} = this, idle = () => reviews === this.reviews && asked === this.asked
    const page = await get('v1/reviews', {limit: 1}).catch(() => null) // with no filter, which could take a long search
    if (!page || !idle()) return
    if (reviews.length === 0 && !this.desk.id && !this.filtered && (page.open > 0 || this.failed)) await this.refresh()
    else this.setOpen(page.open)
  }

  row(review) {
    const {id, payment} = review
    const onclick = event => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      event.preventDefault()
      this.select(id)
    }
    const chosen = id === this.chosen
    return h(`a${isOpen(review) ? '' : '.done'}`, {href: link('payment', {id}), onclick, 'aria-current': chosen && 'true', tabindex: chosen || !this.chosen ? null : -1},
      h('span.what', h('b', money(payment.amount, payment.currency)), ' ', h('bdi', payment.merchant)),
      h('b.number', isOpen(review) ? roundMoney(review.expected_loss) : badge(review.label)),
      h('span.what.muted', when(review.time).short, [payment.category ?? payment.account, review.rule].map(text => text && [' · ', h('bdi', text)])),
      h('span.number.muted', review.score == null ? 'no score' : `${percent(review.score)} risk`))
  }

  update({id, label}) {
    const review = this.reviews.find(review => review.id === id)
    if (!review || review.label === label) return
    const was = isOpen(review)
    review.label = label
    fill(this.rows.get(id), this.row(review))
    this.setOpen(Math.max(this.open + isOpen(review) - was, 0))
  }

  // select with no id shows no payment.
  async select(id) {
    if (this.signal.aborted) return
    this.chosen = id
    for (const [other, {firstChild: row}] of this.rows) {
      row.ariaCurrent = other === id ? 'true' : null
      row.tabIndex = other === id || !this.rows.has(id) ? 0 : -1
    }
    this.root.classList.toggle('reading', Boolean(id))
    const {account = ''} = this.filter // which stays out of the browser's history if it is a card number
    history.replaceState(null, '', link('queue', {...this.filter, account: hideCards(account) === account && account, id}))
    if (!id) return this.desk.show(this.nothing())
    const row = this.rows.get(id)
    if (this.list.contains(document.activeElement)) row?.firstChild.focus({preventScroll: true})
    else if (document.activeElement === document.body) this.desk.element.focus({preventScroll: true}) // so that Space scrolls it
    row?.scrollIntoView({block: 'nearest'})
    if (!wide.matches) scrollTo(0, 0)
    if (this.reviews.length - this.position < 10) this.more()
    await this.desk.open(id)
  }

  get position() {
    return this.reviews.findIndex(review => review.id === this.chosen)
  }

  move(by) {
    const review = this.reviews[this.position + by]
    if (review) this.select(review.id)
  }

  // goOn finds the next that is open, or else one that was skipped.
  async goOn() {
    const {chosen} = this, ahead = () => this.reviews.slice(this.position + 1).find(isOpen)
    if (!ahead()) await this.more()
    if (chosen === this.chosen) await this.select((ahead() ?? this.reviews.find(isOpen))?.id)
  }

  nothing() {
    if (this.failed) return empty('The queue cannot be shown', button('Try again', () => this.refresh()))
    if (this.reviews.some(isOpen)) return empty('No payment is open', h('p', 'Choose one from the list.'))
    if (this.next) return empty('No match so far', h('p', 'The rest of the queue has yet to be searched.'), button('Search on', () => this.goOn()))
    if (this.reviews.length > 0) return empty('All done', h('p', 'Each payment in this list has its label.'), button('Look for new ones', () => this.refresh(), '.'))
    if (this.filtered) return empty('No review matches', h('p', 'A filter matches whole names.'), button('Clear the filter', () => this.root.querySelector('form').reset()))
    return empty('Nothing to review', h('p', 'A payment waits here from its decision of “review” until it has a label.'), howToFeed())
  }
}
