import {get, post, session} from './api.js'
import {fill, h} from './dom.js'
import {body, head, isSettled} from './dossier.js'
import {money, sentence} from './format.js'
import {isOwn, reviewer} from './identity.js'
import {button, empty, hint, problem, toast} from './parts.js'

// Reasons that come within so many milliseconds are drawn together with their payment.
const patience = 150

const state = label => label === 'review' ? 'left for a check' : `labelled ${label}`

// A Desk shows one payment at a time, and is the only way to label one.
export class Desk {
  element = h('article.desk', {'aria-label': 'Payment', 'tabindex': -1})
  #trouble = h('div')
  // #view is the latest that was asked for. It has its record only while that is on the screen.
  #view = {}
  #saving = false
  #undoable = []

  // The page hears of each record that is read or labelled, and is asked to move on or to go back.
  constructor({onRecord, goOn, goBack}) {
    this.page = {onRecord, goOn, goBack: goBack ?? (id => this.open(id))}
    this.keys = session.label ? {f: () => this.#label('fraudulent'), l: () => this.#label('legitimate'), r: () => this.#label('review'), u: () => this.#undo()} : {}
  }

  get id() {
    return this.#view.id
  }

  // show puts something else in a payment's place.
  show(...content) {
    this.#view = {}
    delete this.element.dataset.id
    fill(this.element, content).ariaBusy = 'false'
  }

  async open(id) {
    const view = this.#view = {id}
    this.element.ariaBusy = 'true'
    const explained = get('console/explanation', {id}).catch(error => ({error: error.message}))
    try {
      const record = await get('console/payment', {id})
      view.explanation = await Promise.race([explained, new Promise(wake => setTimeout(wake, patience))])
      if (view !== this.#view) return
      view.record = record
    } catch (error) {
      if (view !== this.#view) return
      return this.show(error.status === 404
        ? empty('No such payment', h('p', 'No stored payment has the id ', h('code', id), '.'))
        : empty('The payment cannot be shown', problem(error), button('Try again', () => this.open(id))))
    }
    fill(this.#trouble)
    this.#draw(view)
    this.element.scrollTop = 0
    this.page.onRecord?.(view.record)
    if (!view.explanation) {
      view.explanation = await explained
      this.#draw(view)
    }
  }

  #draw(view) {
    if (view !== this.#view) return
    this.element.dataset.id = view.id
    fill(this.element, head(view.record, this.#actions(view.record)), this.#trouble, body(view.record, view.explanation)).ariaBusy = 'false'
  }

  #actions(record) {
    if (!session.label) return hint('This key may not label.')
    const action = (text, label, key) => {
      const element = button(text, event => event.detail < 2 && this.#label(label), key) // a double click would label the next one too
      element.className = label
      return element
    }
    return h('div.buttons', action('Fraudulent', 'fraudulent', 'f'), action('Legitimate', 'legitimate', 'l'), isSettled(record) && action('Reopen', 'review', 'r'))
  }

  async #label(label) {
    const view = this.#view, {record} = view
    if (!record || !this.element.checkVisibility() || this.#saving) return
    if (!await this.#save(view, label)) return
    // Someone else may have labelled it while it was on the screen.
    const other = view.record.labels?.slice(record.labels?.length).findLast(given => given.label !== label || !isOwn(given))
    this.#undoable.push({id: record.id, label, before: (other ?? record).label ?? 'review'})
    toast(`${money(record.payment.amount, record.payment.currency)} is ${state(label)}.`,
      other && ` Meanwhile ${other.by ?? other.key ?? 'someone else'} had labelled it ${other.label}.`, button('Undo', () => this.#undo(), 'u'))
    if (view === this.#view && label !== 'review') this.page.goOn?.()
  }

  // #undo first shows the payment, since no label may land on one that is not shown.
  async #undo() {
    if (this.#saving || !this.element.isConnected) return
    const last = this.#undoable.at(-1)
    if (!last) return toast('There is no label to undo.')
    this.#saving = true
    await this.page.goBack(last.id)
    this.#saving = false
    if (this.#view.record?.id !== last.id) return
    if (this.#view.record.label !== last.label) {
      this.#undoable.pop()
      toast('Nothing is undone, since someone else has labelled it after you.')
    } else if (await this.#save(this.#view, last.before)) {
      this.#undoable.pop()
      toast(`Undone. The payment is ${state(last.before)}.`)
    }
  }

  async #save(view, label) {
    this.#saving = true
    try {
      const by = await reviewer()
      if (by === null || view !== this.#view || !this.element.isConnected) return false
      await post('v1/labels', {id: view.id, label, ...by && {by}})
      view.record = await get('console/payment', {id: view.id}).catch(() => ({...view.record, label}))
      fill(this.#trouble)
      this.#draw(view)
      this.page.onRecord?.(view.record)
      return true
    } catch (error) {
      const message = `the label of ${view.id} ${error.status ? 'was not' : 'may not have been'} saved: ${error.message}`
      if (view === this.#view && this.element.isConnected) fill(this.#trouble, problem({message}, ' Give it again.')).scrollIntoView({block: 'nearest'})
      else toast(sentence({message}))
      return false
    } finally {
      this.#saving = false
    }
  }
}
