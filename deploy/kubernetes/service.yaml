apiVersion: v1
kind: Service
metadata:
  name: resolvent
spec:
  selector: {app: resolvent}
  ports:
    - {name: http, port: 8080, targetPort: http}
