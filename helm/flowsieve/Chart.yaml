apiVersion: v2
name: flowsieve
description: Labels encrypted flows by service and application, for marking, quality and usage
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.30.0-0'
keywords: [traffic-classification, ipfix, dscp, kafka]
