{{/* Short enough for a suffix, and for the hash in the revision label of a StatefulSet's pods. */}}
{{- define "tocsin.name" -}}
{{- $name := ternary .Release.Name (printf "%s-tocsin" .Release.Name) (contains "tocsin" .Release.Name) -}}
{{- $name | trunc 41 | trimSuffix "-" -}}
{{- end -}}

{{- define "tocsin.selector" -}}
app.kubernetes.io/name: tocsin
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tocsin.labels" -}}
{{ include "tocsin.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "tocsin.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "tocsin.name" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}
