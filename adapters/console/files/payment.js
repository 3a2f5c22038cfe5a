import {Desk} from './desk.js'
import {fill, h} from './dom.js'
import {onKeys} from './keys.js'
import {loadLineup} from './lineup.js'

export async function payment({root, parameters, signal}) {
  await loadLineup()
  const desk = new Desk({})
  fill(root, h('h1.unseen', 'Payment'), desk.element)
  onKeys(desk.keys, signal)
  await desk.open(parameters.id ?? '')
}
