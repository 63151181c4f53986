{{/*
The workloads as YAML, by component: `main`, and each separate role. One that has `persistence`
keeps state, and so is a StatefulSet.
*/}}
{{- define "tocsin.workloads" -}}
{{- $name := include "tocsin.name" . -}}
{{- $workloads := dict -}}
{{- $remaining := list "api" "processor" "dispatcher" "audit" -}}
{{- range $role, $values := .Values.separate -}}
  {{- if $values.enabled -}}
    {{- $remaining = without $remaining $role -}}
    {{- $identity := dict "name" (printf "%s-%s" $name $role) "component" $role "roles" (list $role) -}}
    {{- $_ := set $workloads $role (merge $identity $values) -}}
  {{- end -}}
{{- end -}}
{{- $identity := dict "name" $name "component" "main" "roles" $remaining -}}
{{- $_ := set $workloads "main" (merge $identity (pick .Values "replicas" "workers" "resources" "persistence")) -}}
{{- toYaml $workloads -}}
{{- end -}}

{{/* This and the templates of a pod take a dictionary of `root` and `workload`. */}}
{{- define "tocsin.workloadSelector" -}}
{{ include "tocsin.selector" .root }}
app.kubernetes.io/component: {{ .workload.component }}
{{- end -}}
