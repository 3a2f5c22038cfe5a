# The instance "bad" has every fault but the drift of an input, and "good" is just short of them.
rule_files: [../../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="fraudd", instance="bad"}', values: 0+0x90}
      - {series: 'up{job="fraudd", instance="good"}', values: 1+0x90}
      - {series: 'fraudd_store_up{instance="bad"}', values: 0+0x90}
      - {series: 'fraudd_store_up{instance="good"}', values: 1+0x90}
      - {series: 'fraudd_plugin_up{instance="bad", scorer="a"}', values: 0+0x90}
      - {series: 'fraudd_plugin_up{instance="bad", scorer="a", rival="b"}', values: 0+0x90}
      - {series: 'fraudd_plugin_up{instance="good", scorer="a"}', values: 1+0x90}
      - {series: 'fraudd_plugin_restarts_total{instance="bad"}', values: 0+1x90}
      - {series: 'fraudd_plugin_restarts_total{instance="good"}', values: 0+0.1x90}
      - {series: 'fraudd_last_reload_successful{instance="bad"}', values: 0+0x90}
      - {series: 'fraudd_last_reload_successful{instance="good"}', values: 1+0x90}
      - {series: 'fraudd_degraded_total{job="bad", instance="bad"}', values: 0+20x90}
      - {series: 'fraudd_decisions_total{job="bad", instance="bad", decision="review"}', values: 0+60x90}
      - {series: 'fraudd_decisions_total{job="bad", instance="bad", decision="legitimate"}', values: 0+940x90}
      - {series: 'fraudd_degraded_total{job="good", instance="good"}', values: 0+15x90}
      - {series: 'fraudd_decisions_total{job="good", instance="good", decision="review"}', values: 0+40x90}
      - {series: 'fraudd_decisions_total{job="good", instance="good", decision="legitimate"}', values: 0+960x90}
      - {series: 'fraudd_scored_rows_total{job="good", instance="good", decision="legitimate", scorer="a"}', values: 0+1000x90}
      - {series: 'fraudd_requests_total{instance="bad", route="/v1/score", status="429"}', values: 0+20x90}
      - {series: 'fraudd_requests_total{instance="bad", route="/v1/score", status="200"}', values: 0+980x90}
      - {series: 'fraudd_requests_total{instance="good", route="/readyz", status="503"}', values: 0+20x90}
      - {series: 'fraudd_request_duration_seconds_bucket{instance="bad", route="/v1/score", le="0.1"}', values: 0+98x90}
      - {series: 'fraudd_request_duration_seconds_bucket{instance="bad", route="/v1/score", le="1"}', values: 0+100x90}
      - {series: 'fraudd_request_duration_seconds_bucket{instance="bad", route="/v1/score", le="+Inf"}', values: 0+100x90}
      - {series: 'fraudd_request_duration_seconds_bucket{instance="good", route="/v1/score", le="0.1"}', values: 0+100x90}
      - {series: 'fraudd_request_duration_seconds_bucket{instance="good", route="/v1/score", le="+Inf"}', values: 0+100x90}
      - {series: 'fraudd_score_drift{instance="bad"}', values: 0.5+0x90}
      - {series: 'fraudd_score_drift_usual{instance="bad"}', values: 0.1+0x90}
      - {series: 'fraudd_score_drift{instance="good"}', values: 0.5+0x90}
      - {series: 'fraudd_score_drift_usual{instance="good"}', values: 0.2+0x90}
    promql_expr_test:
      - expr: ALERTS{instance="good"} or ALERTS{job="good"}
        eval_time: 90m
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 90m
        exp_samples: [{labels: "{}", value: 11}]
