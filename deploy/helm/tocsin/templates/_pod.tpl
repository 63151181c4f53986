{{- define "tocsin.pod" -}}
{{- $values := .root.Values -}}
{{- $selector := include "tocsin.workloadSelector" . -}}
metadata:
  labels:
    {{- $own := merge (fromYaml $selector) (include "tocsin.labels" .root | fromYaml) }}
    {{- range .workload.roles }}
    {{- $_ := set $own (printf "tocsin/%s" .) "true" }}
    {{- end }}
    {{- merge $own $values.podLabels | toYaml | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "tocsin.serviceAccount" .root | quote }}
  automountServiceAccountToken: false
  enableServiceLinks: false
  {{- /* After the drain, Tocsin takes up to 8 s to close. */}}
  terminationGracePeriodSeconds: {{ add $values.preStopSeconds $values.drainTimeoutSeconds 15 }}
  securityContext: {{- toYaml $values.podSecurityContext | nindent 4 }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- if or (ne $values.spread.hosts "Ignore") (ne $values.spread.zones "Ignore") }}
  topologySpreadConstraints:
    {{- range $key, $policy := dict "kubernetes.io/hostname" $values.spread.hosts "topology.kubernetes.io/zone" $values.spread.zones }}
    {{- if ne $policy "Ignore" }}
    - topologyKey: {{ $key }}
      maxSkew: 1
      whenUnsatisfiable: {{ $policy }}
      labelSelector:
        matchLabels: {{- $selector | nindent 10 }}
    {{- end }}
    {{- end }}
  {{- end }}
  containers:
    - name: tocsin
      image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args: [serve]
      env: {{- include "tocsin.variables" . | nindent 8 }}
      ports:
        - name: http
          containerPort: {{ $values.port }}
      {{- /* A process listens once it has reached Kafka. No probe that restarts it waits for a restore. */}}
      startupProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 300
      livenessProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 3
      readinessProbe:
        httpGet: { path: /rolloutz, port: http }
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 3
      {{- with $values.preStopSeconds }}
      lifecycle:
        preStop:
          exec:
            command: [sleep, {{ quote . }}]
      {{- end }}
      resources: {{- toYaml .workload.resources | nindent 8 }}
      securityContext: {{- toYaml $values.securityContext | nindent 8 }}
      volumeMounts:
        - { name: data, mountPath: /var/lib/tocsin }
        - { name: tmp, mountPath: /tmp }
        {{- with $values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    {{- /* Workers keep their sockets here, and an export its scratch files. */}}
    - { name: tmp, emptyDir: {} }
    {{- if not (dig "persistence" "enabled" false .workload) }}
    - { name: data, emptyDir: {} }
    {{- end }}
    {{- with $values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end -}}
