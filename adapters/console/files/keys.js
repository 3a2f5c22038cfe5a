import {h} from './dom.js'
import {ask} from './parts.js'

// onKeys runs actions by their keys until the signal ends. A key that is held down, has a
// modifier, or goes to a field or a dialog does nothing.
export function onKeys(actions, signal) {
  addEventListener('keydown', event => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector('dialog')) return
    if (event.target.closest?.('input, textarea, select')) {
      if (event.key === 'Escape') {
        event.preventDefault() // which would empty a search field
        event.target.blur()
      }
    } else if (Object.hasOwn(actions, event.key) && !(event.shiftKey && /^[a-z]/i.test(event.key))) { // some keyboards need Shift for / and digits
      event.preventDefault()
      actions[event.key]()
    }
  }, {signal})
}

const help = {
  'Reviewing': [
    [['j', '↓'], 'Next payment'], [['k', '↑'], 'Previous payment'],
    [['f'], 'Label as fraudulent, and go on'], [['l'], 'Label as legitimate, and go on'],
    [['u'], 'Undo the last label, and go back to it'], [['r'], 'Put this payment back for review'],
    [['/'], 'Filter the queue'], [['.'], 'Refresh the queue'],
  ],
  'Anywhere': [[['1', '2', '3', '4'], 'Go to a page'], [['o'], 'Open a payment by its id'], [['Esc'], 'Leave a field'], [['?'], 'Show this help']],
}

export const showHelp = () => ask('Keyboard',
  Object.entries(help).map(([title, rows]) => [
    h('h3', title),
    h('dl.keys', rows.map(([keys, what]) => [h('dt', keys.map(key => h('kbd', key))), h('dd', what)])),
  ]),
  h('div.buttons', h('button', 'Close')))
