# Requires the secret "resolvent", with the keys "token" and "store" (a postgresql:// URL).
apiVersion: apps/v1
kind: Deployment
metadata:
  name: resolvent
spec:
  selector:
    matchLabels: {app: resolvent}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: resolvent}
    spec:
      # Service links would set RESOLVENT_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Covers the preStop delay, RESOLVENT_DRAIN_MS, and saving open cursors and sessions.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: resolvent}
      containers:
        - name: resolvent
          image: resolvent
          env:
            - name: RESOLVENT_TOKEN
              valueFrom:
                secretKeyRef: {name: resolvent, key: token}
            - name: RESOLVENT_STORE
              valueFrom:
                secretKeyRef: {name: resolvent, key: store}
            - name: RESOLVENT_DRAIN_MS
              value: "15000"
          ports:
            - {name: http, containerPort: 8080}
          # The server sizes its threads and its memory budget from the limits.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          # The server listens only after it has loaded the stored theories.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 1800
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Requests still arrive until every node has dropped the endpoint.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
