apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - scaling.yaml
images:
  # The registry and tag of the image built from the Dockerfile.
  - name: resolvent
    newName: registry.example.com/resolvent
    newTag: 0.1.0
