# For one cluster. With several, add the label that tells them apart to each sum and max.
groups:
  - name: tocsin
    rules:
      - alert: TocsinPartitionsUnowned
        expr: sum(tocsin_partitions_serving or vector(0)) < max(tocsin_partitions)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Some partitions have no processor, so their triggers do not fire.

      - alert: TocsinClockOff
        expr: tocsin_clock_trusted == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has stopped firing, because its clock differs from Kafka's."

      - alert: TocsinReaderBehind
        expr: sum by (reader) (tocsin_lag_records) > 1000
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.reader }} role is not keeping up with the log.

      - alert: TocsinLate
        expr: histogram_quantile(0.99, sum by (le) (rate(tocsin_attempt_lateness_seconds_bucket[5m]))) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One attempt in a hundred starts more than 5 s late.

      - alert: TocsinBacklog
        expr: sum(tocsin_triggers_overdue) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Due triggers are waiting, behind a breaker, a queue or a slow receiver.

      - alert: TocsinBreakerOpen
        expr: sum(tocsin_breakers_open) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A destination keeps failing, and its triggers are held back.

      - alert: TocsinDeadLettersGrowing
        expr: sum(tocsin_triggers{status="failed"}) > sum(tocsin_triggers{status="failed"} offset 15m)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Triggers have used up their attempts, and wait to be replayed.

      - alert: TocsinTriggersExpiring
        expr: sum by (caller) (increase(tocsin_trigger_events_total{event="expired"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Triggers of {{ $labels.caller }} have expired before they could be delivered.

      - alert: TocsinRegionAway
        expr: sum by (peer) (tocsin_region_away_partitions) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The region {{ $labels.peer }} cannot fire, or cannot be reached from here.

      - alert: TocsinRegionStandingIn
        expr: sum(tocsin_global_schedules{duty="standing_in"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: This region runs global schedules in the place of their primary.

      - alert: TocsinLogNeedsOperator
        expr: max(tocsin_log_fault) > 0
        labels: { severity: critical }
        annotations:
          summary: A topic is deleted, damaged or unsafe, so writes are refused. /readyz says what to do.

      - alert: TocsinRestoreSlow
        expr: tocsin_restore_remaining_records > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is still restoring from the journal.'

      - alert: TocsinHistoryBehind
        expr: max(tocsin_history_lag_seconds) > 300 or max(tocsin_history_rebuilding_records) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Lists and statistics are out of date. Firing is not affected.

      - alert: TocsinArchiveWaiting
        expr: max(tocsin_archive_waiting_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: The archive cannot be written, so the journal is not being trimmed.

      - alert: TocsinSnapshotOverdue
        expr: max(tocsin_snapshot_overdue_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: A partition cannot finish a snapshot, so its journal keeps growing.

      - alert: TocsinTrimOverdue
        expr: max(tocsin_trim_overdue_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: Trimming fails or waits for a reader, so the topics keep growing.

      - alert: TocsinDecisionsFailing
        expr: sum by (kind) (increase(tocsin_decisions_failed_total[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: A processor could not decide a command of the kind {{ $labels.kind }}. Its log names it.
