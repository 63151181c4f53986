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

  - name: a snapshot and a trim that never come, and an input that cannot be decided
    interval: 1m
    input_series:
      - { series: tocsin_snapshot_overdue_seconds, values: 0+60x40 }
      - { series: tocsin_trim_overdue_seconds, values: 0+60x40 }
      - { series: 'tocsin_decisions_failed_total{kind="input"}', values: 0x30 1x10 }
    alert_rule_test:
      - { eval_time: 29m, alertname: TocsinSnapshotOverdue }
      - { eval_time: 29m, alertname: TocsinTrimOverdue }
      - { eval_time: 29m, alertname: TocsinDecisionsFailing }
      - eval_time: 35m
        alertname: TocsinSnapshotOverdue
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: A partition cannot finish a snapshot, so its journal keeps growing.
      - eval_time: 35m
        alertname: TocsinTrimOverdue
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Trimming fails or waits for a reader, so the topics keep growing.
      - eval_time: 35m
        alertname: TocsinDecisionsFailing
        exp_alerts:
          - exp_labels: { severity: critical, kind: input }
            exp_annotations:
              summary: A processor could not decide a command of the kind input. Its log names it.

  - name: a region goes away, and this one stands in
    interval: 1m
    input_series:
      - { series: 'tocsin_region_away_partitions{peer="eu"}', values: 0x4 2x30 }
      - { series: 'tocsin_global_schedules{duty="standing_in"}', values: 0x4 9x30 }
    alert_rule_test:
      - { eval_time: 4m, alertname: TocsinRegionAway }
      - eval_time: 7m
        alertname: TocsinRegionAway
        exp_alerts:
          - exp_labels: { severity: critical, peer: eu }
            exp_annotations:
              summary: The region eu cannot fire, or cannot be reached from here.
      - { eval_time: 10m, alertname: TocsinRegionStandingIn }
      - eval_time: 21m
        alertname: TocsinRegionStandingIn
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: This region runs global schedules in the place of their primary.

  - name: triggers expire
    interval: 1m
    input_series:
      - { series: 'tocsin_trigger_events_total{caller="shop",event="expired"}', values: 3x20 4x30 }
    alert_rule_test:
      - { eval_time: 20m, alertname: TocsinTriggersExpiring }
      - eval_time: 22m
        alertname: TocsinTriggersExpiring
        exp_alerts:
          - exp_labels: { severity: warning, caller: shop }
            exp_annotations:
              summary: Triggers of shop have expired before they could be delivered.
