import {get} from './api.js'

// readMetrics returns the daemon's metrics, with ways to ask about them.
export async function readMetrics() {
  const snapshot = await get('console/overview')
  const series = (name, labels = {}) => (snapshot.metrics[name] ?? []).filter(s => Object.entries(labels).every(([label, value]) => s.labels[label] === value))
  return {
    ...snapshot,
    series,
    sum: (name, labels) => series(name, labels).reduce((sum, s) => sum + s.value, 0),

    // quantile is found within its bucket as Prometheus would. It is Infinity past the last.
    quantile({value, buckets}, q) {
      const i = buckets.findIndex(n => n >= q * value)
      if (i < 0) return Infinity
      const from = snapshot.bounds[i - 1] ?? 0, below = buckets[i - 1] ?? 0
      return from + (snapshot.bounds[i] - from) * (q * value - below) / (buckets[i] - below)
    },
  }
}
