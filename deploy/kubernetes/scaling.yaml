apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: resolvent
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: resolvent}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: resolvent
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: resolvent}
