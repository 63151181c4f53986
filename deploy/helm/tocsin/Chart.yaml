apiVersion: v2
name: tocsin
description: Delayed triggers on Kafka. The chart runs Tocsin, and needs a Kafka that exists already.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
