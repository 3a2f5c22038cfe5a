import {get} from './api.js'
import {setZone} from './format.js'

// lineup is what the daemon runs: its scorers, rules and features.
export const lineup = {}

export async function loadLineup() {
  Object.assign(lineup, await get('console/lineup'))
  setZone(lineup.zone)
}

export const scorerOf = (contender, name = contender.scorer) => contender.scorers.find(scorer => scorer.name === name)

export const definitionOf = name => lineup.features.find(definition => definition.name === name)
