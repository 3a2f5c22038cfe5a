// Text from outside, as it is shown.

// legible shows the marks that would reverse the text after them, in place of obeying them.
export const legible = text => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '\ufffd')

// hideCards leaves the last four digits of each card number. The daemon hashes only those that are
// a whole account or attribute.
export const hideCards = text => text.replace(/\b[2-6]\d{3}(\d{9,15}|([ ./-])(\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5}))\b/g, number => {
  const digits = number.replace(/\D/g, '')
  return passesLuhn(digits) ? `…${digits.slice(-4)}` : number
})

const passesLuhn = digits => [...digits].reverse().reduce((sum, digit, i) => sum + Number(i % 2 ? '0246813579'[digit] : digit), 0) % 10 === 0
