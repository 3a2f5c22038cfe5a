// Who is at the console: the key that signed in, and the name that goes with labels.
import {session, signIn, signOut} from './api.js'
import {fill, h} from './dom.js'
import {showHelp} from './keys.js'
import {ask, button, field, hint, note, problem} from './parts.js'

const nameItem = 'fraudd.reviewer'

// reviewer asks only once, and gives '' for someone who would not say, or null if they cancel.
export const reviewer = async () => localStorage.getItem(nameItem) ?? await askName()

export const isOwn = ({by = '', key}) => by === localStorage.getItem(nameItem) && key === session.key

async function askName() {
  const input = h('input', {name: 'reviewer', value: localStorage.getItem(nameItem), maxlength: 40, autocomplete: 'name', autofocus: true})
  const answer = await ask('Who is reviewing?',
    field('Your name', input),
    hint('It is kept with each label that you give, and this browser remembers it.'),
    h('div.buttons', h('button.primary', {value: 'save'}, 'Save'), h('button', {value: 'none'}, 'Give no name')))
  if (!answer) return null
  localStorage.setItem(nameItem, answer === 'save' ? input.value.trim() : '')
  showIdentity()
  return localStorage.getItem(nameItem)
}

export function showIdentity() {
  fill(document.getElementById('identity'),
    session.key && h('span.key', 'Key ', h('b', session.key), session.label ? ', may label' : ', read only'),
    session.label && h('button', {type: 'button', title: 'The name that goes with your labels', onclick: askName}, h('span', localStorage.getItem(nameItem) || 'Your name')),
    session.key && button('Sign out', signOut),
    h('button', {type: 'button', 'aria-label': 'Keyboard help', title: 'Keyboard help', onclick: showHelp}, '?'))
}

// askForKey ends once a key has been accepted.
export const askForKey = root => new Promise(resolve => {
  const input = h('input', {name: 'key', type: 'password', autocomplete: 'off', placeholder: 'fraudd_…', required: true}), trouble = h('div')
  function onsubmit(event) {
    event.preventDefault()
    signIn(input.value.trim().replace(/^Bearer\s+/i, '')).then(resolve, error => {
      fill(trouble, problem(error))
      input.select()
    })
  }
  fill(root, h('form.card.signin', {onsubmit},
    h('h1', 'Sign in'),
    h('p.muted', 'This daemon asks for an API key. It stays in this tab until you close that.'),
    session.lapsed && note('The daemon no longer takes the key of this tab. A label that you gave just now was not saved.'),
    field('Key', input), trouble, h('button.primary', 'Sign in'),
    hint('Whoever runs the daemon can make one:'), h('pre', 'fraudd key new NAME --roles read,label')))
  input.focus()
})
