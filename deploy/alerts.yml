# Example Prometheus rules for fraudd; docs/monitoring.md explains them. Fit the numbers to your traffic.
groups:
  - name: fraudd
    rules:
      - alert: FrauddDown
        expr: up{job="fraudd"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: FrauddStoreDown
        expr: fraudd_store_up == 0 or increase(fraudd_unstored_total[1m]) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot store decisions, and answers with on_failure."

      - alert: FrauddPluginDown
        expr: fraudd_plugin_up{rival=""} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Scorer {{ $labels.scorer }} is down."

      - alert: FrauddRivalDown
        expr: fraudd_plugin_up{rival!=""} == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Scorer {{ $labels.scorer }} of {{ $labels.rival }} is down."

      - alert: FrauddPluginRestarting
        expr: increase(fraudd_plugin_restarts_total[15m]) > 3
        labels: {severity: ticket}
        annotations:
          summary: "Scorer {{ $labels.scorer }} keeps failing; the log says how."

      - alert: FrauddDegraded
        expr: |
          sum by (job, instance) (rate(fraudd_degraded_total[5m]))
            / sum by (job, instance) (rate(fraudd_decisions_total[5m]) or rate(fraudd_scored_rows_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the answers do without a scorer."

      - alert: FrauddSlow
        expr: |
          histogram_quantile(0.99, sum by (job, instance, route, le) (
            rate(fraudd_request_duration_seconds_bucket{route=~"/v1/(score|decisions)|.*/(Score|Decide)"}[5m]))) > 0.1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "One request in 100 to {{ $labels.route }} takes over {{ $value | humanizeDuration }}."

      # 14 is gRPC's UNAVAILABLE.
      - alert: FrauddShedding
        expr: |
          sum by (job, instance) (rate(fraudd_requests_total{status=~"429|503|14", route!="/readyz"}[5m]))
            / sum by (job, instance) (rate(fraudd_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests are turned away."

      - alert: FrauddReloadFailed
        expr: fraudd_last_reload_successful == 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} still runs its old config; the log says why."

      - alert: FrauddInputDrift
        expr: fraudd_input_drift{rival=""} > 0.25 + 2 * fraudd_input_drift_usual
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "Input {{ $labels.input }} of {{ $labels.scorer }} no longer looks as it did in training."

      - alert: FrauddScoreDrift
        expr: fraudd_score_drift{rival=""} > 0.25 + 2 * fraudd_score_drift_usual
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "The scores of {{ $labels.scorer }} no longer look as they did in training."

      - alert: FrauddReviewRate
        expr: |
          sum by (job) (increase(fraudd_decisions_total{decision="review"}[1h]))
            / (sum by (job) (increase(fraudd_decisions_total[1h])) > 200) > 0.05
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the payments go to review."
