import {hideCards, legible} from './text.js'

// h makes an element, as in h('a.button', {href}, 'Open'). A child that is no node becomes text, and never markup.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.')
  const element = document.createElement(tag)
  if (classes.length) element.className = classes.join(' ')
  const attributes = children[0]?.constructor === Object ? children.shift() : {}
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value)
    else if (name.startsWith('--')) element.style.setProperty(name, value)
    else if (isGiven(value)) element.setAttribute(name, value === true ? '' : value)
  }
  return fill(element, children)
}

// fill replaces an element's children, leaving out false, null, undefined and ''.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => isGiven(child) && child !== '').map(asChild))
  return element
}

// morph makes a node like another. What is alike stays, and with it the focus, a selection and a screen reader's place.
export function morph(node, into) {
  const children = [...into.childNodes]
  if (node.childNodes.length !== children.length || !node.cloneNode().isEqualNode(into.cloneNode())) node.replaceWith(into)
  else children.forEach((child, i) => morph(node.childNodes[i], child))
}

const asChild = child => typeof child === 'string' ? hideCards(legible(child)) : child

// wholeId is for a payment's id, since one in ten long numbers passes for a card's.
export const wholeId = id => h('bdi', new Text(legible(id)))

const isGiven = value => value != null && value !== false
