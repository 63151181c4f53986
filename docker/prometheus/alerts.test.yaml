rule_files: [alerts.yaml]
tests:
  - name: the last processor goes away
    interval: 1m
    input_series:
      - { series: 'tocsin_partitions{instance="api"}', values: 4x10 }
      - { series: 'tocsin_partitions_serving{instance="processor"}', values: 4x4 stale }
    alert_rule_test:
      - { eval_time: 4m, alertname: TocsinPartitionsUnowned }
      - eval_time: 7m
        alertname: TocsinPartitionsUnowned
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Some partitions have no processor, so their triggers do not fire.

  - name: dead letters that lie still, and then grow
    interval: 1m
    input_series:
      - { series: 'tocsin_triggers{status="failed"}', values: 7x30 9x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: TocsinDeadLettersGrowing }
      - eval_time: 40m
        alertname: TocsinDeadLettersGrowing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Triggers have used up their attempts, and wait to be replayed.
      - { eval_time: 55m, alertname: TocsinDeadLettersGrowing }
