{{- define "tocsin.variables" -}}
{{- $values := .root.Values -}}
- name: TOCSIN_ROLES
  value: {{ join "," .workload.roles | quote }}
- name: TOCSIN_WORKERS
  value: {{ .workload.workers | quote }}
- name: TOCSIN_KAFKA
  value: {{ join "," $values.kafka.brokers | quote }}
- name: TOCSIN_HTTP_PORT
  value: {{ $values.port | quote }}
- name: TOCSIN_DATA_DIR
  value: /var/lib/tocsin
- name: TOCSIN_DRAIN_TIMEOUT
  value: {{ $values.drainTimeoutSeconds }}s
{{- /* An address and not a DNS name, which would lead to the pod's predecessor while it is cached. */}}
- name: TOCSIN_ADVERTISE_HOST
  valueFrom:
    fieldRef:
      fieldPath: status.podIP
- name: TOCSIN_ZONE
  valueFrom:
    fieldRef:
      fieldPath: {{ empty $values.zoneLabel | ternary "spec.nodeName" (printf "metadata.labels['%s']" $values.zoneLabel) | quote }}
{{- range $name, $value := $values.settings }}
{{- if hasKey $values.secrets $name }}
{{- fail (printf "Expected %s in either settings or secrets, but found it in both" $name) }}
{{- end }}
- name: {{ $name }}
  {{- /* Helm would write a million as 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- range $name, $reference := $values.secrets }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {{ toJson $reference }}
{{- end }}
{{- with $values.region }}
{{- if .name }}
- name: TOCSIN_REGION
  value: {{ .name | quote }}
{{- $peers := list }}
{{- range $name, $url := .peers }}
{{- $peers = append $peers (printf "%s=%s" $name $url) }}
{{- end }}
{{- with $peers }}
- name: TOCSIN_PEERS
  value: {{ join "," . | quote }}
{{- end }}
{{- with .timeout }}
- name: TOCSIN_REGION_TIMEOUT
  value: {{ quote . }}
{{- end }}
- name: TOCSIN_REGION_SECRET
  valueFrom:
    secretKeyRef: {{ toJson .secret }}
{{- end }}
{{- end }}
{{- end -}}
